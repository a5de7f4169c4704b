package io.inorder.it.jdbc.differential;

import static java.util.stream.Collectors.joining;

import io.inorder.it.support.Database;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;

/**
 * The tables of a program: {@code items} in each of two schemas, which is ordered, and {@code
 * notes}, which is not.
 */
final class Tables implements AutoCloseable {
  static final String TRIAL_TABLE = "trials";

  final Database database;
  final String mainSchema;
  final String otherSchema;
  private final Connection connection;

  /** Creates the tables if they are missing, and removes the rows of earlier programs. */
  Tables(String url, int clientCount) throws SQLException {
    database = Database.forUrl(url);
    connection = DriverManager.getConnection(url);
    mainSchema = isMySqlDialect() ? connection.getCatalog() : connection.getSchema();
    otherSchema =
        isMySqlDialect() ? mainSchema + "_other" : database == Database.H2 ? "OTHER" : "other";
    execute("create schema if not exists " + otherSchema);
    if (database == Database.POSTGRES
        && queryRows("select 1 from pg_type where typname = 'item_state'").isEmpty()) {
      execute("create type item_state as enum ('new', 'paid')");
    }
    for (String schema : List.of(mainSchema, otherSchema)) {
      createItems(schema + ".items", clientCount);
    }
    if (Program.IS_DEFERRED) {
      createItems(TRIAL_TABLE, 0);
    }
    execute("create table if not exists " + mainSchema + ".notes (item_key bigint primary key)");
    execute("delete from " + mainSchema + ".notes");
  }

  boolean isMySqlDialect() {
    return database == Database.MYSQL || database == Database.MARIADB;
  }

  private void createItems(String table, int clientCount) throws SQLException {
    execute(
        "create table if not exists %s (id %s, item_key bigint primary key, created_at %s not null, %s%s)"
            .formatted(
                table,
                database.getIdentityType(),
                database.getTimestampType(),
                ValueColumn.listColumns(database).stream()
                    .map(column -> column.getName() + " " + column.getType(database))
                    .collect(joining(", ")),
                isMySqlDialect() ? ", key (id)" : ""));
    execute("delete from " + table);
    // A row at each boundary keeps InnoDB's gap locks within one client's keys. The statement is
    // not a VALUES insert, so that it stays out of the measurement of order.
    for (int i = 0; i <= clientCount; i++) {
      execute(
          "insert into %s (item_key, created_at) select %d, timestamp '2000-01-01 00:00:00'"
              .formatted(table, i * Client.KEYS_PER_CLIENT - 1));
    }
  }

  /** Returns every stored value except the generated ids. */
  List<String> readContents() throws SQLException {
    // MySQL prints a FLOAT with six digits.
    String columns = isMySqlDialect() ? "t.*, c_real + 0e0 as exact_real" : "t.*";
    List<String> rows = new ArrayList<>();
    for (String schema : List.of(mainSchema, otherSchema)) {
      rows.add("items of the " + (schema.equals(mainSchema) ? "main" : "other") + " schema");
      rows.addAll(
          queryRows("select " + columns + " from " + schema + ".items t order by item_key"));
    }
    rows.addAll(queryRows("select 0, item_key from notes order by item_key"));
    return rows;
  }

  /** Returns the first column of a query. */
  List<Long> queryNumbers(String sql) throws SQLException {
    return query(sql, result -> result.getLong(1));
  }

  /** Omits the first column. */
  private List<String> queryRows(String sql) throws SQLException {
    return query(sql, result -> formatRow(result, 2));
  }

  private interface RowMapper<T> {
    T map(ResultSet result) throws SQLException;
  }

  private <T> List<T> query(String sql, RowMapper<T> mapper) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      List<T> rows = new ArrayList<>();
      while (result.next()) {
        rows.add(mapper.map(result));
      }
      return rows;
    }
  }

  /** Formats the values that are not null, in the server's own text. */
  static String formatRow(ResultSet result, int firstColumn) throws SQLException {
    ResultSetMetaData metadata = result.getMetaData();
    StringJoiner row = new StringJoiner(", ");
    for (int i = firstColumn; i <= metadata.getColumnCount(); i++) {
      if (metadata.getColumnType(i) == Types.VARBINARY && result.getBytes(i) != null) {
        row.add(metadata.getColumnLabel(i) + "=" + HexFormat.of().formatHex(result.getBytes(i)));
      } else if (result.getString(i) != null) {
        row.add(metadata.getColumnLabel(i) + "=" + result.getString(i));
      }
    }
    return row.toString();
  }

  private void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
