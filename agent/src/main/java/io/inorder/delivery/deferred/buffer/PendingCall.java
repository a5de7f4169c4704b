package io.inorder.delivery.deferred.buffer;

import static java.util.Objects.requireNonNull;

import io.inorder.delivery.RecordOrder;
import io.inorder.delivery.deferred.journal.JournalEntry;
import io.inorder.order.SortKey;
import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * The buffer's state for one call. The call is <i>registered</i> on arrival, which blocks newer
 * records of its stream; has capacity <i>reserved</i>; is <i>admitted</i> once it is durable; and
 * is <i>finished</i> when each record is written or a dead letter.
 */
public final class PendingCall {
  public final long[] timestamps;
  public final long[] sequences;

  /** Each record's idempotency key, or null without {@code id}. */
  public final byte @Nullable [] @Nullable [] ids;

  /** The indexes of the records to buffer: all but duplicates, and those already written. */
  public final BitSet included;

  public @Nullable JournalEntry journalEntry;

  /** For each record, see {@link CommitTracker#getPreviousTransactionId}. Null if none has one. */
  @SuppressWarnings("VolatileArrayField") // Only its own lane accesses an element.
  public volatile @Nullable String @Nullable [] transactionIds;

  /** Whether it was recovered from the journal, so that a crash may have hidden its write. */
  public boolean mayBeWritten;

  /** For a handed-back dead letter: releases its file when the last record finishes. */
  public volatile @Nullable Runnable finishCallback;

  private final int @Nullable [] lanes;

  private @Nullable StreamState stream;

  long number;
  long registeredNanos;
  long wallNanos;
  SortKey pinnedKey = SortKey.END;
  boolean waiting;
  long recordWeight;
  long weight;
  long reservedWeight;
  long admittedNanos;
  int unfinishedCount;

  public PendingCall(
      long[] timestamps,
      long[] sequences,
      int @Nullable [] lanes,
      byte @Nullable [] @Nullable [] ids) {
    this.timestamps = timestamps;
    this.sequences = sequences;
    this.lanes = lanes;
    this.ids = ids;
    included = new BitSet(timestamps.length);
    included.set(0, timestamps.length);
  }

  public int size() {
    return timestamps.length;
  }

  /** Returns the call's position in the pipeline's registration order. */
  public long getNumber() {
    return number;
  }

  public long getRegisteredNanos() {
    return registeredNanos;
  }

  /** Returns {@code indexes} in the order of {@link RecordOrder#sortIndexes}. */
  public int[] sortIndexes(BitSet indexes) {
    return Arrays.stream(RecordOrder.sortIndexes(timestamps, sequences))
        .filter(indexes::get)
        .toArray();
  }

  /** Whether its records are on disk. */
  public boolean isDurable() {
    return journalEntry != null || finishCallback != null;
  }

  /** Lanes share a call, and so the array of its transaction ids. */
  public synchronized void setTransactionId(BitSet indexes, String transactionId) {
    @Nullable String[] ids = transactionIds == null ? new String[size()] : transactionIds;
    indexes.stream().forEach(index -> ids[index] = transactionId);
    transactionIds = ids;
  }

  public boolean isFinished() {
    return unfinishedCount == 0;
  }

  public StreamState getStream() {
    return requireNonNull(stream);
  }

  void assignStream(StreamState target, long callNumber) {
    stream = target;
    number = callNumber;
  }

  int getLane(int index) {
    return lanes == null ? 0 : lanes[index];
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other;
  }

  /** Avoids the cost of generating an identity hash. */
  @Override
  public int hashCode() {
    return (int) number;
  }
}
