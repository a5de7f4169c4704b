package io.inorder.delivery.deferred.buffer;

/** The clock of the windows. It is paused while the agent blocks any caller. */
final class PausableClock {
  private int waitingCount;
  private long pausedAtNanos;
  private long totalPausedNanos;

  long getNanos(long nowNanos) {
    return (waitingCount > 0 ? pausedAtNanos : nowNanos) - totalPausedNanos;
  }

  void setWaiting(PendingCall call, boolean waits, long nowNanos) {
    if (call.waiting == waits) {
      return;
    }
    call.waiting = waits;
    if (waits && waitingCount++ == 0) {
      pausedAtNanos = nowNanos;
    } else if (!waits && --waitingCount == 0) {
      totalPausedNanos += nowNanos - pausedAtNanos;
    }
  }
}
