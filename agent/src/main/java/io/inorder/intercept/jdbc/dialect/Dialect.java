package io.inorder.intercept.jdbc.dialect;

import io.inorder.intercept.jdbc.sql.Identifier;
import io.inorder.intercept.jdbc.sql.TableName;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A driver and its database. This class itself stands for an unknown driver, whose inserts are
 * never merged. Stateless; every connection argument is the driver's own object, not a pool's
 * wrapper.
 */
public class Dialect {
  /** How a database assigns a value of one type to a column of another. */
  enum Typing {
    /** Text parameters and typed nulls must match the column. */
    STRICT,

    /** Converts, or fails. */
    CONVERTING,

    /** Converts, and may store another value with a warning, depending on the row count. */
    COERCING
  }

  private final Typing typing;
  private final ValueValidator validator;

  Dialect(Typing typing) {
    this.typing = typing;
    this.validator = new ValueValidator(typing);
  }

  /**
   * Returns the driver properties among a connection's constructor arguments, as text, or null if
   * the connection shares another's session.
   */
  public @Nullable String describeProperties(Object[] constructorArgs) {
    return "";
  }

  static String formatProperties(Map<?, ?> properties) {
    Map<String, String> sorted = new TreeMap<>();
    properties.forEach((key, value) -> sorted.put(String.valueOf(key), String.valueOf(value)));
    sorted.keySet().removeIf(key -> key.toLowerCase(Locale.ROOT).contains("password"));
    return sorted.toString();
  }

  /** Reads the session. {@code properties} is the result of {@link #describeProperties}. */
  public Session readSession(Connection connection, String properties) throws SQLException {
    return createUnknownSession(connection, "the driver is not supported");
  }

  /** Returns a session that identifies the database, without executing SQL. */
  public final Session createUnknownSession(Connection connection, String obstacle)
      throws SQLException {
    return new Session(getDatabase(connection), "", "", obstacle, false);
  }

  /** Returns the URL without credentials and properties. */
  public static String getDatabase(Connection connection) throws SQLException {
    String url = Objects.requireNonNullElse(connection.getMetaData().getURL(), "");
    // SQL Server names its database in a property.
    String catalog = url.contains(";") ? "/" + connection.getCatalog() : "";
    return url.replaceFirst("[?;].*", "").replaceFirst("[^/:]*[:/][^/@]*@", "") + catalog;
  }

  public Table readTable(Connection connection, Session session, TableName name)
      throws SQLException {
    return Table.createUnknown(getSchema(session, name), "the driver is not supported");
  }

  /** Returns the schema that {@code name} states, or else the session's. */
  public static String getSchema(Session session, TableName name) {
    return name.schema() == null ? session.schema() : name.schema().name();
  }

  /**
   * Whether the server has a transaction open, which SQL can begin under auto-commit.
   *
   * @param hasExecuted whether a statement was executed since the last commit or rollback
   */
  public boolean isInTransaction(Connection connection, boolean hasExecuted) throws SQLException {
    return hasExecuted && !connection.getAutoCommit();
  }

  /** Queries of the agent's own on an application's connection. */
  @FunctionalInterface
  public interface Query<T> {
    T run() throws SQLException;
  }

  /** Runs {@code query} on a connection with no open transaction, and leaves none open. */
  public <T> T runOutsideTransaction(Connection connection, Query<T> query) throws SQLException {
    try {
      return query.run();
    } finally {
      // The agent executes nothing on an unknown driver's connection.
      if (getClass() != Dialect.class && !connection.getAutoCommit()) {
        connection.rollback();
      }
    }
  }

  /** Keeps the first {@code getCatalog} of an idle connection from opening a transaction. */
  public void preloadCatalog(Connection connection) throws SQLException {}

  /** Runs {@code query} in the open transaction, which remains usable if the query fails. */
  public <T> T runInsideTransaction(Connection connection, Query<T> query) throws SQLException {
    return query.run();
  }

