package io.inorder.delivery;

import io.inorder.order.InFlightSnapshot;
import io.inorder.order.InFlightTracker;
import io.inorder.order.SortKey;
import io.inorder.order.Watermark;
import io.inorder.order.Window;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Tracks the records that have not reached the writer yet: those enqueued, and those behind a
 * source's watermark. Thread-safe, with its own lock so that an enqueue never waits for a strategy.
 */
public final class UpstreamTracker {
  private final InFlightTracker inFlight;
  private final long maxWindowNanos;

  /** If true, older records may exist that were not enqueued yet. */
  private final boolean hasSource;

  private final Map<Object, Long> sourceWatermarks = new HashMap<>();
  private volatile boolean tracking;
  private volatile boolean dropsSeen;
  private volatile SortKey sourceLimit = SortKey.END;
  private boolean dropsSeenInPreviousRun;
  private boolean mayMissEnqueues;
  private long resetNanos;

  /** Uses at most half of {@code heapBudgetBytes}. */
  public UpstreamTracker(long maxWindowNanos, long heapBudgetBytes, boolean hasSource) {
    this(Window.MIN_WINDOW_NANOS, maxWindowNanos, heapBudgetBytes, hasSource);
  }

  public UpstreamTracker(
      long minHoldNanos, long maxWindowNanos, long heapBudgetBytes, boolean hasSource) {
    long capacity = Math.min(1 << 22, heapBudgetBytes / 2 / InFlightTracker.BYTES_PER_RECORD);
    this.inFlight = new InFlightTracker((int) capacity, minHoldNanos, maxWindowNanos);
    this.maxWindowNanos = maxWindowNanos;
    this.hasSource = hasSource;
  }

  public synchronized void recordEnqueue(
      long timestamp, long sequence, int identity, long nowNanos, long wallNanos) {
    if (!tracking) {
      tracking = true;
    }
    inFlight.addEnqueue(timestamp, sequence, identity, nowNanos, wallNanos);
  }

  /**
   * Draws the sequence under the lock, so that it increases, and reads {@code clock} only if
   * needed.
   */
  public synchronized void recordEnqueue(
      long timestamp, int identity, LongSupplier sequences, Clock clock) {
    long sequence = sequences.getAsLong();
    inFlight.addProducerProgress(Thread.currentThread().threadId(), timestamp);

    if (!inFlight.tryAddUntimedEnqueue(timestamp, sequence, identity)) {
      recordEnqueue(timestamp, sequence, identity, clock.getNanos(), clock.getWallNanos());
    }
  }

  /**
   * Clears all enqueues. Untracked ones may exist, so snapshots are incomplete for {@code
   * max-window}.
   */
  public synchronized void resetTracking(long nowNanos) {
    inFlight.clear();
    mayMissEnqueues = true;
    resetNanos = nowNanos;
  }

  /**
   * Marks {@code records} as arrived, and stores the enqueue's sequence of each in {@code
   * sequences}.
   */
  public void recordArrival(
      @Nullable Object[] records, long[] timestamps, long[] sequences, long wallNanos) {
    if (!tracking) {
      return;
    }
    synchronized (this) {
      for (int i = 0; i < records.length; i++) {
        if (timestamps[i] == Watermark.UNREADABLE) {
          continue;
        }
        if (records[i] == null) {
          inFlight.addUnmatchedArrival(timestamps[i], wallNanos);
        } else {
          long sequence =
              inFlight.addArrival(timestamps[i], System.identityHashCode(records[i]), wallNanos);
          if (sequence != InFlightTracker.UNKNOWN) {
            sequences[i] = sequence;
          }
        }
      }
    }
  }

  /** Also evicts arrived records, so it must be called regularly while calls arrive. */
  public InFlightSnapshot takeSnapshot(SortKey overdue, long nowNanos) {
    if (!tracking) {
      return InFlightSnapshot.NONE;
    }
    synchronized (this) {
      InFlightSnapshot snapshot = inFlight.takeSnapshot(overdue, nowNanos);
      if (dropsSeen != snapshot.dropsSeen()) {
        dropsSeen = snapshot.dropsSeen();
      }
      mayMissEnqueues &= nowNanos - resetNanos < maxWindowNanos;
      return mayMissEnqueues || hasSource || dropsSeenInPreviousRun
          ? new InFlightSnapshot(
              snapshot.enqueuedThrough(),
              snapshot.arrivedThrough(),
              snapshot.complete() && !mayMissEnqueues && !hasSource,
              snapshot.dropsSeen() || dropsSeenInPreviousRun)
          : snapshot;
    }
  }

  public boolean hasSeenDrops() {
    return dropsSeen;
  }

  public synchronized void restoreDropsSeen(boolean previousValue) {
    dropsSeenInPreviousRun = previousValue;
  }

  /** A {@code timestamp} of {@code Long.MAX_VALUE} removes the watermark of {@code source}. */
  public synchronized void setSourceWatermark(Object source, long timestamp) {
    if (timestamp == Long.MAX_VALUE) {
      sourceWatermarks.remove(source);
    } else {
      sourceWatermarks.put(source, timestamp);
    }
    sourceLimit =
        sourceWatermarks.isEmpty()
            ? SortKey.END
            : SortKey.after(Collections.min(sourceWatermarks.values()));
  }

  /** Returns the key after the smallest source watermark, or {@link SortKey#END}. */
  public SortKey getSourceLimit() {
    return sourceLimit;
  }
}
