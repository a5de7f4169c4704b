package io.inorder.source.kafka.client;

import io.inorder.source.kafka.PartitionWatermarks.State;
import io.inorder.source.kafka.PipelineBinding;
import io.inorder.source.kafka.TopicBindings;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.LoggerFactory;

/**
 * Reports one consumer's partitions to their pipelines, and pauses those that are ahead. A pause
 * lasts for one poll, so the application never observes it. Only order depends on this class, so an
 * exception disables it and is not propagated. Confined to the consumer's thread.
 */
final class PartitionTracker {
  private static final long MIN_LAG_CHECK_INTERVAL_NANOS = 10_000_000;
  private static final long MAX_LAG_CHECK_INTERVAL_NANOS = 250_000_000;

  /** Limits lag checks, which can take 0.5 ms a partition, to 2% of the consumer thread's time. */
  private static final int LAG_CHECK_INTERVAL_FACTOR = 50;

  private final ConsumerReference consumer;
  private final TopicBindings bindings;
  private final Map<PipelineBinding, PolledRecordReporter> reporters = new HashMap<>();
  private final Set<TopicPartition> pausedByAgent = new HashSet<>();
  private Collection<PipelineBinding> knownBindings = List.of();
  private Set<TopicPartition> assignment = Set.of();
  private Set<String> joiningTopics = Set.of();
  private long nextLagCheckNanos = System.nanoTime();
  private boolean disabled;

  PartitionTracker(ConsumerReference consumer, TopicBindings bindings) {
    this.consumer = consumer;
    this.bindings = bindings;
  }

  /** Whether a pipeline needs watermark updates from this consumer, even after empty polls. */
  boolean isBuffering() {
    return reporters.keySet().stream().anyMatch(PipelineBinding::isBuffering);
  }

  /** Whether the agent has paused a partition for the current poll. */
  boolean isPausing() {
    return !pausedByAgent.isEmpty();
  }

  /** Sets the topics for which an assignment is expected; empty if none is. */
  void setJoiningTopics(Set<String> topics) {
    joiningTopics = topics;
    runOrDisable(() -> applyAssignment(consumer.get().assignment()));
  }

  void onSeek(Collection<TopicPartition> partitions) {
    runOrDisable(() -> {
      long nowNanos = System.nanoTime();
      refreshAssignment();
      for (PolledRecordReporter reporter : reporters.values()) {
        partitions.forEach(partition -> reporter.consumerState.resetPartition(partition, nowNanos));
      }
      publishWatermarks(nowNanos);
    });
  }

  void pauseLeadingPartitions() {
    runOrDisable(() -> {
      refreshAssignment();
      long nowNanos = System.nanoTime();
      for (PolledRecordReporter reporter : reporters.values()) {
        if (reporter.binding.isBuffering()) {
          reporter
              .consumerState
              .findPartitionsToPause(nowNanos)
              .forEach(key -> pausedByAgent.add((TopicPartition) key));
        }
      }
      pausePartitions();
    });
  }

  void pauseAllExcept(Set<TopicPartition> partitions) {
    pausedByAgent.addAll(consumer.get().assignment());
    pausedByAgent.removeAll(partitions);
    pausePartitions();
  }

  /** Returns a pipeline of {@code records} that has not made its first write. */
  Optional<PipelineBinding> findBindingBeforeFirstWrite(ConsumerRecords<?, ?> records) {
    return reporters.keySet().stream()
        .filter(binding -> records.partitions().stream().anyMatch(p -> isBound(p.topic(), binding)))
        .filter(PipelineBinding::isBeforeFirstWrite)
        .findFirst();
  }

  /** Returns the pipeline's assigned partitions that the application has not paused. */
  Set<TopicPartition> getReadablePartitions(PipelineBinding binding) {
    Set<TopicPartition> readable = filterPartitions(binding, consumer.get().assignment());
    readable.removeAll(consumer.get().paused());
    return readable;
  }

  /** Reports prefetched records, and returns the minimum timestamp of each partition. */
  Map<TopicPartition, Long> previewRecords(PipelineBinding binding, ConsumerRecords<?, ?> records) {
    Map<TopicPartition, Long> oldest = new HashMap<>();
    PolledRecordReporter reporter = reporters.get(binding);
    for (TopicPartition partition : filterPartitions(binding, records.partitions())) {
      if (reporter != null && !records.records(partition).isEmpty()) {
        oldest.put(partition, reporter.previewRecords(partition, records.records(partition)));
      }
    }
    return oldest;
  }

  /**
   * Reports that {@code partitions} have no message older than {@code timestamp}, so that the first
   * call does not wait for a lag check that its own thread would have to make.
   */
  void previewEmptyPartitions(
      PipelineBinding binding, Set<TopicPartition> partitions, long timestamp) {
    PolledRecordReporter reporter = reporters.get(binding);
    if (reporter != null && reporter.readsPayloads()) {
      partitions.forEach(
          partition -> reporter.consumerState.setStartPosition(partition, timestamp));
    }
  }

