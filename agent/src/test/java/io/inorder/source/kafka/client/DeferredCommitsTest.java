package io.inorder.source.kafka.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.anyLong;
import static org.mockito.ArgumentMatchers.anyMap;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.doThrow;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;
import static org.mockito.Mockito.withSettings;

import io.inorder.config.Config;
import io.inorder.source.AcknowledgmentTracker;
import io.inorder.source.SourceCoordinator;
import io.inorder.source.kafka.PipelineBinding;
import io.inorder.source.kafka.TopicBindings;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetCommitCallback;
import org.apache.kafka.clients.consumer.RetriableCommitFailedException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.WakeupException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** In these tests, a commit's offset is the number of writer calls made before it. */
class DeferredCommitsTest {
  private static final TopicPartition A = new TopicPartition("t", 0);
  private static final TopicPartition B = new TopicPartition("t", 1);
  private static final long NANOS_PER_SECOND = 1_000_000_000;

  private record Request(
      Map<TopicPartition, OffsetAndMetadata> offsets, OffsetCommitCallback callback) {}

  private final Consumer<?, ?> consumer = mock();
  private final Deque<Request> inFlightRequests = new ArrayDeque<>();
  private final Map<TopicPartition, Long> brokerOffsets = new HashMap<>();
  private final List<Exception> callbackResults = new ArrayList<>();
  private final DeferredCommits commits = new DeferredCommits(new ConsumerReference(consumer), 0);
  private Set<PipelineBinding> bindings;
  private long callCount;
  private long writtenCount;
  private long nowNanos;
  private boolean blocked;

  @BeforeEach
  void stubCollaborators() {
    AcknowledgmentTracker acknowledgments = mock(withSettings().stubOnly());
    when(acknowledgments.getLastCallNumber()).thenAnswer(call -> callCount);
    when(acknowledgments.isWrittenThrough(anyLong()))
        .thenAnswer(call -> call.<Long>getArgument(0) <= writtenCount);
    when(acknowledgments.isFullyWritten()).thenCallRealMethod();
    when(acknowledgments.isBlocked()).thenAnswer(call -> blocked);
    TopicBindings topicBindings = new TopicBindings();
    topicBindings.applyConfig(
        Config.parse("pipeline.p.kafka-topics = t"),
        name -> new SourceCoordinator(mock(), acknowledgments));
    bindings = Set.copyOf(topicBindings.getAll());
    doAnswer(call -> inFlightRequests.add(new Request(call.getArgument(0), call.getArgument(1))))
        .when(consumer)
        .commitAsync(anyMap(), any());
    doAnswer(
            call -> {
              completeRequests(null);
              return storeOffsets(call.getArgument(0));
            })
        .when(consumer)
        .commitSync(anyMap(), any(Duration.class));
  }

  @Test
  void defersOnlyBehindABufferedRecordOrAnEarlierCommit() {
    assertThat(commits.mustDefer(bindings)).isFalse();
    writeAndCommit(A);
    writtenCount = callCount;
    assertThat(commits.mustDefer(bindings)).as("behind an earlier commit").isTrue();
    commits.sendDueSync(nowNanos);
    assertThat(commits.mustDefer(bindings)).isFalse();
    callCount++;
    assertThat(commits.mustDefer(bindings)).as("behind a buffered record").isTrue();
  }

  @Test
  void retriesABlockingCommitAfterAStaleMemberEpoch() {
    doThrow(new CommitFailedException("OffsetCommit failed with stale member epoch"))
        .doAnswer(call -> storeOffsets(call.getArgument(0)))
        .when(consumer)
        .commitSync(anyMap(), any(Duration.class));
    writeAndCommit(A);
    writtenCount = callCount;

    commits.sendDueSync(nowNanos);

    assertThat(brokerOffsets).isEqualTo(Map.of(A, 1L));
    assertThat(callbackResults).containsExactly((Exception) null);
  }

  @Test
  void reportsAndRetriesAFailedCommit() {
    writeAndCommit(A);
    writtenCount = callCount;
    Exception failure = new RetriableCommitFailedException("down");
    commits.sendDueAsync(nowNanos);
    completeRequests(failure);
    assertThat(callbackResults).containsExactly(failure);

    commits.sendDueAsync(nowNanos + NANOS_PER_SECOND);
    completeRequests(null);
    assertThat(brokerOffsets).isEqualTo(Map.of(A, 1L));
    assertThat(commits.isEmpty()).isTrue();
  }

