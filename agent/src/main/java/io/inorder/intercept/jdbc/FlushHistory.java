package io.inorder.intercept.jdbc;

import io.inorder.intercept.jdbc.dialect.Cancellation;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * Learns whether further statements follow a shape's inserts in their transactions. Capturing such
 * an insert only postpones its turn to the next statement, which may run under a lock of the
 * application that keeps older calls out, as in a Spring Batch step. Thread-safe.
 */
final class FlushHistory {
  /** The consecutive flushes that end capture, once a transaction has committed without one. */
  private static final int MAX_FLUSH_COUNT = 8;

  private static final long DRAIN_TIMEOUT_NANOS = 5_000_000_000L;
  private static final long POLL_INTERVAL_NANOS = 1_000_000;

  private final AtomicInteger remainingFlushCount = new AtomicInteger(1);
  private final AtomicInteger capturedCount = new AtomicInteger();
  private volatile long drainDeadlineNanos = System.nanoTime();

  boolean isFlushExpected() {
    return remainingFlushCount.get() == 0;
  }

  void onCaptured() {
    capturedCount.incrementAndGet();
  }

  void onCaptureEnded() {
    capturedCount.decrementAndGet();
  }

  void onFlush() {
    // Flushes under one lock each wait for a window, so the timeout counts from the latest.
    drainDeadlineNanos = System.nanoTime() + DRAIN_TIMEOUT_NANOS;
    remainingFlushCount.updateAndGet(count -> Math.max(0, count - 1));
  }

  /** A commit directly followed an insert. */
  void onDirectCommit() {
    remainingFlushCount.set(MAX_FLUSH_COUNT);
  }

  /**
   * Waits for the inserts that were captured before capture ended. They may request their turn
   * under a lock that the holder of a turn then needs for its commit.
   */
  void awaitCapturedInserts() {
    while (capturedCount.get() > 0
        && drainDeadlineNanos - System.nanoTime() > 0
        && !Thread.currentThread().isInterrupted()
        && !Cancellation.isRequested()) {
      LockSupport.parkNanos(POLL_INTERVAL_NANOS);
    }
  }
}
