package io.inorder.delivery.deferred.buffer;

import io.inorder.metrics.DisorderStats;
import io.inorder.order.OrderedBuffer;
import io.inorder.order.Sequencer;
import io.inorder.order.SortKey;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One lane of a stream: its ordered records, late records and failed batches. */
public final class LaneState {
  static final long UNSET = Long.MIN_VALUE;

  /** Measures the disorder of this lane's writes. */
  public final DisorderStats.Cursor writtenOrder;

  final StreamState stream;
  final Sequencer<BufferedRecord> sequencer;
  final OrderedBuffer<BufferedRecord> lateRecords = new OrderedBuffer<>();
  final RetryQueue<BufferedRecord> retries = new RetryQueue<>();

  @Nullable WriteBatch activeBatch;
  long dueSinceNanos = UNSET;
  long blockedSinceNanos = UNSET;
  long lastServedNanos;

  /** The floor at the last time when no batch was active or awaiting a retry. */
  long committedFloor;

  private long lateSinceNanos;
  private int dueLateCount;
  private boolean activeRecordsRemoved;

  LaneState(StreamState stream, long floor, DisorderStats.Cursor writtenOrder) {
    this.stream = stream;
    this.sequencer = new Sequencer<>(floor);
    this.committedFloor = floor;
    this.writtenOrder = writtenOrder;
  }

  /** Raises the floor to the {@code timestamp} of a record that its caller wrote. */
  void recordSynchronousWrite(long timestamp) {
    sequencer.raiseFloor(timestamp);
    commitFloorIfIdle();
  }

  /** Returns false if the record is late. */
  boolean addRecord(
      BufferedRecord record, long timestamp, long sequence, boolean orderable, long nowNanos) {
    if (orderable && sequencer.offer(timestamp, sequence, record)) {
      return true;
    }
    if (lateRecords.size() == dueLateCount) {
      lateSinceNanos = nowNanos;
    }
    lateRecords.add(timestamp, sequence, record);
    return false;
  }

  void markLateRecordsDue() {
    dueLateCount = lateRecords.size();
  }

  int countDueLateRecords(BufferSettings settings, long nowNanos) {
    int waitingCount = lateRecords.size() - dueLateCount;
    if (waitingCount >= settings.lateBatchSize()
        || (waitingCount > 0 && nowNanos - lateSinceNanos >= settings.lateIntervalNanos())) {
      markLateRecordsDue();
    }
    return Math.min(
        dueLateCount, Math.min(settings.lateBatchSize(), stream.batching.getMaxBatchSize()));
  }

  List<BufferedRecord> takeRecords(int count, boolean fromLate) {
    BufferedRecord[] taken = new BufferedRecord[count];
    if (fromLate) {
      lateRecords.takeFirst(count, taken);
      dueLateCount = Math.max(0, dueLateCount - count);
    } else {
      sequencer.takeFirst(count, taken);
      dueSinceNanos = UNSET;
      blockedSinceNanos = UNSET;
    }
    return Arrays.asList(taken);
  }

  /** Makes {@code taken} the head of the retry queue, unless it came from that queue. */
  void retainForRetry(WriteBatch taken) {
    if (retries.isEmpty()) {
      retries.add(new RetryQueue.Batch<>(taken.records(), taken.late()));
    }
  }

  void commitFloorIfIdle() {
    if (activeBatch == null && retries.isEmpty()) {
      committedFloor = sequencer.getFloor();
    }
  }

  void resetFloor() {
    markLateRecordsDue();
    sequencer.restart();
    commitFloorIfIdle();
  }

  /** Removes all buffered records. The first call also returns active and retried records. */
  List<BufferedRecord> removeAllUnwritten() {
    Set<BufferedRecord> all = new LinkedHashSet<>();
    if (!activeRecordsRemoved) {
      activeRecordsRemoved = true;
      all.addAll(activeBatch == null ? List.of() : activeBatch.records());
      all.addAll(retries.listRecords());
    }
    while (sequencer.size() > 0) {
      all.addAll(takeRecords(sequencer.countDue(SortKey.END, Integer.MAX_VALUE), false));
    }
    if (!lateRecords.isEmpty()) {
      all.addAll(takeRecords(lateRecords.size(), true));
    }
    return List.copyOf(all);
  }
}
