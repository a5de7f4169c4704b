package io.inorder.delivery.scheduler;

import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A thread that calls a writer. The reference is weak, since a thread retains a class loader. */
class Caller {
  private static final ThreadLocal<@Nullable Caller> CURRENT = new ThreadLocal<>();

  /** The turns that this thread holds, in all schedulers. */
  final AtomicInteger heldTurnCount = new AtomicInteger();

  /** Whether this thread waits for a turn, in any scheduler. */
  volatile boolean waiting;

  private final WeakReference<Thread> thread = new WeakReference<>(Thread.currentThread());

  static Caller getCurrent() {
    Caller caller = CURRENT.get();
    if (caller == null) {
      caller = new Caller();
      CURRENT.set(caller);
    }
    return caller;
  }

  static boolean isCurrentThreadCaller() {
    return CURRENT.get() != null;
  }

  boolean isAlive() {
    Thread target = thread.get();
    return target != null && target.isAlive();
  }

  /** Whether it is running or sleeping, and so makes progress without another thread's action. */
  boolean isActive() {
    Thread target = thread.get();
    return target != null
        && switch (target.getState()) {
          case RUNNABLE -> true;
          case TIMED_WAITING -> LockSupport.getBlocker(target) == null;
          default -> false;
        };
  }

  /** Returns a value that stays the same while the thread is blocked in one place. */
  int hashStack() {
    Thread target = thread.get();
    return target == null ? 0 : Arrays.hashCode(target.getStackTrace());
  }

  void unpark() {
    LockSupport.unpark(thread.get());
  }
}
