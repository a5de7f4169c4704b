package io.inorder.it.jdbc.deferred;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * Three threads insert numbered rows into {@code events} until standard input ends: in batches, in
 * transactions, and singly. Prints {@code ACK first count} after each commit, {@code HEAP bytes}
 * for each line of input, and at the end {@code STORED count}. A thread reconnects after a failure,
 * and repeats no row.
 */
public final class InsertLoad {
  static final String TABLE = "events";

  private final String url;
  private final AtomicLong nextNumber;
  private final long rowsPerSecond;
  private final boolean printsAcknowledgments = !Boolean.getBoolean("quiet");
  private volatile boolean finished;

  private InsertLoad(String url, long firstNumber, long rowsPerSecond) {
    this.url = url;
    this.nextNumber = new AtomicLong(firstNumber);
    this.rowsPerSecond = rowsPerSecond;
  }

  /** With a rate of 0, it only connects and counts the rows. */
  public static void main(String[] arguments) throws Exception {
    var load =
        new InsertLoad(arguments[0], Long.parseLong(arguments[1]), Long.parseLong(arguments[2]));
    try (ExecutorService threads = Executors.newCachedThreadPool();
        var input = new BufferedReader(new InputStreamReader(System.in, UTF_8))) {
      if (load.rowsPerSecond > 0) {
        threads.execute(() -> load.insertRows(50, /* autoCommit= */ true, 0.6));
        threads.execute(() -> load.insertRows(10, /* autoCommit= */ false, 0.35));
        threads.execute(() -> load.insertRows(1, /* autoCommit= */ true, 0.05));
      }
      while (input.readLine() != null) {
        System.gc();
        System.out.println(
            "HEAP " + ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed());
      }
      load.finished = true;
    }
    System.out.println("INSERTED " + (load.nextNumber.get() - Long.parseLong(arguments[1])));
    try (Connection connection = DriverManager.getConnection(load.url)) {
      System.out.println(
          "STORED " + Rows.queryNumbers(connection, "select count(*) from " + TABLE).getFirst());
    }
  }

  private void insertRows(int batchSize, boolean autoCommit, double rateFraction) {
    long intervalNanos = (long) (1e9 * batchSize / (rateFraction * rowsPerSecond));
    while (!finished) {
      try (Connection connection = DriverManager.getConnection(url);
          PreparedStatement statement = connection.prepareStatement(Rows.createInsert(TABLE))) {
        connection.setAutoCommit(autoCommit);
        for (long dueNanos = System.nanoTime(); !finished; dueNanos += intervalNanos) {
          LockSupport.parkNanos(dueNanos - System.nanoTime());
          insertBatch(connection, statement, batchSize);
        }
      } catch (SQLException failure) {
        System.out.println("FAILED " + failure.getSQLState());
        LockSupport.parkNanos(200_000_000);
      }
    }
  }

  private void insertBatch(Connection connection, PreparedStatement statement, int batchSize)
      throws SQLException {
    long first = nextNumber.getAndAdd(batchSize);
    for (long number = first; number < first + batchSize; number++) {
      statement.setLong(1, number);
      statement.setTimestamp(2, Timestamp.from(Instant.now()));
      if (batchSize == 1) {
        statement.executeUpdate();
      } else {
        statement.addBatch();
      }
    }
    statement.executeBatch();
    if (!connection.getAutoCommit()) {
      connection.commit();
    }
    if (printsAcknowledgments) {
      System.out.println("ACK " + first + " " + batchSize);
    }
  }
}
