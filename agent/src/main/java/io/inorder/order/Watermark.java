package io.inorder.order;

import java.util.function.LongSupplier;

/**
 * Computes the key up to which one stream's records are due. By time alone, that is the maximum key
 * as of one window ago on the monotonic clock, so idle periods, backlogs and clock steps need no
 * special case. An {@link InFlightSnapshot} can raise or lower it. Not thread-safe.
 */
public final class Watermark {
  /** The timestamp of a record that has none. */
  public static final long UNREADABLE = Long.MIN_VALUE;

  /** Lateness is measured up to this. */
  private static final long HISTORY_NANOS = 60_000_000_000L;

  private static final int OUTLIERS_TO_RESTART = 100;

  private final Window window;
  private MaxTimestampHistory arrivals;
  private final LongSupplier writtenTimestamp;
  private long skewNanos;
  private long outlierCount;
  private long outliersSinceNanos;

  /** For a stream whose records are only measured. */
  public Watermark(Window window) {
    this(window, () -> Long.MIN_VALUE);
  }

  /** {@code writtenTimestamp} supplies the newest timestamp that was passed to the writer. */
  public Watermark(Window window, LongSupplier writtenTimestamp) {
    this.window = window;
    this.writtenTimestamp = writtenTimestamp;
    this.arrivals = createHistory(window);
  }

  /**
   * Records a call's keys, and stores the window that each one needed in {@code latenessNanos}.
   *
   * @return true if the timestamps restarted, which requires {@link Sequencer#restart}
   */
  public boolean addArrivals(
      long[] timestamps, long[] sequences, long[] latenessNanos, long nowNanos, long wallNanos) {
    boolean restarted = restartIfAllOutliers(timestamps, nowNanos, wallNanos);
    long clockNanos = getClockNanos(wallNanos);
    long oldest = Long.MAX_VALUE;
    long newest = Long.MIN_VALUE;
    for (long timestamp : timestamps) {
      oldest = Math.min(oldest, timestamp);
      newest = Math.max(newest, timestamp);
    }
    if (oldest != UNREADABLE
        && canOrder(newest, wallNanos)
        && !MaxTimestampHistory.isAhead(newest, clockNanos)) {
      arrivals.addArrivals(timestamps, sequences, oldest, newest, latenessNanos, nowNanos);
    } else {
      for (int i = 0; i < timestamps.length; i++) {
        latenessNanos[i] =
            canOrder(timestamps[i], wallNanos)
                ? arrivals.addArrival(timestamps[i], sequences[i], nowNanos, clockNanos)
                : 0;
      }
    }
    window.addLatenessSamples(latenessNanos, timestamps.length, nowNanos);
    return restarted;
  }

  /** False for a record without a timestamp, or dated too far ahead to wait for. */
  public boolean canOrder(long timestamp, long wallNanos) {
    return timestamp != UNREADABLE && timestamp <= getMaxOrderable(wallNanos);
  }

  public long getMaxOrderable(long wallNanos) {
    return Math.min(getClockNanos(wallNanos), Long.MAX_VALUE - window.getMaxNanos())
        + window.getMaxNanos();
  }

  /** Returns the wall clock, corrected by this stream's skew. */
  public long getClockNanos(long wallNanos) {
    return skewNanos > Long.MAX_VALUE - wallNanos ? Long.MAX_VALUE : wallNanos + skewNanos;
  }

  public SortKey getDueKey(InFlightSnapshot inFlight, long nowNanos) {
    SortKey windowElapsedKey = arrivals.getMaxKeyAt(nowNanos, window.getLengthNanos());
    if (window.isFixed()) {
      return windowElapsedKey;
    }
    SortKey safeKey =
        (inFlight.complete() ? inFlight.enqueuedThrough() : windowElapsedKey)
            .min(inFlight.arrivedThrough());
    return safeKey.max(inFlight.dropsSeen() ? windowElapsedKey : getOverdueKey(nowNanos));
  }

  /** Returns the key up to which records have waited for the maximum window. */
  public SortKey getOverdueKey(long nowNanos) {
    return arrivals.getMaxKeyAt(nowNanos, Math.max(window.getMaxNanos(), window.getLengthNanos()));
  }

  static boolean isFarAhead(long timestamp, long wallNanos, long maxWindowNanos) {
    return timestamp > wallNanos && timestamp - wallNanos > maxWindowNanos;
  }

  private boolean restartIfAllOutliers(long[] timestamps, long nowNanos, long wallNanos) {
    long floor = writtenTimestamp.getAsLong();
    long newest = UNREADABLE;
    for (long timestamp : timestamps) {
      if (timestamp == UNREADABLE) {
        continue;
      }
      if (timestamp >= floor && canOrder(timestamp, wallNanos)) {
        outlierCount = 0;
        return false;
      }
      if (outlierCount++ == 0) {
        outliersSinceNanos = nowNanos;
      }
      newest = Math.max(newest, timestamp);
    }
    if (newest == UNREADABLE
        || outlierCount < OUTLIERS_TO_RESTART
        || nowNanos - outliersSinceNanos < window.getMaxNanos()) {
      return false;
    }
    long aheadNanos = newest > wallNanos ? newest - wallNanos : 0;
    // Timestamps whose skew increases twice are not clock readings.
    skewNanos = skewNanos > 0 && aheadNanos > skewNanos ? Long.MAX_VALUE : aheadNanos;
    arrivals = createHistory(window);
    outlierCount = 0;
    return true;
  }

  private static MaxTimestampHistory createHistory(Window window) {
    long exactSpanNanos = Math.max(window.getMaxNanos(), window.getLengthNanos());
    return new MaxTimestampHistory(exactSpanNanos, Math.max(HISTORY_NANOS, exactSpanNanos));
  }
}
