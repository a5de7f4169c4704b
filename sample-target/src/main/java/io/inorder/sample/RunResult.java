package io.inorder.sample;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.function.Function;

/** Every {@link ResultMetric} of one run, printed as a table or kept in a properties file. */
public record RunResult(String title, Map<ResultMetric, Double> metrics) {
  private static final String VERSION = "1";

  /** Computes the metrics of a run that produced {@code producedCount} readings. */
  public static RunResult of(
      String title,
      long producedCount,
      DisorderStats disorder,
      CommitStats commitStats,
      Duration elapsedTime,
      Duration cpuTime) {
    Map<ResultMetric, Double> metrics = new EnumMap<>(ResultMetric.class);
    for (ResultMetric metric : ResultMetric.values()) {
      double value =
          switch (metric) {
            case ROWS -> (double) disorder.rowCount();
            case LOST ->
                (double) (producedCount - (disorder.rowCount() - disorder.duplicateCount()));
            case REPEATED -> (double) disorder.duplicateCount();
            case ADJACENT_REGRESSIONS -> (double) disorder.adjacentRegressionCount();
            case REGRESSION_PERCENT ->
                100.0 * disorder.adjacentRegressionCount() / Math.max(1, disorder.rowCount());
            case BEHIND_MAX -> (double) disorder.behindMaxCount();
            case MAX_SHIFT -> (double) disorder.maxShift();
            case ROWS_PER_SECOND -> disorder.rowCount() * 1e9 / elapsedTime.toNanos();
            case P50_MS -> commitStats.getLatencyMillis(50);
            case P99_MS -> commitStats.getLatencyMillis(99);
            case BATCHES -> (double) commitStats.getBatchCount();
            case LARGEST_BATCH -> commitStats.getMaxBatchSize();
            case CPU_SECONDS -> cpuTime.toMillis() / 1e3;
          };
      metrics.put(metric, value);
    }
    return new RunResult(title, metrics);
  }

  public static RunResult load(Path file) throws IOException {
    Properties saved = new Properties();
    try (InputStream in = Files.newInputStream(file)) {
      saved.load(in);
    }
    Map<ResultMetric, Double> metrics = new EnumMap<>(ResultMetric.class);
    for (ResultMetric metric : ResultMetric.values()) {
      String value = saved.getProperty(metric.getKey(), "");
      if (!VERSION.equals(saved.getProperty("version")) || !value.matches("-?\\d+(\\.\\d+)?")) {
        throw new IOException(
            file + " is not a result file: missing or invalid version or " + metric.getKey());
      }
      metrics.put(metric, Double.valueOf(value));
    }
    return new RunResult(saved.getProperty("title", ""), metrics);
  }

  /** Formats {@code results} as a table with one column per result. */
  public static String formatTable(List<RunResult> results) {
    StringBuilder table = new StringBuilder(formatLine("", results, RunResult::title));
    for (ResultMetric metric : ResultMetric.values()) {
      table.append(formatLine(metric.label, results, result -> metric.format(result.get(metric))));
    }
    return table.toString();
  }

  public double get(ResultMetric metric) {
    return Objects.requireNonNull(metrics.get(metric));
  }

  public void save(Path file) throws IOException {
    Properties saved = new Properties();
    saved.setProperty("version", VERSION);
    saved.setProperty("title", title);
    metrics.forEach((metric, value) ->
        saved.setProperty(
            metric.getKey(), BigDecimal.valueOf(value).stripTrailingZeros().toPlainString()));
    try (OutputStream out = Files.newOutputStream(file)) {
      saved.store(out, null);
    }
  }

  private static String formatLine(
      String label, List<RunResult> results, Function<RunResult, String> cellFormatter) {
    StringBuilder line = new StringBuilder("%-28s".formatted(label));
    results.forEach(result -> line.append(" %19s".formatted(cellFormatter.apply(result))));
    return line.append(System.lineSeparator()).toString();
  }
}
