package io.inorder.intercept.jdbc;

import io.inorder.config.Mode;
import io.inorder.delivery.Invocation;
import io.inorder.delivery.WriteTurn;
import io.inorder.intercept.jdbc.SessionTracker.Access;
import io.inorder.intercept.jdbc.dialect.Dialect;
import io.inorder.intercept.jdbc.dialect.PreparedRow;
import io.inorder.intercept.jdbc.dialect.Row;
import io.inorder.intercept.jdbc.sql.Insert;
import io.inorder.jvm.BestEffort;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * One execution of a statement that inserts. It is captured if it is on the allow-list; otherwise
 * it executes for real, in a turn that lasts until its transaction ends.
 */
final class InsertExecution {
  private final InsertRouter router;
  private final ConnectionState state;
  private final Connection connection;
  private final Dialect dialect;
  private final Statement statement;
  private final StatementState statementState;
  private final ExecuteMethod method;
  private final List<BoundSql> entries;
  private final Insert insert;
  private final Invocation call;
  private final @Nullable WriterScope writer = ThreadState.getCurrent().writer;
  private final List<Row> rows = new ArrayList<>();

  /** How the execution is ordered. {@code captured} is null for a real execution. */
  private record Plan(
      ShapeState shape,
      Route.Match match,
      boolean belongsToWriter,
      boolean autoCommit,
      @Nullable CapturedInsert captured) {}

  /** {@code insert} is that of one of {@code entries}. */
  InsertExecution(
      InsertRouter router,
      Statement statement,
      StatementState statementState,
      ExecuteMethod method,
      List<BoundSql> entries,
      Insert insert,
      Invocation call) {
    this.router = router;
    this.state = statementState.connection;
    this.connection = state.getConnection();
    this.dialect = state.dialect;
    this.statement = statement;
    this.statementState = statementState;
    this.method = method;
    this.entries = entries;
    this.insert = insert;
    this.call = call;
  }

  @Nullable Object execute() throws Throwable {
    Plan plan = null;
    try {
      plan = createPlan();
    } catch (SQLException _) {
      // The connection or statement is unusable, which the real execution reports.
    } catch (RuntimeException | LinkageError failure) {
      BestEffort.logFailure("order an insert", failure);
    }
    if (writer != null && (plan == null || !plan.belongsToWriter)) {
      writer.onUnmatchedInsert(state);
    }
    if (plan == null) {
      state.transaction.beginStatement(connection, BoundSql.listTexts(entries));
      return call.invoke();
    }
    state.keyGuard.onOrderedInsert(plan.shape);
    if (plan.captured == null) {
      return executeInTurn(plan);
    }
    if (!plan.autoCommit) {
      state.transaction.addCaptured(plan.captured);
      return completeCapture(plan);
    }
    return commitCaptured(plan, plan.captured);
  }

  private @Nullable Plan createPlan() throws SQLException {
    for (BoundSql entry : entries) {
      Insert other = entry.sql().insert();
      if (other != null && hasSameColumns(other)) {
        entry.addRows(other, rows);
      }
    }
    boolean autoCommit = connection.getAutoCommit();
    boolean hasTablePipeline = router.mayRoute(insert);
    Route.Match match =
        hasTablePipeline || writer == null ? null : writer.matchRows(rows, autoCommit);
    if ((!hasTablePipeline && match == null) || connection.isClosed()) {
      return null;
    }
    Access access = state.acquireAccess();
    ShapeState shape = state.session.resolveShape(connection, access, insert);
    if (match == null) {
      match = router.route(shape, rows, method.isBatch() ? statementState.getUnrecordedCount() : 0);
    }
    if (match == null) {
      return null;
    }
    CapturedInsert captured = null;
    if (match.route().mayCapture()) {
      // Under deferred delivery a rejected row becomes a dead letter, so no rejection is predicted.
      boolean isDeferred =
          shape.findObstacle(/* autoCommit= */ true) == null
              && state.deferral.canDefer(
                  match.route().pipelineName(), shape.getSession(), shape.shape);
      boolean hasUniqueKeys = isDeferred || reserveKeys(shape);
      String obstacle = findObstacle(shape, match.route(), access, autoCommit || isDeferred);
      if (obstacle == null) {
        obstacle =
            hasUniqueKeys
                ? findRowObstacle(shape, autoCommit || isDeferred)
                : "a unique key is in use";
      }
      if (obstacle == null) {
        captured = captureRows(shape, match, /* areValidated= */ !autoCommit && !isDeferred);
        obstacle = captured == null ? "captured rows would exceed a tenth of the heap" : null;
      }
      if (obstacle != null) {
        router.reportObstacle(match.route(), shape, obstacle);
      }
    }
    if (!hasTablePipeline && writer != null && !writer.acceptMatch(captured != null)) {
      if (captured != null) {
        captured.releaseBudget();
      }
      return null;
    }
    return new Plan(shape, match, !hasTablePipeline, autoCommit, captured);
  }

  @SuppressWarnings("ReferenceEquality") // A shortcut for a prepared statement's entries.
  private boolean hasSameColumns(Insert other) {
    return other == insert
        || (other.table().equals(insert.table()) && other.columns().equals(insert.columns()));
  }

  /** Returns false if another unfinished insert of this JVM has one of the keys. */
  private boolean reserveKeys(ShapeState shape) {
    List<Object> keys = shape.uniqueKeys.extractValues(rows);
    if (keys.isEmpty()) {
      return true;
    }
    KeyReservations.Owner owner = state.transaction.getKeyOwner();
    // The other transaction may need this one's turn to commit.
    boolean mayWait = !state.transaction.hasTurns();
    return state.session.getReservations(shape).reserveKeys(keys, owner, mayWait);
  }

