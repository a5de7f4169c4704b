package io.inorder.it.jdbc;

import io.inorder.it.support.Database;
import io.inorder.it.support.Polling;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Four workers collect batches from one FIFO queue at the same time, so that the batches overlap. A
 * poller follows the table by id. Prints the outcome as {@code RESULT table behind missed}.
 */
public final class OrderLoad {
  private static final int WORKER_COUNT = 4;
  private static final int BATCH_SIZE = 25;
  private static final Order END = new Order(-1, Instant.MAX);

  /** How a worker inserts a batch. */
  enum Style {
    /** {@code addBatch} under auto-commit. */
    BATCH,

    /** {@code addBatch}, then {@code commit}. */
    TRANSACTION,

    /** One {@code executeUpdate} for each row, then {@code commit}. */
    ROWS_IN_TRANSACTION,

    /** One statement with a row of parameters for each row. */
    MULTI_ROW,

    /** One row a call, under auto-commit. */
    SINGLE_ROW,

    /** Batches of one row with generated keys, committed a little later. */
    GENERATED_KEYS
  }

  record Order(long number, Instant createdAt) {}

  private final BlockingQueue<Order> queue = new LinkedBlockingQueue<>();
  private volatile boolean finished;
  private volatile long lastPolledId;
  private String url;
  private String table;
  private Style style;
  private int rowCount;
  private boolean hasAgent;

  /**
   * Runs the comma-separated {@code loads}, each {@code table:style:entry}. They mostly wait, so
   * they run concurrently, except those with the entry {@code writer}, which share a pipeline.
   */
  static void runAll(String url, String hasAgent, String loads) throws Exception {
    try (ExecutorService threads = Executors.newCachedThreadPool()) {
      List<Future<?>> results = new ArrayList<>();
      for (String specification : loads.split(",", -1)) {
        String[] fields = specification.split(":", -1);
        OrderLoad load = new OrderLoad();
        load.url = url;
        load.hasAgent = Boolean.parseBoolean(hasAgent);
        load.table = fields[0];
        load.style = Style.valueOf(fields[1]);
        results.add(
            threads.submit(() -> {
              load.run(fields[2]);
              return null;
            }));
      }
      for (Future<?> result : results) {
        result.get();
      }
    }
  }

  /** With an {@code entry} that ends in {@code writer}, the workers call a writer method. */
  private void run(String entry) throws Exception {
    // One commit for each row, one at a time, must not overload a slow machine.
    rowCount = hasSingleRows() ? 120 : 600;
    Database database = Database.forUrl(url);
    Database.execute(
        url,
        "create table %s (id %s primary key, num bigint not null, created_at %s not null)"
            .formatted(table, database.getIdentityType(), database.getTimestampType()));
    // A pooled thread would outlive its worker, and the last batches would wait for it.
    try (ExecutorService threads = Executors.newThreadPerTaskExecutor(Thread::new)) {
      Future<Set<Long>> polled = threads.submit(this::pollTable);
      List<Future<?>> workers = new ArrayList<>();
      for (int i = 0; i < WORKER_COUNT; i++) {
        Connection connection = DriverManager.getConnection(url);
        workers.add(threads.submit((Callable<?>) () -> consumeOrders(connection, entry)));
      }
      try {
        produceOrders(entry, workers);
        for (Future<?> worker : workers) {
          worker.get();
        }
      } finally {
        finished = true;
      }
      System.out.println(
          "RESULT " + table + " " + countRowsBehind() + " " + (rowCount - polled.get().size()));
    }
  }

  private boolean hasSingleRows() {
    return style == Style.GENERATED_KEYS || style == Style.SINGLE_ROW;
  }

  private void produceOrders(String entry, List<Future<?>> workers) {
    for (int number = 0; number < rowCount; number++) {
      Order order = new Order(number, Instant.now());
      switch (entry) {
        case "enqueue" -> enqueueForTable(order);
        case "writer" -> enqueueForWriter(order);
        default -> queue.add(order);
      }
      // Without a backlog, the workers receive orders alternately however they are scheduled.
      do {
        LockSupport.parkNanos(300_000);
      } while (number < rowCount / 2
          && !queue.isEmpty()
          && workers.stream().noneMatch(Future::isDone));
    }
    queue.addAll(Collections.nCopies(WORKER_COUNT, END));
  }

  void enqueueForTable(Order order) {
    queue.add(order);
  }

  void enqueueForWriter(Order order) {
    queue.add(order);
  }

