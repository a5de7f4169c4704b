package io.inorder.tools.measure;

import io.inorder.metrics.DisorderStats;
import io.inorder.metrics.DurationHistogram;
import java.util.Arrays;
import java.util.Locale;

/**
 * The disorder of a dataset.
 *
 * @param maxShift the maximum distance of a row from its index after a stable sort
 */
public record Measurement(DisorderStats disorder, long maxShift, Verdict verdict) {
  /** The classification of the metrics. */
  public enum Verdict {
    IN_ORDER("In order. No row is older than one before it."),
    MINOR(
        "Slightly out of order. Adjacent regressions are at or below 0.5%; fix them if readers"
            + " rely on strict order."),
    WORTH_FIXING("Out of order, and worth fixing: adjacent regressions are above 0.5%."),
    NEWEST_FIRST(
        "The rows seem to be listed newest first. Export them in the order in which they were"
            + " stored, and measure again.");

    private final String description;

    Verdict(String description) {
      this.description = description;
    }

    public String getDescription() {
      return description;
    }

    /** The name in JSON. */
    public String getKey() {
      return name().toLowerCase(Locale.ROOT);
    }

    public static Verdict of(DisorderStats disorder) {
      if (disorder.getBehindMaxCount() == 0) {
        return IN_ORDER;
      }
      return disorder.getAdjacentFraction() > DisorderStats.SIGNIFICANT_DISORDER_FRACTION
          ? WORTH_FIXING
          : MINOR;
    }
  }

  private static final int DIRECTION_SAMPLE_COUNT = 20;
  private static final int MIN_DESCENT_COUNT = 3;

  public static Measurement of(TimestampDataset dataset) {
    long[] timestamps = dataset.timestamps();
    DisorderStats disorder = new DisorderStats(DurationHistogram.FINE);
    disorder.add(new DisorderStats.Cursor(), timestamps, 0, timestamps.length);
    return new Measurement(
        disorder,
        disorder.getBehindMaxCount() == 0 ? 0 : computeMaxShift(timestamps),
        isNewestFirst(timestamps) ? Verdict.NEWEST_FIRST : Verdict.of(disorder));
  }

  /** Compares rows at large intervals, so that ties and local disorder do not hide the trend. */
  public static boolean isNewestFirst(long[] timestamps) {
    int step = (timestamps.length - 1) / DIRECTION_SAMPLE_COUNT;
    int descentCount = 0;
    for (int row = step; step > 0 && row < timestamps.length; row += step) {
      if (timestamps[row] > timestamps[row - step]) {
        return false;
      }
      descentCount += timestamps[row] < timestamps[row - step] ? 1 : 0;
    }
    return descentCount >= MIN_DESCENT_COUNT;
  }

  /** Uses 12 bytes per row, less than half of what sorting (timestamp, index) pairs needs. */
  private static long computeMaxShift(long[] timestamps) {
    long[] sorted = timestamps.clone();
    Arrays.sort(sorted);
    int[] tieCounts = new int[sorted.length];
    long max = 0;
    for (int row = 0; row < timestamps.length; row++) {
      int first = findFirstIndex(sorted, timestamps[row]);
      max = Math.max(max, Math.abs(first + tieCounts[first]++ - row));
    }
    return max;
  }

  private static int findFirstIndex(long[] sorted, long timestamp) {
    int low = 0;
    for (int high = sorted.length - 1; low < high; ) {
      int middle = (low + high) >>> 1;
      if (sorted[middle] < timestamp) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
