package io.inorder.delivery.deferred;

import io.inorder.config.PipelineConfig;
import io.inorder.config.PipelineKeys;
import io.inorder.delivery.Clock;
import io.inorder.delivery.ReentrancyGuard;
import io.inorder.delivery.deferred.buffer.BatchSelection;
import io.inorder.delivery.deferred.buffer.BatchSink;
import io.inorder.delivery.deferred.buffer.PendingCall;
import io.inorder.delivery.deferred.buffer.ReorderBuffer;
import io.inorder.jvm.BestEffort;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Runs one writer thread per lane. The threads start on demand, and end when the buffer is empty
 * and not accepting calls. All methods require the {@link BufferLock}.
 *
 * <p>If callers hold the owner's monitor, a lane acquires that monitor before it takes a batch, so
 * that a caller which waits while holding it can write the next batch itself.
 */
@SuppressWarnings("ReferenceEquality") // Owners are compared by identity.
final class LaneExecutor {

  private final String pipelineName;
  private final BufferLock lock;
  private final ReorderBuffer buffer;
  private final BatchWriter batchWriter;
  private final ReentrancyGuard reentrancyGuard;
  private final DeferredEnvironment environment;
  private final Clock clock;
  private final boolean[] running;
  private int runningCount;

  LaneExecutor(
      PipelineConfig config,
      ReorderBuffer buffer,
      BufferLock lock,
      BatchWriter batchWriter,
      ReentrancyGuard reentrancyGuard,
      DeferredEnvironment environment) {
    this.pipelineName = config.getName();
    this.lock = lock;
    this.buffer = buffer;
    this.batchWriter = batchWriter;
    this.reentrancyGuard = reentrancyGuard;
    this.environment = environment;
    this.clock = environment.getClock();
    this.running = new boolean[config.get(PipelineKeys.LANES)];
  }

  void startLanes() {
    for (int i = 0; runningCount < running.length; i++) {
      if (!running[i]) {
        int lane = i;
        environment.startThread(
            "lane-" + pipelineName + "-" + lane,
            () -> reentrancyGuard.runGuarded(() -> runLane(lane)));
        running[lane] = true;
        runningCount++;
      }
    }
  }

  /** Waits, and meanwhile writes the batches whose owner's monitor the current thread holds. */
  BufferLock.Outcome waitUntil(BooleanSupplier condition) {
    return waitUntil(condition, null);
  }

  /** See {@link BufferLock#waitUntil} for {@code reserving}. */
  BufferLock.Outcome waitUntil(BooleanSupplier condition, @Nullable PendingCall reserving) {
    boolean[] hasCallerContext = {false};
    Predicate<BatchSink> isWritableHere =
        sink -> {
          if (!sink.needsMonitor() || !Thread.holdsLock(sink.getOwner())) {
            return false;
          }
          // This thread's transaction or tenant must not apply to other callers' records.
          hasCallerContext[0] |= !sink.acceptsCurrentThread();
          return !hasCallerContext[0];
        };
    BufferLock.Outcome outcome =
        lock.waitUntil(
            () -> hasCallerContext[0] || condition.getAsBoolean(),
            () -> writeNext(0, running.length, isWritableHere) || hasCallerContext[0],
            reserving);
    return hasCallerContext[0] ? BufferLock.Outcome.DEADLOCKED : outcome;
  }

  private void runLane(int laneIndex) {
    lock.lock();
    try {
      while (buffer.isAccepting() || !buffer.isEmpty()) {
        try {
          if (!writeNextInLane(laneIndex)) {
            lock.awaitWork();
          }
        } catch (RuntimeException | Error exception) {
          BestEffort.logFailure("write a batch of pipeline " + pipelineName, exception);
          lock.awaitWork();
        }
      }
    } finally {
      running[laneIndex] = false;
      runningCount--;
      lock.unlock();
    }
  }

  private boolean writeNextInLane(int lane) {
    BatchSelection selection = buffer.selectBatch(lane, lane + 1, lock::isFree, clock.getNanos());
    if (selection == null) {
      return false;
    }
    if (!selection.getSink().needsMonitor()) {
      writeBatch(selection);
      return true;
    }
    Object monitor = selection.getSink().getOwner();
    lock.unlock();
    try {
      synchronized (monitor) {
        lock.callLocked(() ->
            writeNext(lane, lane + 1, sink -> sink.getOwner() == monitor && lock.isFree(sink)));
      }
    } finally {
      lock.lock();
    }
    return true;
  }

  private boolean writeNext(int fromLane, int toLane, Predicate<BatchSink> allowed) {
    BatchSelection selection = buffer.selectBatch(fromLane, toLane, allowed, clock.getNanos());
    if (selection != null) {
      writeBatch(selection);
    }
    return selection != null;
  }

  private void writeBatch(BatchSelection selection) {
    BatchWriter.Attempt attempt = batchWriter.startAttempt(selection);
    lock.addWritingThread();
    lock.unlock();
    // This thread's interrupt must not fail the write of other callers' records.
    boolean interrupted = Thread.interrupted();
    try {
      attempt.execute();
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
      lock.lock();
      lock.removeWritingThread();
      attempt.finish();
      lock.signalCallers();
    }
  }
}
