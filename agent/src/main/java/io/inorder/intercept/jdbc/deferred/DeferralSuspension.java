package io.inorder.intercept.jdbc.deferred;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides when a table's inserts are delivered synchronously for a while: if the threads that
 * insert keep waiting for their own rows, each wait costs them a window. Thread-safe.
 */
final class DeferralSuspension {
  private static final Logger log = LoggerFactory.getLogger("inorder");

  private static final long SECOND_NANOS = 1_000_000_000;
  private static final int MIN_WAIT_COUNT = 3;
  private static final long MIN_SUSPENSION_NANOS = 30 * SECOND_NANOS;
  private static final long MAX_SUSPENSION_NANOS = 600 * SECOND_NANOS;

  private final String pipelineName;
  private final String tableName;
  private volatile long resumeNanos = System.nanoTime();
  private long suspensionNanos;
  private int waitCount;
  private long totalWaitNanos;
  private long lastWaitEndNanos;

  DeferralSuspension(String pipelineName, String tableName) {
    this.pipelineName = pipelineName;
    this.tableName = tableName;
  }

  boolean isSuspended() {
    return System.nanoTime() - resumeNanos < 0;
  }

  /** Suspends deferral until the journal is tried again. */
  synchronized void suspendBriefly() {
    if (!isSuspended()) {
      resumeNanos = System.nanoTime() + SECOND_NANOS;
    }
  }

  /**
   * Counts a wait by a thread that inserts. Waits form a series unless a gap is ten times their
   * length.
   */
  synchronized void recordWait(long startNanos, long endNanos) {
    if (waitCount == 0 || startNanos - lastWaitEndNanos > 10 * (endNanos - startNanos)) {
      waitCount = 0;
      totalWaitNanos = 0;
    }
    lastWaitEndNanos = endNanos;
    totalWaitNanos += endNanos - startNanos;
    if (++waitCount < MIN_WAIT_COUNT || totalWaitNanos < SECOND_NANOS || isSuspended()) {
      return;
    }
    if (suspensionNanos == 0) {
      log.warn(
          "Pipeline {}: inserts into {} are delivered synchronously while the threads that make them keep executing statements that must wait for those rows",
          pipelineName,
          tableName);
    }
    suspensionNanos = Math.clamp(2 * suspensionNanos, MIN_SUSPENSION_NANOS, MAX_SUSPENSION_NANOS);
    resumeNanos = endNanos + suspensionNanos;
    waitCount = 0;
  }
}
