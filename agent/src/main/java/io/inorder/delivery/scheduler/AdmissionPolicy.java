package io.inorder.delivery.scheduler;

import io.inorder.order.InFlightSnapshot;
import io.inorder.order.SortKey;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether the oldest waiting call should still wait for an older one. The older record may
 * be queued behind the blocked callers, or need a lock or connection that one of them holds, so a
 * wait ends as soon as it cannot succeed, and always by {@code max-window}. Not thread-safe.
 */
final class AdmissionPolicy {
  static final int MIN_IDLE_DIVISOR = 4;

  private final CallWindow window;

  private final long maxWaitNanos;
  private final CallerRegistry callers;
  private final ConcurrencyLimit concurrencyLimit = new ConcurrencyLimit();

  /** Calls that are waiting or running. */
  private int callCount;

  private long lastActivityNanos;

  /** Calls that arrived up to this time wait for no absent caller. */
  private long expeditedThroughNanos;

  AdmissionPolicy(CallWindow window, long maxWindowNanos, long nowNanos) {
    this.window = window;
    this.maxWaitNanos = Math.max(maxWindowNanos, window.getLengthNanos());
    this.callers = new CallerRegistry(maxWaitNanos);
    this.expeditedThroughNanos = nowNanos - 1;
  }

  long getMaxWaitNanos() {
    return maxWaitNanos;
  }

  long getLastActivityNanos() {
    return lastActivityNanos;
  }

  int getCallerCount() {
    return Math.max(1, callCount + callers.size());
  }

  void recordEntry(Turn turn, long nowNanos) {
    callCount++;
    lastActivityNanos = nowNanos;
    if (turn.caller == null) {
      callers.recordUnknownCaller(nowNanos);
    } else {
      callers.recordEntry(turn.caller, turn.minTimestamp, nowNanos);
    }
    boolean wasBlocked = concurrencyLimit.recordEntry(callCount, nowNanos);
    if (turn.minTimestamp != Long.MIN_VALUE) {
      window.recordArrival(turn, wasBlocked, nowNanos);
    }
    if (concurrencyLimit.isReached(callCount, nowNanos)) {
      expedite(nowNanos);
    }
  }

  /** The thread has left; its write may continue. */
  void recordCallerExit(Caller caller, long waitingTimestamp, long nowNanos) {
    callers.recordExit(caller, waitingTimestamp, nowNanos);
  }

  void recordWriteEnd(long nowNanos) {
    callCount--;
    lastActivityNanos = nowNanos;
    concurrencyLimit.recordExit(nowNanos);
  }

  void recordTimeout(long nowNanos) {
    long idleNanos = nowNanos - lastActivityNanos;
    // After a short idle time, an absent caller may just be preparing its next call.
    if (idleNanos >= window.getLengthNanos() / MIN_IDLE_DIVISOR) {
      concurrencyLimit.recordTimeout(callCount, idleNanos);
    }
  }

  void expedite(long nowNanos) {
    expeditedThroughNanos = nowNanos;
  }

  /**
   * Returns why the records up to {@code key} may be written now, or null if they should wait.
   *
   * @param sinceNanos when a record at least as new as {@code key} arrived
   * @param assumesFifo whether a caller that has written since then is assumed to have no older
   *     record, without evidence for it
   */
  @Nullable Admission admit(
      SortKey key, long sinceNanos, boolean assumesFifo, InFlightSnapshot inFlight, long nowNanos) {
    boolean arrived = inFlight.arrivedThrough().covers(key.timestamp(), key.sequence());
    boolean tracked = arrived && inFlight.complete();
    if (key.timestamp() == Long.MIN_VALUE
        || (tracked && inFlight.enqueuedThrough().covers(key.timestamp(), key.sequence()))) {
      return Admission.IN_ORDER;
    }
    boolean callersKnown = callers.isComplete(window.getDiscoveryNanos(), nowNanos);
    if (expeditedThroughNanos - sinceNanos >= 0 || (callersKnown && callers.isEmpty(nowNanos))) {
      return Admission.CALLERS_BLOCKED;
    }
    long waitedNanos = nowNanos - sinceNanos;
    if (!arrived && !inFlight.dropsSeen()) {
      long idleLimitNanos = Math.max(CallWindow.INITIAL_NANOS, window.getLengthNanos());
      boolean stuck = nowNanos - lastActivityNanos >= idleLimitNanos && !callers.hasActiveCaller();
      return stuck || waitedNanos >= maxWaitNanos ? Admission.TIMEOUT : null;
    }
    if (!tracked
        && callersKnown
        && (assumesFifo || callers.isFifo())
        && callers.haveAllEnteredSince(sinceNanos)) {
      return Admission.CALLERS_BLOCKED;
    }
    return waitedNanos >= window.getLengthNanos() ? Admission.TIMEOUT : null;
  }
}
