package io.inorder.delivery.deferred;

import io.inorder.config.PipelineConfig;
import io.inorder.config.PipelineKeys;
import io.inorder.delivery.Clock;
import io.inorder.delivery.deferred.buffer.BatchSelection;
import io.inorder.delivery.deferred.buffer.CommitTracker;
import io.inorder.delivery.deferred.buffer.PendingCall;
import io.inorder.delivery.deferred.buffer.ReorderBuffer;
import io.inorder.delivery.deferred.buffer.WriteBatch;
import io.inorder.delivery.deferred.buffer.WriteFailure;
import io.inorder.metrics.PipelineStats;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes a lane's batch, and records the outcome in the journal, the metrics and the buffer. */
final class BatchWriter {
  private static final Logger log = LoggerFactory.getLogger("inorder");

  enum Outcome {
    WRITTEN,
    DEAD_LETTER,
    RETRY
  }

  private final String pipelineName;
  private final boolean retry;
  private final ReorderBuffer buffer;
  private final BufferLock lock;
  private final DurabilityManager durability;
  private final PipelineStats stats;
  private final Clock clock;

  BatchWriter(
      PipelineConfig config,
      ReorderBuffer buffer,
      BufferLock lock,
      DurabilityManager durability,
      PipelineStats stats,
      Clock clock) {
    this.pipelineName = config.getName();
    this.retry = config.get(PipelineKeys.RETRY);
    this.buffer = buffer;
    this.lock = lock;
    this.durability = durability;
    this.stats = stats;
    this.clock = clock;
  }

  /** Takes the selected batch. Requires the lock. */
  Attempt startAttempt(BatchSelection selection) {
    return new Attempt(buffer.takeBatch(selection, clock.getNanos()));
  }

  /** One write. {@link #finish} must be called even if {@link #execute} throws. */
  final class Attempt implements CommitTracker {
    private final boolean streamWasFailing;
    private WriteBatch batch;
    private Map<PendingCall, BitSet> indexesByCall = Map.of();
    private Outcome outcome = Outcome.RETRY;
    private WriteFailure.Kind failureKind = WriteFailure.Kind.UNKNOWN;

    private Attempt(WriteBatch batch) {
      this.batch = batch;
      this.streamWasFailing = batch.getStream().circuitBreaker.isFailing();
    }

    WriteBatch getBatch() {
      return batch;
    }

    /** Must be called without the lock. */
    Outcome execute() {
      @Nullable Object[] records = batch.getValues();
      int count = Math.min(batch.sink().countFitting(records), batch.countSameTransaction());
      if (count < records.length) {
        batch = lock.callLocked(() -> buffer.truncateBatch(batch, count));
        records = Arrays.copyOf(records, count);
      }
      indexesByCall = batch.groupByCall();
      long startNanos = clock.getNanos();
      WriteFailure failure = batch.sink().write(records, batch.late(), this);
      // Set first, so that an internal error below cannot repeat the write.
      outcome = failure == null ? Outcome.WRITTEN : outcome;
      stats.recordWriterCall(clock.getNanos() - startNanos, count);
      if (batch.early()) {
        stats.countReleasedEarly(count);
      }
      outcome = failure == null ? handleSuccess(count) : handleFailure(failure, count);
      return outcome;
    }

    @Override
    public @Nullable String getPreviousTransactionId() {
      return batch.records().getFirst().getTransactionId();
    }

    @Override
    public void recordTransactionId(String transactionId) {
      durability.recordCommit(indexesByCall, transactionId);
    }

    private Outcome handleSuccess(int count) {
      durability.markWritten(indexesByCall);
      if (!(batch.late() && batch.sink().hasLateTarget())) {
        stats.recordOutput(batch.lane().writtenOrder, batch.getTimestamps(), count);
      }
      return Outcome.WRITTEN;
    }

    private Outcome handleFailure(WriteFailure failure, int count) {
      if (failure.duplicateKey()
          && indexesByCall.keySet().stream().anyMatch(call -> call.mayBeWritten)) {
        if (count > 1) {
          failureKind = WriteFailure.Kind.REJECTED;
          return Outcome.RETRY;
        }
        // It was written just before the crash.
        durability.markWritten(indexesByCall);
        stats.countDuplicates(1);
        return Outcome.WRITTEN;
      }
      stats.countWriteFailure();
      failureKind = failure.kind();
      boolean isRetried =
          switch (failureKind) {
            case UNKNOWN -> failure.retryable() && !batch.lastAttempt();
            case UNAVAILABLE -> true;
            case REJECTED -> count > 1;
          };
      if (isRetried) {
        if (!streamWasFailing && failureKind != WriteFailure.Kind.REJECTED) {
          log.warn(
              "Pipeline {}: {}; retrying the batch of {} records",
              pipelineName,
              failure.cause(),
              count);
        }
        return Outcome.RETRY;
      }
      String hint =
          failure.retryable() && !retry && failureKind == WriteFailure.Kind.UNKNOWN
              ? " (retry = true repeats a batch, if the writer is atomic)"
              : "";
      durability.writeDeadLetter(batch, failure.cause() + hint);
      return Outcome.DEAD_LETTER;
    }

    /** Requires the lock. */
    void finish() {
      if (outcome == Outcome.RETRY) {
        buffer.failBatch(batch, failureKind, clock.getNanos());
      } else {
        buffer.completeBatch(batch, indexesByCall, outcome == Outcome.WRITTEN, clock.getNanos());
      }
    }
  }
}
