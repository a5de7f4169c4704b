package io.inorder.it.discovery;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;

/**
 * Runs each command on standard input against the database of the first argument, and prints {@code
 * done COMMAND}. In each pair of rows, the second is 10 ms older than the first.
 */
final class InsertingApp {
  static final int ROW_COUNT = 40;
  static final String SECRET_TEXT = "correct-horse-battery";

  /** A valid count of epoch seconds. */
  static final long PHONE_NUMBER = 2_025_550_143L;

  private final Connection connection;
  private final Statement statement;
  private final PreparedStatement longLivedInsert;
  private long nextMillis = System.currentTimeMillis() - 60_000;

  private interface Binder {
    void bindRow(PreparedStatement insert, Instant time) throws SQLException;
  }

  private InsertingApp(String url) throws SQLException {
    connection = DriverManager.getConnection(url);
    statement = connection.createStatement();
    statement.execute("create table long_lived (note varchar(40), created_at timestamp(3) null)");
    longLivedInsert = connection.prepareStatement("insert into long_lived values ('', ?)");
  }

  static void main(String[] arguments) throws SQLException {
    var app = new InsertingApp(arguments[0]);
    IO.println("ready");
    for (String command; (command = IO.readln()) != null; ) {
      switch (command) {
        case "shapes" -> app.insertAllShapes();
        case "long-lived" -> app.insertWithLongLivedStatement();
        case "many-tables" -> app.fillManyTables();
        case "print-order" -> app.printColumn("order", "select created_at from long_lived");
        case "print-sql" ->
            app.printColumn(
                "sql",
                "select concat(execution_count, ' ', sql_statement) from information_schema.query_statistics order by sql_statement");
        default -> app.statement.execute(command);
      }
      IO.println("done " + command);
    }
  }

  private List<Instant> createTimes() {
    List<Instant> times = new ArrayList<>();
    for (int row = 0; row < ROW_COUNT; row++) {
      times.add(Instant.ofEpochMilli(nextMillis + 10L * (row ^ 1)));
    }
    nextMillis += 10 * ROW_COUNT;
    return times;
  }

  private void insertWithLongLivedStatement() throws SQLException {
    for (Instant time : createTimes()) {
      longLivedInsert.setTimestamp(1, Timestamp.from(time));
      longLivedInsert.addBatch();
    }
    longLivedInsert.executeBatch();
  }

  private void insertAllShapes() throws SQLException {
    insertRows(
        connection,
        "with_timestamp",
        "timestamp(3)",
        (insert, time) -> insert.setTimestamp(3, Timestamp.from(time)));
    insertRows(
        connection,
        "with_local_time",
        "timestamp(3)",
        (insert, time) ->
            insert.setObject(3, LocalDateTime.ofInstant(time, ZoneId.systemDefault())));
    insertRows(
        connection,
        "with_millis",
        "bigint",
        (insert, time) -> insert.setLong(3, time.toEpochMilli()));
    insertRows(
        connection,
        "with_text",
        "varchar(40)",
        (insert, time) -> insert.setString(3, time.toString()));
    insertRows(
        wrap(Connection.class, connection),
        "with_wrapper",
        "bigint",
        (insert, time) -> insert.setLong(3, time.toEpochMilli()));
    insertRows(connection, "without_time", "bigint", (insert, _) -> insert.setLong(3, 7));

    statement.execute("create table with_literals (x bigint)");
    statement.execute("create table with_many_rows (x bigint)");
    for (Instant time : createTimes()) {
      statement.addBatch(
          "/* audit */ INSERT INTO with_literals (x) VALUES (" + time.toEpochMilli() + ")");
    }
    statement.executeBatch();
    try (PreparedStatement insert =
        connection.prepareStatement(
            "insert into with_many_rows (x) values (?)" + ", (?)".repeat(ROW_COUNT - 1))) {
      connection.setAutoCommit(false);
      for (boolean commits : List.of(false, true)) {
        int index = 1;
        for (Instant time : createTimes()) {
          insert.setLong(index++, time.toEpochMilli());
        }
        insert.executeUpdate();
        if (commits) {
          connection.commit();
        } else {
          connection.rollback();
        }
      }
      connection.setAutoCommit(true);
    }
  }

  private void insertRows(Connection target, String table, String type, Binder binder)
      throws SQLException {
    statement.execute(
        "create table %s (secret varchar(40), phone bigint, x %s)".formatted(table, type));
    for (Instant time : createTimes()) {
      try (PreparedStatement insert =
          target.prepareStatement(
              "insert into " + table + " (secret, phone, x) values (?, ?, ?)")) {
        insert.setString(1, SECRET_TEXT);
        insert.setLong(2, PHONE_NUMBER);
        binder.bindRow(insert, time);
        insert.executeUpdate();
      }
    }
  }

  private static <T> T wrap(Class<T> type, Object target) {
    return type.cast(
        Proxy.newProxyInstance(
            InsertingApp.class.getClassLoader(),
            new Class<?>[] {type},
            (_, method, args) -> {
              try {
                Object result = method.invoke(target, args);
                return result instanceof PreparedStatement
                    ? wrap(PreparedStatement.class, result)
                    : result;
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            }));
  }

  private void fillManyTables() throws SQLException {
    for (int table = 0; table < 210; table++) {
      statement.execute("create table t" + table + " (created_at bigint)");
      try (PreparedStatement insert =
          connection.prepareStatement("insert into t" + table + " (created_at) values (?)")) {
        for (int row = 0; row < 100; row++) {
          insert.setLong(1, nextMillis + row);
          insert.executeUpdate();
        }
      }
      statement.execute("drop table t" + table);
    }
  }

  private void printColumn(String label, String query) throws SQLException {
    try (ResultSet rows = statement.executeQuery(query)) {
      while (rows.next()) {
        IO.println(
            label
                + " "
                + (rows.getObject(1) instanceof Timestamp time
                    ? time.getTime()
                    : rows.getString(1).replaceAll("\\d{13}", "N")));
      }
    }
  }
}
