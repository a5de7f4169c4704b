package io.inorder.delivery.deferred;

import io.inorder.delivery.StreamKey;
import io.inorder.delivery.deferred.buffer.BatchSink;
import io.inorder.delivery.deferred.buffer.CommitTracker;
import io.inorder.delivery.deferred.buffer.WriteFailure;
import io.inorder.delivery.deferred.journal.SerializedCall;
import io.inorder.delivery.deferred.journal.SerializedValues;
import io.inorder.passthrough.PassThroughCause;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * The smallest client of {@link DeferredDelivery}: one stream of {@link Row}s, with no reflection.
 */
class RowTarget implements BatchSink, SinkResolver {
  static final StreamKey STREAM_KEY = new StreamKey("rows", 0, null);

  private final int laneCount;
  private final BiConsumer<List<Row>, Boolean> store;
  private long nextSequence;

  /** {@code store} receives each deferred batch and whether it is late, and may throw. */
  RowTarget(int laneCount, BiConsumer<List<Row>, Boolean> store) {
    this.laneCount = laneCount;
    this.store = store;
  }

  long takeSequence() {
    return nextSequence++;
  }

  /** {@code passThroughWrite} is the write on the caller's thread. */
  DeferrableCall createCall(List<Row> rows, Runnable passThroughWrite) {
    long[] sequences = rows.stream().mapToLong(_ -> takeSequence()).toArray();
    return new Call(
        rows.toArray(), rows.stream().mapToLong(Row::time).toArray(), sequences, passThroughWrite);
  }

  private int[] readLanes(Object[] records) {
    return Row.listRows(records).stream().mapToInt(row -> row.key() % laneCount).toArray();
  }

  @Override
  public WriteFailure write(Object[] records, boolean late, CommitTracker commits) {
    try {
      store.accept(Row.listRows(records), late);
      return null;
    } catch (RuntimeException e) {
      return WriteFailure.of(e);
    }
  }

  @Override
  public SerializedValues encode(Object[] records) {
    return Row.encodeRows(records);
  }

  @Override
  public SerializedValues getContext() {
    return null;
  }

  @Override
  public Object getOwner() {
    return this;
  }

  @Override
  public RestoredCall restoreCall(SerializedCall call, int tag) {
    Object[] records = Row.decodeRows(call.records());
    return new RestoredCall(STREAM_KEY, this, records, readLanes(records), null);
  }

  private final class Call implements DeferrableCall {
    private final Object[] records;
    private final long[] timestamps;
    private final long[] sequences;
    private final Runnable passThroughWrite;

    Call(Object[] records, long[] timestamps, long[] sequences, Runnable passThroughWrite) {
      this.records = records;
      this.timestamps = timestamps;
      this.sequences = sequences;
      this.passThroughWrite = passThroughWrite;
    }

    @Override
    public StreamKey getStreamKey() {
      return STREAM_KEY;
    }

    @Override
    public Object[] getRecords() {
      return records;
    }

    @Override
    public long[] getTimestamps() {
      return timestamps;
    }

    @Override
    public long[] getSequences() {
      return sequences;
    }

    @Override
    public int[] getLanes() {
      return readLanes(records);
    }

    @Override
    public Object invoke() {
      passThroughWrite.run();
      return null;
    }

    @Override
    public StreamKey prepare() {
      return STREAM_KEY;
    }

    @Override
    public BatchSink getSink(BatchSink streamSink) {
      return RowTarget.this;
    }

    @Override
    public RecordSnapshot takeSnapshot(JournalRequirement requirement) {
      SerializedValues encoded = Row.encodeRows(records);
      return new RecordSnapshot(records, encoded, encoded.size());
    }

    @Override
    public Object acknowledge() {
      return null;
    }

    @Override
    public void registerSink() {}

    @Override
    public void onPassThrough(PassThroughCause cause) {}

    @Override
    public Object getOwner() {
      return RowTarget.this;
    }

    @Override
    public boolean isOwnerThreadSafe() {
      return true;
    }
  }
}
