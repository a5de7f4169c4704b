package io.inorder.source.kafka.client;

import io.inorder.source.kafka.PipelineBinding;
import io.inorder.source.kafka.TopicBindings;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetCommitCallback;
import org.apache.kafka.clients.consumer.RetriableCommitFailedException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Implements {@code durability = kafka} for one consumer. No offset reaches the broker before all
 * earlier writer calls are written, and buffered records are drained before a partition is revoked.
 * If Kafka might not redeliver buffered records, their pipelines journal them. While the buffer is
 * empty, commits proceed unchanged. Confined to the consumer's thread.
 */
final class OffsetManager {
  /**
   * The maximum poll duration while a commit is deferred, and the retry delay of an auto-commit.
   */
  private static final long COMMIT_POLL_INTERVAL_NANOS = 100_000_000;

  /** Who commits the consumer's offsets. */
  enum Committer {
    APPLICATION(null),
    /** Replaces the client's auto-commit, which the agent has disabled. */
    AGENT(null),
    NONE("a consumer has no group.id; set durability = fsync to confirm"),
    UNKNOWN(
        "a consumer was created before the pipeline had mode = order and delivery = deferred; restart the application");

    final @Nullable String journalReason;

    Committer(@Nullable String journalReason) {
      this.journalReason = journalReason;
    }
  }

  /** The consumer's offset-related configuration. */
  record Settings(Committer committer, Duration autoCommitInterval, boolean resetsToEarliest) {
    static final Settings UNKNOWN = new Settings(Committer.UNKNOWN, Duration.ZERO, false);
  }

  private final ConsumerReference consumer;
  private final TopicBindings bindings;
  private final Committer committer;
  private final long autoCommitIntervalNanos;
  private final DeferredCommits deferred;
  private final RestartOffsetGuard restartGuard;

  /** The pipelines that this consumer has polled records for. */
  private final Set<PipelineBinding> polledBindings = new HashSet<>();

  /** Keeps the leader epochs, which the client commits with its positions but does not expose. */
  private final Map<TopicPartition, OffsetAndMetadata> nextOffsets = new HashMap<>();

  /** Partitions assigned since the application last received records for a pipeline. */
  private final Set<TopicPartition> newlyAssigned = new HashSet<>();

  /**
   * Partitions that a rebalance has taken. With {@code group.protocol=consumer} they remain in the
   * assignment until a background thread removes them. The broker does not check ownership, so a
   * deferred commit of their offsets would overwrite the next owner's.
   */
  private final Set<TopicPartition> revoked = new HashSet<>();

  /** Topics in which the application set the start offset, which it may do again after a crash. */
  private final Set<String> selfPositionedTopics = new HashSet<>();

  private long nextAutoCommitNanos;

  OffsetManager(ConsumerReference consumer, TopicBindings bindings, Settings settings) {
    this.consumer = consumer;
    this.bindings = bindings;
    committer = settings.committer;
    autoCommitIntervalNanos = settings.autoCommitInterval.toNanos();
    nextAutoCommitNanos = System.nanoTime() + autoCommitIntervalNanos;
    deferred = new DeferredCommits(consumer, System.nanoTime());
    restartGuard =
        new RestartOffsetGuard(consumer, deferred, settings.resetsToEarliest, System::nanoTime);
  }

  /** Whether the client's own auto-commit may be enabled. */
  boolean isCommitterUnknown() {
    return committer == Committer.UNKNOWN;
  }

  void onAssigned(Collection<TopicPartition> partitions) {
    newlyAssigned.addAll(partitions);
    revoked.removeAll(partitions);
  }

  /** Runs after the last commit that may name {@code partitions}. */
  void onRevoked(Collection<TopicPartition> partitions) {
    revoked.addAll(partitions);
    discardPartitions(partitions);
  }

