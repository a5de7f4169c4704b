package io.inorder.delivery.deferred.buffer;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Selects a lane's next attempt under {@code retry = true}. Not thread-safe.
 *
 * <p>A failed batch stays at the <i>head</i> and is retried with exponential backoff; after three
 * failures it is split in half. If a single record keeps failing, either it is a poison record or
 * the store is down. A <i>trial</i> write of one later record distinguishes them: the head is
 * poison only if it fails again directly after a later record was written.
 */
public final class RetryQueue<T> {
  private static final int FAILURES_BEFORE_SPLIT = 3;
  private static final long INITIAL_BACKOFF_NANOS = 10_000_000;
  private static final long MAX_BACKOFF_NANOS = 1_000_000_000;

  /** Records for one call of the writer, or of the late writer. */
  public record Batch<T>(List<T> records, boolean late) {}

  private final List<Batch<T>> batches = new ArrayList<>();
  private int headFailureCount;
  private int consecutiveFailureCount;
  private long nextAttemptNanos;
  private boolean trialIsNext;
  private boolean laterWriteSucceeded;

  /** How many later records a trial skips, because they may be poison too. */
  private int trialOffset;

  private @Nullable Batch<T> trial;

  public boolean isEmpty() {
    return batches.isEmpty();
  }

  public boolean isReady(long nowNanos) {
    return laterWriteSucceeded || consecutiveFailureCount == 0 || nowNanos - nextAttemptNanos >= 0;
  }

  /** Whether the next attempt is a trial and the queue has no record for it. */
  public boolean needsLaterRecords() {
    return trialIsNext && batches.size() == 1;
  }

  public boolean hasOnlyRepeatedlyFailingRecord() {
    return batches.size() == 1 && headFailureCount >= FAILURES_BEFORE_SPLIT && !laterWriteSucceeded;
  }

  public void add(Batch<T> batch) {
    batches.add(batch);
  }

  /** Returns the trial if one is due and a later record exists, otherwise the head. */
  public Batch<T> getNextBatch() {
    if (!trialIsNext) {
      return batches.get(0);
    }
    trialIsNext = false;
    int offset = trialOffset;
    for (int i = 1; i < batches.size() && offset >= 0; i++) {
      Batch<T> batch = batches.get(i);
      T record = batch.records.get(Math.min(offset, batch.records.size() - 1));
      trial = new Batch<>(List.of(record), batch.late);
      offset -= batch.records.size();
    }
    return trial == null ? batches.get(0) : trial;
  }

  /**
   * Removes the batch from {@link #getNextBatch}, which is a dead letter unless {@code written}.
   */
  public void completeAttempt(boolean written) {
    if (trial == null) {
      batches.remove(0);
      headFailureCount = 0;
      laterWriteSucceeded = false;
    } else {
      removeRecord(trial.records.get(0));
      trial = null;
      laterWriteSucceeded = written;
    }
    consecutiveFailureCount = 0;
    trialOffset = batches.isEmpty() ? 0 : trialOffset;
  }

  /** Whether a failure of the batch from {@link #getNextBatch} would show it to be poison. */
  public boolean isLastAttempt() {
    return laterWriteSucceeded && trial == null;
  }

  public void failAttempt(WriteFailure.Kind kind, long nowNanos) {
    nextAttemptNanos =
        nowNanos
            + Math.min(
                MAX_BACKOFF_NANOS,
                INITIAL_BACKOFF_NANOS << Math.min(consecutiveFailureCount++, 20));
    laterWriteSucceeded = false;
    if (trial != null) {
      trial = null;
      trialOffset = Math.min(2 * trialOffset + 1, 1 << 20);
      return;
    }
    Batch<T> head = batches.get(0);
    if (kind == WriteFailure.Kind.UNAVAILABLE
        || (kind == WriteFailure.Kind.UNKNOWN && ++headFailureCount < FAILURES_BEFORE_SPLIT)) {
      return;
    }
    int size = head.records.size();
    if (size == 1) {
      trialIsNext = true;
    } else {
      splitHead(size / 2);
      headFailureCount = 0;
      // Resets the backoff, so that bisection does not slow down.
      consecutiveFailureCount = 0;
    }
  }

  /** Keeps {@code count} records in the head, and makes the remainder the second batch. */
  public void splitHead(int count) {
    Batch<T> head = batches.get(0);
    batches.set(0, new Batch<>(head.records.subList(0, count), head.late));
    batches.add(1, new Batch<>(head.records.subList(count, head.records.size()), head.late));
  }

  /** Counts a successful pass-through call as a successful trial. */
  public void recordLaterWrite() {
    if (!batches.isEmpty() && headFailureCount >= FAILURES_BEFORE_SPLIT) {
      laterWriteSucceeded = true;
      trialIsNext = false;
    }
  }

  /** Returns all unwritten records, in order. */
  public List<T> listRecords() {
    return batches.stream().flatMap(batch -> batch.records.stream()).toList();
  }

  private void removeRecord(T record) {
    for (int i = 1; i < batches.size(); i++) {
      List<T> rest = new ArrayList<>(batches.get(i).records);
      if (rest.remove(record)) {
        if (rest.isEmpty()) {
          batches.remove(i);
        } else {
          batches.set(i, new Batch<>(rest, batches.get(i).late));
        }
        return;
      }
    }
  }
}
