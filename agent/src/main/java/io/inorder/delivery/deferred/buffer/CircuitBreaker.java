package io.inorder.delivery.deferred.buffer;

/** Tracks a stream's write failures. While it is open, calls pass through and fail themselves. */
public final class CircuitBreaker {
  private static final long INITIAL_BACKOFF_NANOS = 1_000_000_000;

  /** After this many failed batches, a drain leaves the remaining records buffered. */
  private static final int MAX_FAILURES_PER_DRAIN = 3;

  private final boolean retry;
  private int failureCount;
  private long firstFailureNanos;
  private long lastFailureNanos;

  CircuitBreaker(boolean retry) {
    this.retry = retry;
  }

  void recordSuccess() {
    failureCount = 0;
  }

  void recordFailure(long nowNanos) {
    if (failureCount++ == 0) {
      firstFailureNanos = nowNanos;
    }
    lastFailureNanos = nowNanos;
  }

  /** Postpones the next attempt, because a pass-through call has just failed. */
  void restartBackoff(long nowNanos) {
    lastFailureNanos = nowNanos;
  }

  public boolean isFailing() {
    return failureCount > 0;
  }

  boolean hasFailedFor(long durationNanos, long nowNanos) {
    return failureCount > 0 && nowNanos - firstFailureNanos >= durationNanos;
  }

  public boolean isOpen(long nowNanos) {
    return retry ? hasFailedFor(BufferSettings.STALL_TIMEOUT_NANOS, nowNanos) : isFailing();
  }

  boolean hasExhaustedDrainAttempts(long nowNanos) {
    return retry ? isOpen(nowNanos) : failureCount >= MAX_FAILURES_PER_DRAIN;
  }

  /** Without {@code retry}, a failed attempt creates a dead letter, so attempts back off. */
  boolean allowsAttempt(boolean draining, long nowNanos) {
    return retry
        || failureCount == 0
        || (draining && !hasExhaustedDrainAttempts(nowNanos))
        || nowNanos - lastFailureNanos
            >= Math.min(
                BufferSettings.STALL_TIMEOUT_NANOS,
                INITIAL_BACKOFF_NANOS << Math.min(failureCount - 1, 5));
  }
}
