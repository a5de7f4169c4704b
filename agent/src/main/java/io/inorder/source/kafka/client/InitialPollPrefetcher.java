package io.inorder.source.kafka.client;

import io.inorder.source.kafka.PipelineBinding;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;

/**
 * Makes a consumer's first poll return its oldest record. A writer's first call is synchronous, and
 * its caller cannot poll while it waits, so an older record from a later poll would be late. This
 * class waits for delayed messages to reach the log, polls the first records of each partition, and
 * seeks back. It runs once, at a pipeline's start.
 */
final class InitialPollPrefetcher {
  private static final Duration POLL_TIMEOUT = Duration.ofMillis(10);
  private static final Duration HEAD_READ_TIMEOUT = Duration.ofSeconds(5);

  private final ConsumerReference consumer;
  private final PartitionTracker tracker;
  private final ConsumerSession.Poll poll;
  private final PipelineBinding binding;
  private final Map<TopicPartition, Long> headTimestamps = new HashMap<>();
  private long deadlineNanos;

  InitialPollPrefetcher(
      ConsumerReference consumer,
      PartitionTracker tracker,
      ConsumerSession.Poll poll,
      PipelineBinding binding) {
    this.consumer = consumer;
    this.tracker = tracker;
    this.poll = poll;
    this.binding = binding;
  }

  /** Returns the records that replace {@code first}, which may be none. */
  ConsumerRecords<?, ?> replaceFirstRecords(ConsumerRecords<?, ?> first) throws Throwable {
    seekBack(first);
    long ageMillis = System.currentTimeMillis() - first.iterator().next().timestamp();
    setTimeout(binding.getInitialDelay(Duration.ofMillis(Math.max(0, ageMillis))));
    while (isBeforeDeadline()) {
      seekBack(pollOnly(Set.of()));
    }
    setTimeout(HEAD_READ_TIMEOUT);
    ConsumerRecords<?, ?> records = readHeads();
    if (headTimestamps.isEmpty()) {
      return records;
    }
    var oldestHead = getOldestHead();
    Set<TopicPartition> empty = new HashSet<>(consumer.get().assignment());
    empty.removeAll(headTimestamps.keySet());
    tracker.previewEmptyPartitions(binding, empty, oldestHead.getValue());
    while (records.isEmpty()
        && isBeforeDeadline()
        && consumer.get().assignment().contains(oldestHead.getKey())) {
      records = pollOnly(Set.of(oldestHead.getKey()));
    }
    return records;
  }

  /**
   * Fills {@code headTimestamps}. Returns the last poll's records if they contain the oldest,
   * because fetching them again can take {@code fetch.max.wait.ms}. Seeks back over all others.
   */
  private ConsumerRecords<?, ?> readHeads() throws Throwable {
    try {
      var unread =
          new HashMap<>(
              consumer
                  .get()
                  .endOffsets(tracker.getReadablePartitions(binding), getRemainingTime()));
      while (isBeforeDeadline()) {
        unread.keySet().retainAll(tracker.getReadablePartitions(binding));
        consumer.runForAssigned(
            unread.keySet(),
            assigned ->
                unread
                    .entrySet()
                    .removeIf(end ->
                        !assigned.contains(end.getKey())
                            || consumer.get().position(end.getKey(), getRemainingTime())
                                >= end.getValue()));
        if (unread.isEmpty()) {
          break;
        }
        ConsumerRecords<?, ?> heads = pollOnly(unread.keySet());
        boolean keepsHeads = false;
        try {
          headTimestamps.putAll(tracker.previewRecords(binding, heads));
          unread.keySet().removeAll(headTimestamps.keySet());
          keepsHeads = unread.isEmpty() && heads.partitions().contains(getOldestHead().getKey());
        } finally {
          if (!keepsHeads) {
            seekBack(heads);
          }
        }
        if (keepsHeads) {
          return heads;
        }
      }
    } catch (TimeoutException _) {
      // A partition that does not respond within HEAD_READ_TIMEOUT is skipped.
    }
    return ConsumerRecords.empty();
  }

  private Map.Entry<TopicPartition, Long> getOldestHead() {
    return Collections.min(headTimestamps.entrySet(), Map.Entry.comparingByValue());
  }

  private ConsumerRecords<?, ?> pollOnly(Set<TopicPartition> partitions) throws Throwable {
    tracker.pauseAllExcept(partitions);
    return poll.run(POLL_TIMEOUT);
  }

  /** Runs right after the poll, because any later step may commit the consumer's positions. */
  private void seekBack(ConsumerRecords<?, ?> records) {
    for (TopicPartition partition : records.partitions()) {
      records.records(partition).stream()
          .findFirst()
          .ifPresent(head ->
              consumer.runForAssigned(
                  Set.of(partition), _ -> consumer.get().seek(partition, head.offset())));
    }
  }

  private void setTimeout(Duration timeout) {
    deadlineNanos = System.nanoTime() + Math.max(0, timeout.toMillis()) * 1_000_000;
  }

  private Duration getRemainingTime() {
    return Duration.ofNanos(Math.max(0, deadlineNanos - System.nanoTime()));
  }

  private boolean isBeforeDeadline() {
    return !getRemainingTime().isZero();
  }
}
