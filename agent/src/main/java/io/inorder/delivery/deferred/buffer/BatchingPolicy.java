package io.inorder.delivery.deferred.buffer;

/**
 * Limits the size and rate of a stream's writes to about those of the application's calls. Each
 * call adds {@code CREDIT_PER_CALL}, each write costs 1, and a partial batch requires credit or an
 * elapsed flush interval.
 */
final class BatchingPolicy {
  private static final double CREDIT_PER_CALL = 1.15;
  private static final long MIN_INTERVAL_NANOS = 20_000_000;
  private static final long MAX_INTERVAL_NANOS = 1_000_000_000;

  private final BufferSettings settings;
  private int maxCallSize = 1;
  private int sinkLimit = Integer.MAX_VALUE;
  private double credit;
  private long peakGapNanos;
  private long lastCallNanos;
  private boolean hasBeenCalled;

  BatchingPolicy(BufferSettings settings) {
    this.settings = settings;
  }

  void recordCall(int recordCount, int heldCallCount, BatchSink sink, long nowNanos) {
    sinkLimit = sink.getMaxBatchSize();
    maxCallSize = Math.max(maxCallSize, recordCount);
    credit = Math.min(credit + CREDIT_PER_CALL, CREDIT_PER_CALL * heldCallCount + 1);
    long gapNanos = hasBeenCalled ? nowNanos - lastCallNanos : 0;
    // A gap above MAX_INTERVAL_NANOS is idle time, and does not indicate the call rate.
    peakGapNanos =
        Math.max(gapNanos > MAX_INTERVAL_NANOS ? 0 : gapNanos, peakGapNanos - peakGapNanos / 16);
    lastCallNanos = nowNanos;
    hasBeenCalled = true;
  }

  void spendCredit() {
    credit--;
  }

  /** Raises {@code credit} to at least {@code -laneCount} when the stream becomes empty. */
  void resetDebt() {
    credit = Math.max(credit, -settings.laneCount());
  }

  int getMaxBatchSize() {
    return Math.min(
        sinkLimit,
        settings.maxBatchSize() == BufferSettings.AUTO ? maxCallSize : settings.maxBatchSize());
  }

  /**
   * Whether due records that do not fill a batch may be written.
   *
   * @param emptiesLane whether their lane has no other records
   */
  boolean allowsPartialBatch(boolean emptiesLane, long waitedNanos) {
    if (settings.flushIntervalNanos() != BufferSettings.AUTO) {
      return waitedNanos >= settings.flushIntervalNanos();
    }
    long intervalNanos = Math.max(MIN_INTERVAL_NANOS, peakGapNanos) * settings.laneCount();
    return credit >= 1
        || (emptiesLane && settings.laneCount() == 1)
        || waitedNanos >= Math.min(intervalNanos, MAX_INTERVAL_NANOS);
  }
}
