package io.inorder.delivery.deferred;

import io.inorder.config.Mode;
import io.inorder.config.PipelineConfig;
import io.inorder.delivery.Clock;
import io.inorder.delivery.DeliveryStrategy;
import io.inorder.delivery.Invocation;
import io.inorder.delivery.ReentrancyGuard;
import io.inorder.delivery.StreamKey;
import io.inorder.delivery.UpstreamTracker;
import io.inorder.delivery.WriteCall;
import io.inorder.delivery.deferred.buffer.BufferSettings;
import io.inorder.delivery.deferred.buffer.DrainRequest;
import io.inorder.delivery.deferred.buffer.ReadBarrier;
import io.inorder.delivery.deferred.buffer.ReorderBuffer;
import io.inorder.delivery.deferred.buffer.WriteProgress;
import io.inorder.metrics.Gauges;
import io.inorder.metrics.PipelineStats;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Returns from a call once its records are durable, and writes them later on one thread per lane,
 * regrouped in timestamp order. A call that cannot be deferred is written by its caller. After a
 * crash, each lane's active batch may be written again. Thread-safe; callers of {@link #deliver}
 * must have entered the {@link ReentrancyGuard}.
 */
public final class DeferredDelivery implements DeliveryStrategy<DeferrableCall> {
  /** The result of {@link #deliver} while not accepting calls: select the strategy again. */
  public static final Object NOT_ACCEPTING = new Object();

  // Package-private for the simulation, which runs their steps on one thread.
  final ReorderBuffer buffer;
  final DurabilityManager durability;
  final BatchWriter batchWriter;
  final CallAdmitter admitter;

  private final ReentrancyGuard reentrancyGuard;
  private final SourceState source;
  private final Deduplicator deduplicator;
  private final Clock clock;
  private final WriteProgress progress;
  private final BufferLock lock;
  private final RecoveryManager recovery;
  private final DrainCoordinator drains;
  private final CallerThreadWriter callerThread;

  /** Opens no file and starts no thread. Calls are not accepted before {@link #setAccepting}. */
  public DeferredDelivery(
      PipelineConfig config,
      BufferSettings settings,
      UpstreamTracker upstream,
      SourceState source,
      SinkResolver sinks,
      ReentrancyGuard reentrancyGuard,
      PipelineStats stats,
      DeferredEnvironment environment) {
    String name = config.getName();
    this.reentrancyGuard = reentrancyGuard;
    this.source = source;
    clock = environment.getClock();
    buffer = new ReorderBuffer(name, settings, upstream, stats);
    progress = buffer.getProgress();
    lock = new BufferLock(buffer, clock);
    deduplicator = new Deduplicator(config, settings.maxBytes() / 2, stats, clock);
    durability = new DurabilityManager(config, source, sinks, deduplicator, stats, environment);
    batchWriter = new BatchWriter(config, buffer, lock, durability, stats, clock);
    var lanes = new LaneExecutor(config, buffer, lock, batchWriter, reentrancyGuard, environment);
    recovery = new RecoveryManager(name, buffer, lock, lanes, durability, sinks, clock);
    drains = new DrainCoordinator(name, buffer, lock, lanes, durability, recovery, clock);
    callerThread = new CallerThreadWriter(buffer, lock, lanes, deduplicator, stats, clock);
    var probes = new ProbeExecutor(buffer, lock, lanes, deduplicator, stats, clock);
    admitter =
        new CallAdmitter(
            buffer, lock, lanes, durability, recovery, drains, probes, callerThread, clock);
  }

  @Override
  public @Nullable Object deliver(DeferrableCall call) throws Throwable {
    return admitter.createAdmission(call).run();
  }

  /**
   * Wraps the {@code strategy} that applies while calls are not accepted, so that buffered and
   * recovered records are written before any later call.
   */
  public <C extends DeferrableCall> DeliveryStrategy<C> afterBacklog(
      DeliveryStrategy<? super C> strategy) {
    return call -> {
      durability.checkReceivers();
      recovery.offerSink(call);
      awaitBacklog();
      return buffer.isEmpty()
          ? strategy.deliver(call)
          : callerThread.writeDuringBacklog(call, () -> strategy.deliver(call));
    };
  }

  /** Runs a write that is no {@link WriteCall}, while no lane uses its {@code owner}. */
  public @Nullable Object invokeExclusively(Object owner, Invocation invocation) throws Throwable {
    return callerThread.invokeExclusively(owner, /* waits= */ true, invocation);
  }

  /** While {@code accepting} is false, all buffered records are due. */
  public void setAccepting(boolean accepting) {
    lock.updateAndSignal(() -> buffer.setAccepting(accepting));
  }

  /** Continues with the window that another strategy has learned. */
  public void setObservedWindow(long windowNanos) {
    lock.updateAndSignal(() -> buffer.setObservedWindow(windowNanos));
  }

  /** Whether no record is buffered, and none is known or suspected to await recovery. */
  public boolean isIdle() {
    return buffer.isEmpty() && !recovery.needsSink();
  }

  public boolean isAccepting() {
    return buffer.isAccepting();
  }

