package io.inorder.tools.report;

import java.util.concurrent.TimeUnit;

/** Computes the times at which the rows of a dataset reached the store, in epoch nanoseconds. */
final class ArrivalTimes {
  private static final long SECOND_NANOS = TimeUnit.SECONDS.toNanos(1);

  /**
   * A row this far ahead of the next {@code LOOKAHEAD_ROW_COUNT} rows does not advance the clock.
   */
  private static final long OUTLIER_THRESHOLD_NANOS = TimeUnit.MINUTES.toNanos(1);

  private static final int LOOKAHEAD_ROW_COUNT = 100;

  private ArrivalTimes() {}

  /** Raises each arrival to the running maximum, in place, and returns how many changed. */
  static long makeMonotonic(long[] arrivals) {
    long raisedCount = 0;
    for (int row = 1; row < arrivals.length; row++) {
      if (arrivals[row] < arrivals[row - 1]) {
        arrivals[row] = arrivals[row - 1];
        raisedCount++;
      }
    }
    return raisedCount;
  }

  /**
   * Assumes that each new maximum arrived without delay. The rows up to the next maximum are spread
   * evenly over the interval between the two or over their largest regression, whichever is less.
   */
  static long[] estimateArrivals(long[] timestamps) {
    long[] arrivals = new long[timestamps.length];
    int from = 0;
    long clockNanos = Math.min(timestamps[0], timestamps[Math.min(1, timestamps.length - 1)]);
    long maxRegressionNanos = 0;
    for (int row = 0; row <= timestamps.length; row++) {
      boolean end = row == timestamps.length;
      if (end || (timestamps[row] > clockNanos && !isOutlier(timestamps, row, clockNanos))) {
        long spanNanos =
            end ? maxRegressionNanos : Math.min(maxRegressionNanos, timestamps[row] - clockNanos);
        for (int i = from; i < row; i++) {
          arrivals[i] = clockNanos + spanNanos / (row - from) * (i - from);
        }
        from = row;
        clockNanos = end ? clockNanos : timestamps[row];
        maxRegressionNanos = 0;
      } else {
        maxRegressionNanos =
            Math.max(
                maxRegressionNanos,
                Math.min(OUTLIER_THRESHOLD_NANOS, clockNanos - timestamps[row]));
      }
    }
    return arrivals;
  }

  private static boolean isOutlier(long[] timestamps, int row, long clockNanos) {
    if (timestamps[row] - clockNanos <= OUTLIER_THRESHOLD_NANOS) {
      return false;
    }
    int end = (int) Math.min(timestamps.length, row + 1L + LOOKAHEAD_ROW_COUNT);
    for (int next = row + 1; next < end; next++) {
      if (timestamps[row] - timestamps[next] <= OUTLIER_THRESHOLD_NANOS) {
        return false;
      }
    }
    return row + 1 < end;
  }

  /** Returns the maximum number of arrivals within one second. */
  static int computePeakRate(long[] arrivals) {
    int maxCount = 0;
    for (int first = 0, row = 0; row < arrivals.length; row++) {
      while (arrivals[row] - arrivals[first] >= SECOND_NANOS) {
        first++;
      }
      maxCount = Math.max(maxCount, row - first + 1);
    }
    return maxCount;
  }
}
