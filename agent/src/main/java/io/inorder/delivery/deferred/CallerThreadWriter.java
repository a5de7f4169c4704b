package io.inorder.delivery.deferred;

import io.inorder.delivery.Clock;
import io.inorder.delivery.Invocation;
import io.inorder.delivery.WriteCall;
import io.inorder.delivery.deferred.buffer.BatchSink;
import io.inorder.delivery.deferred.buffer.PendingCall;
import io.inorder.delivery.deferred.buffer.ReorderBuffer;
import io.inorder.delivery.deferred.buffer.StreamState;
import io.inorder.delivery.deferred.buffer.WriteProgress;
import io.inorder.metrics.PipelineStats;
import io.inorder.order.Watermark;
import io.inorder.passthrough.PassThroughReason;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs writes on the caller's thread while lanes may be writing too. Thread-safe. */
final class CallerThreadWriter {
  /**
   * The reasons that do not depend on the call. For any other, the write may be rolled back or have
   * a target that its ids do not identify, so those ids are not remembered.
   */
  private static final Set<PassThroughReason> TRANSIENT_REASONS =
      Set.of(PassThroughReason.WRITER_FAILING, PassThroughReason.STALLED);

  private final ReorderBuffer buffer;
  private final WriteProgress progress;
  private final BufferLock lock;
  private final LaneExecutor lanes;
  private final Deduplicator deduplicator;
  private final PipelineStats stats;
  private final Clock clock;

  CallerThreadWriter(
      ReorderBuffer buffer,
      BufferLock lock,
      LaneExecutor lanes,
      Deduplicator deduplicator,
      PipelineStats stats,
      Clock clock) {
    this.buffer = buffer;
    this.progress = buffer.getProgress();
    this.lock = lock;
    this.lanes = lanes;
    this.deduplicator = deduplicator;
    this.stats = stats;
    this.clock = clock;
  }

  /** Writes a call that cannot be deferred. */
  @Nullable Object passThrough(
      DeferrableCall call,
      PassThroughReason reason,
      @Nullable StreamState stream,
      @Nullable PendingCall pendingCall)
      throws Throwable {
    // A caller in a transaction does not wait: the lane may need its connection or row locks.
    boolean waits = reason != PassThroughReason.TRANSACTION;
    if (waits && !TRANSIENT_REASONS.contains(reason) && !buffer.isEmpty()) {
      awaitOlderRecords(call);
    }
    Invocation write =
        () -> {
          Object result = invokeAndMeasure(call, stream);
          if (pendingCall != null
              && TRANSIENT_REASONS.contains(reason)
              && !call.isFailure(result)) {
            deduplicator.addWrittenIds(pendingCall, pendingCall.included);
          }
          return result;
        };
    return invokeAndReport(call, waits, write, () -> stream == null ? List.of() : List.of(stream));
  }

  private @Nullable Object invokeAndMeasure(WriteCall call, @Nullable StreamState stream)
      throws Throwable {
    long[] timestamps = call.getTimestamps();
    long startNanos = clock.getNanos();
    Object result;
    try {
      result = call.invoke();
    } catch (Throwable thrown) {
      stats.countWriteFailure();
      throw thrown;
    }
    stats.recordWriterCall(clock.getNanos() - startNanos, timestamps.length);
    if (stream != null) {
      stats.recordOutput(stream.writtenOrder, timestamps, timestamps.length);
    }
    return result;
  }

  /** Waits for the receiver's buffered records that {@code call} would overtake. */
  private void awaitOlderRecords(DeferrableCall call) {
    long newest = Arrays.stream(call.getTimestamps()).max().orElse(Watermark.UNREADABLE);
    long maxTimestamp = newest == Watermark.UNREADABLE ? Long.MAX_VALUE : newest;
    int receiver = call.getStreamKey().receiver();
    lock.callLocked(() -> {
      lock.signalAll();
      return lanes.waitUntil(() -> {
        boolean isUnwritten = false;
        for (StreamState stream : buffer.getActiveStreams(receiver)) {
          isUnwritten |= stream.releaseUpTo(maxTimestamp);
        }
        return !isUnwritten;
      });
    });
  }

  /** Writes a call of another strategy while failed records are still buffered. */
  @Nullable Object writeDuringBacklog(DeferrableCall call, Invocation write) throws Throwable {
    int receiver = call.getStreamKey().receiver();
    return invokeAndReport(call, /* waits= */ true, write, () -> buffer.getActiveStreams(receiver));
  }

  /** The outcome lets {@code streams} distinguish an unavailable store from a poison record. */
  private @Nullable Object invokeAndReport(
      DeferrableCall call, boolean waits, Invocation write, Supplier<List<StreamState>> streams)
      throws Throwable {
    Invocation reportedWrite =
        () -> {
          boolean succeeded = false;
          try {
            Object result = write.invoke();
            succeeded = !call.isFailure(result);
            return result;
          } finally {
            reportOutcome(streams, succeeded);
          }
        };
    return call.isOwnerThreadSafe()
        ? reportedWrite.invoke()
        : invokeExclusively(call.getOwner(), waits, reportedWrite);
  }

  private void reportOutcome(Supplier<List<StreamState>> streams, boolean succeeded) {
    lock.updateAndSignal(() -> {
      for (StreamState stream : streams.get()) {
        stream.recordSynchronousWrite(succeeded, clock.getNanos());
      }
    });
  }

  /**
   * Keeps lanes from using {@code owner} during {@code write}. With {@code waits}, awaits their
   * active writes.
   */
  @SuppressWarnings("ReferenceEquality") // Owners are compared by identity.
  @Nullable Object invokeExclusively(Object owner, boolean waits, Invocation write)
      throws Throwable {
    if (buffer.isEmpty()) {
      return write.invoke();
    }
    lock.updateAndSignal(() -> lock.reserveOwner(owner));
    try {
      if (waits) {
        lock.callLocked(() ->
            lanes.waitUntil(() -> {
              BatchSink active = progress.findActiveSink(candidate -> candidate == owner);
              return active == null || active.isInTransaction();
            }));
      }
      return write.invoke();
    } finally {
      lock.updateAndSignal(() -> lock.releaseOwner(owner));
    }
  }
}
