package io.inorder.delivery.deferred;

import io.inorder.delivery.Clock;
import io.inorder.delivery.deferred.buffer.BatchSink;
import io.inorder.delivery.deferred.buffer.DrainRequest;
import io.inorder.delivery.deferred.buffer.PendingCall;
import io.inorder.delivery.deferred.buffer.ReorderBuffer;
import io.inorder.delivery.deferred.buffer.WriteProgress;
import io.inorder.instrument.MonitorInspector;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Waits for drains, and handles the records that remain unwritten at exit. Thread-safe. */
final class DrainCoordinator {
  private static final Logger log = LoggerFactory.getLogger("inorder");

  private final String pipelineName;
  private final ReorderBuffer buffer;
  private final WriteProgress progress;
  private final BufferLock lock;
  private final LaneExecutor lanes;
  private final DurabilityManager durability;
  private final RecoveryManager recovery;
  private final Clock clock;

  /** Guarded by the lock. */
  private boolean deadlockLogged;

  DrainCoordinator(
      String pipelineName,
      ReorderBuffer buffer,
      BufferLock lock,
      LaneExecutor lanes,
      DurabilityManager durability,
      RecoveryManager recovery,
      Clock clock) {
    this.pipelineName = pipelineName;
    this.buffer = buffer;
    this.progress = buffer.getProgress();
    this.lock = lock;
    this.lanes = lanes;
    this.durability = durability;
    this.recovery = recovery;
    this.clock = clock;
  }

  /**
   * Returns whether all records in the scope of {@code drain} that were buffered on entry are
   * written.
   */
  boolean awaitDrain(DrainRequest drain, Duration timeout) {
    long startNanos = clock.getNanos();
    return awaitRecords(
        drain, () -> timeout.compareTo(Duration.ofNanos(clock.getNanos() - startNanos)) <= 0);
  }

  /** Waits for the records that are due because the buffer is not accepting calls. */
  void awaitBacklog() {
    awaitRecords(
        DrainRequest.IMMEDIATE,
        () -> buffer.isAccepting() || progress.hasOnlyRepeatedlyFailingRecords());
  }

  /** Waits for the records of a {@code call} that was admitted during a drain. */
  void awaitCall(PendingCall call) {
    afterWait(
        lock.callLocked(() -> {
          lanes.waitUntil(() -> progress.isDrained(call, clock.getNanos()));
          // Only the drain at exit, which never ends, may give up on the records.
          return call.isFinished() || !buffer.isDraining(call.getStream());
        }));
  }

  private boolean awaitRecords(DrainRequest drain, BooleanSupplier cancelled) {
    boolean complete =
        lock.callLocked(() -> {
          long callNumber = buffer.getLastCallNumber();
          waitUntil(() ->
              progress.isDrained(drain, callNumber, clock.getNanos()) || cancelled.getAsBoolean());
          return progress.isWrittenThrough(drain, callNumber);
        });
    afterWait(complete);
    return complete;
  }

  /** If a write requires the monitor of a {@code synchronized close}, waits with it released. */
  private void waitUntil(BooleanSupplier condition) {
    BufferLock.Outcome outcome = lanes.waitUntil(condition);
    BatchSink blocked =
        outcome == BufferLock.Outcome.DEADLOCKED
            ? progress.findActiveSink(Thread::holdsLock)
            : null;
    if (blocked != null && MonitorInspector.isAcquiredOnEntry(blocked.getOwner())) {
      outcome = lock.waitWithMonitorReleased(blocked.getOwner(), condition);
    }
    if (outcome == BufferLock.Outcome.DEADLOCKED && !deadlockLogged) {
      deadlockLogged = true;
      log.warn(
          "Pipeline {}: {} buffered records cannot be written before a close or flush: thread {} holds"
              + " a lock that the writer requires. Set drain-on to a method that runs before the lock"
              + " is acquired",
          pipelineName,
          buffer.getHeldCount(),
          Thread.currentThread().getName());
    }
  }

  /** The JVM may halt at any time after a drain. */
  private void afterWait(boolean complete) {
    recovery.saveCheckpoint();
    if (!complete && lock.hasDeadline()) {
      lock.callLocked(buffer::removeAllUnwritten).forEach(durability::handleUnwrittenAtExit);
    }
  }
}
