package io.inorder.it.synchronous;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.zaxxer.hikari.HikariDataSource;
import io.inorder.metrics.Metric;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import org.junit.jupiter.api.Test;

/** Waiting for a turn causes no deadlock, and no stall that repeats on every call. */
class WaitingIT extends AbstractScenarioTest {
  /** The worker with the oldest batch may need a connection that waiting callers hold. */
  abstract static class SmallPool extends QueueScenario {
    private final HikariDataSource pool = TestDatabase.createPool(getClass().getSimpleName(), 2);

    void write(Connection connection, List<Row> rows) throws SQLException {
      TestDatabase.insertRows(connection, rows);
      storedRows.addAll(rows);
    }

    @Override
    void processBatch(List<Row> batch) throws SQLException {
      try (Connection connection = pool.getConnection()) {
        connection.setAutoCommit(false);
        write(connection, batch);
        connection.commit();
      }
    }

    @Override
    void run() throws Exception {
      try (pool) {
        super.run();
        try (Connection connection = pool.getConnection()) {
          assertThat(TestDatabase.queryRows(connection)).hasSameSizeAs(storedRows);
        }
      }
    }
  }

  static final class SmallPoolWithoutEnqueue extends SmallPool {}

  @PipelineSettings(enqueue = true)
  static final class SmallPoolWithEnqueue extends SmallPool {}

  @PipelineSettings(enqueue = true)
  static final class MonitorHeldAcrossCall extends QueueScenario {
    void write(List<Row> rows) {
      storedRows.addAll(rows);
    }

    @Override
    synchronized void processBatch(List<Row> batch) {
      write(batch);
    }
  }

  /** The caller that has the turn may need the lock that a waiting caller holds. */
  @PipelineSettings(enqueue = true)
  static final class WritersLockHeldBySomeCallers extends QueueScenario {
    private final ReentrantLock lock = new ReentrantLock();

    void write(List<Row> rows) {
      lock.lock();
      try {
        storedRows.addAll(rows);
      } finally {
        lock.unlock();
      }
    }

    @Override
    void processBatch(List<Row> batch) {
      if (batch.getFirst().id() % 2 == 0) {
        write(batch);
        return;
      }
      lock.lock();
      try {
        write(batch);
      } finally {
        lock.unlock();
      }
    }
  }

  @PipelineSettings(enqueue = true)
  static final class RecursiveWriter extends QueueScenario {
    void write(List<Row> rows) {
      storedRows.add(rows.getFirst());
      if (rows.size() > 1) {
        write(rows.subList(1, rows.size()));
      }
    }

    @Override
    void processBatch(List<Row> batch) {
      write(batch);
    }
  }

  @Test
  void countsRecordsOfNestedCallsOnce() {
    assertThat(readStatus(RecursiveWriter.class).get(Metric.RECORDS_OUT).intValue())
        .isEqualTo(QueueScenario.BATCH_COUNT * QueueScenario.BATCH_SIZE);
  }

  /** With this max-window, only the interrupt can end the wait. */
  @PipelineSettings({"window = 10ms", "max-window = 10m"})
  static final class InterruptedWaiter extends BlockedWriterScenario {
    @Override
    void runWhileBlocked() throws Exception {
      AtomicBoolean interrupted = new AtomicBoolean();
      CountDownLatch interruptSent = new CountDownLatch(1);
      Task waiter =
          startThread(() -> {
            write(createRows(1));
            interrupted.set(catchThrowable(interruptSent::await) instanceof InterruptedException);
          });
      waiter.awaitIdle();
      waiter.thread().interrupt();
      interruptSent.countDown();
      waiter.join();
      assertThat(interrupted).as("interrupt status after the call").isTrue();
      assertThat(getStoredIds()).containsExactly(1);
    }
  }

  @PipelineSettings({"window = 10ms", "max-window = 10m"})
  static final class InterruptedBeforeCall extends BlockedWriterScenario {
    @Override
    void runWhileBlocked() throws InterruptedException {
      Thread.currentThread().interrupt();
      write(createRows(1));
      assertThat(Thread.interrupted()).as("interrupt status after the call").isTrue();
      assertThat(getStoredIds()).containsExactly(1);
    }
  }

  /** If each of these calls waited for max-window, the scenario would time out. */
  @PipelineSettings("max-window = 1s")
  static final class HungWriter extends BlockedWriterScenario {
    @Override
    void runWhileBlocked() throws InterruptedException {
      for (int id = 1; id <= 200; id++) {
        write(createRows(id));
      }
      assertStoredOnce(200);
    }
  }
}
