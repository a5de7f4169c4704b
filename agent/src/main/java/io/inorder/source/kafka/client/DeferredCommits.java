package io.inorder.source.kafka.client;

import io.inorder.source.kafka.PipelineBinding;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetCommitCallback;
import org.apache.kafka.clients.consumer.RetriableCommitFailedException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One consumer's commits, from the application's call until the broker confirms them. A commit is
 * <i>pending</i> until all earlier writer calls are written, and then <i>due</i> until a request
 * that contains it succeeds. Commits keep their order. A dead letter blocks only the topics of its
 * pipeline. Confined to the consumer's thread.
 */
final class DeferredCommits {
  static final Duration COMMIT_TIMEOUT = Duration.ofSeconds(10);

  private static final Logger LOG = LoggerFactory.getLogger("inorder");

  /** Commits within this interval are merged into one pending commit. */
  private static final long COALESCING_INTERVAL_NANOS = 20_000_000;

  /** Each request costs the broker a replicated write, and no caller is waiting for it. */
  private static final long MIN_SEND_INTERVAL_NANOS = 100_000_000;

  private static final long RETRY_DELAY_NANOS = 1_000_000_000;
  private static final long ERROR_LOG_INTERVAL_NANOS = 30_000_000_000L;
  private static final int MAX_PENDING_COMMITS = 4096;
  private static final int MAX_CALLBACKS = 100_000;

  private record Callback(
      Map<TopicPartition, OffsetAndMetadata> offsets, OffsetCommitCallback delegate) {}

  private static final class PendingCommit {
    final Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
    final Map<PipelineBinding, Long> checkpoints = new HashMap<>();
    final List<Callback> callbacks = new ArrayList<>();
    final long createdNanos;

    PendingCommit(long createdNanos) {
      this.createdNanos = createdNanos;
    }

    boolean isEmpty() {
      return offsets.isEmpty() && callbacks.isEmpty();
    }

    /** Returns the pipelines that have not written all calls made before this commit. */
    List<PipelineBinding> getUnwrittenBindings() {
      return checkpoints.entrySet().stream()
          .filter(checkpoint ->
              !checkpoint.getKey().getAcknowledgments().isWrittenThrough(checkpoint.getValue()))
          .map(Map.Entry::getKey)
          .toList();
    }

    PendingCommit mergeWith(PendingCommit later) {
      offsets.putAll(later.offsets);
      checkpoints.putAll(later.checkpoints);
      callbacks.addAll(later.callbacks);
      return this;
    }
  }

  private final ConsumerReference consumer;
  private final Deque<PendingCommit> pending = new ArrayDeque<>();
  private final Map<TopicPartition, OffsetAndMetadata> due = new HashMap<>();
  private final Deque<Callback> dueCallbacks = new ArrayDeque<>();
  private int callbacks;
  private boolean sending;
  private boolean failing;
  private long lastSentNanos;
  private long lastErrorLogNanos;

  DeferredCommits(ConsumerReference consumer, long nowNanos) {
    this.consumer = consumer;
    lastSentNanos = nowNanos - RETRY_DELAY_NANOS;
    lastErrorLogNanos = nowNanos - ERROR_LOG_INTERVAL_NANOS;
  }

  boolean isEmpty() {
    return pending.isEmpty() && due.isEmpty() && dueCallbacks.isEmpty();
  }

  /**
   * Whether a commit made now would overtake a buffered record of {@code bindings}, or an earlier
   * commit.
   */
  boolean mustDefer(Set<PipelineBinding> bindings) {
    return !isEmpty()
        || bindings.stream().anyMatch(binding -> !binding.getAcknowledgments().isFullyWritten());
  }

  void addCommit(
      Map<TopicPartition, OffsetAndMetadata> offsets,
      @Nullable OffsetCommitCallback callback,
      Set<PipelineBinding> bindings,
      long nowNanos) {
    if (pending.isEmpty()
        || (nowNanos - pending.getLast().createdNanos > COALESCING_INTERVAL_NANOS
            && pending.size() < MAX_PENDING_COMMITS)) {
      pending.add(new PendingCommit(nowNanos));
    }
    PendingCommit last = pending.getLast();
    last.offsets.putAll(offsets);
    bindings.forEach(
        binding -> last.checkpoints.put(binding, binding.getAcknowledgments().getLastCallNumber()));
    if (callback != null && callbacks < MAX_CALLBACKS) {
      callbacks++;
      last.callbacks.add(new Callback(new HashMap<>(offsets), callback));
    } else if (callback != null) {
      callback.onComplete(
          offsets,
          new RetriableCommitFailedException(
              "inorder: " + MAX_CALLBACKS + " commit callbacks are pending"));
    }
  }

  /**
   * Lowers the partition's unconfirmed commits to {@code offset}, from which messages are being
   * replayed.
   */
  void capOffset(TopicPartition partition, long offset) {
    BiFunction<TopicPartition, OffsetAndMetadata, OffsetAndMetadata> cap =
        (key, old) -> old.offset() > offset ? new OffsetAndMetadata(offset, old.metadata()) : old;
    due.computeIfPresent(partition, cap);
    pending.forEach(commit -> commit.offsets.computeIfPresent(partition, cap));
  }

  /** Returns the latest requested offsets that the broker has not confirmed. */
  Map<TopicPartition, OffsetAndMetadata> getUnconfirmedOffsets() {
    Map<TopicPartition, OffsetAndMetadata> all = new HashMap<>(due);
    pending.forEach(commit -> all.putAll(commit.offsets));
    return all;
  }

