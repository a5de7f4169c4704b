package io.inorder.delivery.deferred.buffer;

import io.inorder.delivery.StreamKey;
import io.inorder.metrics.DisorderStats;
import io.inorder.order.SortKey;
import io.inorder.order.Watermark;
import io.inorder.order.Window;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The buffer's state for the calls with one {@link StreamKey}. */
public final class StreamState {
  public final StreamKey key;

  /** Measures the disorder of writes on callers' threads, and of the lane if there is only one. */
  public final DisorderStats.Cursor writtenOrder;

  public final CircuitBreaker circuitBreaker;

  final Cursors cursors;
  final BatchingPolicy batching;

  /** In registration order. */
  final Set<PendingCall> unfinishedCalls = new LinkedHashSet<>();

  /** The unfinished calls that are not admitted yet. */
  final List<PendingCall> registeredCalls = new ArrayList<>(2);

  /** Empty until the first call is registered. */
  LaneState[] lanes = {};

  Watermark watermark;

  /** Records up to this key are written at once, regardless of the watermark. */
  SortKey forcedKey = SortKey.START;

  long maxTimestamp = Long.MIN_VALUE;

  /** Null while the stream is idle, so that its receiver can be garbage collected. */
  @Nullable BatchSink sink;

  /**
   * Shared by the streams of one target, so that disorder is measured across receivers and
   * arguments.
   */
  record Cursors(DisorderStats.Cursor arrivals, List<DisorderStats.Cursor> lanes) {
    Cursors(int laneCount) {
      this(
          new DisorderStats.Cursor(),
          Stream.generate(DisorderStats.Cursor::new).limit(laneCount).toList());
    }
  }

  StreamState(StreamKey key, BufferSettings settings, Window window, Cursors cursors) {
    this.cursors = cursors;
    this.writtenOrder =
        cursors.lanes.size() == 1 ? cursors.lanes.getFirst() : new DisorderStats.Cursor();
    this.key = key;
    this.batching = new BatchingPolicy(settings);
    this.circuitBreaker = new CircuitBreaker(settings.retry());
    this.watermark = new Watermark(window, this::getMaxWrittenTimestamp);
  }

  void resetWatermark(Window window) {
    watermark = new Watermark(window, this::getMaxWrittenTimestamp);
  }

  /** Returns the newest timestamp that was passed to the writer, in this run or the last. */
  long getMaxWrittenTimestamp() {
    long max = Long.MIN_VALUE;
    for (LaneState lane : lanes) {
      max = Math.max(max, lane.sequencer.getFloor());
    }
    return max;
  }

  public @Nullable BatchSink getSink() {
    return sink;
  }

  void createLanes(int laneCount, long floor) {
    if (lanes.length == 0) {
      lanes = new LaneState[laneCount];
      Arrays.setAll(lanes, i -> new LaneState(this, floor, cursors.lanes.get(i)));
    }
  }

  void resetOrder() {
    forcedKey = SortKey.START;
    maxTimestamp = Long.MIN_VALUE;
    for (LaneState lane : lanes) {
      lane.resetFloor();
    }
  }

  boolean isInOrder(PendingCall call, int index, long wallNanos) {
    long timestamp = call.timestamps[index];
    return timestamp >= lanes[call.getLane(index)].sequencer.getFloor()
        && watermark.canOrder(timestamp, wallNanos);
  }

  /** Raises the floors to the records at {@code indexes}, which their caller has written. */
  public void recordProbeWrite(PendingCall call, BitSet indexes, long wallNanos) {
    indexes.stream()
        .filter(i -> watermark.canOrder(call.timestamps[i], wallNanos))
        .forEach(i -> lanes[call.getLane(i)].recordSynchronousWrite(call.timestamps[i]));
    pinOldestRecord(call, wallNanos);
  }

  /**
   * Blocks the release of records newer than the oldest record of {@code call} that is not late.
   */
  void pinOldestRecord(PendingCall call, long wallNanos) {
    long timestamp = Long.MAX_VALUE;
    long sequence = Long.MAX_VALUE;
    for (int i = 0; i < call.size(); i++) {
      long candidate = call.timestamps[i];
      if ((candidate < timestamp || (candidate == timestamp && call.sequences[i] < sequence))
          && call.included.get(i)
          && isInOrder(call, i, wallNanos)) {
        timestamp = candidate;
        sequence = call.sequences[i];
      }
    }
    call.pinnedKey = new SortKey(timestamp, sequence);
  }

  /** Returns the smallest pinned key of the registered calls other than {@code ignoredCall}. */
  SortKey getPinnedKey(@Nullable PendingCall ignoredCall) {
    SortKey pinned = SortKey.END;
    for (int i = 0; i < registeredCalls.size(); i++) {
      if (!registeredCalls.get(i).equals(ignoredCall)) {
        pinned = pinned.min(registeredCalls.get(i).pinnedKey);
      }
    }
    return pinned;
  }

  /** Returns the oldest buffered timestamp that is not late, or {@code Long.MAX_VALUE}. */
  long getOldestTimestamp() {
    long oldest = Long.MAX_VALUE;
    for (LaneState lane : lanes) {
      oldest = Math.min(oldest, lane.sequencer.getOldestTimestamp());
    }
    return oldest;
  }

  /** The stream must be active. */
  boolean hasUnfinishedCallUpTo(long callNumber) {
    return unfinishedCalls.iterator().next().number <= callNumber;
  }

  /**
   * Makes the records up to {@code timestamp} and all late ones due. Returns whether any is
   * unwritten.
   */
  public boolean releaseUpTo(long timestamp) {
    forcedKey = forcedKey.max(SortKey.after(Math.min(timestamp, maxTimestamp)));
    boolean found = getOldestTimestamp() <= timestamp && getOldestTimestamp() != Long.MAX_VALUE;
    for (LaneState lane : lanes) {
      lane.markLateRecordsDue();
      found |=
          !lane.lateRecords.isEmpty()
              || !lane.retries.isEmpty()
              || (lane.activeBatch != null
                  && lane.activeBatch.records().getFirst().getTimestamp() <= timestamp);
    }
    return found && !circuitBreaker.isFailing();
  }

  boolean hasActiveBatch() {
    for (LaneState lane : lanes) {
      if (lane.activeBatch != null) {
        return true;
      }
    }
    return false;
  }

  /** Records the outcome of a write on a caller's thread, which shows if the store is available. */
  public void recordSynchronousWrite(boolean succeeded, long nowNanos) {
    if (!succeeded) {
      circuitBreaker.restartBackoff(nowNanos);
      return;
    }
    circuitBreaker.recordSuccess();
    for (LaneState lane : lanes) {
      lane.retries.recordLaterWrite();
    }
  }
}
