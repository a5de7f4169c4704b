package io.inorder.metrics;

import io.inorder.metrics.MetricsAccumulator.Count;

/** The counts of one pipeline for a few seconds: one data point within a {@link HistoryBucket}. */
public record HistorySample(
    long startMillis,
    long durationMillis,
    long rowsIn,
    long regressionsIn,
    long rowsOut,
    long regressionsOut,
    long writerNanos) {

  /** The utilization of a single writer from which callers are likely to block. */
  public static final double SATURATION_FRACTION = 0.8;

  static HistorySample createEmpty(long startMillis) {
    return new HistorySample(startMillis, 0, 0, 0, 0, 0, 0);
  }

  HistorySample plus(long moreMillis, MetricsAccumulator more) {
    return new HistorySample(
        startMillis,
        durationMillis + moreMillis,
        rowsIn + more.getInputDisorder().getRowCount(),
        regressionsIn + more.getInputDisorder().getAdjacentRegressions(),
        rowsOut + more.getOutputDisorder().getRowCount(),
        regressionsOut + more.getOutputDisorder().getAdjacentRegressions(),
        writerNanos + more.get(Count.WRITER_NANOS));
  }

  /** Time inside the writer, summed over all threads, as a fraction of {@code durationMillis}. */
  public double getBusyFraction() {
    return writerNanos / 1e6 / Math.max(1, durationMillis);
  }

  boolean isIdle() {
    return rowsIn == 0 && rowsOut == 0 && writerNanos == 0;
  }
}
