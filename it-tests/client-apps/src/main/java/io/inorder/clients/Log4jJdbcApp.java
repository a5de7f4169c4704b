package io.inorder.clients;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.Executors;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;

/** Four threads log through Log4j's JDBC appender, whose lock is not fair. */
public final class Log4jJdbcApp {
  private static final Duration NETWORK_LATENCY = Duration.ofMillis(1);
  private static final Duration LOG_INTERVAL = Duration.ofMillis(20);
  private static final EventDao DAO = new EventDao();

  private Log4jJdbcApp() {}

  static void main() {
    Logger log = LogManager.getLogger("events");
    try (var executor = Executors.newFixedThreadPool(Workload.THREAD_COUNT)) {
      for (int threadIndex = 0; threadIndex < Workload.THREAD_COUNT; threadIndex++) {
        int firstId = threadIndex * Workload.BATCH_COUNT;
        executor.execute(() -> logEvents(log, firstId));
      }
    }
    LogManager.shutdown();
    Workload.printRows("events", DAO.findAll());
  }

  /** The connection factory that log4j2-jdbc.xml names. */
  public static Connection getConnection() throws SQLException {
    Workload.sleep(NETWORK_LATENCY);
    return DAO.getDataSource().getConnection();
  }

  /** Logs in bursts, during which a thread can reacquire the lock ahead of a waiting one. */
  private static void logEvents(Logger log, int firstId) {
    for (int id = firstId; id < firstId + Workload.BATCH_COUNT; id++) {
      log.info("{}", id);
      if (id % Workload.BATCH_SIZE == 0) {
        Workload.sleep(LOG_INTERVAL);
      }
    }
  }
}
