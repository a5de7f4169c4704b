package io.inorder.source;

/**
 * Tells a source when it may acknowledge messages whose writer calls returned before their write.
 * Durability depends on it. Thread-safe.
 */
public interface AcknowledgmentTracker {
  /** Returns a number that covers every writer call that has returned so far. */
  long getLastCallNumber();

  /** Whether all records up to {@code callNumber} are in the store or in a persistent journal. */
  boolean isWrittenThrough(long callNumber);

  default boolean isFullyWritten() {
    return isWrittenThrough(getLastCallNumber());
  }

  /** Whether a dead letter keeps {@link #isWrittenThrough} false for later calls. */
  boolean isBlocked();

  /** Writes all buffered records. Returns false after a failure or timeout. */
  boolean drain();

  /** Declares that the source can redeliver the records that the current thread writes. */
  void markPollingThread();

  /** With {@code durability = kafka}, the journal is skipped only while this is true. */
  void setCommitsDeferred(boolean deferred);

  /** Passes all later calls through, because the source cannot delay its acknowledgments. */
  void disableDeferral(String reason);
}
