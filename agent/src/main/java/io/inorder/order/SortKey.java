package io.inorder.order;

/** Orders records by timestamp, then by sequence. */
public record SortKey(long timestamp, long sequence) {
  public static final SortKey START = new SortKey(Long.MIN_VALUE, Long.MIN_VALUE);
  public static final SortKey END = new SortKey(Long.MAX_VALUE, Long.MAX_VALUE);

  /** Returns the highest key with this timestamp. */
  public static SortKey after(long timestamp) {
    return new SortKey(timestamp, Long.MAX_VALUE);
  }

  /** Returns the lowest key with this timestamp. */
  public static SortKey before(long timestamp) {
    return new SortKey(timestamp, Long.MIN_VALUE);
  }

  public boolean covers(long otherTimestamp, long otherSequence) {
    return !precedes(timestamp, sequence, otherTimestamp, otherSequence);
  }

  public SortKey min(SortKey other) {
    return covers(other.timestamp, other.sequence) ? other : this;
  }

  public SortKey max(SortKey other) {
    return covers(other.timestamp, other.sequence) ? this : other;
  }

  static boolean precedes(long timestamp, long sequence, long otherTimestamp, long otherSequence) {
    return timestamp < otherTimestamp || (timestamp == otherTimestamp && sequence < otherSequence);
  }

  /**
   * Whether {@code below < timestamp < above}, where {@code below <= above}. It has one branch, as
   * random timestamps would mispredict the first of two.
   */
  static boolean isBetween(long timestamp, long below, long above) {
    return Long.compareUnsigned(timestamp - below, above - below) < 0 && timestamp != below;
  }

  /** Returns the first index in {@code [from, to)} of the sorted columns with a greater key. */
  static int findFirstAfter(
      long[] timestamps, long[] sequences, int from, int to, long timestamp, long sequence) {
    int low = from;
    if (timestamp == Long.MIN_VALUE) {
      while (low < to && !precedes(timestamp, sequence, timestamps[low], sequences[low])) {
        low++;
      }
      return low;
    }
    // A binary search that compiles without a branch, which random keys and ties would mispredict.
    for (int left = to - from; left > 0; left >>>= 1) {
      int half = (left + 1) >>> 1;
      int middle = low + half - 1;
      long bound = sequences[middle] <= sequence ? timestamp : timestamp - 1;
      low += timestamps[middle] <= bound ? half : 0;
    }
    return low;
  }
}