  private Void consumeOrders(Connection connection, String entry) throws Exception {
    try (connection) {
      connection.setAutoCommit(
          style == Style.BATCH || style == Style.MULTI_ROW || style == Style.SINGLE_ROW);
      for (boolean hasEnded = false; !hasEnded; ) {
        List<Order> batch = new ArrayList<>();
        while (!hasEnded && batch.size() < (hasSingleRows() ? 1 : BATCH_SIZE)) {
          Order order = queue.poll(1, TimeUnit.MINUTES);
          hasEnded = END.equals(order);
          if (!hasEnded) {
            batch.add(order);
          }
        }
        if (batch.isEmpty()) {
          continue;
        }
        switch (entry) {
          case "writer" -> saveOrders(connection, batch);
          case "batch-writer" -> saveBatch(connection, batch);
          case "key-writer" -> saveWithKeys(connection, batch);
          case "lock" -> {
            Thread.sleep(batch.getFirst().number() % 10 == 0 ? 10 : 0);
            saveOrdersUnderLock(connection, batch);
          }
          default -> insertOrders(connection, batch);
        }
        if (style == Style.GENERATED_KEYS && batch.getFirst().number() % 50 == 0) {
          delayCommit(connection, batch.getFirst());
        }
        if (!connection.getAutoCommit()) {
          connection.commit();
        }
      }
    }
    return null;
  }

  /**
   * Lets the poller read a later row first. The agent prevents that, so there the delay is fixed.
   */
  private void delayCommit(Connection connection, Order order) throws Exception {
    if (hasAgent) {
      Thread.sleep(20);
      return;
    }
    try (Statement query = connection.createStatement();
        ResultSet row =
            query.executeQuery("select id from " + table + " where num = " + order.number())) {
      row.next();
      long id = row.getLong(1);
      Polling.await("a poll past id " + id).until(() -> id == rowCount || lastPolledId > id);
    }
  }

  void saveOrders(Connection connection, List<Order> orders) throws SQLException {
    insertOrders(connection, orders);
  }

  void saveBatch(Connection connection, List<Order> orders) throws SQLException {
    insertOrders(connection, orders);
  }

  void saveWithKeys(Connection connection, List<Order> orders) throws SQLException {
    insertOrders(connection, orders);
  }

  void saveOrdersUnderLock(Connection connection, List<Order> orders) throws SQLException {
    synchronized (queue) {
      insertOrders(connection, orders);
    }
  }

  private void insertOrders(Connection connection, List<Order> orders) throws SQLException {
    int rowsPerStatement = style == Style.MULTI_ROW ? orders.size() : 1;
    String sql =
        "insert into "
            + table
            + " (num, created_at) values (?, ?)"
            + ", (?, ?)".repeat(rowsPerStatement - 1);
    int keys =
        style == Style.GENERATED_KEYS
            ? Statement.RETURN_GENERATED_KEYS
            : Statement.NO_GENERATED_KEYS;
    try (PreparedStatement statement = connection.prepareStatement(sql, keys)) {
      for (int i = 0; i < orders.size(); i++) {
        int offset = 2 * (i % rowsPerStatement);
        statement.setLong(offset + 1, orders.get(i).number());
        statement.setTimestamp(offset + 2, Timestamp.from(orders.get(i).createdAt()));
        if (style == Style.BATCH || style == Style.TRANSACTION) {
          statement.addBatch();
        } else if ((i + 1) % rowsPerStatement == 0) {
          statement.executeUpdate();
        }
      }
      statement.executeBatch();
    }
  }

  private Set<Long> pollTable() throws Exception {
    Set<Long> numbers = new HashSet<>();
    try (Connection connection = DriverManager.getConnection(url);
        PreparedStatement query =
            connection.prepareStatement(
                "select id, num from " + table + " where id > ? order by id")) {

      for (boolean isLastPoll = false; !isLastPoll; Thread.sleep(10)) {
        isLastPoll = finished;
        query.setLong(1, lastPolledId);
        try (ResultSet rows = query.executeQuery()) {
          while (rows.next()) {
            lastPolledId = rows.getLong(1);
            numbers.add(rows.getLong(2));
          }
        }
      }
    }
    return numbers;
  }

  /** Also fails unless every row is stored exactly once. */
  private int countRowsBehind() throws SQLException {
    try (Connection connection = DriverManager.getConnection(url);
        ResultSet rows =
            connection
                .createStatement()
                .executeQuery("select num from " + table + " order by id")) {
      Set<Long> numbers = new HashSet<>();
      long newest = -1;
      int behindCount = 0;
      while (rows.next()) {
        long number = rows.getLong(1);
        if (!numbers.add(number)) {
          throw new AssertionError("Order " + number + " is stored twice");
        }
        behindCount += number < newest ? 1 : 0;
        newest = Math.max(newest, number);
      }
      if (numbers.size() != rowCount) {
        throw new AssertionError(numbers.size() + " of " + rowCount + " orders are stored");
      }
      return behindCount;
    }
  }
}
