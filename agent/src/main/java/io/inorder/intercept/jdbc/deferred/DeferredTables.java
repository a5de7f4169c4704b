package io.inorder.intercept.jdbc.deferred;

import io.inorder.delivery.Invocation;
import io.inorder.delivery.PassThroughReporter;
import io.inorder.delivery.ReentrancyGuard;
import io.inorder.delivery.StreamKey;
import io.inorder.delivery.deferred.DeferrableCall;
import io.inorder.delivery.deferred.DeferredDelivery;
import io.inorder.delivery.deferred.JournalRequirement;
import io.inorder.delivery.deferred.RecordSnapshot;
import io.inorder.delivery.deferred.buffer.BatchSink;
import io.inorder.delivery.deferred.journal.SerializedValues;
import io.inorder.intercept.jdbc.dialect.PreparedRow;
import io.inorder.intercept.jdbc.dialect.Shape;
import io.inorder.metrics.PipelineStats;
import io.inorder.passthrough.PassThroughCause;
import io.inorder.passthrough.PassThroughReason;
import io.inorder.sequence.SequenceGenerator;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Connects a {@code table} pipeline to its {@link DeferredDelivery}. It exists under either
 * delivery, because the rows that an earlier run left are written in any case. Thread-safe.
 */
public final class DeferredTables {
  private static final int ROW_OVERHEAD_BYTES = 64;

  final TableSinks sinks;
  final DeferredDelivery delivery;
  private final ReentrancyGuard reentrancyGuard;
  private final SequenceGenerator sequences;
  private final PassThroughReporter passThroughs;

  /** {@code sinks} must be the resolver of {@code delivery}. */
  public DeferredTables(
      TableSinks sinks,
      DeferredDelivery delivery,
      ReentrancyGuard reentrancyGuard,
      SequenceGenerator sequences,
      PipelineStats stats) {
    this.sinks = sinks;
    this.delivery = delivery;
    this.reentrancyGuard = reentrancyGuard;
    this.sequences = sequences;
    this.passThroughs = new PassThroughReporter(getName(), stats);
  }

  String getName() {
    return sinks.config.getName();
  }

  /** Closes the agent's unused connections. Later writes open new ones. */
  public void closeConnections() {
    sinks.getPools().forEach(pool -> pool.closeConnections(0));
  }

  /**
   * Returns {@code acknowledgment} once the rows are durable, the result of {@code write} if the
   * caller had to write them, or {@link DeferredDelivery#NOT_ACCEPTING}.
   */
  @Nullable Object deliverRows(
      List<PreparedRow> rows,
      long[] timestamps,
      Function<Shape, RowLayout> layouts,
      Object acknowledgment,
      Invocation write)
      throws Throwable {
    RowsDeferral call;
    try {
      call =
          new RowsDeferral(
              RowCodec.encodeRows(rows, layouts),
              timestamps,
              RowIdentities.read(sinks.config, sinks.keyColumns, () -> rows),
              acknowledgment,
              write);
    } catch (IllegalArgumentException failure) {
      sinks.warnOnce(rows.getFirst().shape().tableName(), String.valueOf(failure.getMessage()));
      return DeferredDelivery.NOT_ACCEPTING;
    }
    boolean[] entered = reentrancyGuard.enter();
    if (entered == null) {
      return DeferredDelivery.NOT_ACCEPTING;
    }
    try {
      return delivery.deliver(call);
    } finally {
      entered[0] = false;
    }
  }

  /** The captured rows of one transaction, at its commit. */
  private final class RowsDeferral implements DeferrableCall {
    private final BufferedRow[] rows;
    private final long[] timestamps;
    private final long[] rowSequences;
    private final RowIdentities identities;
    private final Object acknowledgment;
    private final Invocation write;
    private final TableSink sink;

    RowsDeferral(
        BufferedRow[] rows,
        long[] timestamps,
        RowIdentities identities,
        Object acknowledgment,
        Invocation write) {
      this.rows = rows;
      this.timestamps = timestamps;
      this.identities = identities;
      this.acknowledgment = acknowledgment;
      this.write = write;
      this.sink = rows[0].layout().sink();
      this.rowSequences = new long[rows.length];
      long firstSequence = sequences.next(rows.length);
      Arrays.setAll(rowSequences, i -> firstSequence + i);
    }

    @Override
    public StreamKey getStreamKey() {
      return sink.streamKey;
    }

    /** A row is matched with its enqueue by its timestamp alone. */
    @Override
    public @Nullable Object[] getRecords() {
      return new Object[rows.length];
    }

    @Override
    public long[] getTimestamps() {
      return timestamps;
    }

    @Override
    public long[] getSequences() {
      return rowSequences;
    }

    @Override
    public int @Nullable [] getLanes() {
      return identities.lanes();
    }

    @Override
    public byte @Nullable [] @Nullable [] readIds() {
      return identities.ids();
    }

    @Override
    public @Nullable Object invoke() throws Throwable {
      return write.invoke();
    }

    @Override
    public StreamKey prepare() {
      return sink.streamKey;
    }

    @Override
    public BatchSink getSink(@Nullable BatchSink streamSink) {
      return sink;
    }

    @Override
    public RecordSnapshot takeSnapshot(JournalRequirement requirement) {
      byte[] data = rows[0].data();
      long byteCount = data.length;
      for (BufferedRow row : rows) {
        byte[] encoded = row.encoded();
        byteCount += ROW_OVERHEAD_BYTES + (encoded == null ? 0 : encoded.length);
      }
      return new RecordSnapshot(rows, new SerializedValues(data), byteCount);
    }

    @Override
    public Object acknowledge() {
      return acknowledgment;
    }

    @Override
    public void registerSink() {}

    @Override
    public void onPassThrough(PassThroughCause cause) {
      passThroughs.recordPassThrough("INSERT INTO " + sink.tableName.sql(), cause);
      if (cause.reason() != PassThroughReason.WRITER_FAILING
          && cause.reason() != PassThroughReason.STALLED) {
        // Group commit orders the next inserts, and they wait for the buffered rows.
        sink.suspension.suspendBriefly();
      }
    }

    @Override
    public Object getOwner() {
      return sink;
    }

    @Override
    public boolean isOwnerThreadSafe() {
      return true;
    }
  }
}
