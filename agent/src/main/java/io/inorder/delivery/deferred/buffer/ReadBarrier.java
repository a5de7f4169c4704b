package io.inorder.delivery.deferred.buffer;

import io.inorder.order.SortKey;

/**
 * A reader's wait for the calls that a stream had when it began. Guarded by the lock of its {@link
 * ReorderBuffer}.
 */
public final class ReadBarrier {
  private final StreamState stream;
  private final SortKey maxKey;
  private final long lastCallNumber;
  private final long releaseNanos;

  /** From {@code releaseNanos} on, the records are due regardless of the watermark. */
  ReadBarrier(StreamState stream, long lastCallNumber, long releaseNanos) {
    this.stream = stream;
    this.maxKey = SortKey.after(stream.maxTimestamp);
    this.lastCallNumber = lastCallNumber;
    this.releaseNanos = releaseNanos;
  }

  public boolean isPassed() {
    return stream.unfinishedCalls.isEmpty() || !stream.hasUnfinishedCallUpTo(lastCallNumber);
  }

  /** Makes late records due, and returns whether the barrier is passed or the stream is stalled. */
  public boolean poll(long stallTimeoutNanos, long nowNanos) {
    if (isPassed() || stream.circuitBreaker.hasFailedFor(stallTimeoutNanos, nowNanos)) {
      return true;
    }
    if (nowNanos - releaseNanos >= 0) {
      stream.forcedKey = stream.forcedKey.max(maxKey);
    }
    for (LaneState lane : stream.lanes) {
      if (lane.activeBatch != null && nowNanos - lane.lastServedNanos >= stallTimeoutNanos) {
        return true;
      }
      lane.markLateRecordsDue();
    }
    return false;
  }
}
