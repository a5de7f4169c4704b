package io.inorder.metrics;

import io.inorder.config.Mode;
import java.util.List;

/**
 * The metrics of one pipeline in one mode, for up to five minutes.
 *
 * @param windowNanos the window at the end of the bucket
 * @param samples the intervals of the bucket that were not idle
 */
public record HistoryBucket(
    String pipeline,
    Mode mode,
    long startMillis,
    long windowNanos,
    long peakHeld,
    MetricsAccumulator metrics,
    List<HistorySample> samples) {

  /** The thresholds above which the history and the reports count a distribution's values. */
  public static final List<Long> THRESHOLDS_MILLIS =
      List.of(0L, 10L, 50L, 100L, 250L, 500L, 1_000L, 5_000L, 60_000L);
}
