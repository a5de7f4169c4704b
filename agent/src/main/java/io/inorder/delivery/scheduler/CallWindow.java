package io.inorder.delivery.scheduler;

import io.inorder.order.DelayEstimator;
import io.inorder.order.MaxTimestampHistory;
import java.time.Duration;
import java.util.Optional;

/**
 * How long a call waits for an older one that is not known to exist: a fixed time, or one learned
 * from the lateness of calls, with no minimum. Not thread-safe.
 */
final class CallWindow {
  static final long INITIAL_NANOS = 500_000_000;

  /** The initial window halves each time that both this much time and this many calls pass. */
  private static final long HALF_LIFE_NANOS = 10_000_000_000L;

  private static final int HALF_LIFE_CALL_COUNT = 20;

  private final long fixedNanos;
  private final DelayEstimator estimator;
  private final MaxTimestampHistory history;
  private long initialNanos;
  private long halfLifeStartNanos;
  private long callCount;
  private boolean hasBlocked;
  private long lastBlockedNanos;

  CallWindow(Optional<Duration> fixed, long maxNanos) {
    this.fixedNanos = fixed.map(Duration::toNanos).orElse(-1L);
    this.estimator = new DelayEstimator(0, 0, maxNanos);
    this.history = new MaxTimestampHistory(maxNanos);
    this.initialNanos = Math.min(INITIAL_NANOS, maxNanos);
  }

  long getLengthNanos() {
    return fixedNanos >= 0 ? fixedNanos : Math.max(initialNanos, estimator.getEstimateNanos());
  }

  /** Returns how long no new caller must appear before the callers count as known. */
  long getDiscoveryNanos() {
    return fixedNanos >= 0 ? fixedNanos : Math.max(INITIAL_NANOS, getLengthNanos());
  }

  /**
   * {@code wasBlocked} marks a delay by the scheduler itself; lateness that spans one is not
   * learned.
   */
  void recordArrival(Turn turn, boolean wasBlocked, long nowNanos) {
    long latenessNanos = history.addArrival(turn.minTimestamp, 0, nowNanos, Long.MAX_VALUE);
    if (turn.mergeKey != null) {
      history.addArrival(turn.maxTimestamp, 0, nowNanos, Long.MAX_VALUE);
    }
    if (wasBlocked) {
      lastBlockedNanos = nowNanos;
      hasBlocked = true;
    }
    boolean selfInflicted = hasBlocked && latenessNanos >= nowNanos - lastBlockedNanos;
    estimator.addSample(selfInflicted ? 0 : latenessNanos, nowNanos);
    if (callCount++ == 0) {
      halfLifeStartNanos = nowNanos;
    } else if (callCount > HALF_LIFE_CALL_COUNT
        && nowNanos - halfLifeStartNanos >= HALF_LIFE_NANOS) {
      initialNanos /= 2;
      callCount = 0;
    }
  }
}
