package io.inorder.order;

import static io.inorder.order.ProducerProgress.DISCOVERY_NANOS;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ProducerProgressTest {
  private static final long MILLIS = 1_000_000;

  private final InFlightTracker tracker = new InFlightTracker(1024, 50 * MILLIS, 5000 * MILLIS);
  private long nowNanos = 1000 * MILLIS;
  private long sequence;

  @BeforeEach
  void discoverTwoProducers() {
    enqueue(1, nowNanos);
    enqueue(2, nowNanos);
    assertThat(getEnqueuedTimestampAfter(30)).as("before discovery").isLessThan(0);
    nowNanos += DISCOVERY_NANOS;
  }

  @Test
  void shortensMinimumHoldOnceAllProducersHavePassed() {
    long timestamp = nowNanos;
    enqueue(1, timestamp);
    enqueue(2, timestamp + 1);

    assertThat(getEnqueuedTimestampAfter(15)).isLessThan(timestamp);
    assertThat(getEnqueuedTimestampAfter(2)).isEqualTo(timestamp);
  }

  @Test
  void keepsWholeHoldForProducerThatHasNotPassed() {
    long timestamp = nowNanos;
    enqueue(1, timestamp);

    assertThat(getEnqueuedTimestampAfter(45)).isLessThan(timestamp);
    assertThat(getEnqueuedTimestampAfter(60)).isEqualTo(timestamp);
  }

  @Test
  void keepsWholeHoldAfterProducerEnqueuesOutOfOrder() {
    long timestamp = nowNanos;
    enqueue(1, timestamp);
    enqueue(1, timestamp - 1);
    enqueue(1, timestamp);
    enqueue(2, timestamp);

    assertThat(getEnqueuedTimestampAfter(45)).isLessThan(timestamp);
  }

  @Test
  void keepsWholeHoldAfterNewProducerAppears() {
    long timestamp = nowNanos;
    for (long threadId = 1; threadId <= 3; threadId++) {
      enqueue(threadId, timestamp);
    }

    assertThat(getEnqueuedTimestampAfter(45)).isLessThan(timestamp);
  }

  private void enqueue(long threadId, long timestamp) {
    tracker.addProducerProgress(threadId, timestamp);
    tracker.addEnqueue(timestamp, sequence, (int) sequence++, nowNanos, nowNanos);
  }

  private long getEnqueuedTimestampAfter(long millis) {
    nowNanos += millis * MILLIS;
    return tracker.takeSnapshot(SortKey.START, nowNanos).enqueuedThrough().timestamp();
  }
}
