package io.inorder.intercept.jdbc;

import io.inorder.delivery.Invocation;
import io.inorder.delivery.WriteTurn;
import io.inorder.intercept.jdbc.deferred.DeferredConnection;
import io.inorder.intercept.jdbc.dialect.Dialect;
import io.inorder.intercept.jdbc.sql.ParsedSql;
import io.inorder.intercept.jdbc.sql.SqlEffect;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The current transaction of one connection. It is in one of four states:
 *
 * <ul>
 *   <li><em>idle</em>: nothing has been executed.
 *   <li><em>captured</em>: the application has inserted rows, and the server has seen nothing. A
 *       commit writes them in a group; any other statement flushes them first.
 *   <li><em>open</em>: the server has a transaction. It holds a turn for each stream that it wrote.
 *   <li><em>failed</em>: a flush failed, so rows that were acknowledged are missing. A commit rolls
 *       back and throws.
 * </ul>
 *
 * <p>The monitor guards the fields only, and is never held during I/O or a wait.
 */
final class Transaction {
  private final Dialect dialect;
  private final SessionTracker session;
  private final DeferredConnection deferral;

  private final List<CapturedInsert> captured = new ArrayList<>();
  private final Map<Object, WriteTurn> turnByStream = new HashMap<>();
  private volatile boolean hasCapturedRows;
  private volatile boolean hasTurns;
  private volatile KeyReservations.@Nullable Owner keyOwner;
  private volatile @Nullable SQLException flushFailure;
  private volatile long turnThreadId;
  private volatile boolean isSharedByThreads;
  private volatile boolean hasLostRows;
  private boolean hasExecuted;

  /** Set while the last statement is an insert that was expected to be flushed. */
  private volatile @Nullable FlushHistory lastInsertHistory;

  Transaction(Dialect dialect, SessionTracker session, DeferredConnection deferral) {
    this.deferral = deferral;
    this.dialect = dialect;
    this.session = session;
  }

  boolean hasCapturedRows() {
    return hasCapturedRows;
  }

  boolean hasTurns() {
    return hasTurns;
  }

  /** Whether a commit has more to do than the driver's. */
  boolean hasUnfinishedWork() {
    return hasCapturedRows || hasLostRows || flushFailure != null;
  }

  boolean isOpen(Connection connection) throws SQLException {
    return flushFailure != null || hasLostRows || dialect.isInTransaction(connection, hasExecuted);
  }

  synchronized KeyReservations.Owner getKeyOwner() {
    KeyReservations.Owner owner = keyOwner;
    if (owner == null) {
      owner = new KeyReservations.Owner();
      keyOwner = owner;
    }
    return owner;
  }

  synchronized boolean canCapture(Route route) {
    return captured.isEmpty() || captured.getFirst().route().hasSameStream(route);
  }

  /** The insert's bytes must be reserved in the {@link CaptureBudget}. */
  synchronized void addCaptured(CapturedInsert insert) {
    captured.add(insert);
    hasCapturedRows = true;
  }

  private synchronized List<CapturedInsert> takeCaptured() {
    List<CapturedInsert> taken = List.copyOf(captured);
    captured.clear();
    hasCapturedRows = false;
    return taken;
  }

  private void discardCapturedRows() {
    if (hasCapturedRows) {
      takeCaptured().forEach(CapturedInsert::releaseBudget);
    }
  }

  /** The connection may stay usable for a while, and must not commit without the captured rows. */
  void abandon() {
    synchronized (this) {
      if (hasCapturedRows) {
        hasLostRows = true;
      }
      discardCapturedRows();
    }
    end(/* committed= */ false);
  }

  void onRollback() {
    discardCapturedRows();
    hasLostRows = false;
  }

  private void checkNoRowsLost() throws SQLException {
    if (hasLostRows) {
      throw new SQLException("The connection has been closed", "08003");
    }
  }

  /**
   * Keeps the latest turn of each {@code stream} until the transaction ends. It extends the
   * previous one, which is released now so that the writes are measured in their order.
   */
  void holdTurn(Object stream, WriteTurn turn, boolean written) {
    WriteTurn previous = committed -> turn.release(committed && written);
    synchronized (this) {
      if (!isSharedByThreads) {
        previous = turnByStream.put(stream, previous);
        turnThreadId = Thread.currentThread().threadId();
        hasTurns = true;
      }
    }
    if (previous != null) {
      previous.release(true);
    }
  }

  /** A thread must not wait for the commit of the transaction that it is inserting in. */
  void detectSharing() {
    if (hasTurns && turnThreadId != Thread.currentThread().threadId()) {
      isSharedByThreads = true;
      releaseTurns(/* committed= */ true);
    }
  }

  private void releaseTurns(boolean committed) {
    List<WriteTurn> turns;
    synchronized (this) {
      turns = List.copyOf(turnByStream.values());
      turnByStream.clear();
      hasTurns = false;
    }
    turns.forEach(turn -> turn.release(committed));
  }

  /** Must precede every statement that the server executes for the application. */
  void beginStatement(Connection connection, List<? extends @Nullable ParsedSql> texts)
      throws SQLException {
    flush(connection);
    for (ParsedSql sql : texts) {
      awaitDeferredRows(connection, sql);
    }
    hasExecuted = true;
    if (lastInsertHistory != null) {
      lastInsertHistory = null;
    }
  }

