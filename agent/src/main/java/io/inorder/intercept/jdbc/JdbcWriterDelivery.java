package io.inorder.intercept.jdbc;

import io.inorder.config.Mode;
import io.inorder.config.PipelineConfig;
import io.inorder.config.PipelineKeys;
import io.inorder.delivery.CallerThreadDelivery;
import io.inorder.delivery.Clock;
import io.inorder.delivery.StreamMeter;
import io.inorder.delivery.UpstreamTracker;
import io.inorder.delivery.WriteCall;
import io.inorder.delivery.WriteTurn;
import io.inorder.delivery.synchronous.SynchronousDelivery;
import io.inorder.metrics.PipelineStats;
import io.inorder.record.TimestampExtractor;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Synchronous delivery of a writer method that may insert over JDBC. Thread-safe.
 *
 * <p>Calls first take their turns as they enter the method. Once a {@link ConcurrencyTrial} has
 * shown two calls at their inserts at once, turns are taken at the commit instead, where
 * overlapping batches merge. They return to the method for good if the writer stops inserting.
 */
public final class JdbcWriterDelivery implements CallerThreadDelivery {
  private static final Logger log = LoggerFactory.getLogger("inorder");
  private static final int MAX_INSERTLESS_CALL_COUNT = 3;
  private static final int MAX_FAILED_TRIAL_COUNT = 3;
  private static final long TRIAL_INTERVAL_NANOS = 30_000_000_000L;

  private enum Phase {
    UNDECIDED,
    AT_COMMIT,
    AT_METHOD
  }

  private final PipelineConfig config;
  private final PipelineStats stats;
  private final UpstreamTracker upstream;
  private final ToLongFunction<@Nullable Object> timestampConverter;
  private final CommitDelivery commitDelivery = new CommitDelivery();
  private final AtomicInteger insertlessCallCount = new AtomicInteger();

  private volatile Phase phase = Phase.UNDECIDED;
  private volatile SynchronousDelivery delivery;
  private volatile @Nullable ConcurrencyTrial trial;
  private volatile boolean hasTried;
  private volatile long nextTrialNanos = System.nanoTime();
  private int failedTrialCount;
  private boolean closed;

  public JdbcWriterDelivery(PipelineConfig config, PipelineStats stats, UpstreamTracker upstream) {
    this.config = config;
    this.stats = stats;
    this.upstream = upstream;
    this.timestampConverter = TimestampExtractor.createValueConverter(config, /* quiet= */ true);
    this.delivery = new SynchronousDelivery(config, stats, upstream);
  }

  /** Returns the scheduler that is in use. */
  public SynchronousDelivery getDelivery() {
    return delivery;
  }

  @Override
  public WriteTurn acquire(WriteCall call, @Nullable Object monitor) {
    // The other callers could not reach their commits while this one waits with the monitor.
    boolean holdsMonitor = monitor != null && Thread.holdsLock(monitor);
    WriteTurn turn =
        phase == Phase.AT_COMMIT && !holdsMonitor ? null : delivery.acquire(call, monitor);
    ConcurrencyTrial current = trial;
    if (current != null) {
      current.onCallStart();
    }
    return new WriterScope(this, call, turn, /* mayMove= */ !holdsMonitor);
  }

  @Override
  public WriteTurn submit(WriteCall call, Runnable onStart) {
    return delivery.submit(call, onStart);
  }

  @Override
  public boolean drain(Duration timeout) {
    return delivery.drain(timeout);
  }

  /** Ends all waits. Later calls are only measured. */
  public synchronized void close() {
    closed = true;
    delivery.close();
  }

  ToLongFunction<@Nullable Object> getTimestampConverter() {
    return timestampConverter;
  }

  Route createRoute(WriteCall call, boolean countsInput) {
    return new Route(
        config.getName(), call.getStreamKey(), commitDelivery, Mode.ORDER, countsInput);
  }

  /** Whether the rows of a call that has a turn at the method are worth capturing. */
  boolean mayMoveTurn() {
    return switch (phase) {
      case AT_COMMIT -> true;
      case AT_METHOD -> false;
      case UNDECIDED ->
          trial != null
              || !hasTried
              || (System.nanoTime() - nextTrialNanos >= 0 && hasWaitingCalls());
    };
  }

