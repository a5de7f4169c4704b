package io.inorder.tools.suggest;

import io.inorder.metrics.DisorderStats;
import io.inorder.metrics.DurationHistogram;

/** Accumulates the writes of the replays of one table's streams. */
final class ReplayMeter {
  private final DisorderStats disorder = new DisorderStats(DurationHistogram.COARSE);
  private final DurationHistogram delays = new DurationHistogram(DurationHistogram.COARSE);
  private final long[] row = new long[1];
  private DisorderStats.Cursor cursor = new DisorderStats.Cursor();

  void startStream() {
    cursor = new DisorderStats.Cursor();
  }

  /** {@code delayNanos} is how much later than observed the row is committed. */
  void recordWrite(long timestamp, long delayNanos) {
    row[0] = timestamp;
    disorder.add(cursor, row, 0, 1);
    delays.add(delayNanos, 1);
  }

  Prediction toPrediction() {
    return new Prediction(
        disorder.getAdjacentFraction(),
        disorder.getBehindMaxFraction(),
        delays.getPercentileNanos(50),
        delays.getPercentileNanos(99));
  }
}
