package io.inorder.source.kafka.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.mockito.AdditionalMatchers.lt;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.eq;
import static org.mockito.Mockito.atLeastOnce;
import static org.mockito.Mockito.clearInvocations;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.never;
import static org.mockito.Mockito.times;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

import io.inorder.config.Config;
import io.inorder.config.Mode;
import io.inorder.source.AcknowledgmentTracker;
import io.inorder.source.ProgressTracker;
import io.inorder.source.SourceCoordinator;
import io.inorder.source.kafka.TopicBindings;
import io.inorder.source.kafka.client.OffsetManager.Committer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.MockConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.mockito.ArgumentCaptor;

class ConsumerSessionTest {
  private static final TopicPartition KEPT = new TopicPartition("t", 0);
  private static final TopicPartition REMOVED = new TopicPartition("t", 1);
  private static final long POSITION = 7;
  private static final String PIPELINE =
      """
      pipeline.p.kafka-topics = t
      pipeline.p.writer = a.B#c
      pipeline.p.timestamp = at
      """;

  /** Loses a partition at the start of one method, as the consumer protocol's thread may cause. */
  private final class RacingConsumer extends MockConsumer<String, String> {
    RacingConsumer() {
      super("earliest");
    }

    @Override
    public synchronized long position(TopicPartition partition, Duration timeout) {
      enter("position", Set.of(partition));
      return POSITION;
    }

    @Override
    public synchronized OptionalLong currentLag(TopicPartition partition) {
      enter("currentLag", Set.of(partition));
      return OptionalLong.of(1);
    }

    @Override
    public synchronized void pause(Collection<TopicPartition> partitions) {
      enter("pause", partitions);
      super.pause(partitions);
    }

    @Override
    public synchronized void resume(Collection<TopicPartition> partitions) {
      enter("resume", partitions);
      super.resume(partitions);
    }

    private void enter(String method, Collection<TopicPartition> partitions) {
      calledMethods.add(method);
      if (method.equals(racingMethod)) {
        assign(Set.of(KEPT));
      }
      if (!assignment().containsAll(partitions)) {
        throw new IllegalStateException("No current assignment for " + partitions);
      }
    }
  }

  private final RacingConsumer consumer = new RacingConsumer();
  private final ProgressTracker progress = mock();
  private final AcknowledgmentTracker acknowledgments = mock();
  private final TopicBindings bindings = new TopicBindings();
  private final ConsumerSession session =
      new ConsumerSession(
          new ConsumerReference(consumer),
          bindings,
          new OffsetManager.Settings(Committer.APPLICATION, Duration.ZERO, true));
  private final List<Duration> pollTimeouts = new ArrayList<>();
  private final List<String> calledMethods = new ArrayList<>();
  private String racingMethod;

