package io.inorder.source.kafka;

import static io.inorder.source.kafka.PartitionWatermarks.State.CAUGHT_UP;
import static io.inorder.source.kafka.PartitionWatermarks.State.LAGGING;
import static io.inorder.source.kafka.PartitionWatermarks.State.PAUSED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.anyLong;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import io.inorder.source.ProgressTracker;
import io.inorder.source.kafka.PartitionWatermarks.ConsumerState;
import io.inorder.source.kafka.PartitionWatermarks.State;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Two consumers with one partition each, a and b. Times are in milliseconds. */
class PartitionWatermarksTest {
  private static final long NANOS_PER_MILLI = 1_000_000;
  private static final long UNBOUNDED = Long.MAX_VALUE;

  private final ProgressTracker progress = mock();
  private final PartitionWatermarks watermarks = new PartitionWatermarks(progress);
  private final Map<String, ConsumerState> consumers =
      Map.of("a", watermarks.registerConsumer(), "b", watermarks.registerConsumer());
  private boolean fromPayload = true;
  private long watermark = UNBOUNDED;
  private long nowNanos;

  @BeforeEach
  void assignPartitions() {
    doAnswer(call -> watermark = call.<Long>getArgument(1))
        .when(progress)
        .setSourceWatermark(any(), anyLong());
    watermarks.setLimits(5_000 * NANOS_PER_MILLI, 800);
    consumers.forEach((name, consumer) -> consumer.setAssignment(Set.of(name), nowNanos));
  }

  @Test
  void blocksAllRecordsUntilEveryPartitionIsPolled() {
    poll("a", LAGGING, 100);
    assertThat(watermark).isEqualTo(Long.MIN_VALUE);
    assertThat(shouldPause("a")).isTrue();
    assertThat(shouldPause("b")).isFalse();

    poll("b", LAGGING, 70);
    assertThat(watermark).isEqualTo(70 * NANOS_PER_MILLI);
  }

  @Test
  void pausesPartitionsWhileAConsumerJoins() {
    consumers.get("b").setJoining(true, nowNanos);
    poll("a", LAGGING);
    assertThat(shouldPause("a")).isTrue();
  }

  @Test
  void publishesThePrefetchedPositionOnlyUntilTheFirstWrite() {
    when(progress.getMaxWrittenTimestamp()).thenReturn(Long.MIN_VALUE);
    consumers.forEach((name, consumer) -> consumer.setStartPosition(name, 100 * NANOS_PER_MILLI));
    poll("b", CAUGHT_UP);
    poll("a", CAUGHT_UP, 100);
    assertThat(watermark).isEqualTo(100 * NANOS_PER_MILLI);

    when(progress.getMaxWrittenTimestamp()).thenReturn(100 * NANOS_PER_MILLI);
    poll("a", CAUGHT_UP);
    assertThat(watermark).isEqualTo(UNBOUNDED);
  }

  @Test
  void ignoresAPausedPartition() {
    poll("b", PAUSED, 1);
    poll("a", LAGGING, 100);
    assertThat(watermark).isEqualTo(100 * NANOS_PER_MILLI);
  }

  @Test
  void ignoresAnIdlePartitionAfterTheNextLagCheck() {
    poll("a", CAUGHT_UP, 100);
    poll("b", CAUGHT_UP);
    poll("b", CAUGHT_UP);
    poll("a", CAUGHT_UP, 900);
    assertThat(watermark)
        .as("b may have lag since its last check")
        .isEqualTo(100 * NANOS_PER_MILLI);

    poll("b", CAUGHT_UP);
    poll("b", CAUGHT_UP);
    assertThat(watermark).isEqualTo(UNBOUNDED);
  }

  @Test
  void pausesAPartitionAtItsReadAheadLimit() {
    poll("b", LAGGING, 0);
    poll("a", LAGGING, LongStream.range(1, 101).toArray());
    assertThat(shouldPause("a")).isFalse();
    poll("a", LAGGING, 101);
    assertThat(shouldPause("a")).isTrue();
    assertThat(shouldPause("b")).isFalse();

    poll("b", LAGGING, 60);
    assertThat(shouldPause("a")).isFalse();
  }

  @Test
  void backsOffAndThenIgnoresAStalledPartition() {
    poll("b", LAGGING, 0);
    poll("a", LAGGING, 1);
    StringBuilder seconds = new StringBuilder();
    for (int i = 0; i < 42; i++) {
      nowNanos += 1_001 * NANOS_PER_MILLI;
      seconds.append(shouldPause("a") ? 'w' : '.');
    }
    assertThat(seconds).hasToString("wwwww.....wwwww..........wwwww............");

    nowNanos += 30_000 * NANOS_PER_MILLI;
    poll("a", LAGGING, 2);
    assertThat(watermark).isEqualTo(2 * NANOS_PER_MILLI);
  }

  @Test
  void ignoresAnOutlierTimestamp() {
    poll("a", LAGGING, 10_000, 10_001, 999_999_999);
    poll("b", LAGGING, -999_999_999, 20_000, 20_001);
    assertThat(watermark).isEqualTo(10_001 * NANOS_PER_MILLI);
  }

  @Test
  void lowersTheWatermarkByTheDisorderWithinAPartition() {
    poll("b", PAUSED);
    poll("a", LAGGING, 1_000, 1_000, 700, 1_000, 1_000, 1_000, 1_000);
    assertThat(watermark).isEqualTo((1_000 - 450) * NANOS_PER_MILLI);
  }

  @Test
  void limitsOpaquePayloadsToArrivalsBeforeTheReadAhead() {
    fromPayload = false;
    poll("a", LAGGING, 10);
    poll("b", LAGGING, 10);
    when(progress.getMaxArrivedTimestamp()).thenReturn(777L, 888L);
    poll("a", LAGGING, 20);
    poll("a", LAGGING, 30);
    assertThat(watermark).isEqualTo(777);

    poll("b", LAGGING, 20);
    assertThat(watermark).isEqualTo(888);
  }

  @Test
  void resetsTheWatermarkOnSeekAndRemovesItOnClose() {
    poll("a", PAUSED, 5);
    poll("b", LAGGING, 9);
    consumers.get("b").resetPartition("b", nowNanos);
    watermarks.publishWatermark(nowNanos);
    assertThat(consumers.get("b").isUnread("b")).isTrue();
    assertThat(watermark).isEqualTo(Long.MIN_VALUE);

    watermarks.unregisterConsumer(consumers.get("b"));
    watermarks.publishWatermark(nowNanos);
    assertThat(watermark).isEqualTo(UNBOUNDED);
  }

  private void poll(String partition, State state, long... millis) {
    ConsumerState consumer = consumers.get(partition);
    if (millis.length > 0) {
      long[] timestamps = LongStream.of(millis).map(time -> time * NANOS_PER_MILLI).toArray();
      consumer.recordPoll(partition, timestamps, timestamps.length, fromPayload, nowNanos);
    }
    consumer.updateStates(Map.of(partition, state), nowNanos);
    watermarks.publishWatermark(nowNanos);
  }

  private boolean shouldPause(String partition) {
    return consumers.get(partition).findPartitionsToPause(nowNanos).contains(partition);
  }
}
