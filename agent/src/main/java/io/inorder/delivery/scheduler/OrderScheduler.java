package io.inorder.delivery.scheduler;

import io.inorder.config.PipelineConfig;
import io.inorder.config.PipelineKeys;
import io.inorder.delivery.Clock;
import io.inorder.delivery.UpstreamTracker;
import io.inorder.delivery.WriteCall;
import io.inorder.instrument.MonitorInspector;
import io.inorder.jvm.BestEffort;
import io.inorder.jvm.DaemonThreads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Gives the calls of one stream their turns, in the order of their oldest record; see {@link
 * TurnQueue}. Every wait has a timeout, and ends at an interrupt, which stays set. Turns are
 * reentrant on their thread. Thread-safe.
 */
public final class OrderScheduler {
  private static final ScheduledExecutorService TIMER =
      new ScheduledThreadPoolExecutor(1, task -> DaemonThreads.createThread("scheduler", task));

  /** Waiting threads also advance the queue, so that no wait depends on the timer thread alone. */
  private static final long MAX_PARK_NANOS = 1_000_000_000;

  private static final long COMPLETION_POLL_INTERVAL_NANOS = 1_000_000;

  /** A drain ends once no call has arrived or ended for this long. */
  private static final long DRAIN_IDLE_NANOS = 100_000_000;

  private static final long DRAIN_MARGIN_NANOS = 1_000_000_000;

  private final ReentrantLock lock = new ReentrantLock();
  private final UpstreamTracker upstream;
  private final SiblingStreams siblings;

  private final Runnable onStall;
  private final CallWindow window;
  private final TurnQueue queue;
  private final List<Runnable> pendingCallbacks = new ArrayList<>();
  private boolean hasWaitingCalls;
  private boolean timerScheduled;
  private long timerNanos;
  private long lastWaitNanos;
  private volatile boolean hasFutures;

  /** {@code onStall} runs under the lock when a turn is revoked after {@code max-window}. */
  public OrderScheduler(
      PipelineConfig config, UpstreamTracker upstream, SiblingStreams siblings, Runnable onStall) {
    long maxWindowNanos = config.get(PipelineKeys.MAX_WINDOW).toNanos();
    long nowNanos = System.nanoTime();
    this.upstream = upstream;
    this.siblings = siblings;
    this.onStall = onStall;
    this.window = new CallWindow(config.get(PipelineKeys.WINDOW), maxWindowNanos);
    this.queue =
        new TurnQueue(
            window, maxWindowNanos, upstream::takeSnapshot, siblings, this::notifyWaiter, nowNanos);
    this.lastWaitNanos = nowNanos - MAX_PARK_NANOS;
  }

  /**
   * Blocks until {@code call} may write. {@link #release} must follow, unless the turn {@link
   * Turn#isFinished is finished}.
   *
   * @param mergeKey null, or a value that is equal for calls that may be written as one group
   * @param monitor an object whose monitor every caller may need, such as the writer's receiver
   */
  public Turn acquire(WriteCall call, @Nullable Object mergeKey, @Nullable Object monitor) {
    if (hasFutures) {
      // This may be a callback of the previous write's future, which runs before the agent's.
      update(this::pollCompletions);
    }
    Caller caller = Caller.getCurrent();
    boolean holdsTurn = caller.heldTurnCount.get() > 0;
    Turn turn;
    lock.lock();
    try {
      long nowNanos = System.nanoTime();
      recordArrival(call);
      Turn parent = holdsTurn ? findTurnOf(caller) : null;
      if (parent != null) {
        return createNestedTurn(call, parent, nowNanos);
      }
      turn = new Turn(call, holdsTurn ? null : mergeKey, caller);
      queue.add(turn, nowNanos, Clock.SYSTEM.getWallNanos());
      if (siblings.hasSeveralStreams()) {
        siblings
            .recordArrival(caller, turn.minTimestamp, this, nowNanos)
            .forEach(sibling -> pendingCallbacks.add(sibling::reevaluate));
      }
      if (holdsTurn) {
        // The absent callers may be waiting for the turn that this one holds in another stream.
        queue.expedite(nowNanos);
      }
      advance(nowNanos);
    } finally {
      unlock();
    }
    if (turn.state != Turn.State.RUNNING) {
      await(turn, caller, monitor);
    }
    if (siblings.hasSeveralStreams()) {
      siblings.recordStart(caller, System.nanoTime());
    }
    if (!turn.isFinished()) {
      caller.heldTurnCount.incrementAndGet();
    }
    return turn;
  }

  /**
   * Requests a turn without blocking. If it {@link Turn#isWaiting is waiting} on return, {@code
   * onAdmission} runs later on any thread; it may also run before the return.
   */
  public Turn submit(WriteCall call, Runnable onAdmission) {
    lock.lock();
    try {
      long nowNanos = System.nanoTime();
      recordArrival(call);
      var turn = new Turn(call, null, null);
      turn.onAdmission = onAdmission;
      queue.add(turn, nowNanos, Clock.SYSTEM.getWallNanos());
      advance(nowNanos);
      return turn;
    } finally {
      unlock();
    }
  }

