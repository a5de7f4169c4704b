package io.inorder.source.kafka.client;

import static io.inorder.instrument.Interceptor.PROCEED;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.inorder.source.kafka.PipelineBinding;
import io.inorder.source.kafka.TopicBindings;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetCommitCallback;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The agent's state for one consumer. Forwards calls and rebalances to the {@link
 * PartitionTracker}, for order, and the {@link OffsetManager}, for durability. All methods run
 * under the {@link ConsumerAccessLock}.
 */
final class ConsumerSession {
  /** A long poll is split into short ones, between which watermarks and commits are updated. */
  private static final long PAUSED_POLL_TIMEOUT_NANOS = 5_000_000;

  private static final long ORDERING_POLL_TIMEOUT_NANOS = 25_000_000;

  interface Poll {
    ConsumerRecords<?, ?> run(Duration timeout) throws Throwable;
  }

  private final ConsumerReference consumer;
  private final TopicBindings bindings;
  private final ConsumerAccessLock accessLock = new ConsumerAccessLock();
  private final PartitionTracker tracker;
  private final OffsetManager offsets;
  private boolean observesRebalances;
  private boolean joinPending;
  private boolean hasPrefetched;
  private boolean leaving;

  ConsumerSession(
      ConsumerReference consumer, TopicBindings bindings, OffsetManager.Settings settings) {
    this.consumer = consumer;
    this.bindings = bindings;
    tracker = new PartitionTracker(consumer, bindings);
    offsets = new OffsetManager(consumer, bindings, settings);
  }

  ConsumerAccessLock getAccessLock() {
    return accessLock;
  }

  @SuppressWarnings("ReferenceEquality") // Only a poll that timed out returns that instance.
  ConsumerRecords<?, ?> poll(Duration timeout, Poll original) throws Throwable {
    if (joinPending) {
      joinPending = false;
      tracker.setJoiningTopics(
          consumer.get().assignment().isEmpty() ? consumer.get().subscription() : Set.of());
    }
    Poll singlePoll = pollTimeout -> pollOnce(pollTimeout, original);
    long startNanos = System.nanoTime();
    Duration remaining = timeout;
    boolean isSplit;
    ConsumerRecords<?, ?> records;
    do {
      offsets.sendDueCommits();
      // An unwrapped listener could observe the agent's pause, or have its own pause reverted.
      if (observesRebalances) {
        tracker.pauseLeadingPartitions();
      }
      long maxPollNanos = getMaxPollNanos();
      isSplit = NANOSECONDS.convert(remaining) > maxPollNanos;
      records = singlePoll.run(isSplit ? Duration.ofNanos(maxPollNanos) : remaining);
      if (!hasPrefetched && !records.isEmpty()) {
        records = prefetchIfFirstPoll(records, singlePoll);
      }
      offsets.beforeReturn(records);
      tracker.afterPoll(records);
      remaining = timeout.minusNanos(System.nanoTime() - startNanos);
    } while (isSplit && records == ConsumerRecords.empty() && remaining.isPositive());
    return records;
  }

  @Nullable Object commitSync(@Nullable Map<TopicPartition, OffsetAndMetadata> requestedOffsets) {
    return offsets.tryDeferCommit(requestedOffsets, null) ? null : PROCEED;
  }

  void commitAsync(
      @Nullable Map<TopicPartition, OffsetAndMetadata> requestedOffsets,
      @Nullable OffsetCommitCallback callback) {
    OffsetCommitCallback wrappedCallback =
        callback == null
            ? null
            : (committed, failure) ->
                callApplication(() -> callback.onComplete(committed, failure));
    if (offsets.tryDeferCommit(requestedOffsets, wrappedCallback)) {
      return;
    }
    if (requestedOffsets == null) {
      consumer.get().commitAsync(wrappedCallback);
    } else {
      consumer.get().commitAsync(requestedOffsets, wrappedCallback);
    }
  }

  Map<TopicPartition, OffsetAndMetadata> getUnconfirmedOffsets() {
    return offsets.getUnconfirmedOffsets();
  }

  /** An empty collection means all partitions, as in the consumer's API. */
  void onSeek(Collection<TopicPartition> requested) {
    Collection<TopicPartition> partitions =
        requested.isEmpty() ? consumer.get().assignment() : requested;
    tracker.onSeek(partitions);
    offsets.onSeek(partitions);
  }

  /** Whether a subscription needs the agent's listener. Without one, it proceeds unchanged. */
  boolean beforeSubscribe() {
    observesRebalances = !offsets.isCommitterUnknown() || bindings.hasDeferredPipeline();
    joinPending = observesRebalances;
    return observesRebalances;
  }

