package io.inorder.delivery;

import io.inorder.order.Sorter;
import io.inorder.order.Watermark;
import java.util.Arrays;

/** The order of the records within one call. */
public final class RecordOrder {
  private RecordOrder() {}

  /** Returns the indexes in (timestamp, sequence) order, with unreadable timestamps last. */
  public static int[] sortIndexes(long[] timestamps, long[] sequences) {
    long[] keys = new long[timestamps.length];
    Arrays.setAll(
        keys, i -> timestamps[i] == Watermark.UNREADABLE ? Long.MAX_VALUE : timestamps[i]);
    return Arrays.copyOf(new Sorter().sort(keys, sequences, keys.length), keys.length);
  }
}
