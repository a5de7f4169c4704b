package io.inorder.source.kafka.client;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Ensures that a restart would redeliver a message, before the application receives it. Deferring
 * commits is not enough if the committed offset is missing, out of range or past the message. That
 * offset is therefore fetched, and corrected if necessary, when a partition is first polled, moves
 * backward or was idle. A correction skips no message that the old offset would have redelivered.
 * Confined to the consumer's thread.
 */
final class RestartOffsetGuard {
  /**
   * After this idle time, the committed offset may have expired or be below the log start offset.
   */
  static final Duration IDLE_TIMEOUT = Duration.ofMinutes(10);

  private static final Duration REQUEST_TIMEOUT = Duration.ofSeconds(5);
  private static final long MIN_RETRY_DELAY_NANOS = 1_000_000_000;

  /** Limits an unresponsive coordinator to a tenth of the consumer thread's time. */
  private static final int RETRY_DELAY_FACTOR = 10;

  /** A partition's most recent poll; {@code end} is the offset after its messages. */
  private record LastPoll(long end, long polledNanos, boolean verified) {}

  /**
   * Messages from offset {@code first} may not be redelivered. The previous poll ended at {@code
   * end}.
   */
  private record UnverifiedRange(long first, long end) {}

  private final ConsumerReference consumer;
  private final DeferredCommits deferred;
  private final boolean resetsToEarliest;
  private final LongSupplier clock;
  private final Map<TopicPartition, LastPoll> lastPolls = new HashMap<>();
  private final Map<TopicPartition, UnverifiedRange> unverified = new HashMap<>();

  /** The application's commits that a correction overwrote, until it makes newer ones. */
  private final Map<TopicPartition, OffsetAndMetadata> overwritten = new HashMap<>();

  private @Nullable String failure;
  private long nextAttemptNanos;

  RestartOffsetGuard(
      ConsumerReference consumer,
      DeferredCommits deferred,
      boolean resetsToEarliest,
      LongSupplier clock) {
    this.consumer = consumer;
    this.deferred = deferred;
    this.resetsToEarliest = resetsToEarliest;
    this.clock = clock;
    nextAttemptNanos = clock.getAsLong();
  }

  /** Runs after every poll, and verifies the partitions that match {@code reliesOnKafka}. */
  void verifyRestartOffsets(
      ConsumerRecords<?, ?> records, Predicate<TopicPartition> reliesOnKafka) {
    long nowNanos = clock.getAsLong();
    Map<TopicPartition, Long> firstOffsets = new HashMap<>();
    for (TopicPartition partition : records.partitions()) {
      List<? extends ConsumerRecord<?, ?>> polled = records.records(partition);
      if (!polled.isEmpty()) {
        long first = polled.get(0).offset();
        long end = polled.get(polled.size() - 1).offset() + 1;
        firstOffsets.put(partition, first);
        LastPoll previous =
            lastPolls.put(partition, new LastPoll(end, nowNanos, reliesOnKafka.test(partition)));
        if (previous == null
            || !previous.verified
            || first < previous.end
            || nowNanos - previous.polledNanos > IDLE_TIMEOUT.toNanos()) {
          unverified.putIfAbsent(
              partition, new UnverifiedRange(first, previous == null ? 0 : previous.end));
        }
      }
    }
    unverified.keySet().removeIf(reliesOnKafka.negate());
    if (!unverified.isEmpty() && nowNanos - nextAttemptNanos >= 0) {
      try {
        correctOffsets(firstOffsets);
      } catch (RuntimeException e) {
        // Not rethrown: the consumer's position is already past these records.
        failure = e.getClass().getSimpleName();
        long end = clock.getAsLong();
        nextAttemptNanos =
            end + Math.max(MIN_RETRY_DELAY_NANOS, (end - nowNanos) * RETRY_DELAY_FACTOR);
      }
    }
  }

  /**
   * Returns the name of the exception that left a partition unverified, or null if there is none.
   */
  @Nullable String getFailure() {
    return unverified.isEmpty() ? null : failure;
  }

  /** Returns the offsets that the broker would have without the corrections. */
  Map<TopicPartition, OffsetAndMetadata> getOverwrittenOffsets() {
    return new HashMap<>(overwritten);
  }

  void onCommit(Collection<TopicPartition> partitions) {
    overwritten.keySet().removeAll(partitions);
  }

  void removePartitions(Collection<TopicPartition> partitions) {
    overwritten.keySet().removeAll(partitions);
    lastPolls.keySet().removeAll(partitions);
    unverified.keySet().removeAll(partitions);
  }

  private void correctOffsets(Map<TopicPartition, Long> firstOffsets) {
    Map<TopicPartition, Long> restartOffsets = new HashMap<>();
    lastPolls.forEach((partition, lastPoll) -> restartOffsets.put(partition, lastPoll.end));
    restartOffsets.putAll(firstOffsets);
    restartOffsets.keySet().retainAll(unverified.keySet());
    Map<TopicPartition, OffsetAndMetadata> unconfirmed = deferred.getUnconfirmedOffsets();
    restartOffsets.forEach((partition, offset) -> {
      deferred.capOffset(partition, offset);
      saveIfOverwritten(partition, unconfirmed.get(partition), offset);
    });

    Map<TopicPartition, OffsetAndMetadata> committed = new HashMap<>();
    consumer.runUninterruptibly(() ->
        committed.putAll(
            consumer.get().committed(Set.copyOf(restartOffsets.keySet()), REQUEST_TIMEOUT)));
    Map<TopicPartition, OffsetAndMetadata> corrections = new HashMap<>();
    restartOffsets.forEach((partition, offset) -> {
      OffsetAndMetadata old = committed.get(partition);
      UnverifiedRange range = requireNonNull(unverified.get(partition));
      saveIfOverwritten(partition, unconfirmed.getOrDefault(partition, old), offset);
      if (old != null && old.offset() > offset) {
        corrections.put(partition, new OffsetAndMetadata(offset, old.metadata()));
      } else if (!resetsToEarliest && mayBeReset(old, range)) {
        String metadata = old == null ? "" : old.metadata();
        corrections.put(partition, new OffsetAndMetadata(Math.min(offset, range.first), metadata));
      }
    });
    if (!corrections.isEmpty()) {
      consumer.runUninterruptibly(() -> consumer.get().commitSync(corrections, REQUEST_TIMEOUT));
    }
    unverified.clear();
  }

  private void saveIfOverwritten(
      TopicPartition partition, @Nullable OffsetAndMetadata latest, long offset) {
    if (latest != null && latest.offset() > offset) {
      overwritten.putIfAbsent(partition, latest);
    }
  }

  /** An offset in a gap may be out of range. Advancing it past the gap is cheaper than checking. */
  private static boolean mayBeReset(@Nullable OffsetAndMetadata old, UnverifiedRange range) {
    return old == null || (range.end <= old.offset() && old.offset() < range.first);
  }
}
