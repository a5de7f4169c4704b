package io.inorder.bench.jdbc;

import static java.util.stream.Collectors.joining;

import io.inorder.it.support.Database;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/** A table of orders, with 5 columns, or with 20 and two secondary indexes if {@code isWide}. */
record OrderTable(String name, boolean isWide) {
  private static final int EXTRA_COLUMN_COUNT = 15;
  private static final List<String> EXTRA_TYPES =
      List.of("bigint", "varchar(32)", "integer", "double precision", "decimal(12, 2)");

  record Order(long number, Instant createdAt) {}

  List<String> getDefinition(Database database) {
    List<String> statements = new ArrayList<>();
    statements.add(
        """
        create table %s (id %s primary key, num bigint not null, amount decimal(12, 2),
          note varchar(64), created_at %s not null%s)\
        """
            .formatted(
                name,
                database.getIdentityType(),
                database.getTimestampType(),
                streamExtraColumns()
                    .mapToObj(i -> ", extra" + i + " " + EXTRA_TYPES.get(i % EXTRA_TYPES.size()))
                    .collect(joining())));
    if (isWide) {
      statements.add("create index %s_time on %s (created_at)".formatted(name, name));
      statements.add("create index %s_customer on %s (extra0)".formatted(name, name));
    }
    return statements;
  }

  private IntStream streamExtraColumns() {
    return IntStream.range(0, isWide ? EXTRA_COLUMN_COUNT : 0);
  }

  String getInsertSql() {
    return "insert into %s (num, amount, note, created_at%s) values (?, ?, ?, ?%s)"
        .formatted(
            name,
            streamExtraColumns().mapToObj(i -> ", extra" + i).collect(joining()),
            ", ?".repeat(isWide ? EXTRA_COLUMN_COUNT : 0));
  }

  void bindOrder(PreparedStatement insert, Order order) throws SQLException {
    insert.setLong(1, order.number);
    insert.setBigDecimal(2, BigDecimal.valueOf(order.number % 100_000, 2));
    insert.setString(3, "an order of the benchmark");
    insert.setTimestamp(4, Timestamp.from(order.createdAt));
    for (int i = 0; isWide && i < EXTRA_COLUMN_COUNT; i++) {
      long value = (order.number * 7919 + i) % 100_003;
      switch (i % EXTRA_TYPES.size()) {
        case 0 -> insert.setLong(5 + i, value);
        case 1 -> insert.setString(5 + i, "item " + value);
        case 2 -> insert.setInt(5 + i, (int) value);
        case 3 -> insert.setDouble(5 + i, value / 8.0);
        default -> insert.setBigDecimal(5 + i, BigDecimal.valueOf(value, 2));
      }
    }
  }

  /**
   * Checks that {@code tables} hold the orders below {@code rowCount} once each, and counts the
   * rows behind a newer one of their table.
   */
  static long countRowsBehind(String url, List<OrderTable> tables, long rowCount)
      throws SQLException {
    BitSet numbers = new BitSet();
    long storedCount = 0;
    long behindCount = 0;
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement()) {
      for (OrderTable table : tables) {
        ResultSet rows =
            statement.executeQuery("select num, created_at from " + table.name + " order by id");
        for (LocalDateTime newest = LocalDateTime.MIN; rows.next(); storedCount++) {
          numbers.set(rows.getInt(1));
          LocalDateTime time = rows.getObject(2, LocalDateTime.class);
          if (time.isBefore(newest)) {
            behindCount++;
          } else {
            newest = time;
          }
        }
      }
    }
    if (storedCount != rowCount || numbers.nextClearBit(0) != rowCount) {
      throw new AssertionError(storedCount + " rows are stored, not these " + rowCount);
    }
    return behindCount;
  }
}