  @Test
  void neverCommitsADiscardedPartition() {
    writeAndCommit(A);
    writeAndCommit(B);
    commits.discardPartitions(List.of(A));
    assertThat(callbackResults).singleElement().isInstanceOf(CommitFailedException.class);

    writtenCount = callCount;
    commits.sendDueSync(nowNanos);
    assertThat(brokerOffsets).isEqualTo(Map.of(B, 2L));
  }

  @Test
  void blocksOnlyTheTopicsOfThePipelineWithADeadLetter() {
    TopicPartition other = new TopicPartition("other", 0);
    writeAndCommit(A);
    commits.addCommit(
        Map.of(other, new OffsetAndMetadata(0)),
        (sent, e) -> callbackResults.add(e),
        bindings,
        nowNanos);
    nowNanos += NANOS_PER_SECOND;
    writeAndCommit(A);
    commits.sendDueSync(nowNanos);
    assertThat(brokerOffsets).isEmpty();

    blocked = true;
    commits.sendDueSync(nowNanos);
    assertThat(brokerOffsets).isEqualTo(Map.of(other, 0L));
    assertThat(callbackResults).hasSize(1).containsOnlyNulls();

    writtenCount = callCount;
    commits.sendDueSync(nowNanos);
    assertThat(brokerOffsets).containsEntry(A, 2L);
    assertThat(callbackResults).hasSize(3).containsOnlyNulls();
  }

  @Test
  void preservesWakeupAndInterruptAcrossASynchronousSend() {
    doThrow(new WakeupException())
        .doAnswer(call ->
            Thread.currentThread().isInterrupted() ? null : storeOffsets(call.getArgument(0)))
        .when(consumer)
        .commitSync(anyMap(), any(Duration.class));
    writeAndCommit(A);
    writtenCount = callCount;
    Thread.currentThread().interrupt();

    commits.sendDueSync(nowNanos);

    assertThat(Thread.interrupted()).isTrue();
    verify(consumer).wakeup();
    assertThat(brokerOffsets).isEqualTo(Map.of(A, 1L));
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void commitsOnlyWrittenOffsetsInOrderAndInvokesEachCallbackOnce(long seed) {
    Random random = new Random(seed);
    Map<TopicPartition, Long> requested = new HashMap<>();
    for (int step = 0; step < 3_000; step++) {
      nowNanos += random.nextLong(NANOS_PER_SECOND / 10);
      switch (random.nextInt(12)) {
        case 0, 1, 2, 3 -> {
          TopicPartition partition = random.nextBoolean() ? A : B;
          writeAndCommit(partition);
          requested.put(partition, callCount);
        }
        case 4, 5 -> writtenCount += random.nextLong(callCount - writtenCount + 1);
        case 6, 7, 8 -> commits.sendDueAsync(nowNanos);
        case 9 -> completeRequests(null);
        case 10 -> completeRequests(new RetriableCommitFailedException("down"));
        default -> commits.sendDueSync(nowNanos);
      }
    }
    writtenCount = callCount;
    commits.sendDueSync(nowNanos);
    completeRequests(null);

    assertThat(brokerOffsets).isEqualTo(requested);
    assertThat(callbackResults).hasSize((int) callCount);
  }

  private void writeAndCommit(TopicPartition partition) {
    nowNanos += NANOS_PER_SECOND / 100;
    commits.addCommit(
        Map.of(partition, new OffsetAndMetadata(++callCount)),
        (offsets, failure) -> callbackResults.add(failure),
        bindings,
        nowNanos);
  }

  private void completeRequests(Exception failure) {
    for (Request request = inFlightRequests.poll();
        request != null;
        request = inFlightRequests.poll()) {
      if (failure == null) {
        storeOffsets(request.offsets);
      }
      request.callback.onComplete(request.offsets, failure);
    }
  }

  private Object storeOffsets(Map<TopicPartition, OffsetAndMetadata> offsets) {
    offsets.forEach((partition, next) -> {
      assertThat(next.offset()).isBetween(brokerOffsets.getOrDefault(partition, 0L), writtenCount);
      brokerOffsets.put(partition, next.offset());
    });
    return null;
  }
}
