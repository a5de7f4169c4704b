package io.inorder.order;

import java.util.Arrays;

/**
 * Tracks the records between the enqueue and the writer, without references to them. Not
 * thread-safe.
 *
 * <p>Each enqueue takes the next <i>ticket</i>, a ring buffer slot with its sequence and a
 * fingerprint of its identity and timestamp. An arrival with a known fingerprint gets that
 * sequence. Any other arrival (a converted or copied record) matches one enqueue of the same
 * timestamp; if there is none, tracking is incomplete. Hash chains run from new to old tickets and
 * end where those are overwritten, so no entry is unlinked.
 *
 * <p>Most enqueues are in timestamp order, so the ring itself gives the oldest. Only out-of-order
 * tickets are sorted.
 */
public final class InFlightTracker {
  public static final long UNKNOWN = -1;

  /** Approximate heap per tracked record. */
  public static final int BYTES_PER_RECORD = 48;

  /** The hold estimates the delay between taking a timestamp and enqueueing its record. */
  private static final long MIN_INITIAL_HOLD_NANOS = 10_000_000;

  /** A timestamp within this span of the last timed one skips the clock read. */
  private static final long UNTIMED_SPAN_NANOS = 500_000;

  private static final long INCOMPLETE_PERIOD_NANOS = 30_000_000_000L;
  private static final int INITIAL_CAPACITY = 256;

  /** Replaces the timestamp in the ring for a ticket in {@code outOfOrderTickets}. */
  private static final long OUT_OF_ORDER = Long.MIN_VALUE;

  /** Matches no arrival. */
  private static final long NO_FINGERPRINT = 0;

  private static final byte FREE = 0;
  private static final byte IN_FLIGHT = 1;
  private static final byte ARRIVED = 2;
  private static final byte TIMED_OUT = 3;

  private final int maxCapacity;
  private final long maxWindowNanos;
  private final DelayEstimator holdEstimator;
  private final long minHoldNanos;
  private ProducerProgress producers = new ProducerProgress();
  private MaxTimestampHistory enqueueHistory;

  private OrderedBuffer<Boolean> outOfOrderTickets = new OrderedBuffer<>();
  private OrderedBuffer<Boolean> unmatchedArrivals = new OrderedBuffer<>();

  private long[] fingerprints = new long[INITIAL_CAPACITY];
  private long[] timestamps = new long[INITIAL_CAPACITY];
  private long[] sequences = new long[INITIAL_CAPACITY];
  private byte[] states = new byte[INITIAL_CAPACITY];
  private int[] chainStarts = new int[INITIAL_CAPACITY];
  private int[] chainNexts = new int[INITIAL_CAPACITY];
  private long nextTicket = 1;
  private long firstUnlinked = 1;
  private long oldestInOrder = 1;

  /** Out-of-order tickets before an in-order one have older timestamps, so they settle first. */
  private long settledThrough;

  private long maxTimestamp = OUT_OF_ORDER + 1;

  private long timedTimestamp = Long.MAX_VALUE;
  private long wallOffsetNanos;
  private boolean hasUntimedEnqueues;

  private long lastSequence = Long.MIN_VALUE;
  private boolean sequencesIncrease = true;
  private boolean matchedAny;
  private boolean incomplete;
  private long incompleteSinceNanos;
  private long timedOutCount;

  /** Tracks at most {@code capacity} records; {@code maxWindowNanos} limits the hold. */
  public InFlightTracker(int capacity, long minHoldNanos, long maxWindowNanos) {
    this.maxCapacity = Math.max(INITIAL_CAPACITY, Integer.highestOneBit(capacity));
    this.maxWindowNanos = maxWindowNanos;
    this.minHoldNanos = minHoldNanos;

    this.holdEstimator =
        new DelayEstimator(
            Math.max(MIN_INITIAL_HOLD_NANOS, 2 * minHoldNanos), minHoldNanos, maxWindowNanos);
    this.enqueueHistory = new MaxTimestampHistory(maxWindowNanos);
  }

  /** Records which thread enqueues {@code timestamp}, which can shorten the hold. */
  public void addProducerProgress(long threadId, long timestamp) {
    producers.addEnqueue(threadId, timestamp);
  }

  /** Records an enqueue. A record that is already in flight, as in a retried offer, counts once. */
  public void addEnqueue(
      long timestamp, long sequence, int identity, long nowNanos, long wallNanos) {
    if (Watermark.isFarAhead(timestamp, wallNanos, maxWindowNanos)) {
      return;
    }
    if (isFull()) {
      ensureCapacity(nowNanos);
    }
    wallOffsetNanos = wallNanos - nowNanos;
    recordUntimedEnqueues(nowNanos);
    holdEstimator.addSample(
        enqueueHistory.addArrival(timestamp, Long.MAX_VALUE, nowNanos, wallNanos), nowNanos);
    appendTicket(timestamp, sequence, identity);
    timedTimestamp = maxTimestamp;
  }

