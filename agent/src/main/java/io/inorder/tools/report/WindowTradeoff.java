package io.inorder.tools.report;

import io.inorder.metrics.DurationHistogram;
import io.inorder.tools.report.ReportData.WindowOption;
import java.util.ArrayList;
import java.util.List;

/**
 * Predicts the effect of a fixed window. A record is late if its lateness exceeds the window, and
 * the held records are those that arrive within one window.
 *
 * @param peakRate records a second
 */
record WindowTradeoff(DurationHistogram lateness, double peakRate) {
  static final long MILLISECOND_NANOS = 1_000_000;

  private static final double[] ROUND_STEPS = {1, 1.5, 2, 2.5, 3, 4, 5, 6, 8};
  private static final long MIN_AXIS_END_NANOS = 100 * MILLISECOND_NANOS;

  /** The agent measures lateness up to a minute. */
  private static final long MAX_AXIS_END_NANOS = 100_000 * MILLISECOND_NANOS;

  WindowOption evaluateWindow(String name, long windowNanos) {
    return new WindowOption(
        name, windowNanos, lateness.getFractionAbove(windowNanos), estimateHeldCount(windowNanos));
  }

  long estimateHeldCount(long windowNanos) {
    return (long) Math.ceil(peakRate * (double) windowNanos / 1e9);
  }

  /** Returns fixed windows at and near the 99th percentile of lateness. */
  List<WindowOption> getStandardOptions() {
    long p99 = lateness.getPercentileNanos(99);
    return List.of(
        evaluateWindow("P99", roundUpToMillis(p99)),
        evaluateWindow("P99 × 1.2", roundUpToMillis(p99 + p99 / 5)),
        getRecommendedOption(),
        evaluateWindow("P99.9", roundUpToMillis(lateness.getPercentileNanos(99.9))));
  }

  /** The fixed window to recommend. */
  WindowOption getRecommendedOption() {
    return evaluateWindow("P99 × 1.5", roundUpToMillis(lateness.getPercentileNanos(99) / 2 * 3));
  }

  /** Evaluates round windows from 1 ms to the first power of ten that leaves no record late. */
  List<WindowOption> computePoints() {
    List<WindowOption> points = new ArrayList<>();
    long end = Math.min(MAX_AXIS_END_NANOS, Math.max(MIN_AXIS_END_NANOS, lateness.getMaxNanos()));
    long decade = MILLISECOND_NANOS;
    for (; decade < end; decade *= 10) {
      for (double step : ROUND_STEPS) {
        points.add(evaluateWindow("", Math.round(step * (double) decade)));
      }
    }
    points.add(evaluateWindow("", decade));
    return points;
  }

  private static long roundUpToMillis(long nanos) {
    return (nanos + MILLISECOND_NANOS - 1) / MILLISECOND_NANOS * MILLISECOND_NANOS;
  }
}
