package io.inorder.bench.jdbc;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Instant;

/**
 * The application of {@link DiscoveryBenchmark}, which does nothing but insert. For each line
 * {@code BATCH_SIZE ROW_COUNT} on standard input, it prints the CPU time of those inserts, that of
 * the agent's threads so far, and the clock.
 */
public final class DiscoveryLoad {
  private DiscoveryLoad() {}

  static void main(String[] arguments) throws SQLException {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    try (Connection connection = DriverManager.getConnection(arguments[0])) {
      connection.setAutoCommit(false);
      for (String line; (line = IO.readln()) != null; ) {
        String[] fields = line.split(" ", -1);
        long startNanos = threads.getCurrentThreadCpuTime();
        insertRows(connection, Integer.parseInt(fields[0]), Integer.parseInt(fields[1]));
        long insertNanos = threads.getCurrentThreadCpuTime() - startNanos;
        long agentNanos =
            Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("inorder"))
                .mapToLong(thread -> threads.getThreadCpuTime(thread.threadId()))
                .sum();
        IO.println("RESULT " + insertNanos + " " + agentNanos + " " + System.nanoTime());
      }
    }
  }

  private static void insertRows(Connection connection, int batchSize, int rowCount)
      throws SQLException {
    String sql =
        "insert into orders" + batchSize + " (num, amount, note, created_at) values (?, ?, ?, ?)";
    for (int row = 0; row < rowCount; ) {
      try (PreparedStatement insert = connection.prepareStatement(sql)) {
        for (int end = row + batchSize; row < end; row++) {
          insert.setLong(1, row);
          insert.setBigDecimal(2, BigDecimal.valueOf(row, 2));
          insert.setString(3, "an order of the benchmark");
          insert.setTimestamp(4, Timestamp.from(Instant.now()));
          if (batchSize == 1) {
            insert.executeUpdate();
          } else {
            insert.addBatch();
          }
        }
        if (batchSize > 1) {
          insert.executeBatch();
        }
      }
    }
    connection.commit();
  }
}
