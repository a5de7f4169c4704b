package io.inorder.intercept.jdbc;

import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds out whether two calls of a writer can be at their inserts at once. The first has given up
 * its turn and waits at its insert, so exactly one more call enters the method. If a lock or a
 * single connection stops that one, the first proceeds, and their order is kept.
 */
final class ConcurrencyTrial {
  private static final long POLL_INTERVAL_NANOS = 5_000_000;

  /** Longer than a pool usually takes to open a connection. */
  private static final long BLOCKED_NANOS = 250_000_000;

  enum Outcome {
    CONCURRENT,
    SERIALIZED,
    NO_OTHER_CALLER
  }

  private volatile @Nullable Thread secondThread;
  private volatile boolean isConcurrent;

  /** Must be called by each caller that gets a turn during the trial. */
  void onCallStart() {
    secondThread = Thread.currentThread();
  }

  void onSecondInsert() {
    isConcurrent = true;
  }

  /** Waits {@code windowNanos} for a second call to appear, and {@code timeoutNanos} in all. */
  Outcome awaitOutcome(long windowNanos, long timeoutNanos, BooleanSupplier hasWaitingCalls) {
    long startNanos = System.nanoTime();
    long lastRunnableNanos = startNanos;
    while (!isConcurrent) {
      LockSupport.parkNanos(POLL_INTERVAL_NANOS);
      long nowNanos = System.nanoTime();
      boolean isAwaited = nowNanos - startNanos < windowNanos || hasWaitingCalls.getAsBoolean();
      Thread second = secondThread;
      if (second == null || second.getState() == Thread.State.RUNNABLE) {
        lastRunnableNanos = nowNanos;
      }
      if (!isConcurrent
          && ((second == null && !isAwaited)
              || nowNanos - lastRunnableNanos >= BLOCKED_NANOS
              || nowNanos - startNanos >= timeoutNanos
              || Thread.currentThread().isInterrupted())) {
        return second == null ? Outcome.NO_OTHER_CALLER : Outcome.SERIALIZED;
      }
    }
    return Outcome.CONCURRENT;
  }
}
