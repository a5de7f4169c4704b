package io.inorder.intercept.jdbc;

import io.inorder.delivery.Invocation;
import io.inorder.intercept.jdbc.deferred.ConnectionPool;
import io.inorder.intercept.jdbc.deferred.DeferralRegistry;
import io.inorder.intercept.jdbc.dialect.Cancellation;
import io.inorder.intercept.jdbc.dialect.Dialect;
import io.inorder.intercept.jdbc.dialect.Dialects;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * The state of the drivers' own connections and statements. A connection class of no supported
 * driver counts as a driver's until one of its calls is seen to reach another connection class,
 * which shows it to be a wrapper. Thread-safe.
 */
public final class DriverObjects {
  /** Only for statements whose SQL has effects, or that have a batch. */
  final WeakIdentityMap<StatementState> statements = new WeakIdentityMap<>(_ -> {});

  /** By statement, only during an execution that may wait. */
  final WeakIdentityMap<Cancellation> cancellations = new WeakIdentityMap<>(_ -> {});

  private final WeakIdentityMap<ConnectionState> connections =
      new WeakIdentityMap<>(ConnectionState::onClosed);
  private final Catalog catalog = new Catalog();
  final DeferralRegistry deferrals = new DeferralRegistry(catalog::getSchemaVersion);

  private final ClassValue<AtomicBoolean> wrapperFlags =
      new ClassValue<>() {
        @Override
        protected AtomicBoolean computeValue(Class<?> type) {
          return new AtomicBoolean(isKnownWrapper(type.getName()));
        }
      };

  /** A shortcut for common pools and for dynamic proxies, whose methods then cost nothing. */
  public static boolean isKnownWrapper(String className) {
    return className.startsWith("com.zaxxer.hikari.")
        || className.startsWith("com.alibaba.druid.")
        || className.startsWith("java.sql.")
        || className.contains("$Proxy");
  }

  /** Whether the arguments of a method that prepares or executes SQL ask for generated keys. */
  public static boolean requestsKeys(Object[] args) {
    return args.length == 2 && !Objects.equals(args[1], Statement.NO_GENERATED_KEYS);
  }

  /** Registers a connection whose whole history will be seen. */
  void registerConnection(Connection connection, Object[] constructorArgs) throws SQLException {
    if (ConnectionPool.isInUse()) {
      return;
    }
    Dialect dialect = Dialects.forConnectionClass(connection.getClass());
    var state =
        new ConnectionState(
            connection, dialect, dialect.describeProperties(constructorArgs), catalog, deferrals);
    connections.put(connection, state);
    state.deferral.onOpened(connection, dialect, constructorArgs);
  }

  /** Returns null for a wrapper, and for a connection of the agent's. */
  @Nullable ConnectionState findConnection(@Nullable Connection connection) {
    if (connection == null || wrapperFlags.get(connection.getClass()).get()) {
      return null;
    }
    ConnectionState state = connections.get(connection);
    if (state != null) {
      return state;
    } else if (ConnectionPool.isInUse()) {
      return null;
    }
    Dialect dialect = Dialects.forConnectionClass(connection.getClass());
    return connections.putIfAbsent(
        connection, new ConnectionState(connection, dialect, null, catalog, deferrals));
  }

  /** Runs the outermost intercepted call on {@code connection} or one of its statements. */
  @Nullable Object runCall(
      ThreadState thread, ConnectionState connection, Object receiver, Invocation call)
      throws Throwable {
    ConnectionState outerConnection = thread.connection;
    Object outerReceiver = thread.receiver;
    if (outerConnection != null && outerConnection.dialect.equals(Dialects.UNKNOWN)) {
      Class<?> outerType = outerConnection.getConnection().getClass();
      if (!outerType.equals(connection.getConnection().getClass())) {
        wrapperFlags.get(outerType).set(true);
        outerConnection.onClosed();
      }
    }
    boolean locked = connection.lock();
    thread.connection = connection;
    thread.receiver = receiver;
    try {
      return call.invoke();
    } finally {
      thread.connection = outerConnection;
      thread.receiver = outerReceiver;
      if (locked) {
        connection.unlock();
      }
    }
  }

  /** Releases what abandoned connections hold. Must be called about once a second. */
  void removeCollected() {
    statements.removeCollected();
    connections.removeCollected();
  }
}
