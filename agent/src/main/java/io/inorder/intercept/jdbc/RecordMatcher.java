package io.inorder.intercept.jdbc;

import io.inorder.delivery.RecordOrder;
import io.inorder.delivery.WriteCall;
import io.inorder.intercept.jdbc.dialect.Row;
import io.inorder.order.Watermark;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Pairs inserted rows with the records of a writer's call, by a column that has their timestamps.
 */
final class RecordMatcher {
  private static final long NANOS_PER_MICRO = 1_000;
  private static final long NANOS_PER_MILLI = 1_000_000;

  private final RowKeys records;
  private final ToLongFunction<@Nullable Object> converter;

  /** The records' timestamps in ascending order, with unreadable ones as the maximum. */
  private final long[] timestamps;

  private BitSet consumed = new BitSet();
  private BitSet consumedAfterMatch = consumed;

  RecordMatcher(WriteCall call, ToLongFunction<@Nullable Object> converter) {
    RowKeys keys = getKeys(call);
    this.records = keys.selectRows(RecordOrder.sortIndexes(keys.timestamps(), keys.sequences()));
    this.converter = converter;
    this.timestamps = records.timestamps().clone();
    Arrays.setAll(
        timestamps, i -> timestamps[i] == Watermark.UNREADABLE ? Long.MAX_VALUE : timestamps[i]);
  }

  static RowKeys getKeys(WriteCall call) {
    return new RowKeys(
        call.getRecords(), call.getTimestamps(), call.getSequences(), call.getLanes());
  }

  /** Returns each row's record, or null if no column pairs every row with an unconsumed record. */
  @Nullable RowKeys matchRows(List<Row> rows) {
    int columnCount = rows.isEmpty() ? 0 : rows.getFirst().template().expressions().size();
    for (int column = 0; column < columnCount; column++) {
      int[] indexes = matchColumn(rows, column);
      if (indexes != null) {
        return records.selectRows(indexes);
      }
    }
    return null;
  }

  /** Marks the records of the last match as written. */
  void consumeMatch() {
    consumed = consumedAfterMatch;
  }

  RowKeys getUnmatchedKeys() {
    return records.selectRows(
        IntStream.range(0, timestamps.length).filter(i -> !consumed.get(i)).toArray());
  }

  private int @Nullable [] matchColumn(List<Row> rows, int column) {
    BitSet used = (BitSet) consumed.clone();
    int[] indexes = new int[rows.size()];
    for (int i = 0; i < indexes.length; i++) {
      long value = converter.applyAsLong(rows.get(i).getValue(column));
      int index = used.nextClearBit(findFirstAtLeast(value));
      // The column may be truncated to milliseconds or microseconds.
      long resolution =
          value % NANOS_PER_MILLI == 0
              ? NANOS_PER_MILLI
              : value % NANOS_PER_MICRO == 0 ? NANOS_PER_MICRO : 1;
      if (value == Watermark.UNREADABLE
          || index >= timestamps.length
          || Long.compareUnsigned(timestamps[index] - value, resolution) >= 0) {
        return null;
      }
      used.set(index);
      indexes[i] = index;
    }
    consumedAfterMatch = used;
    return indexes;
  }

  private int findFirstAtLeast(long value) {
    int low = 0;
    for (int high = timestamps.length; low < high; ) {
      int middle = (low + high) >>> 1;
      if (timestamps[middle] < value) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
