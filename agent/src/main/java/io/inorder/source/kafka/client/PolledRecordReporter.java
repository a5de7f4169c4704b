package io.inorder.source.kafka.client;

import static io.inorder.record.TimestampExtractor.UNREADABLE;

import io.inorder.source.ProgressTracker;
import io.inorder.source.kafka.PartitionWatermarks;
import io.inorder.source.kafka.PipelineBinding;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/** Reports one consumer's polled messages to one pipeline. */
final class PolledRecordReporter {
  /** An unreadable timestamp can cost an exception, so only this many messages are sampled. */
  private static final int MAX_SAMPLE_COUNT = 3;

  /** What the pipeline's {@code timestamp} resolves on. */
  private enum TimestampSource {
    VALUE,
    MESSAGE,
    NONE
  }

  final PipelineBinding binding;
  final PartitionWatermarks.ConsumerState consumerState;

  private TimestampSource timestampSource = TimestampSource.NONE;
  private Object[] records = new Object[0];
  private long[] timestamps = new long[0];
  private long[] sequences = new long[0];

  PolledRecordReporter(PipelineBinding binding) {
    this.binding = binding;
    this.consumerState = binding.getWatermarks().registerConsumer();
  }

  void reportRecords(
      TopicPartition partition, List<? extends ConsumerRecord<?, ?>> messages, long nowNanos) {
    binding.getAcknowledgments().markPollingThread();
    int payloadCount = readTimestamps(messages);
    if (consumerState.isUnread(partition)
        && (payloadCount > 0 || timestampSource == TimestampSource.NONE)) {
      binding.restartAt(payloadCount > 0 ? getMinTimestamp(payloadCount) : Long.MIN_VALUE);
    }
    if (payloadCount > 0) {
      binding.getProgress().registerInFlight(records, timestamps, sequences, payloadCount);
      Arrays.fill(records, 0, payloadCount, null);
    }
    consumerState.recordPoll(
        partition,
        timestamps,
        payloadCount > 0 ? payloadCount : messages.size(),
        payloadCount > 0,
        nowNanos);
  }

  /** Reports messages that will be polled again, and returns their minimum timestamp. */
  long previewRecords(TopicPartition partition, List<? extends ConsumerRecord<?, ?>> messages) {
    int payloadCount = readTimestamps(messages);
    long oldest = getMinTimestamp(payloadCount > 0 ? payloadCount : messages.size());
    if (payloadCount > 0) {
      consumerState.setStartPosition(partition, oldest);
    }
    return oldest;
  }

  boolean readsPayloads() {
    return timestampSource != TimestampSource.NONE;
  }

  void close(long nowNanos) {
    binding.getWatermarks().unregisterConsumer(consumerState);
    binding.publishWatermark(nowNanos);
  }

  private long getMinTimestamp(int count) {
    return Arrays.stream(timestamps, 0, count).min().orElseThrow();
  }

  /**
   * Tries the value first: a path such as {@code timestamp} would resolve to Kafka's on the
   * message.
   */
  private TimestampSource detectTimestampSource(List<? extends ConsumerRecord<?, ?>> messages) {
    List<? extends ConsumerRecord<?, ?>> samples =
        messages.stream()
            .filter(message -> message.value() != null)
            .limit(MAX_SAMPLE_COUNT)
            .toList();
    ProgressTracker progress = binding.getProgress();
    if (samples.stream()
        .anyMatch(message -> progress.readTimestamp(message.value()) != UNREADABLE)) {
      return TimestampSource.VALUE;
    }
    return samples.stream().anyMatch(message -> progress.readTimestamp(message) != UNREADABLE)
        ? TimestampSource.MESSAGE
        : TimestampSource.NONE;
  }

  /**
   * Fills the arrays and returns the count. If it is 0, {@code timestamps} holds Kafka's
   * timestamps.
   */
  private int readTimestamps(List<? extends ConsumerRecord<?, ?>> messages) {
    if (records.length < messages.size()) {
      records = new Object[messages.size()];
      timestamps = new long[messages.size()];
      sequences = new long[messages.size()];
    }
    if (timestampSource == TimestampSource.NONE) {
      timestampSource = detectTimestampSource(messages);
    }
    int payloadCount = timestampSource == TimestampSource.NONE ? 0 : readPayloads(messages);
    for (int i = 0; payloadCount == 0 && i < messages.size(); i++) {
      timestamps[i] = TimeUnit.MILLISECONDS.toNanos(messages.get(i).timestamp());
    }
    return payloadCount;
  }

  private int readPayloads(List<? extends ConsumerRecord<?, ?>> messages) {
    ProgressTracker progress = binding.getProgress();
    int count = 0;
    for (ConsumerRecord<?, ?> message : messages) {
      Object record = timestampSource == TimestampSource.VALUE ? message.value() : message;
      long timestamp = record == null ? UNREADABLE : progress.readTimestamp(record);
      if (record != null && timestamp != UNREADABLE) {
        records[count] = record;
        timestamps[count] = timestamp;
        sequences[count++] = SequenceHeader.readSequence(message.headers());
      }
    }
    return count;
  }
}
