package io.inorder.delivery.scheduler;

/**
 * Learns how many calls the application allows at once: the size of a connection pool, one under a
 * lock, or the concurrency of a reactive operator. At that limit, waiting cannot bring an older
 * call. The evidence is a wait that times out with no activity, followed by a call immediately
 * after the next exit. Not thread-safe.
 */
final class ConcurrencyLimit {
  private static final int REQUIRED_SAMPLE_COUNT = 3;

  /** A call is immediate if it follows the exit within this fraction of the idle time. */
  private static final int IMMEDIATE_DIVISOR = 8;

  /** After this long, one more sample is required, since the limit may have been raised. */
  private static final long LIFETIME_NANOS = 30_000_000_000L;

  private int limit;
  private int sampleCount;
  private long confirmedNanos;
  private long idleNanos;
  private boolean exitedSinceTimeout;
  private long exitNanos;

  void recordTimeout(int callCount, long idleNanos) {
    if (this.idleNanos == 0 && idleNanos > 0) {
      sampleCount = callCount == limit ? sampleCount : 0;
      limit = callCount;
      this.idleNanos = idleNanos;
      exitedSinceTimeout = false;
    }
  }

  void recordExit(long nowNanos) {
    exitedSinceTimeout = true;
    exitNanos = nowNanos;
  }

  /**
   * Returns true if this call was probably blocked by the one that timed out.
   *
   * @param callCount the calls inside the scheduler, including this one
   */
  boolean recordEntry(int callCount, long nowNanos) {
    boolean wasBlocked =
        idleNanos > 0 && exitedSinceTimeout && nowNanos - exitNanos < idleNanos / IMMEDIATE_DIVISOR;
    if (callCount > limit || (idleNanos > 0 && !wasBlocked)) {
      sampleCount = 0;
    } else if (wasBlocked) {
      sampleCount++;
      confirmedNanos = nowNanos;
    }
    idleNanos = 0;
    return wasBlocked;
  }

  boolean isReached(int callCount, long nowNanos) {
    return callCount == limit
        && sampleCount >= REQUIRED_SAMPLE_COUNT
        && nowNanos - confirmedNanos < LIFETIME_NANOS;
  }
}
