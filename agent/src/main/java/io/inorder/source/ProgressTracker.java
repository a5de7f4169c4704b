package io.inorder.source;

import io.inorder.config.Mode;

/**
 * Receives a source's progress, so that a pipeline can wait for older records. Only order depends
 * on it. Timestamps are epoch nanoseconds. Thread-safe.
 */
public interface ProgressTracker {
  long NO_SEQUENCE = -1;

  /** The source watermark that delays no record. */
  long UNBOUNDED = Long.MAX_VALUE;

  Mode getMode();

  /** Returns the timestamp, or {@code Long.MIN_VALUE} if the path does not resolve on it. */
  long readTimestamp(Object candidate);

  /**
   * Registers the first {@code count} records as in flight, as an enqueue does. A sequence breaks
   * ties if the same instance reaches the writer. The arrays are not retained.
   */
  void registerInFlight(Object[] records, long[] timestamps, long[] sequences, int count);

  /**
   * Delays records newer than {@code timestamp}, for at most {@code max-window}. {@code
   * Long.MIN_VALUE} delays all records, and {@link #UNBOUNDED} removes {@code source}'s watermark.
   */
  void setSourceWatermark(Object source, long timestamp);

  /** Returns the largest timestamp passed to the writer method, or {@code Long.MIN_VALUE}. */
  long getMaxArrivedTimestamp();

  /** Returns the timestamp below which a record is now late, or {@code Long.MIN_VALUE}. */
  long getMaxWrittenTimestamp();

  /** Lets the order restart at an older timestamp. Call it after a drain. */
  void resetWatermarks();
}
