package io.inorder.delivery.deferred.buffer;

import io.inorder.order.InFlightSnapshot;
import io.inorder.order.SortKey;

/**
 * Makes a receiver's records due immediately. With {@code awaitsInFlight}, as at shutdown, older
 * in-flight records are still awaited, for a few seconds in total.
 */
public final class DrainRequest {
  public static final int ALL_RECEIVERS = -1;

  /** Makes all records due, and awaits none in flight. */
  public static final DrainRequest IMMEDIATE = new DrainRequest(ALL_RECEIVERS, false, 0);

  private static final long INITIAL_TIMEOUT_NANOS = 1_000_000_000;

  /** For this long after the start, the usual delay for running producers applies too. */
  private static final long PRODUCER_GRACE_NANOS = 2_000_000_000;

  private final int receiver;
  private final long startNanos;

  private long timeoutNanos;

  public DrainRequest(int receiver, boolean awaitsInFlight, long nowNanos) {
    this.receiver = receiver;
    this.startNanos = nowNanos;
    this.timeoutNanos = awaitsInFlight ? INITIAL_TIMEOUT_NANOS : 0;
  }

  boolean coversStream(StreamState stream) {
    return receiver == ALL_RECEIVERS || receiver == stream.key.receiver();
  }

  SortKey getDueKey(InFlightSnapshot inFlight, long nowNanos) {
    if (timeoutNanos == 0) {
      return SortKey.END;
    }
    return inFlight.complete() && nowNanos - startNanos < PRODUCER_GRACE_NANOS
        ? inFlight.arrivedThrough().min(inFlight.enqueuedThrough())
        : inFlight.arrivedThrough();
  }

  /** Returns whether {@code waitedNanos} has reached the timeout, which is then halved. */
  boolean checkTimeout(long waitedNanos) {
    if (waitedNanos < timeoutNanos) {
      return false;
    }
    timeoutNanos /= 2;
    return true;
  }
}