  /** Ends the wait, if there is one. The call then writes without a turn. */
  public void cancel(Turn turn, Admission admission) {
    update(() -> {
      if (turn.isWaiting()) {
        queue.bypass(turn, admission, System.nanoTime());
      }
    });
  }

  /**
   * Keeps the turn after its thread leaves.
   *
   * @param completion polled by waiting calls, since its other dependents may run first and call
   *     the writer
   * @param onCompletion runs once the poll succeeds, and must release the turn
   */
  public void detach(Turn turn, @Nullable Future<?> completion, Runnable onCompletion) {
    lock.lock();
    try {
      Turn root = turn.parent != null ? turn.parent : turn;
      if (root.holdCount == 1) {
        long nowNanos = System.nanoTime();
        if (completion != null) {
          turn.completion = new Turn.Completion(completion, root.caller, onCompletion);
          hasFutures = true;
        }
        releaseThread(root);
        queue.detachCaller(root, nowNanos);
        advance(nowNanos);
      }
    } finally {
      unlock();
    }
  }

  /** Ends a turn, from any thread. Must be called once for each turn. */
  public void release(Turn turn) {
    lock.lock();
    try {
      Turn root = turn.parent != null ? turn.parent : turn;
      if (--root.holdCount == 0) {
        long nowNanos = System.nanoTime();
        releaseThread(root);
        queue.finish(root, nowNanos);
        advance(nowNanos);
      }
    } finally {
      unlock();
    }
  }

  /** Ends all waits; later calls do not wait. */
  public void close() {
    update(queue::close);
  }

  /**
   * Waits until the calls that were delayed have been written, including those that their threads
   * make next, for little more than the time that the application has lost. A write that lasts all
   * that time loses its turn. Returns false if calls still wait, or after an interrupt.
   */
  public boolean drain(Duration timeout) {
    if (Caller.getCurrent().heldTurnCount.get() > 0) {
      return true;
    }
    long startNanos = System.nanoTime();
    long timeoutNanos =
        Math.min(timeout.toNanos(), DRAIN_MARGIN_NANOS + 2 * readLocked(queue::getDelayNanos));
    if (awaitDrained(timeoutNanos)) {
      return true;
    }
    return !Thread.currentThread().isInterrupted()
        && revokeTurnsStartedBefore(startNanos)
        && awaitDrained(Math.min(DRAIN_MARGIN_NANOS, timeout.toNanos() - timeoutNanos));
  }

  private boolean awaitDrained(long timeoutNanos) {
    long startNanos = System.nanoTime();
    while (!isDrained()) {
      if (System.nanoTime() - startNanos >= timeoutNanos
          || Thread.currentThread().isInterrupted()) {
        return false;
      }
      LockSupport.parkNanos(COMPLETION_POLL_INTERVAL_NANOS);
    }
    return true;
  }

  private boolean revokeTurnsStartedBefore(long startNanos) {
    lock.lock();
    try {
      boolean revoked = queue.getHolders().removeIf(holder -> holder.startNanos - startNanos < 0);
      advance(System.nanoTime());
      return revoked;
    } finally {
      unlock();
    }
  }

  public long getWindowNanos() {
    return readLocked(window::getLengthNanos);
  }

  public long getWaitingRecordCount() {
    return readLocked(queue::getWaitingRecordCount);
  }

  void relieveBackpressure() {
    update(() -> queue.relieveBackpressure(System.nanoTime()));
  }

  private long readLocked(LongSupplier getter) {
    lock.lock();
    try {
      return getter.getAsLong();
    } finally {
      lock.unlock();
    }
  }

  private boolean isDrained() {
    lock.lock();
    try {
      long nowNanos = System.nanoTime();
      if (hasWaitingCalls) {
        return false;
      }
      boolean delayedWriteIsRunning =
          queue.getHolders().stream().anyMatch(holder -> holder.getWaitNanos() > 0);
      return !delayedWriteIsRunning
          && (nowNanos - lastWaitNanos >= MAX_PARK_NANOS
              || (queue.getHolders().isEmpty()
                  && nowNanos - queue.getLastActivityNanos() >= DRAIN_IDLE_NANOS));
    } finally {
      lock.unlock();
    }
  }

  private void recordArrival(WriteCall call) {
    upstream.recordArrival(
        call.getRecords(), call.getTimestamps(), call.getSequences(), Clock.SYSTEM.getWallNanos());
  }

  private @Nullable Turn findTurnOf(Caller caller) {
    for (Turn holder : queue.getHolders()) {
      if (caller.equals(holder.caller)) {
        return holder;
      }
    }
    return null;
  }

  private static Turn createNestedTurn(WriteCall call, Turn parent, long nowNanos) {
    var turn = new Turn(call, null, null);
    turn.parent = parent;
    turn.arrivalNanos = nowNanos;
    turn.startNanos = nowNanos;
    turn.admission = parent.admission;
    turn.state = Turn.State.RUNNING;
    parent.holdCount++;
    return turn;
  }

