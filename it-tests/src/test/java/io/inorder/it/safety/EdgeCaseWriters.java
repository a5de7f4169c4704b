package io.inorder.it.safety;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Scanner;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

/** The applications of {@link EdgeCaseWritersIT}. */
final class EdgeCaseWriters {
  private static final long START_MILLIS = System.currentTimeMillis() - 60_000;

  record Row(int id, long time) {
    Row(int id) {
      this(id, START_MILLIS + id);
    }
  }

  private EdgeCaseWriters() {}

  private static void store(Object writer, List<Row> rows) {
    rows.forEach(
        row -> System.out.println("STORED " + writer.getClass().getSimpleName() + " " + row.id));
  }

  /** One thread flushes periodically, with or without rows. */
  static final class PeriodicFlush {
    private final AtomicInteger activeCallCount = new AtomicInteger();
    private final CountDownLatch deferred = new CountDownLatch(1);

    void write(List<Row> rows) throws InterruptedException {
      if (activeCallCount.incrementAndGet() > 1) {
        System.out.println("OVERLAP");
      }
      if (Thread.currentThread().getName().startsWith("inorder-")) {
        System.out.println("DEFERRED");
        deferred.countDown();
        Thread.sleep(300);
      }
      store(this, rows);
      activeCallCount.decrementAndGet();
    }

    void run() throws InterruptedException {
      write(List.of(new Row(1)));
      write(List.of(new Row(3), new Row(2)));
      deferred.await();
      write(List.of());
    }
  }

  static final class OwnConnection {
    private Connection connection = connect();

    private static Connection connect() {
      try {
        return DriverManager.getConnection(
            "jdbc:h2:mem:;DB_CLOSE_ON_EXIT=FALSE;INIT=CREATE TABLE t (id INT)");
      } catch (SQLException e) {
        throw new IllegalStateException(e);
      }
    }

    void write(List<Row> rows) throws SQLException {
      try (Statement insert = connection.createStatement()) {
        for (Row row : rows) {
          insert.executeUpdate("INSERT INTO t VALUES (" + row.id + ")");
        }
      }
    }

    private void rollBack(int id) throws SQLException {
      connection.setAutoCommit(false);
      write(List.of(new Row(id)));
      connection.rollback();
      connection.setAutoCommit(true);
    }

    private void printTable(String name) throws SQLException, InterruptedException {
      Thread.sleep(700);
      List<Integer> ids = new ArrayList<>();
      try (Statement query = connection.createStatement();
          ResultSet rows = query.executeQuery("SELECT id FROM t")) {
        while (rows.next()) {
          ids.add(rows.getInt(1));
        }
      }
      System.out.println("TABLE " + name + " " + ids);
    }

    static void run() throws SQLException, InterruptedException {
      var first = new OwnConnection();
      first.write(List.of(new Row(1)));
      first.printTable("first");

      var second = new OwnConnection();
      second.rollBack(2);
      second.write(List.of(new Row(3)));
      second.rollBack(4);
      second.printTable("second");

      first.connection = connect();
      first.write(List.of(new Row(5)));
      first.rollBack(6);
      first.printTable("reconnected");
    }
  }

  static final class LocksInside {
    private boolean closed;

    void write(List<Row> rows) {
      synchronized (this) {
        if (closed) {
          throw new IllegalStateException("closed");
        }
        store(this, rows);
      }
    }

    synchronized void close() {
      closed = true;
    }

    void run() {
      write(List.of(new Row(1)));
      write(List.of(new Row(3), new Row(2)));
      close();
    }
  }

  record TwoStores(String name) {
    void write(List<Row> rows) {
      rows.forEach(row -> System.out.println("STORED " + name + " " + row.id));
    }

    public static void main(String[] arguments) {
      int id = Integer.getInteger("id", 1);
      for (String name : System.getProperty("order").split(",", -1)) {
        new TwoStores(name).write(List.of(new Row(id++)));
      }
    }
  }

  /** Takes one row per call. */
  static final class FailsOnce {
    private boolean failed;

    void write(Row row) {
      if (row.id == 4 && !failed) {
        failed = true;
        System.out.println("FAILED");
        throw new IllegalStateException("busy");
      }
      store(this, List.of(row));
    }

    void run() {
      for (int id : new int[] {1, 3, 2, 5, 4}) {
        write(new Row(id));
      }
    }
  }

  /** Writes the ids from standard input, and always fails on id 13. */
  static final class Poisoned {
    void write(List<Row> rows) {
      if (rows.contains(new Row(13))) {
        System.out.println("FAILED");
        throw new IllegalStateException("id 13 is rejected");
      }
      store(this, rows);
    }

    public static void main(String[] arguments) {
      var dao = new Poisoned();
      try (var input = new Scanner(System.in, UTF_8)) {
        while (input.hasNextInt()) {
          dao.write(List.of(new Row(input.nextInt())));
        }
      }
    }
  }
}
