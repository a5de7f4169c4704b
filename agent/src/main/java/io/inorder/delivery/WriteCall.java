package io.inorder.delivery;

import io.inorder.order.Watermark;
import org.jspecify.annotations.Nullable;

/**
 * One intercepted method call or JDBC transaction, with at least one record. Used by its calling
 * thread only. The arrays are parallel, in the order in which {@link #invoke} writes the records.
 */
public interface WriteCall {
  StreamKey getStreamKey();

  /** Returns the application's own objects, by whose identity an enqueue is matched. */
  @Nullable Object[] getRecords();

  /** Returns epoch nanoseconds, or {@link Watermark#UNREADABLE}. */
  long[] getTimestamps();

  /** Returns the tie-breakers, which {@link UpstreamTracker#recordArrival} may overwrite. */
  long[] getSequences();

  /** Returns each record's lane, or null if there is only one lane. */
  default int @Nullable [] getLanes() {
    return null;
  }

  /** Returns the timestamps in the application's order, before any sorting. */
  default long[] getInputTimestamps() {
    return getTimestamps();
  }

  /** Whether the caller may hold database locks, which the write before its own may need. */
  default boolean isInTransaction() {
    return false;
  }

  /** Returns the caller's own timeout, after which it stops waiting for a turn; 0 for none. */
  default long getTimeoutNanos() {
    return 0;
  }

  /** Polled by the waiting thread, which the canceller must unpark. */
  default boolean isCancelled() {
    return false;
  }

  /** Executes the application's own write on the calling thread. */
  @Nullable Object invoke() throws Throwable;
}