  /** Whether the stream {@code key} has unfinished calls. */
  public boolean hasCalls(StreamKey key) {
    return lock.callLocked(() -> buffer.findActiveStream(key) != null);
  }

  /** Whether no call is buffered, or on its way into the buffer. */
  public boolean isEmpty() {
    return buffer.isEmpty();
  }

  /** Resubmits the stored calls for which the {@link SinkResolver} now has a sink. */
  public void recover() {
    if (recovery.needsSink()) {
      recovery.resubmitAll();
    }
  }

  /**
   * Waits until the records that are now buffered in the stream {@code key} are written. Unlike a
   * drain, it releases no record early before {@code max-window} has elapsed.
   *
   * @return false if the stream has been failing, or blocked in one write, for {@code
   *     stallTimeout}, or {@code isCancelled} has ended the wait
   */
  public boolean awaitStream(StreamKey key, Duration stallTimeout, BooleanSupplier isCancelled) {
    return lock.callLocked(() -> {
      ReadBarrier barrier = buffer.createReadBarrier(key, clock.getNanos());
      if (barrier == null) {
        return true;
      }
      lock.waitUntil(
          () ->
              barrier.poll(stallTimeout.toNanos(), clock.getNanos()) || isCancelled.getAsBoolean(),
          () -> false,
          null);
      return barrier.isPassed();
    });
  }

  /** If calls are not accepted, waits until the buffered records are written or keep failing. */
  public void awaitBacklog() {
    if (!buffer.isAccepting() && !buffer.isEmpty()) {
      drains.awaitBacklog();
    }
  }

  @Override
  public boolean drain(Duration timeout) {
    if (reentrancyGuard.isEntered()) {
      return false;
    }
    startDrain(DrainRequest.IMMEDIATE);
    try {
      return awaitDrain(DrainRequest.IMMEDIATE, timeout);
    } finally {
      endDrain(DrainRequest.IMMEDIATE);
    }
  }

  /** Until {@link #endDrain}, the records in its scope are due, and calls wait for their write. */
  public void startDrain(DrainRequest drain) {
    lock.updateAndSignal(() -> buffer.startDrain(drain));
  }

  /** Returns whether its records were written. A thread inside the pipeline cannot wait. */
  public boolean awaitDrain(DrainRequest drain, Duration timeout) {
    boolean[] complete = {false};
    reentrancyGuard.runGuarded(() -> complete[0] = drains.awaitDrain(drain, timeout));
    return complete[0];
  }

  public void endDrain(DrainRequest drain) {
    lock.updateAndSignal(() -> buffer.endDrain(drain));
  }

  /** Ends all waits at {@code deadlineNanos}. An incomplete drain then gives up on its records. */
  public void startExit(long deadlineNanos) {
    lock.setDeadline(deadlineNanos);
  }

  /** Must follow the last drain before the JVM exits. */
  public void finishExit() {
    recovery.finishExit();
  }

  /** Must be called about once a second. */
  public void runPeriodicTasks() {
    reentrancyGuard.runGuarded(recovery::pollDeadLetters);
    durability.updateCommitBarrier();
    recovery.saveCheckpoint();
  }

  /** Closes the files if nothing is buffered. Calls must no longer be accepted. */
  public boolean tryClose() {
    if (!recovery.tryClose()) {
      return false;
    }
    recovery.saveCheckpoint();
    durability.close();
    return true;
  }

  public long getLastCallNumber() {
    return lock.callLocked(buffer::getLastCallNumber);
  }

  /** Continues the numbering of a closed instance. Must precede the first call. */
  public void setLastCallNumber(long callNumber) {
    lock.updateAndSignal(() -> buffer.setLastCallNumber(callNumber));
  }

  /** Whether all records up to {@code callNumber} are in the store or in a persistent journal. */
  public boolean isWrittenThrough(long callNumber) {
    // The barrier is read second, because it is set before a dead letter's call is finished.
    return lock.callLocked(
            () -> progress.isSafeThrough(callNumber, durability.isJournalPersistent()))
        && source.isBeforeCommitBarrier(callNumber);
  }

  public long getMaxArrivedTimestamp() {
    return buffer.getMaxArrivedTimestamp();
  }

  public long getMaxWrittenTimestamp() {
    return lock.callLocked(progress::getMaxWrittenTimestamp);
  }

  /** Lets timestamps restart at an older value without being late. */
  public void resetWatermarks() {
    lock.updateAndSignal(() -> buffer.resetWatermarks(clock.getNanos()));
  }

  /** Reports {@code windowNanos}, if present, in place of the buffer's window. */
  public Gauges readGauges(Mode mode, OptionalLong windowNanos) {
    long journalBytes = durability.getJournalBytes();
    long deadLetterCount = durability.countDeadLetters();
    long evictedIdCount = deduplicator.getEarlyEvictionCount();
    return lock.callLocked(() ->
        new Gauges(
            mode,
            windowNanos.orElse(buffer.getWindowNanos()),
            buffer.getHeldCount(),
            progress.getLagNanos(),
            journalBytes,
            deadLetterCount,
            evictedIdCount));
  }
}
