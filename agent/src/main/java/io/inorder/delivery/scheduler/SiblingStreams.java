package io.inorder.delivery.scheduler;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The latest call of each thread, over all streams of one pipeline. A stream cannot tell a caller
 * that is absent from one that is in a sibling stream, and would wait a window for it. A caller
 * whose latest call is newer brings nothing older, so the oldest of all calls need not wait.
 * Thread-safe; it has no effect while there is one stream.
 */
public final class SiblingStreams {
  private static final int MAX_CALLER_COUNT = 4096;

  /** Bounds the work of an arrival. Newer calls are reached by later arrivals, or their timers. */
  private static final int MAX_ADVANCED_COUNT = 8;

  private record Call(
      Caller caller, long timestamp, long index, long arrivalNanos, OrderScheduler scheduler) {}

  private static final Comparator<Call> OLDEST_FIRST =
      Comparator.comparingLong(Call::timestamp).thenComparingLong(Call::index);

  private final AtomicInteger streamCount = new AtomicInteger();
  private final Map<Caller, Call> latestByCaller = new HashMap<>();
  private final NavigableSet<Call> latest = new TreeSet<>(OLDEST_FIRST);
  private final NavigableSet<Call> waiting = new TreeSet<>(OLDEST_FIRST);
  private final ConcurrencyLimit concurrencyLimit = new ConcurrencyLimit();
  private long expiryNanos;
  private long callCount;
  private long lastActivityNanos;
  private long lastNewCallerNanos;

  /** {@code expiryNanos} is how long a caller counts after its latest call. */
  synchronized void addStream(long expiryNanos) {
    this.expiryNanos = expiryNanos;
    streamCount.incrementAndGet();
  }

  boolean hasSeveralStreams() {
    return streamCount.get() > 1;
  }

  /**
   * Records a call that waits until {@link #recordStart}.
   *
   * @return the other schedulers in which this call may end a wait
   */
  synchronized List<OrderScheduler> recordArrival(
      Caller caller, long timestamp, OrderScheduler scheduler, long nowNanos) {
    Call previous = removeCaller(caller);
    // After a pause, the other callers may be about to return too.
    if (previous == null || nowNanos - previous.arrivalNanos >= expiryNanos) {
      lastNewCallerNanos = nowNanos;
      if (latest.size() == MAX_CALLER_COUNT) {
        removeCaller(latest.first().caller);
      }
    }
    var call = new Call(caller, timestamp, callCount++, nowNanos, scheduler);
    latestByCaller.put(caller, call);
    latest.add(call);
    waiting.add(call);
    concurrencyLimit.recordEntry(waiting.size(), nowNanos);
    lastActivityNanos = nowNanos;
    return waiting.stream()
        .limit(MAX_ADVANCED_COUNT)
        .map(Call::scheduler)
        .filter(other -> !Objects.equals(other, scheduler))
        .distinct()
        .toList();
  }

  synchronized void recordStart(Caller caller, long nowNanos) {
    Call call = latestByCaller.get(caller);
    if (call != null) {
      waiting.remove(call);
    }
    concurrencyLimit.recordExit(nowNanos);
    lastActivityNanos = nowNanos;
  }

  /** A call has waited a whole window of {@code windowNanos}. */
  synchronized void recordTimeout(long windowNanos, long nowNanos) {
    long idleNanos = nowNanos - lastActivityNanos;
    if (idleNanos >= windowNanos / AdmissionPolicy.MIN_IDLE_DIVISOR) {
      concurrencyLimit.recordTimeout(waiting.size(), idleNanos);
    }
  }

  /**
   * Whether no recent caller's latest call is older than {@code timestamp}. Once as many calls wait
   * as the application allows at once, only those count.
   *
   * @param requiresBlocked whether they must also all be waiting
   * @param discoveryNanos how long no new caller must have appeared
   */
  synchronized boolean isOldest(
      long timestamp, boolean requiresBlocked, long discoveryNanos, long nowNanos) {
    if (!waiting.isEmpty() && concurrencyLimit.isReached(waiting.size(), nowNanos)) {
      return waiting.first().timestamp >= timestamp;
    } else if (nowNanos - lastNewCallerNanos < discoveryNanos) {
      return false;
    }
    while (!latest.isEmpty()) {
      Call oldest = latest.first();
      if (waiting.contains(oldest)
          || (oldest.caller.isAlive() && nowNanos - oldest.arrivalNanos < expiryNanos)) {
        return oldest.timestamp >= timestamp
            && (!requiresBlocked || waiting.size() == latest.size());
      }
      removeCaller(oldest.caller);
    }
    return false;
  }

  private @Nullable Call removeCaller(Caller caller) {
    Call call = latestByCaller.remove(caller);
    if (call != null) {
      latest.remove(call);
      waiting.remove(call);
    }
    return call;
  }
}