  private static void releaseThread(Turn turn) {
    if (turn.caller != null) {
      turn.caller.heldTurnCount.decrementAndGet();
    }
  }

  private void await(Turn turn, Caller caller, @Nullable Object monitor) {
    caller.waiting = true;
    try {
      if (caller.heldTurnCount.get() > 0) {
        update(() -> bypassIfDeadlockIsPossible(turn));
      }
      if (monitor != null && Thread.holdsLock(monitor) && turn.isWaiting()) {
        if (MonitorInspector.isAcquiredOnEntry(monitor)) {
          awaitWithoutMonitor(turn, monitor);
        } else {
          update(() -> queue.expedite(System.nanoTime()));
        }
      }
      park(turn);
    } finally {
      caller.waiting = false;
    }
  }

  /** Two threads that each hold a turn must not wait for each other. */
  private void bypassIfDeadlockIsPossible(Turn turn) {
    Turn holder = turn.isWaiting() ? queue.findHolder(turn.laneMask) : null;
    if (holder != null && holder.caller != null && holder.caller.waiting) {
      queue.bypass(turn, Admission.STALLED, System.nanoTime());
    }
  }

  private void park(Turn turn) {
    long timeoutNanos = turn.call.getTimeoutNanos();
    boolean interrupted = false;
    while (turn.state == Turn.State.WAITING || turn.state == Turn.State.MERGED) {
      if (turn.isWaiting() && turn.call.isCancelled()) {
        cancel(turn, Admission.CANCELLED);
        continue;
      }
      long startNanos = System.nanoTime();
      LockSupport.parkNanos(this, MAX_PARK_NANOS);

      if (Thread.interrupted()) {
        // A merged call keeps waiting: its outcome is that of the group's write.
        interrupted = true;
        cancel(turn, Admission.CANCELLED);
      } else if (timeoutNanos > 0 && System.nanoTime() - turn.arrivalNanos >= timeoutNanos) {
        cancel(turn, Admission.STALLED);
      } else if (System.nanoTime() - startNanos >= MAX_PARK_NANOS) {
        reevaluate();
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** Equivalent to entering the {@code synchronized} writer later, and lets older calls enter. */
  private void awaitWithoutMonitor(Turn turn, Object monitor) {
    try {
      while (turn.isWaiting()) {
        monitor.wait(1);
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
    // These waits may have consumed a notification for one of the application's threads.
    monitor.notifyAll();
  }

  private void reevaluate() {
    update(() -> {});
  }

  private void update(Runnable change) {
    lock.lock();
    try {
      change.run();
      advance(System.nanoTime());
    } finally {
      unlock();
    }
  }

  private void advance(long nowNanos) {
    long delayNanos = queue.advance(nowNanos);
    for (int i = queue.takeStallCount(); i > 0; i--) {
      onStall.run();
    }
    boolean waiting = delayNanos != TurnQueue.NO_TIMER;
    if (waiting != hasWaitingCalls) {
      hasWaitingCalls = waiting;
      lastWaitNanos = nowNanos;
      BackpressureMonitor.setWaiting(this, waiting);
    }
    if (waiting) {
      scheduleTimer(pollCompletions() ? COMPLETION_POLL_INTERVAL_NANOS : delayNanos, nowNanos);
    }
  }

  /** Returns whether a turn depends on a future. */
  private boolean pollCompletions() {
    boolean polling = false;
    for (Turn holder : queue.getHolders()) {
      if (holder.completion != null) {
        polling = true;
        if (holder.completion.future().isDone()) {
          pendingCallbacks.add(holder.completion.callback());
          holder.completion = null;
        }
      }
    }
    return polling;
  }

  private void scheduleTimer(long delayNanos, long nowNanos) {
    long dueNanos = nowNanos + delayNanos;
    if (timerScheduled && dueNanos - timerNanos >= 0) {
      return;
    }
    timerScheduled = true;
    timerNanos = dueNanos;
    Runnable onTimer = () -> update(() -> timerScheduled &= timerNanos != dueNanos);
    var _ =
        TIMER.schedule(
            () -> BestEffort.run("advance the scheduler", onTimer::run),
            delayNanos,
            TimeUnit.NANOSECONDS);
  }

  private void notifyWaiter(Turn turn) {
    if (turn.onAdmission != null) {
      pendingCallbacks.add(turn.onAdmission);
    } else if (turn.caller != null && turn.caller.waiting) {
      turn.caller.unpark();
    }
  }

  /** Runs callbacks after unlocking, since they execute the application's code. */
  private void unlock() {
    List<Runnable> callbacks = List.of();
    if (!pendingCallbacks.isEmpty()) {
      callbacks = List.copyOf(pendingCallbacks);
      pendingCallbacks.clear();
    }
    lock.unlock();
    for (Runnable callback : callbacks) {
      BestEffort.run("resume a waiting call", callback::run);
    }
  }
}
