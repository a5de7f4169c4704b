package io.inorder.order;

/** How long a record waits for older ones: a fixed time, or one learned from lateness. */
public final class Window {
  /** The {@code auto} window before the first sample. */
  public static final long INITIAL_WINDOW_NANOS = 2_000_000_000L;

  /** The lower bound of the {@code auto} window, and of the hold of buffered records. */
  public static final long MIN_WINDOW_NANOS = 50_000_000;

  private final long fixedNanos;
  private final long maxNanos;
  private final DelayEstimator estimator;

  private Window(long fixedNanos, long initialNanos, long maxNanos) {
    this.fixedNanos = fixedNanos;
    this.maxNanos = maxNanos;
    this.estimator = new DelayEstimator(initialNanos, MIN_WINDOW_NANOS, maxNanos);
  }

  /** {@code maxNanos} still limits the wait for a future timestamp or a lagging source. */
  public static Window fixed(long lengthNanos, long maxNanos) {
    return new Window(lengthNanos, INITIAL_WINDOW_NANOS, maxNanos);
  }

  public static Window auto(long initialNanos, long maxNanos) {
    return new Window(-1, initialNanos, maxNanos);
  }

  public boolean isFixed() {
    return fixedNanos >= 0;
  }

  public long getLengthNanos() {
    return isFixed() ? fixedNanos : getLearnedNanos();
  }

  public long getLearnedNanos() {
    return estimator.getEstimateNanos();
  }

  public long getMaxNanos() {
    return maxNanos;
  }

  void addLatenessSamples(long[] latenessNanos, int count, long nowNanos) {
    estimator.addSamples(latenessNanos, count, nowNanos);
  }
}