  private boolean hasWaitingCalls() {
    return delivery.getWaitingRecordCount() > 0;
  }

  /**
   * Called when the rows of {@code call}, which holds {@code turn} at the method, are captured.
   *
   * @return null if the turn has moved to the commit, or else the call's turn from now on
   */
  @Nullable WriteTurn tryMoveTurn(WriteCall call, WriteTurn turn) {
    ConcurrencyTrial started = startTrial();
    if (started == null) {
      if (phase != Phase.AT_COMMIT) {
        return turn;
      }
      turn.withdraw();
      return null;
    }
    turn.withdraw();
    long maxWindowNanos = config.get(PipelineKeys.MAX_WINDOW).toNanos();
    ConcurrencyTrial.Outcome outcome =
        started.awaitOutcome(delivery.getWindowNanos(), maxWindowNanos, this::hasWaitingCalls);
    if (endTrial(outcome) == Phase.AT_COMMIT) {
      return null;
    } else if (outcome == ConcurrencyTrial.Outcome.NO_OTHER_CALLER) {
      var counted =
          new RowsCall(call.getStreamKey(), RecordMatcher.getKeys(call), Route.NO_TIMESTAMPS);
      return delivery.acquire(counted, null);
    }
    // The second call has the turn, and cannot write before this one.
    long startNanos = System.nanoTime();
    return written -> {
      if (written) {
        new StreamMeter(config, stats)
            .recordWrite(call.getTimestamps(), call.getLanes(), System.nanoTime() - startNanos);
      } else {
        stats.countWriteFailure();
      }
    };
  }

  /** Returns null if no trial is needed. A call during a trial is its second, and completes it. */
  private synchronized @Nullable ConcurrencyTrial startTrial() {
    if (phase != Phase.UNDECIDED || closed) {
      return null;
    }
    ConcurrencyTrial current = trial;
    if (current == null) {
      hasTried = true;
      trial = new ConcurrencyTrial();
      return trial;
    }
    SynchronousDelivery previous = delivery;
    // The records of the calls so far count as arrived, but have not reached the new scheduler.
    upstream.resetTracking(Clock.SYSTEM.getNanos());
    delivery = new SynchronousDelivery(config, stats, upstream);
    phase = Phase.AT_COMMIT;
    previous.close();
    current.onSecondInsert();
    log.info("Pipeline {}: the writer's inserts are merged at their commit", config.getName());
    return null;
  }

  private synchronized Phase endTrial(ConcurrencyTrial.Outcome outcome) {
    trial = null;
    if (phase == Phase.UNDECIDED && outcome == ConcurrencyTrial.Outcome.SERIALIZED) {
      nextTrialNanos = System.nanoTime() + TRIAL_INTERVAL_NANOS;
      if (++failedTrialCount == 1) {
        logUnmerged("a lock or a single connection lets one call insert at a time");
      } else if (failedTrialCount == MAX_FAILED_TRIAL_COUNT) {
        phase = Phase.AT_METHOD;
      }
    }
    return phase;
  }

  private void logUnmerged(String cause) {
    log.info("Pipeline {}: the writer's inserts are not merged: {}", config.getName(), cause);
  }

  /** No call will bring these records, so none should wait for them. */
  void recordUnwritten(RowKeys keys) {
    upstream.recordArrival(
        keys.records(), keys.timestamps(), keys.sequences(), Clock.SYSTEM.getWallNanos());
  }

  void recordCallEnd(boolean mayHaveInserted) {
    if (mayHaveInserted) {
      insertlessCallCount.set(0);
    } else if (phase == Phase.AT_COMMIT
        && insertlessCallCount.incrementAndGet() == MAX_INSERTLESS_CALL_COUNT) {
      phase = Phase.AT_METHOD;
      logUnmerged("its calls write by other means");
    }
  }

  /** Forwards to the scheduler that is in use when the rows take their turn. */
  private final class CommitDelivery implements CallerThreadDelivery {
    @Override
    public @Nullable Object deliver(WriteCall call) throws Throwable {
      return delivery.deliver(call);
    }

    @Override
    public WriteTurn acquire(WriteCall call, @Nullable Object monitor) {
      return delivery.acquire(call, monitor);
    }

    @Override
    public WriteTurn submit(WriteCall call, Runnable onStart) {
      return delivery.submit(call, onStart);
    }
  }
}