  @Nullable Object assign(Collection<TopicPartition> partitions, ConsumerAccessLock.Call original)
      throws Throwable {
    Set<TopicPartition> dropped = new HashSet<>(consumer.get().assignment());
    dropped.removeAll(partitions);
    Set<TopicPartition> added = new HashSet<>(partitions);
    added.removeAll(consumer.get().assignment());
    offsets.sendDueCommits();
    offsets.drainAndCommit(dropped);
    original.run();
    offsets.onAssigned(added);
    observesRebalances = true;
    tracker.setJoiningTopics(Set.of());
    return null;
  }

  @Nullable Object unsubscribe(ConsumerAccessLock.Call original) throws Throwable {
    releaseAllPartitions(original);
    joinPending = false;
    tracker.setJoiningTopics(Set.of());
    return null;
  }

  @Nullable Object close(Duration timeout, ConsumerAccessLock.Call original) throws Throwable {
    try {
      offsets.autoCommitSync(timeout);
      releaseAllPartitions(original);
      return null;
    } finally {
      tracker.close();
      offsets.close();
    }
  }

  ConsumerRebalanceListener wrapListener(@Nullable ConsumerRebalanceListener applicationListener) {
    Optional<ConsumerRebalanceListener> listener = Optional.ofNullable(applicationListener);
    return new ConsumerRebalanceListener() {
      @Override
      public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
        offsets.onAssigned(partitions);
        accessLock.runAsAgent(() -> tracker.setJoiningTopics(Set.of()));
        callApplication(
            () -> listener.ifPresent(delegate -> delegate.onPartitionsAssigned(partitions)));
      }

      @Override
      public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
        accessLock.runAsAgent(() -> beforeRevoke(partitions));
        try {
          callApplication(
              () -> listener.ifPresent(delegate -> delegate.onPartitionsRevoked(partitions)));
        } finally {
          accessLock.runAsAgent(() -> afterRevoke(partitions));
        }
      }

      @Override
      public void onPartitionsLost(Collection<TopicPartition> partitions) {
        try {
          callApplication(
              () -> listener.ifPresent(delegate -> delegate.onPartitionsLost(partitions)));
        } finally {
          offsets.onRevoked(partitions);
        }
      }
    };
  }

  private ConsumerRecords<?, ?> pollOnce(Duration pollTimeout, Poll original) throws Throwable {
    ConsumerRecords<?, ?> records;
    try {
      records = original.run(pollTimeout);
    } finally {
      tracker.resumePartitions();
    }
    offsets.afterFetch(records);
    return records;
  }

  /**
   * Skipped if the client may auto-commit, since it could commit the positions of prefetched
   * records.
   */
  private ConsumerRecords<?, ?> prefetchIfFirstPoll(ConsumerRecords<?, ?> first, Poll poll)
      throws Throwable {
    Optional<PipelineBinding> binding = tracker.findBindingBeforeFirstWrite(first);
    if (binding.isEmpty() || offsets.isCommitterUnknown()) {
      return first;
    }
    hasPrefetched = true;
    return new InitialPollPrefetcher(consumer, tracker, poll, binding.get())
        .replaceFirstRecords(first);
  }

  private long getMaxPollNanos() {
    if (tracker.isPausing()) {
      return PAUSED_POLL_TIMEOUT_NANOS;
    }
    return tracker.isBuffering() ? ORDERING_POLL_TIMEOUT_NANOS : offsets.getNanosUntilNextSend();
  }

  private void beforeRevoke(Collection<TopicPartition> partitions) {
    if (!leaving) {
      offsets.autoCommitSync(DeferredCommits.COMMIT_TIMEOUT);
      if (partitions.containsAll(consumer.get().assignment())) {
        tracker.setJoiningTopics(consumer.get().subscription());
      }
    }
  }

  private void afterRevoke(Collection<TopicPartition> partitions) {
    try {
      offsets.drainAndCommit(partitions);
    } finally {
      // After unsubscribe, the application may still commit what it has consumed.
      if (!leaving) {
        offsets.onRevoked(partitions);
      }
    }
  }

  private void releaseAllPartitions(ConsumerAccessLock.Call original) throws Throwable {
    Set<TopicPartition> all = new HashSet<>(consumer.get().assignment());
    all.addAll(offsets.getUnconfirmedOffsets().keySet());
    leaving = true;
    try {
      offsets.drainAndCommit(all);
    } finally {
      try {
        original.run();
      } finally {
        leaving = false;
      }
    }
  }

  private void callApplication(Runnable code) {
    accessLock.runAsAgent(tracker::resumePartitions);
    accessLock.runAsApplication(code);
  }
}
