package io.inorder.source.kafka.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.anyMap;
import static org.mockito.ArgumentMatchers.anySet;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RestartOffsetGuardTest {
  private static final TopicPartition A = new TopicPartition("t", 0);

  private final Consumer<?, ?> consumer = mock();
  private final Map<TopicPartition, OffsetAndMetadata> brokerOffsets = new HashMap<>();
  private final DeferredCommits deferred = new DeferredCommits(new ConsumerReference(consumer), 0);
  private long nowNanos;
  private RestartOffsetGuard guard =
      new RestartOffsetGuard(new ConsumerReference(consumer), deferred, false, () -> nowNanos);
  private boolean reliesOnKafka = true;
  private boolean rebalancing;
  private int lookupCount;

  @BeforeEach
  void stubConsumer() {
    when(consumer.committed(anySet(), any()))
        .thenAnswer(call -> {
          lookupCount++;
          return brokerOffsets;
        });
    doAnswer(
            call -> {
              if (rebalancing) {
                throw new RebalanceInProgressException();
              }
              brokerOffsets.putAll(call.getArgument(0));
              return null;
            })
        .when(consumer)
        .commitSync(anyMap(), any(Duration.class));
  }

  @ParameterizedTest
  @CsvSource({"false, , 5", "false, 2, 5", "false, 9, 5", "true, , ", "true, 2, 2", "true, 9, 5"})
  void ensuresThatARestartReadsTheFirstMessage(
      boolean earliest, Long initialOffset, Long expectedOffset) {
    guard =
        new RestartOffsetGuard(new ConsumerReference(consumer), deferred, earliest, () -> nowNanos);
    if (initialOffset != null) {
      brokerOffsets.put(A, new OffsetAndMetadata(initialOffset));
    }
    poll(5);
    assertThat(brokerOffsets.get(A))
        .isEqualTo(expectedOffset == null ? null : new OffsetAndMetadata(expectedOffset));
  }

  @Test
  void looksUpAnActivePartitionOnceAndOnlyWithKafkaDurability() {
    reliesOnKafka = false;
    poll(5);
    assertThat(lookupCount).isZero();
    reliesOnKafka = true;
    poll(6);
    poll(7);
    poll(9);
    assertThat(lookupCount).isOne();
  }

  @Test
  void replacesAnOffsetThatExpiredWhileIdle() {
    poll(5);
    brokerOffsets.clear();
    nowNanos += RestartOffsetGuard.IDLE_TIMEOUT.toNanos() + 1;
    poll(6);
    assertThat(brokerOffsets.get(A).offset()).isEqualTo(6);
  }

  @Test
  void neverSkipsAnUncommittedMessage() {
    poll(5);
    nowNanos += RestartOffsetGuard.IDLE_TIMEOUT.toNanos() + 1;
    poll(8);
    assertThat(brokerOffsets.get(A).offset()).isEqualTo(5);
  }

  @Test
  void capsAPendingCommitAtTheReplayOffset() {
    poll(5);
    deferred.addCommit(Map.of(A, new OffsetAndMetadata(6)), null, Set.of(), nowNanos);
    poll(3);
    deferred.sendDueSync(nowNanos);
    assertThat(brokerOffsets.get(A).offset()).isEqualTo(3);
    assertThat(guard.getOverwrittenOffsets()).isEqualTo(Map.of(A, new OffsetAndMetadata(6)));

    guard.onCommit(Set.of(A));
    assertThat(guard.getOverwrittenOffsets()).isEmpty();
  }

  @Test
  void reportsARejectedCommitUntilARetrySucceeds() {
    rebalancing = true;
    poll(5);
    rebalancing = false;
    poll(6);
    assertThat(guard.getFailure()).isEqualTo("RebalanceInProgressException");

    nowNanos += Duration.ofSeconds(1).toNanos();
    guard.verifyRestartOffsets(ConsumerRecords.empty(), partition -> true);
    assertThat(guard.getFailure()).isNull();
    assertThat(brokerOffsets.get(A).offset()).isEqualTo(5);
  }

  private void poll(long offset) {
    var message = new ConsumerRecord<>(A.topic(), A.partition(), offset, "key", "value");
    guard.verifyRestartOffsets(
        new ConsumerRecords<>(Map.of(A, List.of(message)), Map.of()), partition -> reliesOnKafka);
  }
}
