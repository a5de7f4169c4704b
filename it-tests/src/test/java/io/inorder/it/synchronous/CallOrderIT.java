package io.inorder.it.synchronous;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.Polling;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import java.util.stream.IntStream;

/** Concurrent calls whose batches do not overlap are written in timestamp order. */
class CallOrderIT extends AbstractScenarioTest {
  @PipelineSettings(enqueue = true)
  abstract static class OrderedQueue extends QueueScenario {
    @Override
    final void run() throws Exception {
      super.run();
      assertOrderedOnlyWithAgent();
    }
  }

  abstract static class BlockingWriter extends OrderedQueue {
    void write(List<Row> rows) {
      storedRows.addAll(rows);
    }

    @Override
    void processBatch(List<Row> batch) {
      write(batch);
    }
  }

  static final class PlatformThreads extends BlockingWriter {}

  static final class VirtualThreads extends BlockingWriter {
    @Override
    ThreadFactory createThreadFactory() {
      return Thread.ofVirtual().factory();
    }
  }

  @PipelineSettings("window = 2s")
  static final class FixedWindowWithoutEnqueue extends BlockingWriter {}

  static final class VirtualThreadPerCall extends BlockingWriter {
    @Override
    void processBatch(List<Row> batch) {
      assertThat(startThread(Thread.ofVirtual(), () -> write(batch)).result())
          .succeedsWithin(Polling.TIMEOUT);
    }
  }

  @PipelineSettings(enqueue = true, writerClass = ReceiverPerCall.Dao.class)
  static final class ReceiverPerCall extends OrderedQueue {
    record Dao(List<Row> table) {
      void write(String requestId, List<Row> rows) {
        table.addAll(rows);
      }
    }

    @Override
    void processBatch(List<Row> batch) {
      new Dao(storedRows).write("request-" + batch.getFirst().id(), batch);
    }
  }

  static final class GeneratedKeys extends OrderedQueue {
    List<String> write(List<Row> rows) {
      storedRows.addAll(rows);
      return rows.stream().map(row -> "key-" + row.id()).toList();
    }

    @Override
    void processBatch(List<Row> batch) {
      List<Row> reversed = batch.reversed();
      assertThat(write(reversed))
          .isEqualTo(reversed.stream().map(row -> "key-" + row.id()).toList());
    }
  }

  /**
   * The write happens after the method returns, so the turn must last until the stage completes.
   */
  static final class CompletionStageWriter extends OrderedQueue {
    CompletionStage<Integer> write(List<Row> rows) {
      Executor delayed =
          CompletableFuture.delayedExecutor(rows.getFirst().id() % 2 == 0 ? 8 : 0, MILLISECONDS);
      return CompletableFuture.supplyAsync(
          () -> {
            storedRows.addAll(rows);
            return rows.size();
          },
          delayed);
    }

    @Override
    void processBatch(List<Row> batch) {
      assertThat(write(batch).toCompletableFuture().join()).isEqualTo(batch.size());
    }
  }

  /** Without the agent, at least every third batch is overtaken. */
  static final class LearnedWindowWithoutEnqueue extends QueueScenario {
    void write(List<Row> rows) {
      storedRows.addAll(rows);
    }

    @Override
    void processBatch(List<Row> batch) {
      write(batch);
    }

    @Override
    void run() throws Exception {
      super.run();
      long regressionCount = measureStoredOrder().adjacentRegressions();
      assertThat(regressionCount < BATCH_COUNT / 6)
          .as("%d regressions in %d batches", regressionCount, BATCH_COUNT)
          .isEqualTo(WITH_AGENT);
    }
  }

  /** All calls are started at once, newest first, each on its own virtual thread. */
  @PipelineSettings(enqueue = true)
  static final class ManyWaitingVirtualThreads extends Scenario {
    void write(Row row) {
      storedRows.add(row);
    }

    @Override
    void run() throws Exception {
      List<Row> rows = createRows(IntStream.range(0, 500).toArray());
      rows.forEach(this::enqueue);
      joinAll(
          rows.reversed().stream()
              .map(row -> startThread(Thread.ofVirtual(), () -> write(row)))
              .toList());
      assertStoredOnce(rows.size());
      assertOrderedOnlyWithAgent();
    }
  }
}
