package io.inorder.it.synchronous;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.stream.IntStream;

/** Applications in which one call can finish only after another has started. */
class CallDependenciesIT extends AbstractScenarioTest {
  /** If each call waited for the default max-window, a scenario would time out. */
  private static final int CALL_COUNT = 60;

  abstract static class PlainWriter extends Scenario {
    void write(List<Row> rows) {
      storedRows.addAll(rows);
    }
  }

  /** One thread sends several writes before the flush that completes their futures. */
  static final class PipelinedFutures extends Scenario {
    private final Queue<Runnable> unflushedWrites = new ConcurrentLinkedQueue<>();

    CompletableFuture<Void> write(List<Row> rows) {
      return CompletableFuture.runAsync(() -> storedRows.addAll(rows), unflushedWrites::add);
    }

    @Override
    void run() {
      for (int id = 0; id < CALL_COUNT; id += 2) {
        CompletableFuture<Void> both =
            CompletableFuture.allOf(write(createRows(id)), write(createRows(id + 1)));
        unflushedWrites.forEach(Runnable::run);
        unflushedWrites.clear();
        assertThat(both).isCompleted();
      }
      assertStoredOnce(CALL_COUNT);
    }
  }

  /** The thread that makes the calls also completes their futures. */
  static final class SingleThreadedEventLoop extends Scenario {
    private final ScheduledExecutorService eventLoop = Executors.newSingleThreadScheduledExecutor();

    CompletableFuture<Void> write(List<Row> rows) {
      return CompletableFuture.runAsync(
          () -> storedRows.addAll(rows),
          CompletableFuture.delayedExecutor(5, MILLISECONDS, eventLoop));
    }

    @Override
    void run() throws InterruptedException {
      try (eventLoop) {
        List<CompletableFuture<Void>> results = new ArrayList<>();
        for (Row row : createRows(IntStream.range(0, CALL_COUNT).toArray())) {
          results.add(
              CompletableFuture.completedFuture(List.of(row))
                  .thenComposeAsync(this::write, eventLoop));
          Thread.sleep(2);
        }
        results.forEach(CompletableFuture::join);
      }
      assertStoredOnce(CALL_COUNT);
    }
  }

  static final class WriteFromCompletionCallback extends Scenario {
    CompletableFuture<Boolean> write(List<Row> rows) {
      return CompletableFuture.supplyAsync(
          () -> storedRows.addAll(rows), CompletableFuture.delayedExecutor(2, MILLISECONDS));
    }

    private CompletableFuture<Boolean> writeFrom(int id) {
      return id == CALL_COUNT
          ? CompletableFuture.completedFuture(true)
          : write(createRows(id)).thenCompose(_ -> writeFrom(id + 1));
    }

    @Override
    void run() {
      assertThat(writeFrom(0).join()).isTrue();
      assertStoredOnce(CALL_COUNT);
    }
  }

  static final class CancelledFuture extends Scenario {
    private final List<CompletableFuture<Void>> requests = new CopyOnWriteArrayList<>();

    CompletableFuture<Void> write(List<Row> rows) {
      requests.add(new CompletableFuture<>());
      return requests.getLast();
    }

    @Override
    void run() {
      for (int id = 0; id < CALL_COUNT; id++) {
        write(createRows(id)).cancel(true);
      }
      assertThat(requests).hasSize(CALL_COUNT).allMatch(CompletableFuture::isCancelled);
    }
  }

  /** The writer splits its batch and waits for nested calls on other threads. */
  static final class NestedCallsOnOtherThreads extends Scenario {
    void write(List<Row> rows) throws InterruptedException, ExecutionException {
      if (rows.size() == 1) {
        storedRows.addAll(rows);
      } else {
        runConcurrently(rows.size(), index -> write(List.of(rows.get(index))));
      }
    }

    @Override
    void run() throws Exception {
      for (int id = 0; id < CALL_COUNT; id += 2) {
        write(createRows(id, id + 1));
      }
      assertStoredOnce(CALL_COUNT);
    }
  }

  /** The writer has its own group commit, which needs two concurrent calls. */
  static final class WriterWaitsForSecondCall extends Scenario {
    private final CyclicBarrier groupCommit = new CyclicBarrier(2);

    void write(List<Row> rows) throws Exception {
      groupCommit.await();
      storedRows.addAll(rows);
    }

    @Override
    void run() throws Exception {
      runConcurrently(
          2,
          thread -> {
            for (int id = thread; id < CALL_COUNT; id += 2) {
              write(createRows(id));
            }
          });
      assertStoredOnce(CALL_COUNT);
    }
  }