  @BeforeEach
  void assignPartitions() throws Throwable {
    when(progress.getMode()).thenReturn(Mode.ORDER);
    applyConfig(PIPELINE + "pipeline.p.delivery = deferred\npipeline.p.durability = kafka\n");
    session.assign(
        Set.of(KEPT, REMOVED),
        () -> {
          consumer.assign(Set.of(KEPT, REMOVED));
          return null;
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"position", "currentLag", "pause", "resume"})
  void toleratesAPartitionThatIsUnassignedInTheBackground(String method) throws Throwable {
    racingMethod = method;
    poll(Duration.ZERO, REMOVED);
    // The partition that was just polled is ahead of the unread one, so this poll pauses it.
    poll(Duration.ZERO, KEPT);
    session.commitSync(null);

    assertThat(consumer.assignment()).containsExactly(KEPT);
    assertThat(session.getUnconfirmedOffsets().get(KEPT).offset()).isEqualTo(POSITION);
    assertThat(session.getUnconfirmedOffsets()).doesNotContainKey(REMOVED);
    // With nothing to commit, only a tracker that is still enabled splits a poll.
    session.wrapListener(null).onPartitionsLost(Set.of(KEPT));
    poll(Duration.ofHours(1), KEPT);
    assertThat(pollTimeouts.getLast()).isLessThan(Duration.ofSeconds(1));
  }

  /** The consumer protocol removes a partition from the assignment only after the listener. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void defersNoOffsetOfARevokedPartitionUntilItIsAssignedAgain(boolean lost) throws Throwable {
    var listener = session.wrapListener(null);
    poll(Duration.ZERO, KEPT);
    if (lost) {
      listener.onPartitionsLost(Set.of(REMOVED));
    } else {
      listener.onPartitionsRevoked(Set.of(REMOVED));
    }

    session.commitSync(null);
    assertThat(session.getUnconfirmedOffsets()).containsOnlyKeys(KEPT);

    List<Exception> failures = new ArrayList<>();
    var offset = new OffsetAndMetadata(POSITION);
    session.commitAsync(Map.of(KEPT, offset, REMOVED, offset), (_, e) -> failures.add(e));
    assertThat(session.getUnconfirmedOffsets()).containsOnlyKeys(KEPT);
    assertThat(failures).singleElement().isInstanceOf(CommitFailedException.class);

    listener.onPartitionsAssigned(Set.of(REMOVED));
    session.commitSync(null);
    assertThat(session.getUnconfirmedOffsets()).containsOnlyKeys(KEPT, REMOVED);
  }

  @Test
  void neverSplitsAPollOrSetsAWatermarkUnderSynchronousDelivery() throws Throwable {
    applyConfig(PIPELINE);
    clearInvocations(progress);
    poll(Duration.ofHours(1), REMOVED);
    poll(Duration.ofHours(1), KEPT);

    assertThat(pollTimeouts).containsExactly(Duration.ofHours(1), Duration.ofHours(1));
    assertThat(calledMethods).isEmpty();
    verify(progress, never()).setSourceWatermark(any(), lt(ProgressTracker.UNBOUNDED));
    verify(progress, times(2)).registerInFlight(any(), any(), any(), eq(1));
  }

  @ParameterizedTest
  @CsvSource({
    "auto, 0, 600",
    "auto, 1900, 100",
    "auto, 5000, -3000",
    "1s, 100, 900",
    "10m, 0, 2000"
  })
  void delaysTheFirstPollByWindowAndMessageAge(String window, long ageMillis, long expectedMillis) {
    applyConfig(PIPELINE + "pipeline.p.window = " + window);
    assertThat(bindings.getByTopic("t").getFirst().getInitialDelay(Duration.ofMillis(ageMillis)))
        .hasMillis(expectedMillis);
  }

  /** The lag of the empty partition is never known to be 0 here, as right after an assignment. */
  @Test
  void releasesTheFirstRecordWithoutWaitingForAnEmptyPartition() throws Throwable {
    when(progress.getMaxWrittenTimestamp()).thenReturn(Long.MIN_VALUE);
    when(progress.readTimestamp(any())).thenReturn(42L);
    consumer.updateEndOffsets(Map.of(KEPT, POSITION + 1, REMOVED, POSITION));
    clearInvocations(progress);

    poll(Duration.ZERO, KEPT);

    ArgumentCaptor<Long> watermarks = ArgumentCaptor.captor();
    verify(progress, atLeastOnce()).setSourceWatermark(any(), watermarks.capture());
    assertThat(watermarks.getValue()).isEqualTo(42);
  }

  @Test
  void propagatesAnExceptionThatNoAssignmentChangeExplains() {
    assertThatIllegalStateException()
        .isThrownBy(() ->
            new ConsumerReference(consumer)
                .runForAssigned(
                    Set.of(KEPT),
                    _ -> {
                      throw new IllegalStateException();
                    }));
  }

  private void applyConfig(String text) {
    bindings.applyConfig(Config.parse(text), _ -> new SourceCoordinator(progress, acknowledgments));
  }

  private void poll(Duration timeout, TopicPartition partition) throws Throwable {
    var message = new ConsumerRecord<>(partition.topic(), partition.partition(), 0, "key", "value");
    session.poll(
        timeout,
        pollTimeout -> {
          pollTimeouts.add(pollTimeout);
          return new ConsumerRecords<>(Map.of(partition, List.of(message)), Map.of());
        });
  }
}
