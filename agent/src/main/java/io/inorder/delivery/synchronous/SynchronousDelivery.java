package io.inorder.delivery.synchronous;

import io.inorder.config.PipelineConfig;
import io.inorder.config.PipelineKeys;
import io.inorder.delivery.CallerThreadDelivery;
import io.inorder.delivery.RecordOrder;
import io.inorder.delivery.StreamMeter;
import io.inorder.delivery.UpstreamTracker;
import io.inorder.delivery.WriteCall;
import io.inorder.delivery.WriteTurn;
import io.inorder.delivery.scheduler.Admission;
import io.inorder.delivery.scheduler.OrderScheduler;
import io.inorder.delivery.scheduler.SiblingStreams;
import io.inorder.delivery.scheduler.Turn;
import io.inorder.jvm.BestEffort;
import io.inorder.metrics.PipelineStats;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Orders one stream by making its calls take turns. Each call runs whole, on its caller's thread,
 * and has its real outcome; waiting {@link MergeableCall}s are written as one group. Nothing is
 * copied or stored. Thread-safe.
 */
public final class SynchronousDelivery implements CallerThreadDelivery {
  private static final Logger log = LoggerFactory.getLogger("inorder");

  private final PipelineConfig config;
  private final PipelineStats stats;
  private final OrderScheduler scheduler;
  private final StreamMeter meter;
  private final DisorderDiagnosis diagnosis;
  private final Set<Admission> loggedBypasses = ConcurrentHashMap.newKeySet();

  public SynchronousDelivery(PipelineConfig config, PipelineStats stats, UpstreamTracker upstream) {
    this(config, stats, upstream, new SiblingStreams());
  }

  /** For one of several streams that share their callers. */
  public SynchronousDelivery(
      PipelineConfig config,
      PipelineStats stats,
      UpstreamTracker upstream,
      SiblingStreams siblings) {
    this.config = config;
    this.stats = stats;
    this.scheduler =
        new OrderScheduler(config, upstream, siblings, () -> countBypass(Admission.STALLED));
    this.meter = new StreamMeter(config, stats);
    this.diagnosis = new DisorderDiagnosis(config, stats);
  }

  /**
   * Creates a tracker with no minimum hold, which would limit the throughput of waiting callers.
   */
  public static UpstreamTracker createUpstreamTracker(PipelineConfig config, long heapBudgetBytes) {
    return new UpstreamTracker(
        0, config.get(PipelineKeys.MAX_WINDOW).toNanos(), heapBudgetBytes, /* hasSource= */ false);
  }

  @Override
  public @Nullable Object deliver(WriteCall call) throws Throwable {
    if (!(call instanceof MergeableCall mergeable)) {
      return CallerThreadDelivery.super.deliver(call);
    }
    meter.recordArrival(call);
    Turn turn = scheduler.acquire(call, mergeable.getMergeKey(), null);
    if (turn.isFinished()) {
      return mergeable.getOutcome();
    }
    if (turn.getGroup().isEmpty()) {
      return new ScheduledTurn(turn).invokeAndRelease(call::invoke);
    }
    try {
      List<MergeableCall> calls = new ArrayList<>(turn.getGroup().size());
      for (Turn member : turn.getGroup()) {
        calls.add((MergeableCall) member.getCall());
      }
      mergeable.writeGroup(calls);
      BestEffort.run("measure a group", () -> recordGroup(turn, calls));
    } finally {
      scheduler.release(turn);
    }
    return mergeable.getOutcome();
  }

  @Override
  public WriteTurn acquire(WriteCall call, @Nullable Object monitor) {
    meter.recordArrival(call);
    return new ScheduledTurn(scheduler.acquire(call, null, monitor));
  }

  @Override
  public WriteTurn submit(WriteCall call, Runnable onStart) {
    meter.recordArrival(call);
    return new ScheduledTurn(scheduler.submit(call, onStart));
  }

  /** Waits for the calls that are delayed, which a JVM exit or a closing resource would cut off. */
  @Override
  public boolean drain(Duration timeout) {
    return scheduler.drain(timeout);
  }

  /** Ends all waits. Later calls are only measured. */
  public void close() {
    scheduler.close();
  }

  public long getWindowNanos() {
    return scheduler.getWindowNanos();
  }

  public long getWaitingRecordCount() {
    return scheduler.getWaitingRecordCount();
  }

  private void recordGroup(Turn leader, List<MergeableCall> calls) {
    List<MergeableCall> written = new ArrayList<>(calls.size());
    for (Turn member : leader.getGroup()) {
      stats.recordHoldTime(member.getWaitNanos(), member.getCall().getTimestamps().length);
    }
    for (MergeableCall call : calls) {
      try {
        call.getOutcome();
        written.add(call);
      } catch (Throwable _) {
        stats.countWriteFailure();
      }
    }
    if (written.isEmpty()) {
      return;
    }
    long[] timestamps =
        written.stream().flatMapToLong(call -> Arrays.stream(call.getTimestamps())).toArray();
    int[] lanes = null;
    if (written.getFirst().getLanes() != null) {
      int[] unsortedLanes =
          written.stream()
              .flatMapToInt(call -> IntStream.of(Objects.requireNonNull(call.getLanes())))
              .toArray();
      lanes =
          IntStream.of(RecordOrder.sortIndexes(timestamps, timestamps))
              .map(i -> unsortedLanes[i])
              .toArray();
    }
    Arrays.sort(timestamps);
    recordWrite(leader, timestamps, lanes);
  }

  private void recordWrite(Turn turn, long[] timestamps, int @Nullable [] lanes) {
    int regressionCount =
        meter.recordWrite(timestamps, lanes, System.nanoTime() - turn.getStartNanos());
    diagnosis.recordWrite(timestamps, turn.getAdmission(), regressionCount);
  }

  private void countBypass(Admission admission) {
    if (admission == Admission.CANCELLED) {
      return;
    }
    stats.countPassThrough(admission.getLabel());
    if (loggedBypasses.add(admission)) {
      log.warn(
          "Pipeline {}: some calls are not ordered ({}): {}",
          config.getName(),
          admission.getLabel(),
          DisorderCause.of(admission).describe(config));
    }
  }

  private final class ScheduledTurn implements WriteTurn {
    private final Turn turn;
    private final AtomicBoolean released = new AtomicBoolean();

    ScheduledTurn(Turn turn) {
      this.turn = turn;
    }

    @Override
    public void release(boolean written) {
      if (released.getAndSet(true)) {
        return;
      }
      if (turn.isWaiting()) {
        scheduler.cancel(turn, Admission.CANCELLED);
      }
      try {
        WriteCall call = turn.getCall();
        if (turn.getAdmission().isBypass()) {
          countBypass(turn.getAdmission());
        }
        stats.recordHoldTime(turn.getWaitNanos(), call.getTimestamps().length);
        if (written) {
          recordWrite(turn, call.getTimestamps(), call.getLanes());
        } else {
          stats.countWriteFailure();
        }
      } catch (RuntimeException | Error failure) {
        BestEffort.logFailure("measure a write", failure);
      } finally {
        scheduler.release(turn);
      }
    }

    @Override
    public void detach(@Nullable Future<?> completion) {
      scheduler.detach(
          turn,
          completion,
          () -> release(Objects.requireNonNull(completion).state() == Future.State.SUCCESS));
    }

    @Override
    public void withdraw() {
      if (!released.getAndSet(true)) {
        scheduler.release(turn);
      }
    }

    @Override
    public void cancelWait() {
      scheduler.cancel(turn, Admission.EVENT_LOOP);
    }
  }
}