  /**
   * Records an in-order enqueue within {@link #UNTIMED_SPAN_NANOS} of a timed one, the common case
   * at high rates. It is timed at the next clock read, which can only lengthen its hold.
   *
   * @return false if it needs {@link #addEnqueue}
   */
  public boolean tryAddUntimedEnqueue(long timestamp, long sequence, int identity) {
    if (timestamp < maxTimestamp
        || timestamp < timedTimestamp
        || Long.compareUnsigned(timestamp - timedTimestamp, UNTIMED_SPAN_NANOS) > 0
        || isFull()) {
      return false;
    }
    hasUntimedEnqueues = true;
    appendTicket(timestamp, sequence, identity);
    return true;
  }

  private void recordUntimedEnqueues(long nowNanos) {
    if (hasUntimedEnqueues) {
      hasUntimedEnqueues = false;
      enqueueHistory.addArrival(maxTimestamp, Long.MAX_VALUE, nowNanos, nowNanos + wallOffsetNanos);
    }
  }

  private boolean isFull() {
    byte oldestState = states[getSlot(nextTicket)];
    return oldestState == IN_FLIGHT || oldestState == ARRIVED;
  }

  private void appendTicket(long timestamp, long sequence, int identity) {
    boolean inOrder = timestamp >= maxTimestamp;
    if (inOrder) {
      maxTimestamp = timestamp;
    } else {
      outOfOrderTickets.add(timestamp, nextTicket, true);
    }
    long fingerprint = computeFingerprint(timestamp, identity);
    storeTicket(nextTicket++, fingerprint, inOrder ? timestamp : OUT_OF_ORDER, sequence, IN_FLIGHT);
    sequencesIncrease &= sequence > lastSequence;
    lastSequence = sequence;
  }

  /** Records an arrival at the writer; returns the sequence of its enqueue, or {@link #UNKNOWN}. */
  public long addArrival(long timestamp, int identity, long wallNanos) {
    linkNewTickets();
    int slot = findSlot(computeFingerprint(timestamp, identity), states.length);
    if (slot < 0) {
      addUnmatchedArrival(timestamp, wallNanos);
      return UNKNOWN;
    }
    if (states[slot] == IN_FLIGHT) {
      states[slot] = ARRIVED;
    } else if (states[slot] == TIMED_OUT) {
      states[slot] = FREE;
      timedOutCount--;
    }
    return sequences[slot];
  }

  /** Records an arrival that is not the enqueued object, so that only its timestamp can match. */
  public void addUnmatchedArrival(long timestamp, long wallNanos) {
    if (!Watermark.isFarAhead(timestamp, wallNanos, maxWindowNanos)) {
      unmatchedArrivals.add(timestamp, 0, true);
    }
  }

  /** Times out the in-flight records up to {@code overdue}, and returns the current state. */
  public InFlightSnapshot takeSnapshot(SortKey overdue, long nowNanos) {
    recordUntimedEnqueues(nowNanos);
    linkNewTickets();
    SortKey arrivedThrough = SortKey.END;
    for (long ticket; (ticket = findOldestTicket()) < nextTicket; ) {
      int slot = getSlot(ticket);
      boolean inOrder = ticket == oldestInOrder;
      long timestamp = inOrder ? timestamps[slot] : outOfOrderTickets.getFirstTimestamp();
      if (states[slot] == ARRIVED || matchByTimestamp(timestamp, nowNanos)) {
        states[slot] = FREE;
        matchedAny = true;
      } else if (overdue.covers(timestamp, sequences[slot])) {
        states[slot] = TIMED_OUT;
        timedOutCount++;
      } else {
        arrivedThrough =
            sequencesIncrease
                ? new SortKey(timestamp, sequences[slot] - 1)
                : SortKey.before(timestamp);
        break;
      }
      if (inOrder) {
        settledThrough = oldestInOrder++;
      } else {
        outOfOrderTickets.removeFirst();
      }
    }
    discardUnmatchedArrivals(arrivedThrough.timestamp(), nowNanos);
    incomplete &= nowNanos - incompleteSinceNanos < INCOMPLETE_PERIOD_NANOS;
    return new InFlightSnapshot(
        getEnqueuedKey(nowNanos), arrivedThrough, matchedAny && !incomplete, timedOutCount > 0);
  }

  /** A third of the minimum hold always remains, for a producer that has not appeared yet. */
  private SortKey getEnqueuedKey(long nowNanos) {
    return enqueueHistory
        .getMaxKeyAt(nowNanos, minHoldNanos / 3)
        .min(producers.getReachedKey(nowNanos))
        .max(enqueueHistory.getMaxKeyAt(nowNanos, holdEstimator.getEstimateNanos()));
  }

  /** Discards all tickets, as when timestamps restart or tracking pauses. */
  public void clear() {
    outOfOrderTickets = new OrderedBuffer<>();
    unmatchedArrivals = new OrderedBuffer<>();
    enqueueHistory = new MaxTimestampHistory(maxWindowNanos);
    producers = new ProducerProgress();
    Arrays.fill(states, FREE);
    Arrays.fill(fingerprints, NO_FINGERPRINT);
    firstUnlinked = nextTicket;
    oldestInOrder = nextTicket;
    settledThrough = nextTicket - 1;
    maxTimestamp = OUT_OF_ORDER + 1;
    timedTimestamp = Long.MAX_VALUE;
    hasUntimedEnqueues = false;
    matchedAny = false;
  }

