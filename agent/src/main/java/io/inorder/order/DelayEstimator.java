package io.inorder.order;

/**
 * Estimates an upper bound of recent delays, with a margin. The estimate increases immediately, and
 * decays only while samples arrive. Not thread-safe.
 */
public final class DelayEstimator {
  /** A sample bounds the estimate for one to two periods. */
  private static final long PERIOD_NANOS = 5_000_000_000L;

  /** Applied once a period: a half-life of about 20 seconds. */
  private static final double DECAY_FACTOR = 0.85;

  /** A period is extended until it has this many samples, to represent the tail. */
  private static final int MIN_SAMPLE_COUNT = 20;

  private final long minNanos;
  private final long maxNanos;
  private long estimateNanos;
  private long periodMaxNanos;
  private long periodStartNanos;
  private long sampleCount;

  public DelayEstimator(long initialNanos, long minNanos, long maxNanos) {
    this.minNanos = minNanos;
    this.maxNanos = maxNanos;
    this.estimateNanos = Math.min(Math.max(initialNanos, minNanos), maxNanos);
  }

  public long getEstimateNanos() {
    return estimateNanos;
  }

  void addSamples(long[] delaysNanos, int count, long nowNanos) {
    long maxDelayNanos = 0;
    for (int i = 0; i < count; i++) {
      if (delaysNanos[i] > maxDelayNanos && delaysNanos[i] <= maxNanos) {
        maxDelayNanos = delaysNanos[i];
      }
    }
    addSamples(maxDelayNanos, count, nowNanos);
  }

  public void addSample(long delayNanos, long nowNanos) {
    addSamples(delayNanos, 1, nowNanos);
  }

  private void addSamples(long delayNanos, int count, long nowNanos) {
    if (sampleCount == 0) {
      periodStartNanos = nowNanos;
    }
    sampleCount += count;
    // A delay above maxNanos could not be covered by any estimate.
    if (delayNanos > 0 && delayNanos <= maxNanos) {
      periodMaxNanos = Math.max(periodMaxNanos, Math.min(maxNanos, delayNanos + delayNanos / 2));
      estimateNanos = Math.max(estimateNanos, periodMaxNanos);
    }
    if (nowNanos - periodStartNanos >= PERIOD_NANOS && sampleCount >= MIN_SAMPLE_COUNT) {
      estimateNanos =
          Math.min(
              estimateNanos,
              Math.max(Math.max(minNanos, periodMaxNanos), (long) (estimateNanos * DECAY_FACTOR)));
      periodMaxNanos = 0;
      sampleCount = 0;
    }
  }
}
