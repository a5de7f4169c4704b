package io.inorder.sample;

import java.util.Locale;

/** A metric of a run, printed as one table row. */
public enum ResultMetric {
  ROWS("rows", 0),
  LOST("lost", 0),
  REPEATED("repeated", 0),
  ADJACENT_REGRESSIONS("older than the row before", 0),
  REGRESSION_PERCENT("  % of rows", 2),
  BEHIND_MAX("older than any earlier row", 0),
  MAX_SHIFT("max shift, rows", 0),
  ROWS_PER_SECOND("throughput, rows/s", 0),
  P50_MS("latency to commit P50, ms", 0),
  P99_MS("latency to commit P99, ms", 0),
  BATCHES("batches", 0),
  LARGEST_BATCH("max batch size", 0),
  CPU_SECONDS("process CPU, s", 1);

  final String label;
  private final int decimals;

  ResultMetric(String label, int decimals) {
    this.label = label;
    this.decimals = decimals;
  }

  /** Returns the property name in a result file. */
  String getKey() {
    return name().toLowerCase(Locale.ROOT);
  }

  String format(double value) {
    return String.format(Locale.ROOT, "%,." + decimals + "f", value);
  }
}