  /** Sends due offsets without blocking. A later call retries a failed request. */
  void sendDueAsync(long nowNanos) {
    if (isEmpty()
        || sending
        || nowNanos - lastSentNanos < (failing ? RETRY_DELAY_NANOS : MIN_SEND_INTERVAL_NANOS)) {
      return;
    }
    collectDue(nowNanos);
    if (due.isEmpty() && dueCallbacks.isEmpty()) {
      return;
    }
    Map<TopicPartition, OffsetAndMetadata> request = new HashMap<>(due);
    List<Callback> requestCallbacks = removeDueCallbacks();
    lastSentNanos = nowNanos;
    sending = true;
    try {
      consumer
          .get()
          .commitAsync(
              request,
              (sent, failure) -> {
                sending = false;
                completeRequest(request, requestCallbacks, failure);
              });
    } catch (RuntimeException e) {
      sending = false;
      dueCallbacks.addAll(requestCallbacks);
      throw e;
    }
  }

  /** Sends due offsets and blocks for the response. A failure is logged, not thrown. */
  void sendDueSync(long nowNanos) {
    collectDue(nowNanos);
    Map<TopicPartition, OffsetAndMetadata> request = new HashMap<>(due);
    List<Callback> requestCallbacks = removeDueCallbacks();
    KafkaException failure = null;
    try {
      if (!request.isEmpty()) {
        consumer.runFinalCommit(() -> consumer.get().commitSync(request, COMMIT_TIMEOUT));
      }
    } catch (KafkaException e) {
      failure = e;
    }
    completeRequest(request, requestCallbacks, failure);
  }

  /**
   * Discards the commits of partitions that are no longer assigned. Kafka redelivers their
   * messages.
   */
  void discardPartitions(Collection<TopicPartition> partitions) {
    List<Callback> failed = new ArrayList<>();
    discardPartitions(partitions, due, dueCallbacks, failed);
    pending.forEach(
        commit -> discardPartitions(partitions, commit.offsets, commit.callbacks, failed));
    pending.removeIf(PendingCommit::isEmpty);
    invokeCallbacks(
        failed,
        new CommitFailedException(
            "inorder: a partition of "
                + partitions
                + " was unassigned before its records were written"));
  }

  private static void discardPartitions(
      Collection<TopicPartition> partitions,
      Map<TopicPartition, OffsetAndMetadata> offsets,
      Collection<Callback> callbacks,
      List<Callback> failed) {
    offsets.keySet().removeAll(partitions);
    callbacks.removeIf(callback ->
        partitions.stream().anyMatch(callback.offsets::containsKey) && failed.add(callback));
  }

  private void collectDue(long nowNanos) {
    PendingCommit blockedCommit = null;
    while (!pending.isEmpty()) {
      List<PipelineBinding> unwritten = pending.element().getUnwrittenBindings();
      if (!unwritten.stream().allMatch(binding -> binding.getAcknowledgments().isBlocked())) {
        break;
      }
      PendingCommit commit = pending.remove();
      markDue(commit, unwritten);
      if (!commit.isEmpty()) {
        blockedCommit = blockedCommit == null ? commit : blockedCommit.mergeWith(commit);
        logBlockedCommits(unwritten, nowNanos);
      }
    }
    if (blockedCommit != null) {
      pending.addFirst(blockedCommit);
    }
  }

  /** Marks {@code commit} as due, except for the topics of the {@code blocked} pipelines. */
  private void markDue(PendingCommit commit, List<PipelineBinding> blocked) {
    Predicate<TopicPartition> isUnblocked =
        partition -> blocked.stream().noneMatch(binding -> binding.hasTopic(partition.topic()));
    Map<TopicPartition, OffsetAndMetadata> unblocked = new HashMap<>(commit.offsets);
    unblocked.keySet().removeIf(isUnblocked.negate());
    // Avoids rescanning the callbacks of a commit that was already blocked, which may be many.
    if (blocked.isEmpty() || !unblocked.isEmpty()) {
      due.putAll(unblocked);
      commit.offsets.keySet().removeAll(unblocked.keySet());
      commit.callbacks.removeIf(callback ->
          callback.offsets.keySet().stream().allMatch(isUnblocked) && dueCallbacks.add(callback));
    }
  }

  private void logBlockedCommits(List<PipelineBinding> blocked, long nowNanos) {
    if (nowNanos - lastErrorLogNanos >= ERROR_LOG_INTERVAL_NANOS) {
      lastErrorLogNanos = nowNanos;
      for (PipelineBinding binding : blocked) {
        LOG.error(
            "Kafka offsets are not being committed: pipeline {} has a dead letter, whose records are not in the store. Fix the cause and run dead-letters --hand-back, or delete its file to discard the records",
            binding.getName());
      }
    }
  }

  private List<Callback> removeDueCallbacks() {
    List<Callback> removed = new ArrayList<>(dueCallbacks);
    dueCallbacks.clear();
    return removed;
  }

  private void completeRequest(
      Map<TopicPartition, OffsetAndMetadata> request,
      List<Callback> requestCallbacks,
      @Nullable Exception failure) {
    if (failure == null) {
      request.forEach(due::remove);
    } else if (!failing) {
      LOG.warn(
          "A deferred Kafka commit failed: {}. It is retried while its partitions are assigned; otherwise Kafka redelivers their messages",
          failure.toString());
    }
    failing = failure != null;
    invokeCallbacks(requestCallbacks, failure);
  }

  private void invokeCallbacks(List<Callback> requestCallbacks, @Nullable Exception failure) {
    callbacks -= requestCallbacks.size();
    requestCallbacks.forEach(callback -> callback.delegate.onComplete(callback.offsets, failure));
  }
}