  void setLastInsertHistory(FlushHistory history) {
    lastInsertHistory = history;
  }

  private void awaitDeferredRows(Connection connection, @Nullable ParsedSql sql)
      throws SQLException {
    if (deferral.getBarrier().isActive() && !connection.isClosed()) {
      deferral.getBarrier().beforeStatement(connection, sql, isOpen(connection));
    }
  }

  /** SQL can end a transaction too. */
  void endStatement(Connection connection, @Nullable ParsedSql sql) {
    boolean rollsBack = sql != null && sql.hasEffect(SqlEffect.ROLLS_BACK);
    if (rollsBack || (sql != null && sql.hasEffect(SqlEffect.COMMITS))) {
      endIfClosed(connection, !rollsBack);
    } else if ((hasTurns || keyOwner != null)
        && !hasCapturedRows
        && flushFailure == null
        && !isOpenSafely(connection, hasExecuted)) {
      end(/* committed= */ true);
    }
  }

  /** Ends the transaction unless the driver knows that one is open. */
  void endIfClosed(Connection connection, boolean committed) {
    if (!isOpenSafely(connection, /* hasExecuted= */ false)) {
      end(committed);
    }
  }

  private boolean isOpenSafely(Connection connection, boolean hasExecuted) {
    try {
      return dialect.isInTransaction(connection, hasExecuted) && !connection.isClosed();
    } catch (SQLException _) {
      return false;
    }
  }

  /** Executes the captured inserts for real, in a turn that lasts until the transaction ends. */
  void flush(Connection connection) throws SQLException {
    List<CapturedInsert> inserts = hasCapturedRows ? takeCaptured() : List.of();
    checkNoRowsLost();
    if (inserts.isEmpty()) {
      return;
    }
    try {
      inserts.getFirst().shape().getFlushHistory().onFlush();
      awaitBeforeFlush(connection, inserts.getFirst().getSql());
      Route route = inserts.getFirst().route();
      WriteTurn turn =
          route.acquireTurn(CapturedInsert.concatenateKeys(inserts), /* inTransaction= */ false);
      boolean written = false;
      try {
        replay(connection, inserts);
        written = true;
      } finally {
        holdTurn(route.delivery(), turn, written);
      }
    } finally {
      inserts.forEach(CapturedInsert::releaseBudget);
    }
  }

  private void awaitBeforeFlush(Connection connection, ParsedSql sql) throws SQLException {
    try {
      awaitDeferredRows(connection, sql);
    } catch (SQLException failure) {
      flushFailure = failure;
      throw failure;
    }
  }

  private void replay(Connection connection, List<CapturedInsert> inserts) throws SQLException {
    hasExecuted = true;
    flushFailure = new SQLException("The transaction's earlier inserts were not executed", "40000");
    try {
      for (CapturedInsert insert : inserts) {
        insert.replay(dialect, connection);
      }
      flushFailure = null;
    } catch (SQLException failure) {
      flushFailure = failure;
      inserts.forEach(insert -> insert.shape().onUnforeseenFailure(connection));
      // Nothing preceded these inserts, and a later SQL COMMIT must not store a part of them.
      rollBackAfter(failure, connection);
      throw failure;
    }
  }

  private static void rollBackAfter(SQLException failure, Connection connection) {
    try {
      connection.rollback();
    } catch (SQLException rollbackFailure) {
      failure.addSuppressed(rollbackFailure);
    }
  }

  void commit(Connection connection, GeneratedKeyGuard keyGuard, Invocation driverCommit)
      throws Throwable {
    boolean committed = false;
    try {
      if (hasCapturedRows && !connection.isClosed() && !isOpen(connection)) {
        commitCaptured(connection, keyGuard, driverCommit);
      } else {
        flush(connection);
        SQLException failure = flushFailure;
        if (failure != null) {
          rollBackAfter(failure, connection);
          throw failure;
        }
        driverCommit.invoke();
        FlushHistory history = lastInsertHistory;
        if (history != null) {
          history.onDirectCommit();
        }
      }
      committed = true;
    } finally {
      end(committed);
    }
  }

  private void commitCaptured(
      Connection connection, GeneratedKeyGuard keyGuard, Invocation driverCommit) throws Throwable {
    List<CapturedInsert> inserts = takeCaptured();
    checkNoRowsLost();
    if (inserts.isEmpty()) {
      driverCommit.invoke();
      return;
    }
    try {
      inserts.getFirst().shape().getFlushHistory().onDirectCommit();
      Invocation realExecution =
          () -> {
            replay(connection, inserts);
            return driverCommit.invoke();
          };
      new CapturedCall(dialect, connection, /* autoCommit= */ false, inserts, realExecution)
          .deliver(keyGuard, deferral);
    } finally {
      inserts.forEach(CapturedInsert::releaseBudget);
    }
  }

  /** Releases what the transaction held. Callable from any thread. */
  void end(boolean committed) {
    hasExecuted = false;
    if (lastInsertHistory != null) {
      lastInsertHistory = null;
    }
    session.onTransactionEnd();
    if (flushFailure != null) {
      flushFailure = null;
    }
    if (hasTurns) {
      releaseTurns(committed);
    }
    KeyReservations.Owner owner = keyOwner;
    if (owner != null) {
      keyOwner = null;
      owner.releaseKeys();
    }
  }
}
