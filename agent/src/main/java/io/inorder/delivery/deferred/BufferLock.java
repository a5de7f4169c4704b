package io.inorder.delivery.deferred;

import io.inorder.delivery.Clock;
import io.inorder.delivery.deferred.buffer.BatchSink;
import io.inorder.delivery.deferred.buffer.BufferSettings;
import io.inorder.delivery.deferred.buffer.PendingCall;
import io.inorder.delivery.deferred.buffer.ReorderBuffer;
import io.inorder.instrument.MonitorInspector;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The lock of a {@link ReorderBuffer}, and all waits on it. An application thread's wait has a
 * timeout, detects deadlock, and preserves the interrupt status.
 */
final class BufferLock {

  private static final long POLL_INTERVAL_NANOS = 10_000_000;
  private static final long DEADLOCK_CHECK_INTERVAL_NANOS = 100_000_000;

  enum Outcome {
    DONE,
    STALLED,
    /** A write requires a lock that the waiting thread holds. */
    DEADLOCKED
  }

  private final ReorderBuffer buffer;
  private final Clock clock;

  private final ReentrantLock mutex = new ReentrantLock();
  private final Condition stateChanged = mutex.newCondition();
  private final Condition workAvailable = mutex.newCondition();

  /** One for each call that waits for capacity, so that a written batch does not wake them all. */
  private final Map<PendingCall, Condition> capacityConditions = new HashMap<>();

  /** The threads in a write that others may be waiting for. */
  private final List<Thread> writingThreads = new ArrayList<>();

  /** The owners that callers are writing to, which lanes must not use, with their caller counts. */
  private final IdentityHashMap<Object, Integer> reservedOwners = new IdentityHashMap<>();

  private volatile boolean hasDeadline;
  private volatile long deadlineNanos;

  BufferLock(ReorderBuffer buffer, Clock clock) {
    this.buffer = buffer;
    this.clock = clock;
  }

  void lock() {
    mutex.lock();
  }

  void unlock() {
    mutex.unlock();
  }

  <T extends @Nullable Object> T callLocked(Supplier<T> action) {
    mutex.lock();
    try {
      return action.get();
    } finally {
      mutex.unlock();
    }
  }

  /** Runs {@code action} under the lock, then signals all lanes and callers. */
  void updateAndSignal(Runnable action) {
    mutex.lock();
    try {
      action.run();
      signalAll();
    } finally {
      mutex.unlock();
    }
  }

  /** Ends all waits at {@code limitNanos}, because the JVM is exiting. */
  void setDeadline(long limitNanos) {
    deadlineNanos = limitNanos;
    hasDeadline = true;
  }

  boolean hasDeadline() {
    return hasDeadline;
  }

  // The methods below require the lock.
  boolean isStalledOrPastDeadline(long nowNanos) {
    return buffer.isStalled(nowNanos) || (hasDeadline && nowNanos - deadlineNanos >= 0);
  }

  void signalAll() {
    workAvailable.signalAll();
    signalCallers();
  }

  /**
   * Under pressure, several calls keep waiting for capacity, so that they resume together and share
   * a sync.
   */
  void signalCallers() {
    stateChanged.signalAll();
    if (capacityConditions.size() == 1 || !buffer.isUnderPressure()) {
      signalReservableCall();
    }
  }

  private void signalReservableCall() {
    PendingCall next =
        capacityConditions.isEmpty() ? null : buffer.findReservableCall(clock.getNanos());
    Condition condition = capacityConditions.get(next);
    if (condition != null) {
      condition.signal();
    }
  }

  void addWritingThread() {
    writingThreads.add(Thread.currentThread());
  }

  void removeWritingThread() {
    writingThreads.remove(Thread.currentThread());
  }

  void reserveOwner(Object owner) {
    reservedOwners.merge(owner, 1, Integer::sum);
  }

  void releaseOwner(Object owner) {
    reservedOwners.computeIfPresent(owner, (_, count) -> count == 1 ? null : count - 1);
  }

