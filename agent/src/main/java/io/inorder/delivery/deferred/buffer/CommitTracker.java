package io.inorder.delivery.deferred.buffer;

import org.jspecify.annotations.Nullable;

/**
 * Remembers the transaction in which a sink writes a batch, so that the next attempt, in this run
 * or a later one, can ask the store whether that transaction committed.
 */
public interface CommitTracker {
  /** Returns the last transaction that was about to commit all of the batch's records, or null. */
  @Nullable String getPreviousTransactionId();

  /** Must directly precede the commit. Returns once the id is as durable as the records. */
  void recordTransactionId(String transactionId);
}
