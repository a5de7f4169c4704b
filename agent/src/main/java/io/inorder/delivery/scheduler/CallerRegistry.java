package io.inorder.delivery.scheduler;

import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The recent callers that are outside the scheduler. Only they can bring an older record, provided
 * that no unknown thread does. Not thread-safe.
 */
final class CallerRegistry {
  private static final int MAX_CALLER_COUNT = 4096;

  /** A caller expires once it has missed this many calls, over at least {@code expiryNanos}. */
  private static final int EXPIRY_CALL_COUNT = 16;

  private static final int INITIAL_FIFO_STREAK = 16;
  private static final int MAX_FIFO_STREAK = 1024;

  /** {@code waitingTimestamp} is that of the newest call that was waiting at the exit. */
  private record Exit(long nanos, long callCount, long waitingTimestamp) {}

  private final long expiryNanos;
  private final LinkedHashMap<Caller, Exit> exits = new LinkedHashMap<>();
  private long callCount;
  private long lastNewCallerNanos;
  private int fifoStreak;
  private int requiredFifoStreak = INITIAL_FIFO_STREAK;

  CallerRegistry(long expiryNanos) {
    this.expiryNanos = expiryNanos;
  }

  void recordEntry(Caller caller, long timestamp, long nowNanos) {
    callCount++;
    Exit exit = exits.remove(caller);
    if (exit == null) {
      recordUnknownCaller(nowNanos);
    } else if (timestamp < exit.waitingTimestamp) {
      if (fifoStreak >= requiredFifoStreak) {
        requiredFifoStreak = Math.min(MAX_FIFO_STREAK, 4 * requiredFifoStreak);
      }
      fifoStreak = 0;
    } else if (exit.waitingTimestamp != Long.MIN_VALUE && fifoStreak < MAX_FIFO_STREAK) {
      fifoStreak++;
    }
  }

  void recordUnknownCaller(long nowNanos) {
    lastNewCallerNanos = nowNanos;
  }

  void recordExit(Caller caller, long waitingTimestamp, long nowNanos) {
    exits.putLast(caller, new Exit(nowNanos, callCount, waitingTimestamp));
    if (exits.size() > MAX_CALLER_COUNT) {
      exits.pollFirstEntry();
    }
  }

  /** Whether no new caller has appeared for {@code periodNanos}. */
  boolean isComplete(long periodNanos, long nowNanos) {
    return nowNanos - lastNewCallerNanos >= periodNanos;
  }

  /** Whether callers return with records newer than all that were waiting when they left. */
  boolean isFifo() {
    return fifoStreak >= requiredFifoStreak;
  }

  /** Whether every recent caller is inside the scheduler. */
  boolean isEmpty(long nowNanos) {
    for (Map.Entry<Caller, Exit> oldest; (oldest = exits.firstEntry()) != null; ) {
      Exit exit = oldest.getValue();
      if (oldest.getKey().isAlive()
          && (nowNanos - exit.nanos < expiryNanos
              || callCount - exit.callCount < EXPIRY_CALL_COUNT)) {
        return false;
      }
      exits.pollFirstEntry();
    }
    return true;
  }

  /** Whether every recent caller has been inside the scheduler at or after {@code sinceNanos}. */
  boolean haveAllEnteredSince(long sinceNanos) {
    return exits.isEmpty() || exits.firstEntry().getValue().nanos - sinceNanos >= 0;
  }

  boolean hasActiveCaller() {
    return exits.keySet().stream().anyMatch(Caller::isActive);
  }

  int size() {
    return exits.size();
  }
}