  void resumePartitions() {
    if (isPausing()) {
      try {
        consumer.runForAssigned(pausedByAgent, assigned -> consumer.get().resume(assigned));
      } finally {
        pausedByAgent.clear();
      }
    }
  }

  void afterPoll(ConsumerRecords<?, ?> records) {
    runOrDisable(() -> {
      refreshAssignment();
      long nowNanos = System.nanoTime();
      for (TopicPartition partition : records.partitions()) {
        for (PipelineBinding binding : bindings.getByTopic(partition.topic())) {
          PolledRecordReporter reporter = reporters.get(binding);
          if (reporter != null && binding.isOrdering() && !records.records(partition).isEmpty()) {
            reporter.reportRecords(partition, records.records(partition), nowNanos);
          }
        }
      }
      if (nowNanos - nextLagCheckNanos >= 0 && isBuffering()) {
        checkLag();
      }
      publishWatermarks(nowNanos);
    });
  }

  void close() {
    long nowNanos = System.nanoTime();
    reporters.values().forEach(reporter -> reporter.close(nowNanos));
    reporters.clear();
  }

  /** Detects changes that no listener reports: a reload, or a subscription older than the agent. */
  @SuppressWarnings("ReferenceEquality") // Each reload makes a new collection.
  private void refreshAssignment() {
    Set<TopicPartition> current = consumer.get().assignment();
    if (bindings.getAll() != knownBindings || !current.equals(assignment)) {
      applyAssignment(current);
    }
  }

  private void applyAssignment(Set<TopicPartition> current) {
    long nowNanos = System.nanoTime();
    Set<PipelineBinding> affected = new HashSet<>(reporters.keySet());
    knownBindings = bindings.getAll();
    affected.addAll(knownBindings);
    assignment = current;
    for (PipelineBinding binding : affected) {
      Set<TopicPartition> partitionsOfBinding = filterPartitions(binding, current);
      boolean joining = joiningTopics.stream().anyMatch(topic -> isBound(topic, binding));
      if (joining || !partitionsOfBinding.isEmpty()) {
        PolledRecordReporter reporter =
            reporters.computeIfAbsent(binding, PolledRecordReporter::new);
        reporter.consumerState.setAssignment(partitionsOfBinding, nowNanos);
        reporter.consumerState.setJoining(joining, nowNanos);
      } else if (reporters.containsKey(binding)) {
        reporters.remove(binding).close(nowNanos);
      }
    }
    publishWatermarks(nowNanos);
  }

  private void pausePartitions() {
    if (isPausing()) {
      pausedByAgent.removeAll(consumer.get().paused());
      consumer.runForAssigned(pausedByAgent, assigned -> consumer.get().pause(assigned));
    }
  }

  private Set<TopicPartition> filterPartitions(
      PipelineBinding binding, Set<TopicPartition> partitions) {
    Set<TopicPartition> partitionsOfBinding = new HashSet<>(partitions);
    partitionsOfBinding.removeIf(partition -> !isBound(partition.topic(), binding));
    return partitionsOfBinding;
  }

  private boolean isBound(String topic, PipelineBinding binding) {
    return binding.hasDestination() && bindings.getByTopic(topic).contains(binding);
  }

  private void checkLag() {
    long startNanos = System.nanoTime();
    Set<TopicPartition> paused = consumer.get().paused();
    Map<TopicPartition, State> states = new HashMap<>();
    for (TopicPartition partition : assignment) {
      if (paused.contains(partition)) {
        states.put(partition, State.PAUSED);
      } else if (!bindings.getByTopic(partition.topic()).isEmpty()) {
        consumer.runForAssigned(
            Set.of(partition),
            _ ->
                consumer
                    .get()
                    .currentLag(partition)
                    .ifPresent(
                        lag -> states.put(partition, lag > 0 ? State.LAGGING : State.CAUGHT_UP)));
      }
    }
    long endNanos = System.nanoTime();
    reporters.values().forEach(reporter -> reporter.consumerState.updateStates(states, endNanos));
    long intervalNanos = (endNanos - startNanos) * LAG_CHECK_INTERVAL_FACTOR;
    nextLagCheckNanos =
        endNanos
            + Math.clamp(intervalNanos, MIN_LAG_CHECK_INTERVAL_NANOS, MAX_LAG_CHECK_INTERVAL_NANOS);
  }

  private void publishWatermarks(long nowNanos) {
    reporters.keySet().forEach(binding -> binding.publishWatermark(nowNanos));
  }

  private void runOrDisable(Runnable step) {
    if (disabled) {
      return;
    }
    try {
      step.run();
    } catch (RuntimeException | LinkageError e) {
      disabled = true;
      close();
      LoggerFactory.getLogger("inorder")
          .error(
              "Cannot track a Kafka consumer's partitions; its records wait only for the window",
              e);
    }
  }
}
