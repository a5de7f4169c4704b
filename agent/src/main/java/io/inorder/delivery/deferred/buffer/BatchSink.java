package io.inorder.delivery.deferred.buffer;

import io.inorder.delivery.deferred.journal.SerializedValues;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Writes batches of one stream's records, on any thread. Thread-safe. */
public interface BatchSink {

  /**
   * Returns null if all {@code records} were written. Never throws. Only a sink with transactions
   * of its own uses {@code commits}.
   */
  @Nullable WriteFailure write(@Nullable Object[] records, boolean late, CommitTracker commits);

  /** Serializes {@code records} for a dead letter. */
  SerializedValues encode(@Nullable Object[] records) throws IOException;

  /** Returns what a later run requires to recreate this sink, or null if nothing. */
  @Nullable SerializedValues getContext();

  /**
   * Returns the application's object that a write uses, which lanes and callers may contend for.
   */
  Object getOwner();

  /** Whether late records are written to a separate target, and so cause no disorder. */
  default boolean hasLateTarget() {
    return false;
  }

  /** Whether the owner's monitor must be acquired before a batch is taken. */
  default boolean needsMonitor() {
    return false;
  }

  /** Whether a write on the current application thread is equivalent to one on a lane. */
  default boolean acceptsCurrentThread() {
    return true;
  }

  /** Whether the current thread has an open transaction, which a lane's write may wait for. */
  default boolean isInTransaction() {
    return false;
  }

  default int getMaxBatchSize() {
    return Integer.MAX_VALUE;
  }

  /** Returns how many leading {@code records} one write can take, at least 1. Never throws. */
  default int countFitting(@Nullable Object[] records) {
    return records.length;
  }
}
