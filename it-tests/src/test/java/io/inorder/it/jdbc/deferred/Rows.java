package io.inorder.it.jdbc.deferred;

import static java.util.stream.Collectors.joining;

import io.inorder.it.support.Database;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Creates, fills and reads tables whose rows have a generated id, a number and a timestamp. */
final class Rows {
  private Rows() {}

  static void createTable(String url, String table, String... furtherColumns) {
    Database database = Database.forUrl(url);
    Database.execute(
        url,
        "create table %s (id %s primary key, num bigint not null, created_at %s not null%s)"
            .formatted(
                table,
                database.getIdentityType(),
                database.getTimestampType(),
                Stream.of(furtherColumns).map(column -> ", " + column).collect(joining())));
  }

  static String createInsert(String table) {
    return "insert into " + table + " (num, created_at) values (?, ?)";
  }

  /**
   * Inserts one batch, in which row {@code n} is dated {@code n} milliseconds after {@code epoch}.
   */
  static void insertBatch(Connection connection, String table, Instant epoch, long... numbers)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(createInsert(table))) {
      for (long number : numbers) {
        statement.setLong(1, number);
        statement.setTimestamp(2, Timestamp.from(epoch.plusMillis(number)));
        statement.addBatch();
      }
      statement.executeBatch();
    }
  }

  static List<Long> queryNumbers(Connection connection, String sql) throws SQLException {
    List<Long> numbers = new ArrayList<>();
    try (PreparedStatement statement = connection.prepareStatement(sql);
        ResultSet result = statement.executeQuery()) {
      while (result.next()) {
        numbers.add(result.getLong(1));
      }
    }
    return numbers;
  }

  /** Returns the numbers in the order in which they were stored. */
  static List<Long> readNumbers(String url, String table) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url)) {
      return queryNumbers(connection, "select num from " + table + " order by id");
    }
  }
}
