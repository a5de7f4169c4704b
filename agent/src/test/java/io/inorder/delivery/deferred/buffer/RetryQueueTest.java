package io.inorder.delivery.deferred.buffer;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RetryQueueTest {
  private static final long SECOND_NANOS = 1_000_000_000;

  private final RetryQueue<Integer> retries = new RetryQueue<>();
  private final List<Integer> written = new ArrayList<>();
  private final List<Integer> deadLetters = new ArrayList<>();
  private long nowNanos;

  private void addBatch(int from, int to) {
    retries.add(new RetryQueue.Batch<>(IntStream.range(from, to).boxed().toList(), false));
  }

  private void runAttempts(int maxAttempts, Predicate<List<Integer>> store) {
    for (int i = 0; i < maxAttempts && !retries.isEmpty(); i++) {
      nowNanos += SECOND_NANOS;
      assertThat(retries.isReady(nowNanos)).isTrue();
      List<Integer> batch = retries.getNextBatch().records();
      boolean lastAttempt = retries.isLastAttempt();
      if (store.test(batch)) {
        written.addAll(batch);
        retries.completeAttempt(true);
      } else if (lastAttempt) {
        deadLetters.addAll(batch);
        retries.completeAttempt(false);
      } else {
        retries.failAttempt(WriteFailure.Kind.UNKNOWN, nowNanos);
      }
    }
  }

  @Test
  void deadLettersOnlyThePoisonRecord() {
    addBatch(0, 16);
    runAttempts(100, batch -> !batch.contains(5));

    assertThat(deadLetters).containsExactly(5);
    assertThat(written).hasSize(15).isSorted();
  }

  @Test
  void skipsAdjacentPoisonRecordsInTrials() {
    addBatch(0, 16);
    runAttempts(300, batch -> Collections.disjoint(batch, List.of(5, 6, 7)));

    assertThat(deadLetters).containsExactly(5, 6, 7);
    assertThat(written).hasSize(13).doesNotHaveDuplicates();
  }

  @Test
  void createsNoDeadLetterDuringOutage() {
    for (int failures = 1; failures < 40; failures++) {
      written.clear();
      addBatch(0, 16);
      runAttempts(failures, batch -> false);
      runAttempts(100, batch -> true);

      assertThat(deadLetters).isEmpty();
      assertThat(written).hasSize(16).doesNotHaveDuplicates();
    }
  }

  @Test
  void retriesSingleRecordUntilLaterWriteSucceeds() {
    addBatch(0, 1);
    runAttempts(20, batch -> false);
    assertThat(deadLetters).isEmpty();

    retries.recordLaterWrite();
    runAttempts(1, batch -> false);
    assertThat(deadLetters).containsExactly(0);
  }

  @Test
  void backsOffAfterFailure() {
    addBatch(0, 2);
    retries.failAttempt(WriteFailure.Kind.UNKNOWN, nowNanos);

    assertThat(retries.isReady(nowNanos)).isFalse();
  }
}
