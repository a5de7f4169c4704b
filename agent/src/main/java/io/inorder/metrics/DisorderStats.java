package io.inorder.metrics;

import io.inorder.order.Watermark;

/**
 * Measures the disorder of timestamp sequences, in bounded memory. Each sequence has its own {@link
 * Cursor}, and the metrics are the sum over all. Equal timestamps are in order, and unreadable ones
 * are skipped. Not thread-safe.
 */
public final class DisorderStats {
  /** The fraction of adjacent regressions above which the tools recommend ordering. */
  public static final double SIGNIFICANT_DISORDER_FRACTION = 0.005;

  /** The state of one sequence. */
  public static final class Cursor {
    private long previous = Long.MIN_VALUE;
    private long maximum = Long.MIN_VALUE;
    private long expiringMaximum = Long.MIN_VALUE;
    private long expiringSinceTick;

    /**
     * Resets a maximum that is unchanged for {@code lifetimeTicks}. Otherwise all records after one
     * far-future outlier would count as behind the maximum.
     */
    void expireMaximum(long nowTick, long lifetimeTicks) {
      if (maximum != expiringMaximum) {
        expiringMaximum = maximum;
        expiringSinceTick = nowTick;
      } else if (nowTick - expiringSinceTick > lifetimeTicks) {
        maximum = previous;
      }
    }
  }

  private final DurationHistogram regressions;
  private long rowCount;
  private long adjacentRegressions;

  /** Stores regressions with the precision {@link DurationHistogram#COARSE} or {@code FINE}. */
  public DisorderStats(int significantDigits) {
    regressions = new DurationHistogram(significantDigits);
  }

  /** Appends the epoch nanoseconds at the indexes {@code from} to {@code to}, exclusive. */
  public void add(Cursor cursor, long[] timestamps, int from, int to) {
    long previous = cursor.previous;
    long maximum = cursor.maximum;
    int readableCount = 0;
    int adjacentCount = 0;
    // Consecutive rows often have the same timestamp; one histogram update covers such a run.
    long runRegression = 0;
    int runLength = 0;
    for (int i = from; i < to; i++) {
      long timestamp = timestamps[i];
      if (timestamp == Watermark.UNREADABLE) {
        continue;
      }
      readableCount++;
      if (timestamp >= maximum) {
        maximum = timestamp;
      } else {
        if (timestamp < previous) {
          adjacentCount++;
        }
        long regression = maximum - timestamp < 0 ? Long.MAX_VALUE : maximum - timestamp;
        if (regression != runRegression) {
          regressions.add(runRegression, runLength);
          runRegression = regression;
          runLength = 0;
        }
        runLength++;
      }
      previous = timestamp;
    }
    regressions.add(runRegression, runLength);
    add(readableCount, adjacentCount);
    cursor.previous = previous;
    cursor.maximum = maximum;
  }

  public void add(DisorderStats other) {
    add(other.rowCount, other.adjacentRegressions);
    regressions.add(other.regressions);
  }

  void add(long moreRows, long moreAdjacentRegressions) {
    rowCount += moreRows;
    adjacentRegressions += moreAdjacentRegressions;
  }

  public long getRowCount() {
    return rowCount;
  }

  /** Rows that are older than the row just before them. */
  public long getAdjacentRegressions() {
    return adjacentRegressions;
  }

  /** Adjacent regressions as a fraction of all rows, from 0 to 1. */
  public double getAdjacentFraction() {
    return rowCount == 0 ? 0 : (double) adjacentRegressions / rowCount;
  }

  /** Rows that are older than any row before them. */
  public long getBehindMaxCount() {
    return regressions.getCount();
  }

  public double getBehindMaxFraction() {
    return rowCount == 0 ? 0 : (double) getBehindMaxCount() / rowCount;
  }

  /** For each row behind the running maximum, the difference from that maximum. */
  public DurationHistogram getRegressions() {
    return regressions;
  }

  void clear() {
    rowCount = 0;
    adjacentRegressions = 0;
    regressions.clear();
  }
}
