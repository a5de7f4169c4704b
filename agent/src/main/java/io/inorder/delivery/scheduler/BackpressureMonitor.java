package io.inorder.delivery.scheduler;

import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Keeps waiting calls from being the reason that a bounded queue drops or rejects an element. Any
 * queue of the JVM counts, since backpressure propagates through the stages before the writer.
 */
public final class BackpressureMonitor {
  /** Smaller queues of anything but tasks are signals between threads. */
  private static final int MIN_QUEUE_CAPACITY = 8;

  /** An offer with such a timeout slows its producer down, and drops nothing. */
  private static final int MIN_BLOCKING_TIMEOUT_SECONDS = 10;

  private static final Set<OrderScheduler> waitingSchedulers = ConcurrentHashMap.newKeySet();

  /** Direct-mapped. A race on an entry only makes one element seem new. */
  private static final int[] recentElementHashes = new int[4096];

  private BackpressureMonitor() {}

  /** To be called before each {@code offer}, with its element and any timeout and unit. */
  public static void onOffer(BlockingQueue<?> queue, @Nullable Object[] args) {
    if (waitingSchedulers.isEmpty()
        || (args.length == 3
            && args[1] instanceof Long timeout
            && args[2] instanceof TimeUnit unit
            && unit.toSeconds(timeout) >= MIN_BLOCKING_TIMEOUT_SECONDS)) {
      return;
    }
    Object element = args[0];
    int remainingCapacity = queue.remainingCapacity();
    int size = queue.size();
    if (size < remainingCapacity
        || (size + remainingCapacity < MIN_QUEUE_CAPACITY && !(element instanceof Runnable))) {
      return;
    }
    // An element that recurs is pooled or retried, and a caller's offer is not held up by callers.
    if (!isRecurring(element) && !Caller.isCurrentThreadCaller()) {
      waitingSchedulers.forEach(OrderScheduler::relieveBackpressure);
    }
  }

  static void setWaiting(OrderScheduler scheduler, boolean waiting) {
    if (waiting) {
      waitingSchedulers.add(scheduler);
    } else {
      waitingSchedulers.remove(scheduler);
    }
  }

  private static boolean isRecurring(@Nullable Object element) {
    int hash = System.identityHashCode(element);
    int index = hash & (recentElementHashes.length - 1);
    boolean recurring = recentElementHashes[index] == hash;
    recentElementHashes[index] = hash;
    return recurring;
  }
}
