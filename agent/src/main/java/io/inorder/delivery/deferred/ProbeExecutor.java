package io.inorder.delivery.deferred;

import io.inorder.delivery.Clock;
import io.inorder.delivery.deferred.buffer.PendingCall;
import io.inorder.delivery.deferred.buffer.ReorderBuffer;
import io.inorder.instrument.MonitorInspector;
import io.inorder.metrics.PipelineStats;
import io.inorder.passthrough.PassThroughCause;
import io.inorder.passthrough.PassThroughException;
import io.inorder.passthrough.PassThroughReason;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs the {@link WriteProbe} of one call at a time. The buffer decides when a registered call may
 * write and which records, so that the probe overtakes none. Thread-safe.
 */
final class ProbeExecutor {
  private static final PassThroughCause PROBE_STALLED =
      PassThroughReason.STALLED.withDetail("the writer's first call has not returned");

  private final ReorderBuffer buffer;
  private final BufferLock lock;
  private final LaneExecutor lanes;
  private final Deduplicator deduplicator;
  private final PipelineStats stats;
  private final Clock clock;

  /** By {@link WriteProbe#getKey}. Guarded by the lock. */
  private final Map<Object, ProbeState> states = new WeakHashMap<>();

  private static final class ProbeState {
    final long firstCallNanos;
    int runningCount;

    ProbeState(long firstCallNanos) {
      this.firstCallNanos = firstCallNanos;
    }
  }

  ProbeExecutor(
      ReorderBuffer buffer,
      BufferLock lock,
      LaneExecutor lanes,
      Deduplicator deduplicator,
      PipelineStats stats,
      Clock clock) {
    this.buffer = buffer;
    this.lock = lock;
    this.lanes = lanes;
    this.deduplicator = deduplicator;
    this.stats = stats;
    this.clock = clock;
  }

  /** Returns null once the probe is complete or {@code call} has no records left. */
  WriteProbe.@Nullable Failure runProbe(WriteProbe probe, Object owner, PendingCall call)
      throws Throwable {
    ProbeState state =
        lock.callLocked(() ->
            states.computeIfAbsent(probe.getKey(), _ -> new ProbeState(call.getRegisteredNanos())));
    WriteProbe.Failure failure = null;
    while (failure == null && !probe.isComplete() && !call.included.isEmpty()) {
      BitSet indexes = awaitDueRecords(probe, state, owner, call);
      failure = indexes == null ? null : writeDueRecords(probe, state, call, indexes);
    }
    return failure;
  }

  /** Returns the indexes to write, or null if another call has completed the probe. */
  private @Nullable BitSet awaitDueRecords(
      WriteProbe probe, ProbeState state, Object owner, PendingCall call)
      throws PassThroughException {
    boolean releasesMonitor = Thread.holdsLock(owner) && MonitorInspector.isAcquiredOnEntry(owner);
    boolean canWait = releasesMonitor || !Thread.holdsLock(owner);
    @Nullable BitSet[] due = {null};
    lock.lock();
    try {

      BooleanSupplier condition =
          () -> {
            long nowNanos = clock.getNanos();
            if (!probe.isComplete() && (state.runningCount == 0 || !canWait)) {
              due[0] =
                  buffer.selectProbeRecords(
                      call,
                      nowNanos - state.firstCallNanos,
                      canWait,
                      nowNanos,
                      clock.getWallNanos());
            }
            return due[0] != null || probe.isComplete();
          };
      BufferLock.Outcome outcome =
          releasesMonitor
              ? lock.waitWithMonitorReleased(owner, condition)
              : lanes.waitUntil(condition);
      if (outcome != BufferLock.Outcome.DONE) {
        throw new PassThroughException(PROBE_STALLED);
      }
      if (due[0] != null) {
        state.runningCount++;
        lock.addWritingThread();
      }
      return due[0];
    } finally {
      lock.unlock();
    }
  }

  private WriteProbe.@Nullable Failure writeDueRecords(
      WriteProbe probe, ProbeState state, PendingCall call, BitSet indexes) throws Throwable {
    boolean written = false;
    try {
      PassThroughException.throwIfPresent(probe.checkThread());
      // If the write fails, the call is cancelled, so its records can be excluded beforehand.
      call.included.andNot(indexes);
      deduplicator.claimIds(call, indexes);
      try {
        WriteProbe.Failure failure =
            indexes.isEmpty() ? null : invokeAndMeasure(probe, call, indexes);
        written = failure == null;
        return failure;
      } finally {
        // The ids do not identify the target of a write that depends on its thread.
        if (written && probe.checkThread() == null) {
          deduplicator.addWrittenIds(call, indexes);
        } else {
          deduplicator.releaseIds(call, indexes);
        }
      }
    } finally {
      BitSet writtenIndexes = written ? indexes : new BitSet();
      lock.updateAndSignal(() -> {
        state.runningCount--;
        lock.removeWritingThread();
        call.getStream().recordProbeWrite(call, writtenIndexes, clock.getWallNanos());
        if (!writtenIndexes.isEmpty()) {
          call.getStream().recordSynchronousWrite(true, clock.getNanos());
        }
      });
    }
  }

  private WriteProbe.@Nullable Failure invokeAndMeasure(
      WriteProbe probe, PendingCall call, BitSet indexes) throws Throwable {
    int[] sorted = call.sortIndexes(indexes);
    long startNanos = clock.getNanos();
    WriteProbe.Failure failure;
    try {
      failure = probe.write(sorted, call.sortIndexes(call.included));
    } catch (Throwable thrown) {
      stats.countWriteFailure();
      throw thrown;
    }
    stats.recordWriterCall(clock.getNanos() - startNanos, sorted.length);
    if (failure != null) {
      stats.countWriteFailure();
    } else {
      long[] timestamps = Arrays.stream(sorted).mapToLong(i -> call.timestamps[i]).toArray();
      stats.recordOutput(call.getStream().writtenOrder, timestamps, timestamps.length);
    }
    return failure;
  }
}