  void onSeek(Collection<TopicPartition> partitions) {
    for (TopicPartition partition : partitions) {
      if (newlyAssigned.contains(partition) && selfPositionedTopics.add(partition.topic())) {
        updateRegistrations();
        // Records that are already buffered were not journaled.
        drainPipelines();
      }
    }
  }

  /** Runs after every poll of the client, including a prefetch. */
  void afterFetch(ConsumerRecords<?, ?> records) {
    String failure = restartGuard.getFailure();
    restartGuard.verifyRestartOffsets(records, this::reliesOnKafka);
    if (!Objects.equals(failure, restartGuard.getFailure())) {
      updateRegistrations();
    }
  }

  /** Runs before {@code records} are returned to the application. */
  void beforeReturn(ConsumerRecords<?, ?> records) {
    for (TopicPartition partition : records.partitions()) {
      List<? extends ConsumerRecord<?, ?>> polled = records.records(partition);
      if (!polled.isEmpty()) {
        ConsumerRecord<?, ?> last = polled.get(polled.size() - 1);
        nextOffsets.put(
            partition, new OffsetAndMetadata(last.offset() + 1, last.leaderEpoch(), ""));
      }
      for (PipelineBinding binding : bindings.getByTopic(partition.topic())) {
        newlyAssigned.clear();
        // Registers again in case the pipeline has started to buffer since.
        if ((binding.hasDestination() && polledBindings.add(binding))
            || (binding.needsCommits() && getPermanentJournalReason(binding) != null)) {
          updateRegistrations();
        }
      }
    }
  }

  /**
   * Defers a commit, or returns false if it may proceed. Null {@code offsets} mean the current
   * positions.
   */
  boolean tryDeferCommit(
      @Nullable Map<TopicPartition, OffsetAndMetadata> offsets,
      @Nullable OffsetCommitCallback callback) {
    restartGuard.onCommit(offsets == null ? consumer.get().assignment() : offsets.keySet());
    if (committer.journalReason != null || !deferred.mustDefer(polledBindings)) {
      return false;
    }
    deferred.addCommit(
        Objects.requireNonNullElseGet(offsets, this::getPositions),
        callback,
        polledBindings,
        System.nanoTime());
    if (offsets != null && !Collections.disjoint(revoked, offsets.keySet())) {
      deferred.discardPartitions(revoked);
    }
    return true;
  }

  /** Returns the offsets that the application has committed and the broker may not have. */
  Map<TopicPartition, OffsetAndMetadata> getUnconfirmedOffsets() {
    Map<TopicPartition, OffsetAndMetadata> all = deferred.getUnconfirmedOffsets();
    all.putAll(restartGuard.getOverwrittenOffsets());
    return all;
  }

  /** Sends due commits without blocking. */
  void sendDueCommits() {
    long nowNanos = System.nanoTime();
    if (committer == Committer.AGENT && nowNanos - nextAutoCommitNanos >= 0) {
      nextAutoCommitNanos = nowNanos + autoCommitIntervalNanos;
      if (!tryDeferCommit(null, null)) {
        consumer.runUninterruptibly(() -> consumer.get().commitAsync(this::onAutoCommitComplete));
      }
    }
    deferred.sendDueAsync(nowNanos);
  }

  /** Returns the time until {@link #sendDueCommits} has work, or {@code Long.MAX_VALUE}. */
  long getNanosUntilNextSend() {
    if (!deferred.isEmpty()) {
      return COMMIT_POLL_INTERVAL_NANOS;
    }

    return committer == Committer.AGENT
        ? Math.max(COMMIT_POLL_INTERVAL_NANOS, nextAutoCommitNanos - System.nanoTime())
        : Long.MAX_VALUE;
  }

  /** The auto-commit before a revoke or close. Like the client's, it blocks and never throws. */
  void autoCommitSync(Duration timeout) {
    if (committer == Committer.AGENT && !tryDeferCommit(null, null)) {
      Duration bounded = Collections.min(List.of(timeout, DeferredCommits.COMMIT_TIMEOUT));
      try {
        consumer.runFinalCommit(() -> consumer.get().commitSync(bounded));
      } catch (RuntimeException e) {
        logAutoCommitFailure(e);
      }
    }
  }

