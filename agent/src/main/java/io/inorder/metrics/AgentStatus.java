package io.inorder.metrics;

import static io.inorder.metrics.HistoryBucketCodec.getField;
import static io.inorder.metrics.HistoryBucketCodec.getLong;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import tools.jackson.jr.ob.JSON;

/**
 * The content of the status file, which the agent rewrites every second while it changes, and
 * otherwise every five seconds.
 *
 * @param running false once the agent has shut down; a killed agent leaves it true
 */
public record AgentStatus(
    long pid, Instant updated, boolean running, List<PipelineStatus> pipelines) {
  private static final int VERSION = 1;

  /** Returns the status file in the data directory {@code dir}. */
  public static Path getFile(Path dir) {
    return dir.resolve("status.json");
  }

  public static AgentStatus read(Path dir) throws IOException {
    Path file = getFile(dir);
    byte[] json = Files.readAllBytes(file);
    try {
      Map<String, Object> fields = JSON.std.mapFrom(json);
      if (getLong(fields, "version") != VERSION) {
        throw new IOException("unsupported format version");
      }
      List<PipelineStatus> pipelines = new ArrayList<>();
      for (Object pipeline : getField(fields, "pipelines", List.class)) {
        pipelines.add(readPipeline((Map<?, ?>) pipeline));
      }
      return new AgentStatus(
          getLong(fields, "pid"),
          Instant.parse(getField(fields, "updated", String.class)),
          getField(fields, "running", Boolean.class),
          pipelines);
    } catch (IOException | RuntimeException e) {
      throw new IOException(
          file + " is damaged or comes from another version. Use the jar that the agent runs.", e);
    }
  }

  private static PipelineStatus readPipeline(Map<?, ?> fields) {
    Map<Metric, Number> metrics = new EnumMap<>(Metric.class);
    for (Metric metric : Metric.values()) {
      // The file of an earlier release lacks the metrics that were added since.
      String key = metric.getKey();
      metrics.put(metric, fields.containsKey(key) ? getField(fields, key, Number.class) : 0);
    }
    Map<?, ?> reasons = getField(fields, "passed_through", Map.class);
    Map<String, Long> passedThrough = new TreeMap<>();
    for (Object reason : reasons.keySet()) {
      passedThrough.put(reason.toString(), getLong(reasons, reason.toString()));
    }
    return new PipelineStatus(
        getField(fields, "name", String.class),
        getField(fields, "mode", String.class),
        metrics,
        passedThrough,
        Objects.toString(fields.get("diagnosis"), ""));
  }

  void write(Path dir) throws IOException {
    AtomicFile.replace(getFile(dir), JSON.std.asString(toJson()));
  }

  public Map<String, Object> toJson() {
    List<Object> pipelineFields = new ArrayList<>();
    for (PipelineStatus pipeline : pipelines) {
      Map<String, Object> fields = new LinkedHashMap<>();
      fields.put("name", pipeline.name());
      fields.put("mode", pipeline.mode());
      for (Metric metric : Metric.values()) {
        fields.put(metric.getKey(), pipeline.get(metric));
      }
      fields.put("passed_through", pipeline.passedThrough());
      fields.put("diagnosis", pipeline.diagnosis());
      pipelineFields.add(fields);
    }
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("version", VERSION);
    fields.put("pid", pid);
    fields.put("updated", updated.toString());
    fields.put("running", running);
    fields.put("pipelines", pipelineFields);
    return fields;
  }
}
