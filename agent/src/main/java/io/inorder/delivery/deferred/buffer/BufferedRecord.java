package io.inorder.delivery.deferred.buffer;

import org.jspecify.annotations.Nullable;

/** A buffered record and its index in its call. Compared by identity. */
public final class BufferedRecord {
  public final @Nullable Object record;
  public final PendingCall call;
  public final int index;

  BufferedRecord(@Nullable Object record, PendingCall call, int index) {
    this.record = record;
    this.call = call;
    this.index = index;
  }

  public long getTimestamp() {
    return call.timestamps[index];
  }

  public long getSequence() {
    return call.sequences[index];
  }

  /** See {@link CommitTracker#getPreviousTransactionId}. */
  public @Nullable String getTransactionId() {
    @Nullable String[] ids = call.transactionIds;
    return ids == null ? null : ids[index];
  }
}
