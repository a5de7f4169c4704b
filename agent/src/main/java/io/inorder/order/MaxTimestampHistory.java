package io.inorder.order;

import java.util.Arrays;

/**
 * The running maximum of arriving keys over time, at millisecond resolution. It gives the maximum
 * at a past time, and how long ago a key was first exceeded. A record dated after the wall clock
 * counts as arriving when the clock reaches it. Not thread-safe.
 */
public final class MaxTimestampHistory {
  /** Arrivals within the same 2^20 ns, about a millisecond, share one sample. */
  private static final int TICK_BITS = 20;

  /** Covers a wall clock that is read in milliseconds beside finer timestamps. */
  private static final long CLOCK_TOLERANCE_NANOS = 2_000_000;

  /** Beyond {@code exactSpanNanos}, an age may be underestimated by one part in this many. */
  private static final int COARSE_RESOLUTION = 32;

  private final long exactSpanNanos;
  private final long retentionNanos;

  /** Records dated in the future, keyed by effective arrival time and timestamp. */
  private final OrderedBuffer<Boolean> futureRecords = new OrderedBuffer<>();

  private long[] arrivalNanos = new long[8];
  private long[] timestamps = new long[8];
  private long[] sequences = new long[8];
  private int head;
  private int tail;

  /** Retains samples for at least {@code retentionNanos}. */
  public MaxTimestampHistory(long retentionNanos) {
    this(retentionNanos, retentionNanos);
  }

  /** Downsamples the history older than {@code exactSpanNanos}. */
  MaxTimestampHistory(long exactSpanNanos, long retentionNanos) {
    this.exactSpanNanos = exactSpanNanos;
    this.retentionNanos = retentionNanos;
  }

  /** Records an arrival; returns the nanoseconds since the first newer record arrived, or zero. */
  public long addArrival(long timestamp, long sequence, long nowNanos, long wallNanos) {
    if (isAhead(timestamp, wallNanos)) {
      applyFutureRecords(nowNanos);
      futureRecords.add(nowNanos + (timestamp - wallNanos), timestamp, true);
      return 0;
    }
    if (head == tail || !isAfter(tail - 1, timestamp, sequence)) {
      advanceMax(timestamp, sequence, nowNanos);
      return 0;
    }
    return Math.max(0, nowNanos - arrivalNanos[findFirstAfterFromTail(timestamp, sequence)]);
  }

  /**
   * Records a call whose timestamps lie from {@code oldest} to {@code newest}, none ahead of the
   * clock.
   */
  void addArrivals(
      long[] callTimestamps,
      long[] callSequences,
      long oldest,
      long newest,
      long[] latenessNanos,
      long nowNanos) {
    int from = findFirstAfterFromTail(oldest, Long.MIN_VALUE);
    // Adjacent records usually lie between the same two samples, and have equal lateness.
    long below = 0;
    long above = 0;
    long sharedLatenessNanos = 0;
    long newestSequence = Long.MIN_VALUE;
    long maxTimestamp = head == tail ? Long.MIN_VALUE : timestamps[tail - 1];
    long maxSequence = head == tail ? Long.MIN_VALUE : sequences[tail - 1];
    for (int i = 0; i < callTimestamps.length; i++) {
      long timestamp = callTimestamps[i];
      if (!SortKey.precedes(timestamp, callSequences[i], maxTimestamp, maxSequence)) {
        latenessNanos[i] = 0;
        if (timestamp == newest) {
          newestSequence = Math.max(newestSequence, callSequences[i]);
        }
        continue;
      }
      if (!SortKey.isBetween(timestamp, below, above)) {
        int firstNewerIndex = findFirstAfter(from, timestamp, callSequences[i]);
        below = firstNewerIndex == head ? Long.MIN_VALUE : timestamps[firstNewerIndex - 1];
        above = timestamps[firstNewerIndex];
        sharedLatenessNanos = Math.max(0, nowNanos - arrivalNanos[firstNewerIndex]);
      }
      latenessNanos[i] = sharedLatenessNanos;
    }

    if (!SortKey.precedes(newest, newestSequence, maxTimestamp, maxSequence)) {
      advanceMax(newest, newestSequence, nowNanos);
    }
  }

