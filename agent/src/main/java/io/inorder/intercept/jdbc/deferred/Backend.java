package io.inorder.intercept.jdbc.deferred;

import io.inorder.intercept.jdbc.dialect.Dialect;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/**
 * What deferred delivery needs from a driver and its database, besides its {@link Dialect}.
 * Stateless.
 */
abstract class Backend {
  /** A holder, because the values are subclasses. */
  private static final class Instances {
    static final Map<String, Backend> BY_CONNECTION_CLASS =
        Map.of(
            "org.postgresql.jdbc.PgConnection", new PostgresBackend(),
            "com.mysql.cj.jdbc.ConnectionImpl", new MySqlBackend(),
            "org.mariadb.jdbc.Connection", new MySqlBackend(),
            "org.h2.jdbc.JdbcConnection", new H2Backend());
  }

  /** The state of a transaction whose commit was not confirmed. */
  enum Outcome {
    COMMITTED,
    ABORTED,
    IN_PROGRESS,
    UNKNOWN
  }

  /**
   * Opens a connection. It retains credentials, and must not retain the connection that it copies.
   */
  @FunctionalInterface
  interface Opener {
    Object openConnection() throws ReflectiveOperationException;
  }

  /** Returns null for an unsupported driver. */
  static @Nullable Backend forConnection(Connection connection) {
    return Instances.BY_CONNECTION_CLASS.get(connection.getClass().getName());
  }

  /** Returns what opens another connection like the one that {@code constructorArgs} created. */
  abstract Opener createOpener(Class<?> connectionType, Object[] constructorArgs);

  /** Returns the queries of {@link TableDependencies}. */
  abstract List<String> getDependencyQueries();

  /** Returns the same text for connections that can see the same tables. Executes no SQL. */
  String getDatabase(Connection connection) throws SQLException {
    return Dialect.getDatabase(connection);
  }

  Login readLogin(Connection connection, Object[] constructorArgs) throws SQLException {
    return new Login(getDatabase(connection), "", connection.getMetaData().getUserName());
  }

  void selectSchema(Connection connection, String schema) throws SQLException {
    connection.setSchema(schema);
  }

  /** Prepares a connection of the agent's, after its session has been compared. */
  void configureConnection(Connection connection) throws SQLException {}

  /** Whether a transaction that is isolated by a snapshot takes it at such a statement. */
  boolean takesSnapshot(SqlWords words) {
    return words.isDataStatement();
  }

  /** Begins a transaction on {@code connection}, and returns an id for {@link #readOutcome}. */
  String beginTransaction(Connection connection, ConnectionPool pool) throws SQLException {
    return "";
  }

  Outcome readOutcome(ConnectionPool pool, String transactionId) throws SQLException {
    return Outcome.UNKNOWN;
  }

  /** Whether {@code failure} reports a duplicate key, and has left the transaction usable. */
  boolean isRecoverableDuplicate(SQLException failure) {
    return false;
  }

  static Properties copyProperties(Properties properties) {
    Properties copy = new Properties();
    copy.putAll(properties);
    properties.stringPropertyNames().forEach(name -> copy.put(name, properties.getProperty(name)));
    return copy;
  }
}