  /**
   * Drains and commits, so that the partitions' next owner neither overtakes nor repeats records.
   */
  void drainAndCommit(Collection<TopicPartition> partitions) {
    if (partitions.isEmpty()) {
      return;
    }
    drainPipelines();
    Map<TopicPartition, OffsetAndMetadata> overwritten = restartGuard.getOverwrittenOffsets();
    overwritten.keySet().retainAll(partitions);
    if (!overwritten.isEmpty()) {
      deferred.addCommit(overwritten, null, polledBindings, System.nanoTime());
    }
    try {
      deferred.sendDueSync(System.nanoTime());
    } finally {
      discardPartitions(partitions);
    }
  }

  /** Discards the state of partitions that are no longer assigned. */
  private void discardPartitions(Collection<TopicPartition> partitions) {
    nextOffsets.keySet().removeAll(partitions);
    newlyAssigned.removeAll(partitions);
    restartGuard.removePartitions(partitions);
    updateRegistrations();
    deferred.discardPartitions(partitions);
  }

  void close() {
    polledBindings.forEach(binding -> binding.unregisterConsumer(this));
  }

  private void drainPipelines() {
    consumer.runUninterruptibly(
        () -> polledBindings.forEach(PipelineBinding::drainAndResetWatermark));
  }

  private boolean reliesOnKafka(TopicPartition partition) {
    return bindings.getByTopic(partition.topic()).stream()
        .anyMatch(binding -> binding.needsCommits() && getPermanentJournalReason(binding) == null);
  }

  private void updateRegistrations() {
    String failure = restartGuard.getFailure();
    for (PipelineBinding binding : polledBindings) {
      String permanentReason = getPermanentJournalReason(binding);
      if (permanentReason != null) {
        binding.registerNonDeferringConsumer(this, permanentReason);
      } else {
        binding.registerConsumer(
            this,
            failure == null
                ? null
                : "the restart offset cannot be committed ("
                    + failure
                    + "); the commit is retried");
      }
    }
  }

  private @Nullable String getPermanentJournalReason(PipelineBinding binding) {
    return committer.journalReason == null
            && selfPositionedTopics.stream().anyMatch(binding::hasTopic)
        ? "a consumer sets its own start offset, so it may store offsets outside Kafka; set dir to a persistent volume, and durability = fsync to confirm"
        : committer.journalReason;
  }

  private void onAutoCommitComplete(
      Map<TopicPartition, OffsetAndMetadata> unused, @Nullable Exception failure) {
    if (failure instanceof RetriableCommitFailedException) {
      nextAutoCommitNanos = System.nanoTime() + COMMIT_POLL_INTERVAL_NANOS;
    } else if (failure != null) {
      logAutoCommitFailure(failure);
    }
  }

  private static void logAutoCommitFailure(Exception failure) {
    LoggerFactory.getLogger("inorder").warn("A Kafka auto-commit failed: {}", failure.toString());
  }

  private Map<TopicPartition, OffsetAndMetadata> getPositions() {
    Map<TopicPartition, OffsetAndMetadata> positions = new HashMap<>();
    for (TopicPartition partition : consumer.get().assignment()) {
      try {
        consumer.runForAssigned(
            Set.of(partition), _ -> positions.put(partition, getPosition(partition)));
      } catch (KafkaException _) {
        // The client, too, commits only the partitions whose position it knows.
      }
    }
    positions.keySet().removeAll(revoked);
    return positions;
  }

  private OffsetAndMetadata getPosition(TopicPartition partition) {
    long position = consumer.get().position(partition, Duration.ZERO);
    OffsetAndMetadata polled = nextOffsets.get(partition);
    return polled != null && polled.offset() == position ? polled : new OffsetAndMetadata(position);
  }
}