  boolean isFree(BatchSink sink) {
    return reservedOwners.isEmpty() || !reservedOwners.containsKey(sink.getOwner());
  }

  /** Blocks a lane. Records become due over time, so it polls while any are buffered. */
  @SuppressWarnings("WaitNotInLoop") // The loop is in LaneExecutor.
  void awaitWork() {
    signalReservableCall();
    try {
      if (buffer.getHeldCount() == 0) {
        workAvailable.await();
      } else {
        workAvailable.awaitNanos(POLL_INTERVAL_NANOS);
      }
    } catch (InterruptedException _) {
      // A lane must write its records even if the application interrupts it.
    }
  }

  /**
   * Waits until {@code condition} is true, and does not evaluate it again afterwards.
   *
   * @param inlineWriter writes a batch that only this thread can write; returns false if none
   *     exists
   * @param reserving if not null, the wait is signalled only when this call can reserve capacity
   */
  Outcome waitUntil(
      BooleanSupplier condition, BooleanSupplier inlineWriter, @Nullable PendingCall reserving) {
    Condition signal =
        reserving == null
            ? stateChanged
            : capacityConditions.computeIfAbsent(reserving, _ -> mutex.newCondition());
    long pollIntervalNanos =
        reserving == null ? POLL_INTERVAL_NANOS : DEADLOCK_CHECK_INTERVAL_NANOS;
    long startNanos = clock.getNanos();
    long nextDeadlockCheckNanos = startNanos + POLL_INTERVAL_NANOS;
    boolean interrupted = false;
    try {
      while (!condition.getAsBoolean()) {
        long nowNanos = clock.getNanos();
        if (isStalledOrPastDeadline(nowNanos)
            || (nowNanos - startNanos >= BufferSettings.STALL_TIMEOUT_NANOS
                && nowNanos - buffer.getLastProgressNanos()
                    >= BufferSettings.STALL_TIMEOUT_NANOS)) {
          return Outcome.STALLED;
        }
        if (inlineWriter.getAsBoolean()) {
          continue;
        }
        if (nowNanos - nextDeadlockCheckNanos >= 0) {
          nextDeadlockCheckNanos = nowNanos + DEADLOCK_CHECK_INTERVAL_NANOS;
          if (isBlockingWriter()) {
            return Outcome.DEADLOCKED;
          }
          continue;
        }
        try {
          signal.awaitNanos(Math.min(pollIntervalNanos, nextDeadlockCheckNanos - nowNanos));
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
      return Outcome.DONE;
    } finally {
      if (capacityConditions.remove(reserving) != null) {
        signalReservableCall();
      }
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Waits with {@code monitor} released, as if the thread had not yet acquired it. */
  @SuppressWarnings("WaitNotInLoop") // The loop is in waitUntil.
  Outcome waitWithMonitorReleased(Object monitor, BooleanSupplier condition) {
    boolean[] interrupted = {false};
    BooleanSupplier pause =
        () -> {
          mutex.unlock();
          try {
            monitor.wait(POLL_INTERVAL_NANOS / 1_000_000);
          } catch (InterruptedException e) {
            interrupted[0] = true;
          } finally {
            mutex.lock();
          }
          return true;
        };
    try {
      return waitUntil(condition, pause, null);
    } finally {
      // These waits may have consumed a notification for an application thread.
      monitor.notifyAll();
      if (interrupted[0]) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private boolean isBlockingWriter() {
    List<Thread> blockedThreads = new ArrayList<>(writingThreads);
    blockedThreads.removeIf(thread -> thread.getState() == Thread.State.RUNNABLE);
    if (blockedThreads.isEmpty()) {
      return false;
    }
    // Unlocks first, so that a writer waiting for this mutex is not reported as deadlocked.
    mutex.unlock();
    try {
      return blockedThreads.stream().anyMatch(MonitorInspector::isBlockedByCurrentThread);
    } finally {
      mutex.lock();
    }
  }
}
