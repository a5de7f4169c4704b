package io.inorder.intercept.jdbc.deferred;

import io.inorder.delivery.deferred.buffer.WriteFailure;
import io.inorder.intercept.jdbc.dialect.Dialect;
import io.inorder.intercept.jdbc.dialect.Session;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.jspecify.annotations.Nullable;

/**
 * The agent's own connections for one session of the application. They are not intercepted.
 * Thread-safe.
 */
public final class ConnectionPool {
  private static final ScopedValue<Boolean> IN_USE = ScopedValue.newInstance();
  private static final long IDLE_TIMEOUT_NANOS = 10_000_000_000L;

  /** Above the databases' timeouts for statements and locks. */
  private static final int NETWORK_TIMEOUT_MILLIS = 90_000;

  /** Work on a connection. */
  @FunctionalInterface
  interface Task<T> {
    T run(Connection connection) throws SQLException;
  }

  /** A connection could not be opened or prepared. */
  static final class ConnectException extends SQLException {
    private static final long serialVersionUID = 1;

    ConnectException(SQLException cause) {
      super(null, cause.getSQLState(), cause.getErrorCode(), cause);
    }
  }

  private record IdleConnection(Connection connection, long sinceNanos) {}

  final Backend backend;
  final Dialect dialect;
  final TableDependencies dependencies = new TableDependencies(this);
  private final String schema;
  private final Deque<IdleConnection> idleConnections = new ConcurrentLinkedDeque<>();
  private volatile Connector connector;
  private volatile @Nullable Session lastSession;

  ConnectionPool(Connector connector, String schema) {
    this.backend = connector.backend();
    this.dialect = connector.dialect();
    this.connector = connector;
    this.schema = schema;
  }

  /** Whether the current thread is opening or using a connection of the agent's. */
  public static boolean isInUse() {
    return IN_USE.isBound();
  }

  /**
   * Later connections use {@code candidate} if it is the newest, so that credentials can expire.
   */
  void offerConnector(Connector candidate) {
    if (candidate.createdNanos() - connector.createdNanos() > 0) {
      connector = candidate;
    }
  }

  Connector getConnector() {
    return connector;
  }

  /** Returns the session of the connection that was opened last. */
  @Nullable Session getLastSession() {
    return lastSession;
  }

  /**
   * Runs {@code task} and commits. If either throws, the transaction is rolled back or its
   * connection closed.
   */
  <T> T runTransaction(Task<T> task) throws SQLException {
    return ScopedValue.where(IN_USE, true)
        .call(() -> {
          IdleConnection idle = idleConnections.pollFirst();
          Connection connection = idle != null ? idle.connection : openConnection();
          boolean isReusable = false;
          try {
            T result = task.run(connection);
            connection.commit();
            isReusable = true;
            return result;
          } catch (SQLException failure) {
            // After a failover, an open connection may belong to a server that has become
            // read-only.
            isReusable =
                SqlFailures.classify(failure) != WriteFailure.Kind.UNAVAILABLE
                    && tryRollBack(connection);
            throw failure;
          } finally {
            if (isReusable) {
              idleConnections.addFirst(new IdleConnection(connection, System.nanoTime()));
            } else {
              closeQuietly(connection);
              closeConnections(0);
            }
          }
        });
  }

  private Connection openConnection() throws SQLException {
    Connector current = connector;
    Connection connection = null;
    try {
      connection = current.openConnection();
      connection.setAutoCommit(true);
      if (connection.getNetworkTimeout() == 0) {
        connection.setNetworkTimeout(Runnable::run, NETWORK_TIMEOUT_MILLIS);
      }
      Session session = dialect.readSession(connection, current.properties());
      if (!session.schema().equals(schema) && !schema.isEmpty()) {
        backend.selectSchema(connection, schema);
        session = dialect.readSession(connection, current.properties());
      }
      lastSession = session;
      backend.configureConnection(connection);
      connection.setAutoCommit(false);
      return connection;
    } catch (SQLException failure) {
      if (connection != null) {
        closeQuietly(connection);
      }
      throw new ConnectException(failure);
    }
  }

  void closeIdleConnections() {
    closeConnections(IDLE_TIMEOUT_NANOS);
  }

  /** Closes the connections that have been unused for {@code minIdleNanos}. */
  void closeConnections(long minIdleNanos) {
    for (IdleConnection idle : List.copyOf(idleConnections)) {
      if (System.nanoTime() - idle.sinceNanos >= minIdleNanos && idleConnections.remove(idle)) {
        ScopedValue.where(IN_USE, true).run(() -> closeQuietly(idle.connection));
      }
    }
  }

  private static boolean tryRollBack(Connection connection) {
    try {
      connection.rollback();
      return true;
    } catch (SQLException _) {
      return false;
    }
  }

  private static void closeQuietly(Connection connection) {
    try {
      connection.close();
    } catch (SQLException _) {
      // The connection is broken, so the server ends its transaction.
    }
  }
}
