package io.inorder.delivery.scheduler;

/**
 * Detects that waiting makes the application fall behind, and suspends ordering while the
 * application needs more throughput than ordering allows. Not thread-safe.
 *
 * <p>The <i>added lag</i> is the growth of the records' age at the writer, counted only as far as
 * callers spent that time waiting. Above {@code maxLagNanos}, ordering is suspended. A suspension
 * continues while the rate of records stays clearly above the ordered rate; once the lag is
 * recovered, ordering is tried again at growing intervals. If the rate never rises, the timestamps
 * do not follow the clock, and the limit is raised.
 */
final class OverloadDetector {
  private static final long PERIOD_NANOS = 500_000_000;
  private static final double MIN_SPEEDUP = 1.25;
  private static final long INITIAL_SUSPENSION_NANOS = 2_000_000_000L;
  private static final long MAX_SUSPENSION_NANOS = 64_000_000_000L;

  private final long maxLagNanos;
  private double lagLimitNanos;
  private double addedLagNanos;
  private double previousAgeNanos = Double.POSITIVE_INFINITY;

  private long periodStartNanos;
  private double minAgeNanos = Double.POSITIVE_INFINITY;
  private long waitNanos;
  private long recordCount;
  private double orderedRate;

  private boolean suspended;
  private boolean wasFaster;
  private long suspendedSinceNanos;
  private long suspensionLimitNanos;

  OverloadDetector(long maxLagNanos, long nowNanos) {
    this.maxLagNanos = maxLagNanos;
    this.lagLimitNanos = (double) maxLagNanos;
    this.periodStartNanos = nowNanos;
  }

  long getAddedLagNanos() {
    return (long) addedLagNanos;
  }

  boolean isSuspended() {
    return suspended;
  }

  /** {@code durationNanos} is a call's wait, divided by the number of callers. */
  void recordWait(long durationNanos) {
    waitNanos += durationNanos;
  }

  void recordArrival(long timestamp, int count, long nowNanos) {
    long elapsedNanos = nowNanos - periodStartNanos;
    if (elapsedNanos >= (suspended ? 2 * PERIOD_NANOS : PERIOD_NANOS)) {
      endPeriod((double) recordCount / elapsedNanos, nowNanos);
    }
    recordCount += count;
    minAgeNanos = Math.min(minAgeNanos, (double) nowNanos - (double) timestamp);
  }

  void suspend(long nowNanos) {
    if (suspended) {
      return;
    }
    boolean recurs = nowNanos - suspendedSinceNanos < 2 * suspensionLimitNanos + 4 * maxLagNanos;
    suspensionLimitNanos =
        Math.clamp(
            recurs ? 2 * suspensionLimitNanos : 0, INITIAL_SUSPENSION_NANOS, MAX_SUSPENSION_NANOS);
    suspended = true;
    wasFaster = false;
    suspendedSinceNanos = nowNanos;
    startPeriod(nowNanos);
  }

  private void endPeriod(double rate, long nowNanos) {
    if (recordCount > 0) {
      addedLagNanos =
          Math.max(0, addedLagNanos + Math.min(minAgeNanos - previousAgeNanos, (double) waitNanos));
    }
    if (suspended) {
      boolean faster = rate > MIN_SPEEDUP * orderedRate;
      boolean caughtUp = addedLagNanos < PERIOD_NANOS;
      wasFaster |= faster;
      suspended = faster && !(caughtUp && nowNanos - suspendedSinceNanos >= suspensionLimitNanos);
      if (!suspended) {
        addedLagNanos = 0;
        lagLimitNanos = wasFaster ? (double) maxLagNanos : 4 * lagLimitNanos;
      }
    } else if (recordCount > 0) {
      orderedRate = rate;
    }
    previousAgeNanos = minAgeNanos;
    startPeriod(nowNanos);
    if (addedLagNanos > lagLimitNanos) {
      suspend(nowNanos);
    }
  }

  private void startPeriod(long nowNanos) {
    periodStartNanos = nowNanos;
    minAgeNanos = Double.POSITIVE_INFINITY;
    waitNanos = 0;
    recordCount = 0;
  }
}