  static boolean isAhead(long timestamp, long wallNanos) {
    return timestamp > wallNanos && timestamp - wallNanos > CLOCK_TOLERANCE_NANOS;
  }

  /** Exponential search from the tail, since most keys are close to the maximum. */
  private int findFirstAfterFromTail(long timestamp, long sequence) {
    int span = 1;
    while (span < tail - head && isAfter(tail - span, timestamp, sequence)) {
      span *= 8;
    }
    return findFirstAfter(Math.max(head, tail - span), timestamp, sequence);
  }

  private int findFirstAfter(int from, long timestamp, long sequence) {
    return SortKey.findFirstAfter(timestamps, sequences, from, tail, timestamp, sequence);
  }

  /** Returns the maximum key as of {@code nowNanos - ageNanos}. */
  SortKey getMaxKeyAt(long nowNanos, long ageNanos) {
    applyFutureRecords(nowNanos);
    int found = Arrays.binarySearch(arrivalNanos, head, tail, nowNanos - ageNanos);
    int index = found >= 0 ? found : -found - 2;
    return index < head ? SortKey.START : new SortKey(timestamps[index], sequences[index]);
  }

  private void applyFutureRecords(long nowNanos) {
    while (!futureRecords.isEmpty() && futureRecords.getFirstTimestamp() <= nowNanos) {
      long timestamp = futureRecords.getFirstSequence();
      if (head == tail || timestamp >= timestamps[tail - 1]) {
        advanceMax(timestamp, Long.MAX_VALUE, futureRecords.getFirstTimestamp());
      }
      futureRecords.removeFirst();
    }
  }

  private boolean isAfter(int index, long timestamp, long sequence) {
    return SortKey.precedes(timestamp, sequence, timestamps[index], sequences[index]);
  }

  private void advanceMax(long timestamp, long sequence, long timeNanos) {
    if (head == tail || timeNanos >> TICK_BITS > arrivalNanos[tail - 1] >> TICK_BITS) {
      addSample(timeNanos);
    }
    int last = tail - 1;
    arrivalNanos[last] = Math.max(arrivalNanos[last], timeNanos);
    timestamps[last] = timestamp;
    sequences[last] = sequence;
  }

  private void addSample(long timeNanos) {
    while (tail - head > 1 && timeNanos - arrivalNanos[head + 1] > retentionNanos) {
      head++;
    }
    if (tail == arrivalNanos.length) {
      compact(timeNanos);
    }
    arrivalNanos[tail++] = timeNanos;
  }

  /** Moves the samples to index 0, downsampling those older than {@code exactSpanNanos}. */
  private void compact(long nowNanos) {
    int keptCount = 0;
    for (int i = head; i < tail; i++) {
      long ageNanos = i + 1 < tail ? nowNanos - arrivalNanos[i + 1] : 0;
      if (keptCount == 0
          || ageNanos <= exactSpanNanos
          || arrivalNanos[i + 1] - arrivalNanos[keptCount - 1] > ageNanos / COARSE_RESOLUTION) {
        arrivalNanos[keptCount] = arrivalNanos[i];
        timestamps[keptCount] = timestamps[i];
        sequences[keptCount++] = sequences[i];
      }
    }
    head = 0;
    tail = keptCount;
    if (keptCount + keptCount / 4 + 1 > arrivalNanos.length) {
      arrivalNanos = Arrays.copyOf(arrivalNanos, keptCount + keptCount / 2);
      timestamps = Arrays.copyOf(timestamps, arrivalNanos.length);
      sequences = Arrays.copyOf(sequences, arrivalNanos.length);
    }
  }
}
