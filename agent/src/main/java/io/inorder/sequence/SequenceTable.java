package io.inorder.sequence;

import io.inorder.jvm.JdbcLogin;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/**
 * Reserves disjoint ranges in the table {@code inorder_sequence}, which it creates if missing. Safe
 * across JVMs. An instance has its own connection and is not thread-safe.
 */
final class SequenceTable {
  /** The key of the table's one row: the version of {@link SequenceLayout}'s layout. */
  private static final int FORMAT_VERSION = 1;

  /** Turns a network partition into an exception, so that a new connection is opened. */
  private static final int NETWORK_TIMEOUT_MILLIS = 30_000;

  private static final String NO_CONNECTION_STATE = "08001";

  private final JdbcLogin login;
  private @Nullable Connection connection;

  SequenceTable(String url, @Nullable String user, @Nullable String password) {
    login = new JdbcLogin(url, user, password);
  }

  /** Reserves {@code count} numbers, none below {@code floor}. */
  Range reserveRange(ClassLoader driverLoader, long floor, int count) throws SQLException {
    Connection current = connection != null ? connection : connect(driverLoader);
    connection = null;
    try {
      Range range = advanceCounter(current, floor, count);
      connection = current;
      return range;
    } finally {
      if (connection == null) {
        current.close();
      }
    }
  }

  /** Closes the connection, if any. The next reservation opens a new one. */
  void disconnect() {
    Connection current = connection;
    connection = null;
    if (current != null) {
      runIgnoringFailure(current::close);
    }
  }

  private Connection connect(ClassLoader driverLoader) throws SQLException {
    Connection opened = login.connect(driverLoader);
    if (opened == null) {
      throw new NoDriverException();
    }
    prepareConnection(opened);
    return opened;
  }

  /**
   * A step may fail because it is done or unsupported. {@link #advanceCounter} reports real
   * failures.
   */
  private static void prepareConnection(Connection opened) {
    runIgnoringFailure(() -> opened.setNetworkTimeout(Runnable::run, NETWORK_TIMEOUT_MILLIS));
    runIgnoringFailure(() -> opened.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED));
    runIgnoringFailure(() ->
        executeSql(
            opened,
            "CREATE TABLE inorder_sequence"
                + " (format_version INT NOT NULL PRIMARY KEY, next_value NUMERIC(19) NOT NULL)"));
    runIgnoringFailure(() ->
        executeSql(opened, "INSERT INTO inorder_sequence VALUES (" + FORMAT_VERSION + ", 0)"));
  }

  private static Range advanceCounter(Connection current, long floor, int count)
      throws SQLException {
    // The row lock, held from the update to the commit, makes the select read this update's value.
    current.setAutoCommit(false);
    try (PreparedStatement update =
            current.prepareStatement(
                "UPDATE inorder_sequence"
                    + " SET next_value = CASE WHEN next_value < ? THEN ? ELSE next_value + ? END"
                    + " WHERE format_version = "
                    + FORMAT_VERSION);
        PreparedStatement select =
            current.prepareStatement(
                "SELECT next_value FROM inorder_sequence WHERE format_version = "
                    + FORMAT_VERSION)) {
      update.setLong(1, floor);
      update.setLong(2, floor + count);
      update.setLong(3, count);
      update.executeUpdate();
      try (ResultSet row = select.executeQuery()) {
        if (!row.next()) {
          throw new SQLException("inorder_sequence has no row", "02000");
        }
        long end = row.getLong(1);
        current.commit();
        return new Range(end - count, end);
      }
    }
  }

  private static void executeSql(Connection current, String sql) throws SQLException {
    try (Statement statement = current.createStatement()) {
      statement.execute(sql);
    }
  }

  private static void runIgnoringFailure(SqlAction action) {
    try {
      action.run();
    } catch (SQLException expected) {
      // A failure that matters recurs in advanceCounter.
    }
  }

  private interface SqlAction {
    void run() throws SQLException;
  }

  /** No driver of the application's accepts the URL. */
  static final class NoDriverException extends SQLException {
    private static final long serialVersionUID = 1;

    NoDriverException() {
      super("no driver", NO_CONNECTION_STATE);
    }
  }
}
