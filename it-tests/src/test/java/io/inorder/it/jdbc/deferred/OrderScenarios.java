package io.inorder.it.jdbc.deferred;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.RowOrder;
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
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.Gatherers;
import java.util.stream.LongStream;

/**
 * One consumer inserts rows that arrive out of order, which no synchronous delivery could order.
 */
final class OrderScenarios {
  private static final int ROW_COUNT = 600;
  private static final int BATCH_SIZE = 5;
  private static final int MAX_SHIFT = 40;

  // A literal with more digits than its column is not captured on MySQL, which would warn.
  private final Instant epoch = Instant.ofEpochSecond(Instant.now().getEpochSecond() - 60);

  /** How the consumer inserts a batch. */
  enum Style {
    BATCH,
    TRANSACTION,
    SINGLE_ROWS,
    MULTI_ROW,
    LITERALS
  }

  /** A poller follows the table meanwhile. {@code expectsOrder} is false without the agent. */
  void insertShuffledRows(String url, String style, String expectsOrder) throws Exception {
    String table = "ordered_" + style.toLowerCase(Locale.ROOT);
    Rows.createTable(url, table, "unique (num)");
    AtomicBoolean finished = new AtomicBoolean();
    try (ExecutorService threads = Executors.newSingleThreadExecutor();
        Connection connection = DriverManager.getConnection(url)) {
      Future<List<Long>> polled = threads.submit(() -> pollTable(url, table, finished));
      try {
        connection.setAutoCommit(!style.equals("TRANSACTION"));
        for (List<Long> batch : createBatches()) {
          insertRows(connection, table, Style.valueOf(style), batch);
        }
      } finally {
        finished.set(true);
      }
      List<Long> numbers = polled.get();
      assertThat(numbers).hasSize(ROW_COUNT).doesNotHaveDuplicates();
      if (Boolean.parseBoolean(expectsOrder)) {
        assertThat(numbers).isSorted();
      } else {
        assertThat(RowOrder.of(numbers).behindMaxCount()).isGreaterThan(ROW_COUNT / 2);
      }
    }
  }

  /** The first rows are in order, because a shape's first single rows execute at once. */
  private static List<List<Long>> createBatches() {
    List<Long> numbers = new ArrayList<>(LongStream.range(0, ROW_COUNT).boxed().toList());
    Random random = new Random(1);
    for (int start = MAX_SHIFT; start < ROW_COUNT; start += MAX_SHIFT) {
      Collections.shuffle(numbers.subList(start, start + MAX_SHIFT), random);
    }
    return numbers.stream().gather(Gatherers.windowFixed(BATCH_SIZE)).toList();
  }

  private void insertRows(Connection connection, String table, Style style, List<Long> batch)
      throws SQLException {
    switch (style) {
      case BATCH, TRANSACTION ->
          Rows.insertBatch(
              connection, table, epoch, batch.stream().mapToLong(Long::longValue).toArray());
      case SINGLE_ROWS -> {
        for (long number : batch) {
          insertInOneStatement(connection, table, List.of(number));
        }
      }
      case MULTI_ROW -> insertInOneStatement(connection, table, batch);
      case LITERALS -> {
        String rows =
            batch.stream()
                .map(number ->
                    "(" + number + ", '" + Timestamp.from(epoch.plusMillis(number)) + "')")
                .collect(joining(", "));
        try (Statement statement = connection.createStatement()) {
          assertThat(
                  statement.executeUpdate(
                      "INSERT INTO " + table + " (num, created_at) VALUES " + rows))
              .isEqualTo(batch.size());
        }
      }
    }
    if (style == Style.TRANSACTION) {
      connection.commit();
    }
  }

  private void insertInOneStatement(Connection connection, String table, List<Long> numbers)
      throws SQLException {
    try (PreparedStatement statement =
        connection.prepareStatement(
            Rows.createInsert(table) + ", (?, ?)".repeat(numbers.size() - 1))) {
      int index = 1;
      for (long number : numbers) {
        statement.setLong(index++, number);
        statement.setTimestamp(index++, Timestamp.from(epoch.plusMillis(number)));
      }
      assertThat(statement.executeUpdate()).isEqualTo(numbers.size());
    }
  }

  private static List<Long> pollTable(String url, String table, AtomicBoolean finished)
      throws Exception {
    List<Long> numbers = new ArrayList<>();
    try (Connection connection = DriverManager.getConnection(url);
        PreparedStatement query =
            connection.prepareStatement(
                "select id, num from " + table + " where id > ? order by id")) {
      query.setLong(1, 0);
      for (boolean isLastPoll = false; !isLastPoll; Thread.sleep(10)) {
        isLastPoll = finished.get();
        try (ResultSet rows = query.executeQuery()) {
          while (rows.next()) {
            query.setLong(1, rows.getLong(1));
            numbers.add(rows.getLong(2));
          }
        }
      }
    }
    return numbers;
  }

  /** Row 1 arrives after row 2 is written, and id 3 is inserted twice. */
  void separateLateAndRepeatedRows(String url) throws SQLException {
    Rows.createTable(url, "punctual");
    Rows.createTable(url, "tardy");
    try (Connection connection = DriverManager.getConnection(url)) {
      Rows.insertBatch(connection, "punctual", epoch, 3, 2);
      assertThat(Rows.readNumbers(url, "punctual")).containsExactly(2L, 3L);
      Rows.insertBatch(connection, "punctual", epoch, 4, 1, 3);
    }
    assertThat(Rows.readNumbers(url, "tardy")).containsExactly(1L);
    assertThat(Rows.readNumbers(url, "punctual")).containsExactly(2L, 3L, 4L);
  }

  void orderWithinKeys(String url) throws SQLException {
    Rows.createTable(url, "keyed", "device int");
    try (Connection connection = DriverManager.getConnection(url);
        PreparedStatement statement =
            connection.prepareStatement(
                "insert into keyed (num, created_at, device) values (?, ?, ?)")) {
      for (List<Long> batch : createBatches()) {
        for (long number : batch) {
          statement.setLong(1, number);
          statement.setTimestamp(2, Timestamp.from(epoch.plusMillis(number)));
          statement.setLong(3, number % 7);
          statement.addBatch();
        }
        statement.executeBatch();
      }
    }
    List<Long> numbers = Rows.readNumbers(url, "keyed");
    assertThat(numbers).hasSize(ROW_COUNT);
    numbers.stream()
        .collect(Collectors.groupingBy(number -> number % 7))
        .values()
        .forEach(ofDevice -> assertThat(ofDevice).isSorted());
  }
}
