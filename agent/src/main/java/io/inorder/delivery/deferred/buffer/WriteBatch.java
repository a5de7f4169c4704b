package io.inorder.delivery.deferred.buffer;

import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The records of one write. Their lane takes no other batch until this one completes or fails.
 *
 * @param early whether they were released before they were due, to free capacity
 * @param lastAttempt whether a failure makes them dead letters
 */
public record WriteBatch(
    LaneState lane,
    BatchSink sink,
    List<BufferedRecord> records,
    boolean late,
    boolean early,
    boolean lastAttempt) {
  public StreamState getStream() {
    return lane.stream;
  }

  WriteBatch truncate(int count) {
    return new WriteBatch(lane, sink, records.subList(0, count), late, early, lastAttempt);
  }

  public @Nullable Object[] getValues() {
    @Nullable Object[] values = new Object[records.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = records.get(i).record;
    }
    return values;
  }

  public long[] getTimestamps() {
    long[] timestamps = new long[records.size()];
    for (int i = 0; i < timestamps.length; i++) {
      timestamps[i] = records.get(i).getTimestamp();
    }
    return timestamps;
  }

  /** Returns the indexes of the records in each of their calls. */
  public Map<PendingCall, BitSet> groupByCall() {
    Map<PendingCall, BitSet> indexesByCall = new HashMap<>();
    for (BufferedRecord record : records) {
      indexesByCall.computeIfAbsent(record.call, call -> new BitSet(call.size())).set(record.index);
    }
    return indexesByCall;
  }

  /** Returns the number of leading records that have the same previous transaction, or none. */
  public int countSameTransaction() {
    String transactionId = records.getFirst().getTransactionId();
    int count = 1;
    while (count < records.size()
        && Objects.equals(records.get(count).getTransactionId(), transactionId)) {
      count++;
    }
    return count;
  }
}
