package io.inorder.delivery.deferred.buffer;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the buffer by record count and by bytes with one measure: a record's weight is its size,
 * but at least {@code maxBytes / maxRecords}.
 */
final class CapacityLimiter {
  private static final int RECORD_OVERHEAD_BYTES = 64;
  private static final int CALL_OVERHEAD_BYTES = 256;

  /** The limit of overcommitment, in multiples of {@code maxCallWeight}. */
  private static final int MAX_OVERCOMMIT_CALLS = 8;

  private static final int HEADROOM_DIVISOR = 16;

  private final long minRecordWeight;
  private final long capacity;

  /** In the order of their pinned keys. */
  private final List<PendingCall> waitingCalls = new ArrayList<>();

  private long usedWeight;
  private long maxCallWeight;
  private boolean underPressure;

  CapacityLimiter(BufferSettings settings) {
    minRecordWeight = Math.max(1, settings.maxBytes() / settings.maxRecords());
    capacity = Math.min(settings.maxBytes(), minRecordWeight * settings.maxRecords());
  }

  void assignWeight(PendingCall call, long bytes) {
    call.recordWeight =
        Math.max(
            minRecordWeight, (bytes + CALL_OVERHEAD_BYTES) / call.size() + RECORD_OVERHEAD_BYTES);
    call.weight = call.recordWeight * call.included.cardinality();
    maxCallWeight = Math.max(maxCallWeight, call.weight);
  }

  /** An empty buffer accepts a call of any weight. */
  boolean hasCapacityFor(PendingCall call) {
    return usedWeight == 0 || usedWeight + call.weight <= capacity;
  }

  boolean isOvercommitted() {
    return usedWeight
        > capacity + Math.min(MAX_OVERCOMMIT_CALLS * maxCallWeight, Math.max(capacity, 1 << 20));
  }

  void addWaitingCall(PendingCall call) {
    int index = waitingCalls.size();
    while (index > 0
        && !call.pinnedKey.max(waitingCalls.get(index - 1).pinnedKey).equals(call.pinnedKey)) {
      index--;
    }
    waitingCalls.add(index, call);
  }

  /** Returns the oldest waiting call that fits, or else the oldest, or null if none waits. */
  @Nullable PendingCall findNextWaitingCall() {
    for (int i = 0; i < waitingCalls.size(); i++) {
      if (hasCapacityFor(waitingCalls.get(i))) {
        return waitingCalls.get(i);
      }
    }
    return waitingCalls.isEmpty() ? null : waitingCalls.getFirst();
  }

  /**
   * Whether records must be released early. It becomes true when no waiting call fits, and stays so
   * until there is headroom, so that callers and lanes do not alternate after each batch.
   */
  boolean isUnderPressure() {
    PendingCall next = findNextWaitingCall();
    boolean blocked = next != null && !hasCapacityFor(next);
    underPressure |= blocked && !hasHeadroom();
    return blocked || underPressure;
  }

  void reserveCapacity(PendingCall call) {
    cancelReservation(call);
    call.reservedWeight = call.weight;
    usedWeight += call.reservedWeight;
  }

  /** Replaces the reservation with the weight of the admitted records. */
  void commitReservation(PendingCall call) {
    cancelReservation(call);
    usedWeight += call.recordWeight * call.unfinishedCount;
  }

  void cancelReservation(PendingCall call) {
    waitingCalls.remove(call);
    usedWeight -= call.reservedWeight;
    call.reservedWeight = 0;
  }

  void releaseCapacity(PendingCall call, int recordCount) {
    usedWeight -= call.recordWeight * recordCount;
    underPressure &= !hasHeadroom();
  }

  private boolean hasHeadroom() {
    return usedWeight <= capacity - capacity / HEADROOM_DIVISOR;
  }
}
