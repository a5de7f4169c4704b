package io.inorder.delivery;

import io.inorder.record.TimestampExtractor;
import io.inorder.source.ProgressTracker;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Assigns each enqueued record its sequence, and registers it as in flight. Thread-safe. */
public final class EnqueueListener {
  private static final Logger log = LoggerFactory.getLogger("inorder");

  private final String pipelineName;
  private final TimestampExtractor timestamps;
  private final LongSupplier sequences;
  private final UpstreamTracker upstream;
  private final ObjLongConsumer<Object> enqueueSink = this::recordEnqueue;
  private volatile @Nullable Class<?> recordType;
  private volatile boolean unreadableLogged;

  public EnqueueListener(
      String pipelineName,
      TimestampExtractor timestamps,
      LongSupplier sequences,
      UpstreamTracker upstream) {
    this.pipelineName = pipelineName;
    this.timestamps = timestamps;
    this.sequences = sequences;
    this.upstream = upstream;
  }

  /** Returns the class of the first record, or null before it. */
  public @Nullable Class<?> getRecordType() {
    return recordType;
  }

  /** Registers the records in the arguments of an enqueue method. */
  public void onEnqueue(@Nullable Object[] args) {
    if (!timestamps.readFirst(args, enqueueSink) && !unreadableLogged && args.length > 0) {
      unreadableLogged = true;
      log.info(
          "Pipeline {}: an enqueue had no argument with a timestamp, so only the window orders such records: {}",
          pipelineName,
          timestamps.explainUnreadable(args[0]));
    }
  }

  private void recordEnqueue(Object record, long timestamp) {
    rememberType(record);
    upstream.recordEnqueue(timestamp, System.identityHashCode(record), sequences, Clock.SYSTEM);
  }

  /**
   * Implements {@link ProgressTracker#registerInFlight}, and passes the record types to {@code
   * onType}.
   */
  public void registerInFlight(
      Object[] records,
      long[] recordTimestamps,
      long[] knownSequences,
      int count,
      Consumer<Class<?>> onType) {
    long nowNanos = Clock.SYSTEM.getNanos();
    long wallNanos = Clock.SYSTEM.getWallNanos();
    Class<?> type = null;
    for (int i = 0; i < count; i++) {
      if (recordTimestamps[i] != TimestampExtractor.UNREADABLE) {
        long sequence =
            knownSequences[i] == ProgressTracker.NO_SEQUENCE
                ? sequences.getAsLong()
                : knownSequences[i];
        if (records[i].getClass() != type) {
          type = records[i].getClass();
          rememberType(records[i]);
          onType.accept(type);
        }
        upstream.recordEnqueue(
            recordTimestamps[i],
            sequence,
            System.identityHashCode(records[i]),
            nowNanos,
            wallNanos);
      }
    }
  }

  private void rememberType(Object record) {
    if (recordType == null) {
      recordType = record.getClass();
    }
  }
}