  public static void executeCommand(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  /** Whether the driver keeps a reference to a mutable parameter value until it executes. */
  public boolean readsValuesAtExecution() {
    return false;
  }

  /** Begins a transaction on a connection in auto-commit mode. */
  public void beginTransaction(Connection connection) throws SQLException {
    connection.setAutoCommit(false);
  }

  /** Ends the transaction of {@link #beginTransaction} and returns to auto-commit mode. */
  public void endTransaction(Connection connection, boolean commit) throws SQLException {
    if (commit) {
      connection.commit();
    } else if (!connection.getAutoCommit()) {
      connection.rollback();
    }
    connection.setAutoCommit(true);
  }

  /**
   * Gives the transaction the state that a cancelled statement leaves, and returns its exception.
   */
  SQLException cancelExecution(Connection connection) {
    return new SQLException("The statement was cancelled", "57014", 57014);
  }

  /** Returns the exception of a batch of {@code size} entries, of which none was executed. */
  public static BatchUpdateException createBatchFailure(SQLException cause, int size) {
    int[] counts = new int[size];
    Arrays.fill(counts, Statement.EXECUTE_FAILED);
    var failure =
        new BatchUpdateException(
            cause.getMessage(), cause.getSQLState(), cause.getErrorCode(), counts, cause);
    failure.setNextException(cause);
    return failure;
  }

  /** Returns what {@code executeBatch} returns for {@code size} successful single-row inserts. */
  public int[] getBatchCounts(Session session, int size) {
    int[] counts = new int[size];
    Arrays.fill(counts, session.rewritesBatches() && size > 1 ? Statement.SUCCESS_NO_INFO : 1);
    return counts;
  }

  /**
   * Whether {@code row} may be written in another statement than its own.
   *
   * @param mustSucceed whether it must also be certain that the column types accept the row
   */
  public final boolean acceptsRow(Shape shape, Row row, boolean mustSucceed) {
    return shape.acceptsRow(row, mustSucceed || typing == Typing.COERCING ? validator : null);
  }

  /**
   * Does the per-row work of {@link #writeRows} that needs no connection. {@code areValidated}
   * states that {@link #acceptsRow} has found every row certain to succeed.
   */
  public List<PreparedRow> prepareRows(Shape shape, List<Row> rows, boolean areValidated) {
    return rows.stream().map(row -> new PreparedRow(shape, row, null)).toList();
  }

  /**
   * Inserts {@code rows} in list order, in the connection's open transaction. With {@code
   * limitsLockWait}, fails instead of waiting for a lock for more than a few seconds.
   */
  public final void writeRows(Connection connection, List<PreparedRow> rows, boolean limitsLockWait)
      throws SQLException {
    for (int start = 0, end; start < rows.size(); start = end) {
      Shape shape = rows.get(start).shape();
      end = start + 1;
      while (end < rows.size() && isSameShape(rows.get(end).shape(), shape)) {
        end++;
      }
      writeShape(connection, shape, rows.subList(start, end), limitsLockWait);
    }
  }

  @SuppressWarnings("ReferenceEquality") // A shortcut for the usual case.
  private static boolean isSameShape(Shape first, Shape second) {
    return first == second || first.equals(second);
  }

  private void writeShape(
      Connection connection, Shape shape, List<PreparedRow> rows, boolean limitsLockWait)
      throws SQLException {
    List<byte[]> encoded = new ArrayList<>(rows.size());
    for (PreparedRow row : rows) {
      if (row.encoded() != null) {
        encoded.add(row.encoded());
      }
    }
    if (encoded.size() == rows.size() && prefersEncoding(rows.size())) {
      writeEncodedRows(connection, shape, encoded, limitsLockWait);
    } else if (!ValuesWriter.insertRows(this, connection, shape, rows, limitsLockWait)) {
      throw new SQLException(
          "An insert of " + rows.size() + " rows had a warning, or another count");
    }
  }

  /** Prepares {@code sql}, whose result may be preceded by an update count of 0. */
  PreparedStatement prepareWrite(Connection connection, String sql, boolean limitsLockWait)
      throws SQLException {
    // H2 has a lock timeout of its own, and its query timeout would apply to the whole connection.
    return connection.prepareStatement(sql);
  }

  /** Whether {@link #writeEncodedRows} is faster than binding {@code rowCount} rows. */
  public boolean prefersEncoding(int rowCount) {
    return false;
  }

  /** Inserts rows that are given as their {@link PreparedRow#encoded}. */
  public void writeEncodedRows(
      Connection connection, Shape shape, List<byte[]> rows, boolean limitsLockWait)
      throws SQLException {
    throw new UnsupportedOperationException("The dialect has no bulk format");
  }

  /** Binds the parameters of {@code row} from {@code firstIndex}, and returns the next index. */
  final int bindRow(PreparedStatement statement, int firstIndex, Row row) throws SQLException {
    int index = firstIndex;
    for (Parameter parameter : row.parameters()) {
      bindParameter(statement, index++, Objects.requireNonNull(parameter));
    }
    return index;
  }

  public void bindParameter(PreparedStatement statement, int index, Parameter parameter)
      throws SQLException {
    parameter.setter().bindParameter(statement, index, parameter);
  }

  /** Returns the content of a driver's own value class, or null if it is not supported. */
  @Nullable TypedText captureDriverObject(Object value) {
    return null;
  }

  boolean matchesName(Identifier identifier, String catalogName) {
    return identifier.name().equalsIgnoreCase(catalogName);
  }

  public Identifier quoteName(String name) {
    return new Identifier(name, '"' + name.replace("\"", "\"\"") + '"');
  }

  /** Returns the rows of a query, with every value as text and null as the empty string. */
  public static List<List<String>> queryRows(
      Connection connection, String sql, String... parameters) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < parameters.length; i++) {
        statement.setString(i + 1, parameters[i]);
      }
      try (ResultSet result = statement.executeQuery()) {
        List<List<String>> rows = new ArrayList<>();
        int columnCount = result.getMetaData().getColumnCount();
        while (result.next()) {
          List<String> row = new ArrayList<>();
          for (int column = 1; column <= columnCount; column++) {
            row.add(Objects.requireNonNullElse(result.getString(column), ""));
          }
          rows.add(row);
        }
        return rows;
      }
    }
  }
}