  /** The caller that has the turn may wait for a row lock of a waiting caller's transaction. */
  static final class RowLockHeldByWaitingCaller extends Scenario {
    void write(Connection connection, List<Row> rows) throws SQLException {
      TestDatabase.execute(connection, "MERGE INTO item VALUES (0, 'counter')");
      storedRows.addAll(rows);
    }

    @Override
    void run() throws Exception {
      try (HikariDataSource pool = TestDatabase.createPool("rowlock", 2)) {
        runConcurrently(
            2,
            thread -> {
              try (Connection connection = pool.getConnection()) {
                // A deadlock would last for max-window, and fail the transaction.
                TestDatabase.execute(connection, "SET LOCK_TIMEOUT 4000");
                connection.setAutoCommit(false);
                for (int id = 2 * thread; id < CALL_COUNT; id += 4) {
                  write(connection, createRows(id));
                  write(connection, createRows(CALL_COUNT + id));
                  connection.commit();
                }
              }
            });
      }
      assertStoredOnce(CALL_COUNT);
    }
  }

  /** A synchronized writer's caller owns the monitor while it waits. */
  @PipelineSettings(enqueue = true)
  static final class SynchronizedWriter extends QueueScenario {
    synchronized void write(List<Row> rows) {
      storedRows.addAll(rows);
    }

    @Override
    void processBatch(List<Row> batch) {
      write(batch);
    }
  }

  /** The older records are queued behind the blocked workers. */
  @PipelineSettings(enqueue = true)
  static final class LifoQueue extends PlainWriter {
    @Override
    void run() throws Exception {
      List<Row> rows = createRows(IntStream.range(0, CALL_COUNT).toArray());
      rows.forEach(this::enqueue);
      Queue<Row> queue = new ConcurrentLinkedQueue<>(rows.reversed());
      runConcurrently(
          3,
          _ -> {
            for (Row row = queue.poll(); row != null; row = queue.poll()) {
              write(List.of(row));
            }
          });
      assertStoredOnce(CALL_COUNT);
    }
  }

  /** Each request has its own thread, and a filter drops one of its two enqueued records. */
  @PipelineSettings(enqueue = true)
  static final class EnqueuedRecordsFiltered extends PlainWriter {
    @Override
    void run() throws Exception {
      for (int id = 0; id < CALL_COUNT; id++) {
        List<Row> rows = createRows(2 * id, 2 * id + 1);
        rows.forEach(this::enqueue);
        startThread(Thread.ofVirtual(), () -> write(rows.subList(1, 2))).join();
      }
      assertStoredOnce(CALL_COUNT);
    }
  }

  /** Sequential requests, each on a new thread, so no second caller can ever arrive. */
  static final class SequentialThreadPerRequest extends PlainWriter {
    @Override
    void run() throws Exception {
      for (Row row : createRows(IntStream.range(0, 10 * CALL_COUNT).map(id -> id ^ 1).toArray())) {
        startThread(Thread.ofVirtual(), () -> write(List.of(row))).join();
      }
      assertStoredOnce(10 * CALL_COUNT);
    }
  }

  static final class ErrorReleasesTurn extends Scenario {
    private final Error error = new StackOverflowError();

    void write(List<Row> rows) {
      if (!rows.isEmpty()) {
        throw error;
      }
    }

    @Override
    void run() throws Exception {
      runConcurrently(
          2,
          thread -> {
            for (int id = thread; id < CALL_COUNT; id += 2) {
              List<Row> rows = createRows(id + 1, id);
              assertThat(catchThrowable(() -> write(rows)))
                  .isSameAs(error)
                  .hasNoSuppressedExceptions();
            }
          });
    }
  }

  /** A call with a timestamp one year ahead must not wait behind newer calls for ever. */
  static final class FutureTimestampAmongBusyCallers extends Scenario {
    void write(List<Row> rows) throws InterruptedException {
      Thread.sleep(1);
    }

    @Override
    void run() throws Exception {
      Task outlier =
          startThread(() ->
              write(
                  List.of(
                      new Row(
                          0, System.currentTimeMillis() + Duration.ofDays(365).toMillis(), ""))));
      runConcurrently(
          3,
          thread -> {
            while (!outlier.result().isDone()) {
              write(List.of(new Row(thread, System.currentTimeMillis(), "")));
            }
          });
      outlier.join();
    }
  }
}
