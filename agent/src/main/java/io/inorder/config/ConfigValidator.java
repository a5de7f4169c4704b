package io.inorder.config;

import static io.inorder.config.PipelineKeys.DRAIN_ON;
import static io.inorder.config.PipelineKeys.DURABILITY;
import static io.inorder.config.PipelineKeys.ENQUEUE;
import static io.inorder.config.PipelineKeys.KAFKA_TOPICS;
import static io.inorder.config.PipelineKeys.KEY;
import static io.inorder.config.PipelineKeys.LANES;
import static io.inorder.config.PipelineKeys.TABLE;
import static io.inorder.config.PipelineKeys.TIMESTAMP;
import static io.inorder.config.PipelineKeys.WRITER;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Rejects combinations of individually valid settings. */
final class ConfigValidator {
  private final ConfigSources sources;
  private final List<PipelineConfig> pipelines;
  private final Map<String, List<PipelineConfig>> byWriterType = new HashMap<>();
  private final Map<String, PipelineConfig> byTable = new HashMap<>();

  ConfigValidator(ConfigSources sources, List<PipelineConfig> pipelines) {
    this.sources = sources;
    this.pipelines = pipelines;
  }

  void validate() {
    // First, because a mistyped pipeline name also explains a key that is missing elsewhere.
    pipelines.forEach(this::checkHasTarget);
    for (PipelineConfig pipeline : pipelines) {
      if (pipeline.get(LANES) > 1 && pipeline.get(KEY).isEmpty()) {
        throw sources.createError(
            pipeline.getFullName(LANES),
            "lanes order within a key; also set " + pipeline.getFullName(KEY));
      }
      if (pipeline.getDurability() == Durability.KAFKA && pipeline.get(KAFKA_TOPICS).isEmpty()) {
        throw sources.createError(
            pipeline.getFullName(DURABILITY), "also set " + pipeline.getFullName(KAFKA_TOPICS));
      }
      if (pipeline.isDeferred()
          && (pipeline.getDurability() == Durability.FSYNC
              || pipeline.getDurability() == Durability.OS)
          && !sources.hasKey(GlobalKeys.DIR.getName())) {
        throw sources.createError(
            pipeline.getFullName(PipelineKeys.DELIVERY),
            "also set dir to a directory for the journal, on a volume that outlives this JVM");
      }
      if (!pipeline.get(TABLE).isEmpty()) {
        checkTables(pipeline);
      } else if (pipeline.get(PipelineKeys.LATE_TABLE).isPresent()) {
        throw sources.createError(
            pipeline.getFullName(PipelineKeys.LATE_TABLE),
            "also set "
                + pipeline.getFullName(TABLE)
                + "; a writer's late records go to "
                + pipeline.getFullName(PipelineKeys.LATE_WRITER));
      }
      pipeline.get(WRITER).ifPresent(writer -> checkWriter(pipeline, writer));
    }
  }

  /** Returns one message for each pipeline that sets keys without effect. */
  List<String> findWarnings() {
    List<String> warnings = new ArrayList<>();
    for (PipelineConfig pipeline : pipelines) {
      List<String> unusedKeys =
          PipelineKeys.DEFERRED_ONLY.stream()
              .map(pipeline::getFullName)
              .filter(sources::hasKey)
              .toList();
      if (!pipeline.isDeferred() && !unusedKeys.isEmpty()) {
        warnings.add(
            "No effect under synchronous delivery: "
                + String.join(", ", unusedKeys)
                + ". To apply them, add "
                + pipeline.getFullName(PipelineKeys.DELIVERY)
                + " = deferred, "
                + Delivery.DEFERRED_DECLARES);
      }
    }
    return warnings;
  }

  private void checkTables(PipelineConfig pipeline) {
    String key = pipeline.getFullName(TABLE);
    if (pipeline.get(WRITER).isPresent()) {
      throw sources.createError(
          key, "set either this or " + pipeline.getFullName(WRITER) + ", not both");
    }
    if (pipeline.get(TIMESTAMP).isEmpty()) {
      throw sources.createError(
          key,
          "also set "
              + pipeline.getFullName(TIMESTAMP)
              + " to the column that holds a row's time, such as created_at");
    }
    for (String table : pipeline.get(TABLE)) {
      PipelineConfig other = byTable.putIfAbsent(table.toLowerCase(Locale.ROOT), pipeline);
      if (other != null) {
        throw sources.createError(
            key, "pipeline " + other.getName() + " already has the table " + table + "; keep one");
      }
    }
  }

  private void checkHasTarget(PipelineConfig pipeline) {
    if (pipeline.get(WRITER).isPresent()
        || !pipeline.get(TABLE).isEmpty()
        || !pipeline.get(ENQUEUE).isEmpty()
        || !pipeline.get(KAFKA_TOPICS).isEmpty()) {
      return;
    }
    List<String> otherNames =
        pipelines.stream()
            .map(PipelineConfig::getName)
            .filter(name -> !name.equals(pipeline.getName()))
            .toList();
    String firstKey =
        PipelineKeys.ALL.stream()
            .map(pipeline::getFullName)
            .filter(sources::hasKey)
            .findFirst()
            .orElseThrow();
    throw sources.createError(
        firstKey,
        "this pipeline names no method or table; "
            + NameSuggester.findNearest(pipeline.getName(), otherNames)
                .map(name -> "did you mean pipeline " + name + "?")
                .orElse(
                    "also set "
                        + pipeline.getFullName(TABLE)
                        + " or "
                        + pipeline.getFullName(WRITER)));
  }

  private void checkWriter(PipelineConfig pipeline, MethodRef writer) {
    if (pipeline.get(TIMESTAMP).isEmpty()) {
      throw sources.createError(
          pipeline.getFullName(WRITER),
          "also set "
              + pipeline.getFullName(TIMESTAMP)
              + " to the path of a record's time, such as createdAt");
    }
    for (ConfigKey<List<MethodRef>> key : List.of(ENQUEUE, DRAIN_ON)) {
      if (pipeline.get(key).stream().anyMatch(writer::overlaps)) {
        throw sources.createError(
            pipeline.getFullName(key),
            "this includes the writer itself; name another method, or tell overloads apart by parameter types");
      }
    }
    List<PipelineConfig> sameTypePipelines =
        byWriterType.computeIfAbsent(writer.type(), type -> new ArrayList<>());
    for (PipelineConfig otherPipeline : sameTypePipelines) {
      if (otherPipeline.get(WRITER).orElseThrow().overlaps(writer)) {
        throw sources.createError(
            pipeline.getFullName(WRITER),
            "pipeline "
                + otherPipeline.getName()
                + " has this writer too; keep one, or tell overloads apart by parameter types");
      }
    }
    sameTypePipelines.add(pipeline);
  }
}
