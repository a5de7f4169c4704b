package io.inorder.it.jdbc.deferred;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Instant;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The steps of {@link TableRecoveryIT} that run under the agent. */
final class RecoveryScenarios {
  private static final Instant EPOCH = Instant.parse("2025-01-01T00:00:00Z");

  void insertRows(String url, String table, String numbers) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url)) {
      Rows.insertBatch(
          connection,
          table,
          EPOCH,
          Stream.of(numbers.split(",", -1)).mapToLong(Long::parseLong).toArray());
    }
  }

  /** Makes no statement. */
  void connect(String url) throws SQLException {
    DriverManager.getConnection(url).close();
  }

  void checkRows(String url, String table, String expected) throws SQLException {
    assertThat(Rows.readNumbers(url, table).stream().map(String::valueOf).collect(joining(",")))
        .isEqualTo(expected.equals("none") ? "" : expected);
  }

  /**
   * The rows are encoded for a bigint column, and have a binary form that is valid for a double.
   */
  void insertBeforeTypeChange(String url, String table) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url)) {
      Rows.insertBatch(connection, table, EPOCH, LongStream.range(0, 100).toArray());
    }
  }
}