  /** Returns the unsettled ticket with the oldest timestamp, or {@code nextTicket}. */
  private long findOldestTicket() {
    while (oldestInOrder < nextTicket && timestamps[getSlot(oldestInOrder)] == OUT_OF_ORDER) {
      oldestInOrder++;
    }
    // In a tie, the out-of-order ticket was enqueued later.
    return outOfOrderTickets.isEmpty()
            || (oldestInOrder < nextTicket
                && timestamps[getSlot(oldestInOrder)] <= outOfOrderTickets.getFirstTimestamp())
        ? oldestInOrder
        : outOfOrderTickets.getFirstSequence();
  }

  private boolean matchByTimestamp(long timestamp, long nowNanos) {
    discardUnmatchedArrivals(timestamp, nowNanos);
    if (unmatchedArrivals.isEmpty() || unmatchedArrivals.getFirstTimestamp() != timestamp) {
      return false;
    }
    unmatchedArrivals.removeFirst();
    return true;
  }

  private void discardUnmatchedArrivals(long before, long nowNanos) {
    while (!unmatchedArrivals.isEmpty() && unmatchedArrivals.getFirstTimestamp() < before) {
      unmatchedArrivals.removeFirst();
      // The arrival may be a record that timed out.
      timedOutCount = Math.max(0, timedOutCount - 1);
      markIncomplete(nowNanos);
    }
  }

  private void markIncomplete(long nowNanos) {
    incomplete = true;
    incompleteSinceNanos = nowNanos;
  }

  private void ensureCapacity(long nowNanos) {
    int capacity = states.length;
    if (capacity == maxCapacity) {
      clear();
      markIncomplete(nowNanos);
      return;
    }
    linkNewTickets();
    long[] oldFingerprints = fingerprints;
    long[] oldTimestamps = timestamps;
    long[] oldSequences = sequences;
    byte[] oldStates = states;
    fingerprints = new long[2 * capacity];
    timestamps = new long[2 * capacity];
    sequences = new long[2 * capacity];
    states = new byte[2 * capacity];
    chainStarts = new int[2 * capacity];
    chainNexts = new int[2 * capacity];
    for (long ticket = nextTicket - capacity; ticket < nextTicket; ticket++) {
      int old = (int) ticket & (capacity - 1);
      storeTicket(
          ticket, oldFingerprints[old], oldTimestamps[old], oldSequences[old], oldStates[old]);
      linkTicket(ticket);
    }
  }

  private void storeTicket(
      long ticket, long fingerprint, long timestamp, long sequence, byte state) {
    int slot = getSlot(ticket);
    fingerprints[slot] = fingerprint;
    timestamps[slot] = timestamp;
    sequences[slot] = sequence;
    states[slot] = state;
  }

  /** Hashes in bulk, which keeps cache misses off the enqueue path. */
  private void linkNewTickets() {
    // Only an unsettled ticket can be in flight.
    int unsettled = (int) Math.min(states.length, nextTicket - settledThrough);
    for (; firstUnlinked < nextTicket; firstUnlinked++) {
      int slot = getSlot(firstUnlinked);
      int duplicateSlot = findSlot(fingerprints[slot], unsettled);
      if (duplicateSlot >= 0 && states[duplicateSlot] == IN_FLIGHT) {
        fingerprints[slot] = NO_FINGERPRINT;
        states[slot] = ARRIVED;
      }
      linkTicket(firstUnlinked);
    }
  }

  private void linkTicket(long ticket) {
    int slot = getSlot(ticket);
    if (fingerprints[slot] != NO_FINGERPRINT) {
      int chain = getChainIndex(fingerprints[slot]);
      chainNexts[slot] = chainStarts[chain];
      chainStarts[chain] = (int) ticket;
    }
  }

  private int findSlot(long fingerprint, int maxAge) {
    int ticket = chainStarts[getChainIndex(fingerprint)];
    int lastAge = 0;
    while (true) {
      int age = (int) nextTicket - ticket;
      if (age <= lastAge || age > maxAge) {
        return -1;
      }
      int slot = getSlot(ticket);
      if (fingerprints[slot] == fingerprint) {
        return slot;
      }
      lastAge = age;
      ticket = chainNexts[slot];
    }
  }

  private int getSlot(long ticket) {
    return (int) ticket & (states.length - 1);
  }

  private int getChainIndex(long fingerprint) {
    return (int) (fingerprint >>> 32) & (states.length - 1);
  }

  private static long computeFingerprint(long timestamp, int identity) {
    return (timestamp * 0x9E3779B97F4A7C15L + identity) * 0xBF58476D1CE4E5B9L | 1;
  }
}