  private @Nullable String findObstacle(
      ShapeState shape, Route route, Access access, boolean autoCommit) throws SQLException {
    String obstacle = shape.findObstacle(autoCommit);
    if (obstacle != null) {
      return obstacle;
    } else if (access == Access.NONE) {
      return "several threads use the connection at once";
    } else if (state.session.hasUnknownState() || !router.isCaptureSafe()) {
      return "the connection's history is unknown, or it has temporary tables or table locks";
    } else if (access == Access.IN_TRANSACTION || !state.transaction.canCapture(route)) {
      return "the transaction has other statements";
    } else if (!autoCommit
        && !state.transaction.hasCapturedRows()
        && shape.getFlushHistory().isFlushExpected()) {
      return "other statements follow it in its transactions";
    } else if (!insert.isPlain() || !method.isCapturable(statement, statementState, entries)) {
      return "the statement is not a plain INSERT ... VALUES, or returns a result";
    } else if (statement.isClosed() || statement.getQueryTimeout() > 0) {
      return "the statement has a query timeout";
    } else if (statementState.sql == null && statement.getResultSet() != null) {
      return "the statement has an open result set";
    }
    return statementState.findObstacle(method.isBatch());
  }

  private @Nullable String findRowObstacle(ShapeState shape, boolean autoCommit) {
    // In an explicit transaction the caller expects an error now, not from its commit.
    for (Row row : rows) {
      if (!dialect.acceptsRow(shape.shape, row, /* mustSucceed= */ !autoCommit)) {
        return "a value is a stream, has an unsupported type, or might be rejected";
      }
    }
    if (autoCommit) {
      return null;
    } else if (!shape.uniqueKeys.canCheck(rows)) {
      return "the table has constraints that cannot be checked before the commit";
    }
    try {
      return !shape.uniqueKeys.isEmpty()
              && dialect.runOutsideTransaction(
                  connection, () -> shape.uniqueKeys.existsAny(dialect, connection, rows))
          ? "a unique key is in use"
          : null;
    } catch (SQLException failure) {
      return "the lookup of unique keys failed with SQLSTATE " + failure.getSQLState();
    }
  }

  private @Nullable CapturedInsert captureRows(
      ShapeState shape, Route.Match match, boolean areValidated) {
    long byteCount = 0;
    for (Row row : rows) {
      byteCount += row.estimateBytes();
    }
    if (byteCount > CaptureBudget.MAX_BYTES) {
      return null;
    }
    List<PreparedRow> prepared = dialect.prepareRows(shape.shape, rows, areValidated);
    return CaptureBudget.tryReserve(byteCount)
        ? new CapturedInsert(
            match.route(), shape, entries, method.isBatch(), prepared, match.keys(), byteCount)
        : null;
  }

  private @Nullable Object executeInTurn(Plan plan) throws Throwable {
    boolean inTransaction = state.hasOpenTransaction();
    state.transaction.beginStatement(connection, BoundSql.listTexts(entries));
    state.transaction.detectSharing();
    FlushHistory history = plan.shape.getFlushHistory();
    if (!plan.autoCommit && !inTransaction && history.isFlushExpected()) {
      history.awaitCapturedInserts();
      state.transaction.setLastInsertHistory(history);
    }
    Route route = plan.match.route();
    WriteTurn turn =
        route.acquireTurn(
            plan.match.keys(),
            inTransaction,
            statement.isClosed() ? 0 : statement.getQueryTimeout());
    boolean written = false;
    try {
      Object result = call.invoke();
      written = true;
      return result;
    } finally {
      // After an error, MariaDB's driver reports a transaction even under auto-commit.
      if (route.mode() != Mode.ORDER || (plan.autoCommit && !written)) {
        turn.release(written);
      } else {
        state.transaction.holdTurn(route.delivery(), turn, written);
      }
    }
  }

  @SuppressWarnings("ReferenceEquality") // WRITTEN_IN_BULK is a sentinel.
  private @Nullable Object commitCaptured(Plan plan, CapturedInsert captured) throws Throwable {
    boolean[] executedForReal = {false};
    Invocation realExecution =
        () -> {
          executedForReal[0] = true;
          return call.invoke();
        };
    try {
      Object result =
          new CapturedCall(dialect, connection, true, List.of(captured), realExecution)
              .deliver(state.keyGuard, state.deferral);
      return result == CapturedCall.WRITTEN_IN_BULK ? completeCapture(plan) : result;
    } catch (SQLException failure) {
      if (executedForReal[0] || !method.isBatch()) {
        throw failure;
      }
      clearStatement();
      throw Dialect.createBatchFailure(failure, entries.size());
    } finally {
      captured.releaseBudget();
      state.transaction.end(/* committed= */ true);
    }
  }

  /** Leaves the statement as a successful execution would, and returns that execution's result. */
  private Object completeCapture(Plan plan) {
    if (!plan.autoCommit && !plan.shape.uniqueKeys.isEmpty()) {
      state.transaction.getKeyOwner().markCaptured();
    }
    clearStatement();
    if (method.isBatch()) {
      statementState.capturedUpdateCount = OptionalInt.of(-1);
      return method.toBatchResult(dialect.getBatchCounts(plan.shape.getSession(), entries.size()));
    }
    statementState.capturedUpdateCount = OptionalInt.of(rows.size());
    return method.toResult(rows.size());
  }

  private void clearStatement() {
    try {
      statement.clearWarnings();
      if (method.isBatch()) {
        statement.clearBatch();
      }
    } catch (SQLException _) {
      // Another thread has closed the statement, so its batch cannot execute again.
    }
  }
}
