package io.inorder.intercept.jdbc;

import io.inorder.delivery.Invocation;
import io.inorder.intercept.jdbc.deferred.DeferralRegistry;
import io.inorder.intercept.jdbc.deferred.DeferredConnection;
import io.inorder.intercept.jdbc.dialect.Dialect;
import io.inorder.intercept.jdbc.sql.ParsedSql;
import java.lang.ref.WeakReference;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * What is known about one connection of a driver.
 *
 * <p>The agent executes its own SQL on a connection only while no other thread uses it. Once two
 * threads have used it at the same time, it is <em>shared</em>: nothing more is captured, and its
 * threads no longer wait for each other, so that this lock cannot deadlock with the driver's.
 */
final class ConnectionState {
  final Dialect dialect;
  final SessionTracker session;
  final Transaction transaction;
  final DeferredConnection deferral;
  final GeneratedKeyGuard keyGuard = new GeneratedKeyGuard();

  private final WeakReference<Connection> connection;
  private final ReentrantLock lock = new ReentrantLock();
  private volatile boolean shared;
  private volatile boolean exclusive;
  private volatile boolean hasReadCatalog;

  /** {@code properties} is null if the connection's history is unknown. */
  ConnectionState(
      Connection connection,
      Dialect dialect,
      @Nullable String properties,
      Catalog catalog,
      DeferralRegistry deferrals) {
    this.connection = new WeakReference<>(connection);
    this.dialect = dialect;
    this.session = new SessionTracker(dialect, properties, catalog);
    this.deferral = new DeferredConnection(deferrals);
    this.transaction = new Transaction(dialect, session, deferral);
  }

  /** The caller must hold the connection, or one of its statements. */
  Connection getConnection() {
    return Objects.requireNonNull(connection.get());
  }

  /** A statement of a closed connection may have dropped its reference to it. */
  boolean isCollected() {
    return connection.refersTo(null);
  }

  boolean hasOpenTransaction() throws SQLException {
    Connection driverConnection = connection.get();
    return driverConnection != null
        && !driverConnection.isClosed()
        && (transaction.hasCapturedRows() || transaction.isOpen(driverConnection));
  }

  /** Returns whether {@link #unlock} must follow. */
  boolean lock() {
    if (lock.tryLock()) {
      return true;
    }
    shared = true;
    if (!exclusive) {
      return false;
    }
    lock.lock();
    return true;
  }

  void unlock() {
    if (exclusive && !transaction.hasCapturedRows()) {
      exclusive = false;
    }
    lock.unlock();
  }

  /** If possible, keeps other threads out until this call ends and no rows are captured. */
  SessionTracker.Access acquireAccess() throws SQLException {
    if (!shared) {
      exclusive = true;
    }
    if (shared) {
      return SessionTracker.Access.NONE;
    }
    return transaction.isOpen(getConnection())
        ? SessionTracker.Access.IN_TRANSACTION
        : SessionTracker.Access.IDLE;
  }

  /**
   * Executes a statement that is not ordered. {@code sql} is null if it has no effects, or is
   * unknown.
   */
  @Nullable Object executeOther(@Nullable ParsedSql sql, Invocation call) throws Throwable {
    beforeStatement(sql);
    transaction.beginStatement(getConnection(), Collections.singletonList(sql));
    try {
      return call.invoke();
    } finally {
      afterStatement(sql);
    }
  }

  void beforeStatement(@Nullable ParsedSql sql) throws SQLException {
    if (sql != null && !sql.effects().isEmpty()) {
      keyGuard.checkStatement(
          sql, name -> session.mayHaveSequence(getConnection(), acquireAccess(), name));
    }
  }

  void afterStatement(@Nullable ParsedSql sql) {
    if (sql != null && !sql.effects().isEmpty()) {
      session.applyEffects(sql.effects());
    }
    transaction.endStatement(getConnection(), sql);
  }

  /** Runs a method of the connection that may change its session. */
  @Nullable Object changeSession(boolean selectsSchema, Invocation call) throws Throwable {
    transaction.flush(getConnection());
    session.markChanged(selectsSchema);
    deferral.getBarrier().onSessionChange();
    return call.invoke();
  }

  /** Druid calls {@code getCatalog} for each statement that it prepares. */
  @Nullable Object getCatalog(Invocation call) throws Throwable {
    if (!hasReadCatalog) {
      hasReadCatalog = true;
      if (acquireAccess() == SessionTracker.Access.IDLE) {
        dialect.preloadCatalog(getConnection());
      }
    }
    return call.invoke();
  }

  @Nullable Object setAutoCommit(boolean autoCommit, Invocation call) throws Throwable {
    Connection driverConnection = getConnection();
    if (driverConnection.isClosed() || driverConnection.getAutoCommit() == autoCommit) {
      return call.invoke();
    }
    if (autoCommit && transaction.hasUnfinishedWork()) {
      commit(() -> {
        driverConnection.commit();
        return null;
      });
    }
    Object result = call.invoke();
    transaction.endIfClosed(driverConnection, /* committed= */ true);
    return result;
  }

  @Nullable Object commit(Invocation call) throws Throwable {
    transaction.commit(getConnection(), keyGuard, call);
    return null;
  }

  @Nullable Object rollback(Invocation call) throws Throwable {
    transaction.onRollback();
    try {
      return call.invoke();
    } finally {
      transaction.end(/* committed= */ false);
    }
  }

  /** Called on any thread, without the lock. A driver's own pool may reuse the connection. */
  void onClosed() {
    transaction.abandon();
    keyGuard.onClosed();
  }
}
