package io.inorder.metrics;

import io.inorder.config.Mode;
import io.inorder.metrics.MetricsAccumulator.Count;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.zip.DataFormatException;
import tools.jackson.jr.ob.JSON;

/** Converts a {@link HistoryBucket} to and from a JSON line, as docs/formats.md specifies. */
final class HistoryBucketCodec {
  private static final int VERSION = 1;
  private static final int SAMPLE_CELL_COUNT = 7;

  /** The line is valid JSON of an unsupported format version. */
  static final class UnknownVersionException extends IOException {
    private static final long serialVersionUID = 1;
  }

  private HistoryBucketCodec() {}

  static String write(HistoryBucket bucket) {
    MetricsAccumulator metrics = bucket.metrics();
    Map<String, Object> line = new LinkedHashMap<>();
    line.put("version", VERSION);
    line.put("pipeline", bucket.pipeline());
    line.put("mode", bucket.mode().toString());
    line.put("start", Instant.ofEpochMilli(bucket.startMillis()).toString());
    line.put("window_ns", bucket.windowNanos());
    line.put("peak_held", bucket.peakHeld());
    for (Count count : Count.values()) {
      line.put(getKey(count), metrics.get(count));
    }
    line.put("passed_through", metrics.getPassedThrough());
    line.put("in", write(metrics.getInputDisorder()));
    line.put("out", write(metrics.getOutputDisorder()));
    line.put("lateness", write(metrics.getLateness()));
    line.put("hold", write(metrics.getHoldTime()));
    List<List<Long>> samples = new ArrayList<>();
    for (HistorySample sample : bucket.samples()) {
      samples.add(
          List.of(
              sample.startMillis() - bucket.startMillis(),
              sample.durationMillis(),
              sample.rowsIn(),
              sample.regressionsIn(),
              sample.rowsOut(),
              sample.regressionsOut(),
              sample.writerNanos()));
    }
    line.put("slices", samples);
    return JSON.std.asString(line);
  }

  private static Map<String, Object> write(DisorderStats disorder) {
    return Map.of(
        "rows",
        disorder.getRowCount(),
        "adjacent_regressions",
        disorder.getAdjacentRegressions(),
        "regressions",
        write(disorder.getRegressions()));
  }

  private static Map<String, Object> write(DurationHistogram distribution) {
    Map<String, Object> above = new LinkedHashMap<>();
    for (long millis : HistoryBucket.THRESHOLDS_MILLIS) {
      above.put(
          Long.toString(millis), distribution.countAbove(TimeUnit.MILLISECONDS.toNanos(millis)));
    }
    return Map.of(
        "above_ms",
        above,
        "max_ns",
        distribution.getMaxNanos(),
        "sum_ns",
        distribution.getSumNanos(),
        "histogram",
        distribution.encode());
  }

  /** Throws an {@link IOException} for any line that {@link #write} did not produce. */
  static HistoryBucket read(String json) throws IOException {
    try {
      Map<String, Object> line = JSON.std.mapFrom(json);
      if (getLong(line, "version") != VERSION) {
        throw new UnknownVersionException();
      }
      long start = Instant.parse(getField(line, "start", String.class)).toEpochMilli();
      return new HistoryBucket(
          getField(line, "pipeline", String.class),
          Mode.valueOf(getField(line, "mode", String.class).toUpperCase(Locale.ROOT)),
          start,
          getLong(line, "window_ns"),
          getLong(line, "peak_held"),
          readMetrics(line),
          readSamples(getField(line, "slices", List.class), start));
    } catch (RuntimeException | DataFormatException e) {
      throw new IOException("damaged line", e);
    }
  }

  private static MetricsAccumulator readMetrics(Map<?, ?> line) throws DataFormatException {
    MetricsAccumulator metrics = new MetricsAccumulator();
    for (Count count : Count.values()) {
      // A line of an earlier release lacks the counts that were added since.
      if (line.containsKey(getKey(count))) {
        metrics.add(count, getLong(line, getKey(count)));
      }
    }
    Map<?, ?> passedThrough = getField(line, "passed_through", Map.class);
    for (Object reason : passedThrough.keySet()) {
      metrics.addPassedThrough(reason.toString(), getLong(passedThrough, reason.toString()));
    }
    readInto(metrics.getInputDisorder(), getField(line, "in", Map.class));
    readInto(metrics.getOutputDisorder(), getField(line, "out", Map.class));
    readInto(metrics.getLateness(), getField(line, "lateness", Map.class));
    readInto(metrics.getHoldTime(), getField(line, "hold", Map.class));
    return metrics;
  }

  private static void readInto(DisorderStats disorder, Map<?, ?> fields)
      throws DataFormatException {
    disorder.add(getLong(fields, "rows"), getLong(fields, "adjacent_regressions"));
    readInto(disorder.getRegressions(), getField(fields, "regressions", Map.class));
  }

  private static void readInto(DurationHistogram distribution, Map<?, ?> fields)
      throws DataFormatException {
    distribution.decode(
        getField(fields, "histogram", String.class),
        getLong(fields, "max_ns"),
        getField(fields, "sum_ns", Number.class).doubleValue());
  }

  private static List<HistorySample> readSamples(List<?> rows, long start) {
    List<HistorySample> samples = new ArrayList<>();
    for (Object row : rows) {
      long[] cells = new long[SAMPLE_CELL_COUNT];
      Arrays.setAll(cells, i -> ((Number) ((List<?>) row).get(i)).longValue());
      samples.add(
          new HistorySample(
              start + cells[0], cells[1], cells[2], cells[3], cells[4], cells[5], cells[6]));
    }
    return samples;
  }

  private static String getKey(Count count) {
    return count.name().toLowerCase(Locale.ROOT);
  }

  static long getLong(Map<?, ?> fields, String name) {
    return getField(fields, name, Number.class).longValue();
  }

  static <T> T getField(Map<?, ?> fields, String name, Class<T> type) {
    return type.cast(Objects.requireNonNull(fields.get(name), name));
  }
}
