package io.inorder.it.jdbc.differential;

import static java.util.stream.Collectors.joining;

import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;

/**
 * One thread of a program, with its connection and a transcript of all that it observes. It uses
 * only its own range of keys, so its transcript does not depend on the other threads.
 *
 * <p>Within a round, each client's timestamps descend and overlap those of the others. Ids that
 * ascend with the timestamps therefore show a bulk write.
 */
final class Client implements AutoCloseable {
  static final long KEYS_PER_ROUND = 1000;
  static final long KEYS_PER_CLIENT = 1_000_000_000;

  private final int index;
  private final String url;
  private final List<String> transcript = new ArrayList<>();
  private Connection connection;
  private Instant roundStart;
  private int round;
  private long lastKey;
  private boolean hasLastActionFailed;

  @FunctionalInterface
  interface Action {
    Object run() throws SQLException;
  }

  @FunctionalInterface
  interface Command {
    void run() throws SQLException;
  }

  Client(int index, String url) throws SQLException {
    this.index = index;
    this.url = url;
    connection = DriverManager.getConnection(url);
  }

  int getIndex() {
    return index;
  }

  Connection getConnection() {
    return connection;
  }

  List<String> getTranscript() {
    return transcript;
  }

  void reconnect() throws SQLException {
    connection.close();
    connection = DriverManager.getConnection(url);
  }

  void beginRound(int round, Instant roundStart) {
    this.round = round;
    this.roundStart = roundStart;
    lastKey = getFirstKey(round);
  }

  long getFirstKey(int round) {
    return index * KEYS_PER_CLIENT + round * KEYS_PER_ROUND;
  }

  long getLastKey() {
    return lastKey;
  }

  long allocateKey() {
    return ++lastKey;
  }

  /** Returns the timestamp of the row with {@link #getLastKey}. */
  Timestamp createTimestamp() {
    return Timestamp.from(roundStart.minusNanos(lastKey % KEYS_PER_ROUND * 10_000 + index * 1001L));
  }

  /** Returns an insert of the key, the timestamp and the columns of {@code bindings}. */
  static String createInsert(String table, List<Binding<?>> bindings, int rowCount) {
    String row =
        bindings.stream()
            .map(binding -> ", " + binding.placeholder())
            .collect(joining("", "(?, ?", ")"));
    String columns =
        bindings.stream().map(binding -> ", " + binding.column().getName()).collect(joining());
    return "insert into %s (item_key, created_at%s) values %s%s"
        .formatted(table, columns, row, (", " + row).repeat(rowCount - 1));
  }

  /** Binds a new row after {@code offset} parameters; {@code valueIndexes} maps binding indexes. */
  void bindRow(
      PreparedStatement statement,
      int offset,
      List<Binding<?>> bindings,
      IntUnaryOperator valueIndexes)
      throws SQLException {
    statement.setLong(offset + 1, allocateKey());
    statement.setTimestamp(offset + 2, createTimestamp());
    for (int i = 0; i < bindings.size(); i++) {
      bindings.get(i).bindValue(statement, offset + 3 + i, valueIndexes.applyAsInt(i));
    }
  }

  /** Returns the first row of a query, or the update count of another statement. */
  Object executeSql(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      if (!statement.execute(sql)) {
        return statement.getUpdateCount();
      }
      ResultSet result = statement.getResultSet();
      return result.next() ? Tables.formatRow(result, 1) : "no row";
    }
  }

  /** After an error, MariaDB's driver reports warnings only if an earlier statement had some. */
  void observeWarnings(Statement statement) {
    if (!hasLastActionFailed) {
      observe("getWarnings", () -> describeFailure(statement.getWarnings()));
    }
  }

  void observeSql(String sql) {
    observe(sql, () -> executeSql(sql));
  }

  void observeCommand(String description, Command command) {
    observe(
        description,
        () -> {
          command.run();
          return "returned";
        });
  }

  /** Adds the result or the exception of {@code action} to the transcript. */
  void observe(String description, Action action) {
    String outcome;
    try {
      outcome = Arrays.deepToString(new Object[] {action.run()});
      hasLastActionFailed = false;
    } catch (SQLException | RuntimeException failure) {
      outcome = describeFailure(failure);
      hasLastActionFailed = true;
    }
    transcript.add("round %d, client %d: %s -> %s".formatted(round, index, description, outcome));
  }

  /**
   * Masks numbers and object identities in the message, which names ids and connections. pgjdbc
   * shows the type of an untyped parameter only if it has cached it from an earlier execution.
   */
  static String describeFailure(Exception failure) {
    if (failure == null) {
      return "none";
    }
    String message =
        String.valueOf(failure.getMessage())
            .replaceAll("::[\\w ]+\\)", ")")
            .replaceAll("@\\p{XDigit}+|\\d+", "#");
    String text = failure.getClass().getName() + " " + message;
    if (failure instanceof SQLException exception) {
      text += " state " + exception.getSQLState() + " code " + exception.getErrorCode();
    }
    if (failure instanceof BatchUpdateException batch) {
      text += " counts " + Arrays.toString(batch.getUpdateCounts());
    }
    return text;
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
