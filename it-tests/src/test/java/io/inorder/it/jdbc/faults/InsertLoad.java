package io.inorder.it.jdbc.faults;

import com.zaxxer.hikari.HikariDataSource;
import io.inorder.it.support.Polling;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * Workers that insert through a pool until they are stopped, half of them in explicit transactions.
 * Each call's id is printed after {@link #ACKNOWLEDGED} or {@link #FAILED}; none is retried.
 */
final class InsertLoad {
  static final String ACKNOWLEDGED = "ACKNOWLEDGED ";
  static final String FAILED = "FAILED ";
  static final int WORKER_COUNT = 6;

  /** On PostgreSQL, a group of three or more calls uses binary arrays. */
  static final int ROW_COUNT = 12;

  private static final List<Thread> WORKERS = new ArrayList<>();
  private static final AtomicLong LAST_CALL_ID = new AtomicLong();
  private static HikariDataSource pool;
  private static volatile boolean isStopped;

  void startWorkers(String url, String poolSize) {
    pool = new HikariDataSource();
    pool.setJdbcUrl(url);
    pool.setMaximumPoolSize(Integer.parseInt(poolSize));
    pool.setConnectionTimeout(Polling.TIMEOUT.toMillis());
    isStopped = false;
    for (int i = 0; i < WORKER_COUNT; i++) {
      int index = i;
      WORKERS.add(Thread.ofPlatform().daemon().start(() -> insertCalls(index)));
    }
  }

  void stopWorkers() throws InterruptedException {
    isStopped = true;
    while (!WORKERS.isEmpty()) {
      WORKERS.removeLast().join();
    }
    pool.close();
  }

  private static void insertCalls(int workerIndex) {
    Random random = new Random(workerIndex);
    while (!isStopped) {
      long callId = LAST_CALL_ID.incrementAndGet();
      try (Connection connection = pool.getConnection()) {
        connection.setAutoCommit(workerIndex % 2 == 0);
        EventTable.commitCall(connection, callId, ROW_COUNT, Instant.now());
        System.out.println(ACKNOWLEDGED + callId);
      } catch (SQLException | RuntimeException | AssertionError failure) {
        System.out.println(FAILED + callId + " " + failure);
      }
      LockSupport.parkNanos(random.nextLong(5_000_000));
    }
  }
}
