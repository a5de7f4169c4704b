package io.inorder.intercept.jdbc;

import static io.inorder.instrument.Interceptor.PROCEED;

import io.inorder.delivery.Invocation;
import io.inorder.instrument.Interceptor;
import io.inorder.intercept.jdbc.dialect.Cancellation;
import io.inorder.intercept.jdbc.sql.Insert;
import io.inorder.intercept.jdbc.sql.ParsedSql;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Method;
import java.sql.BatchUpdateException;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Objects;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** Creates the interceptors of a statement's methods, other than its setters. */
final class StatementInterceptors {
  private final DriverObjects objects;
  private final InsertRouter router;

  StatementInterceptors(DriverObjects objects, InsertRouter router) {
    this.objects = objects;
    this.router = router;
  }

  /** Handles a call on a statement that has state. */
  @FunctionalInterface
  private interface StateHandler {
    @Nullable Object handle(StatementState state);
  }

  Interceptor createInterceptor(Method method, MethodHandle original) {
    return switch (method.getName()) {
      case "close" ->
          (receiver, _) -> {
            objects.statements.remove(Objects.requireNonNull(receiver));
            return PROCEED;
          };
      case "cancel" -> (receiver, _) -> cancel(Objects.requireNonNull(receiver));
      case "clearBatch" -> interceptState(state -> proceedAfter(() -> state.clearBatch(true)));
      case "clearParameters" -> interceptState(state -> proceedAfter(state::clearParameters));
      case "getUpdateCount" ->
          interceptState(state ->
              state.capturedUpdateCount.isEmpty()
                  ? PROCEED
                  : (Object) state.capturedUpdateCount.getAsInt());
      case "getLargeUpdateCount" ->
          interceptState(state ->
              state.capturedUpdateCount.isEmpty()
                  ? PROCEED
                  : (Object) (long) state.capturedUpdateCount.getAsInt());
      case "getMoreResults" -> interceptState(StatementInterceptors::skipCapturedResult);
      case "addBatch" ->
          (receiver, args) ->
              addBatch((Statement) Objects.requireNonNull(receiver), args, original);
      default -> {
        ExecuteMethod execute = new ExecuteMethod(method);
        yield (receiver, args) ->
            execute((Statement) Objects.requireNonNull(receiver), args, execute, original);
      }
    };
  }

  private Interceptor interceptState(StateHandler handler) {
    return (receiver, _) -> {
      StatementState state = objects.statements.get(Objects.requireNonNull(receiver));
      return state == null ? PROCEED : handler.handle(state);
    };
  }

  private Object cancel(Object statement) {
    Cancellation cancellation =
        objects.cancellations.isEmpty() ? null : objects.cancellations.get(statement);
    return cancellation == null ? PROCEED : proceedAfter(cancellation::request);
  }

  private static Object proceedAfter(Runnable action) {
    action.run();
    return PROCEED;
  }

  private static Object skipCapturedResult(StatementState state) {
    if (state.capturedUpdateCount.isEmpty()) {
      return PROCEED;
    }
    state.capturedUpdateCount = OptionalInt.of(-1);
    return false;
  }

  @SuppressWarnings("ReferenceEquality") // The receiver is compared by identity.
  private @Nullable Object addBatch(Statement statement, Object[] args, MethodHandle original)
      throws Throwable {
    ThreadState thread = ThreadState.getCurrent();
    if (thread.receiver == statement) {
      return PROCEED;
    }
    StatementState known = objects.statements.get(statement);
    if (args.length == 0 && (known == null || !known.isRecording())) {
      return known == null ? PROCEED : proceedAfter(known::addPreparedEntry);
    }
    ConnectionState connection = known != null ? known.connection : findConnection(statement);
    if (connection == null || connection.equals(thread.connection) || connection.isCollected()) {
      return PROCEED;
    }
    StatementState state = known != null ? known : registerPlainStatement(statement, connection);
    return objects.runCall(
        thread,
        connection,
        statement,
        () -> {
          Object result = (Object) original.invokeExact((Object) statement, args);
          if (args.length == 0) {
            state.addPreparedEntry();
          } else if (args[0] instanceof String sql) {
            state.addEntry(new BoundSql(ParsedSql.parse(sql)));
          }
          return result;
        });
  }

  @SuppressWarnings("ReferenceEquality") // The receiver is compared by identity.
  private @Nullable Object execute(
      Statement statement, Object[] args, ExecuteMethod method, MethodHandle original)
      throws Throwable {
    ThreadState thread = ThreadState.getCurrent();
    if (thread.receiver == statement) {
      return PROCEED;
    }
    StatementState state = objects.statements.get(statement);
    ConnectionState connection = state != null ? state.connection : findConnection(statement);
    if (connection == null || connection.equals(thread.connection) || connection.isCollected()) {
      return PROCEED;
    }
    Invocation call =
        () -> {
          Cancellation.throwIfRequested();
          return (Object) original.invokeExact((Object) statement, args);
        };
    Invocation execution =
        () -> {
          if (state != null) {
            state.capturedUpdateCount = OptionalInt.empty();
          }
          if (method.hasSql() && args[0] instanceof String text) {
            return executeSql(statement, state, connection, method, ParsedSql.parse(text), call);
          } else if (state != null && method.isBatch()) {
            return executeBatch(statement, state, method, call);
          } else if (state != null && state.sql != null && !method.hasSql()) {
            return router.isCandidate(state.sql)
                ? executeInsert(statement, state, method, state.bindParameters(state.sql), call)
                : connection.executeOther(state.sql, call);
          }
          return connection.executeOther(null, call);
        };
    boolean mayWait =
        method.hasSql()
            || (state != null && (state.isRecording() || state.sql == null))
            || connection.transaction.hasCapturedRows()
            || objects.deferrals.isActive();
    if (!mayWait) {
      return objects.runCall(thread, connection, statement, execution);
    }
    var cancellation =
        new Cancellation(
            connection.dialect, connection.getConnection(), method.isBatch() ? statement : null);
    objects.cancellations.put(statement, cancellation);
    try {
      return objects.runCall(
          thread, connection, statement, () -> cancellation.runExecution(execution));
    } finally {
      objects.cancellations.remove(statement);
    }
  }

  private @Nullable Object executeSql(
      Statement statement,
      @Nullable StatementState state,
      ConnectionState connection,
      ExecuteMethod method,
      ParsedSql sql,
      Invocation call)
      throws Throwable {
    if (!router.isCandidate(sql)) {
      return connection.executeOther(sql, call);
    }
    StatementState registered =
        state != null ? state : registerPlainStatement(statement, connection);
    return executeInsert(statement, registered, method, new BoundSql(sql), call);
  }

  private @Nullable Object executeInsert(
      Statement statement,
      StatementState state,
      ExecuteMethod method,
      BoundSql entry,
      Invocation call)
      throws Throwable {
    return executeEntries(
        statement, state, method, List.of(entry), List.of(entry.sql()), entry.sql().insert(), call);
  }

  private @Nullable Object executeBatch(
      Statement statement, StatementState state, ExecuteMethod method, Invocation call)
      throws Throwable {
    List<BoundSql> entries =
        state.getBatch().isEmpty() && state.sql != null && state.hasUnrecordedEntries()
            ? List.of(new BoundSql(state.sql))
            : state.getBatch();
    boolean isCleared = false;
    try {
      Object result;
      if (entries.isEmpty()) {
        result =
            state.hasUnrecordedEntries()
                ? state.connection.executeOther(null, call)
                : call.invoke();
      } else {
        List<ParsedSql> texts = BoundSql.listTexts(entries);
        Insert insert =
            texts.stream()
                .filter(router::isCandidate)
                .findFirst()
                .map(ParsedSql::insert)
                .orElse(null);
        result = executeEntries(statement, state, method, entries, texts, insert, call);
      }
      isCleared = true;
      return result;
    } catch (BatchUpdateException failure) {
      isCleared = true;
      throw failure;
    } finally {
      // A driver has cleared its batch if it executed any of it.
      state.clearBatch(isCleared);
      state.finishExecution();
    }
  }

  /** {@code insert} is the first candidate among {@code texts}, or null if there is none. */
  private @Nullable Object executeEntries(
      Statement statement,
      StatementState state,
      ExecuteMethod method,
      List<BoundSql> entries,
      List<ParsedSql> texts,
      @Nullable Insert insert,
      Invocation call)
      throws Throwable {
    ConnectionState connection = state.connection;
    for (ParsedSql sql : texts) {
      connection.beforeStatement(sql);
    }
    try {
      if (insert == null) {
        connection.transaction.beginStatement(connection.getConnection(), texts);
        return call.invoke();
      }
      state.startRecording();
      return new InsertExecution(router, statement, state, method, entries, insert, call).execute();
    } finally {
      texts.forEach(connection::afterStatement);
      state.finishExecution();
    }
  }

  private StatementState registerPlainStatement(Statement statement, ConnectionState connection) {
    return objects.statements.putIfAbsent(statement, new StatementState(connection, null, false));
  }

  /** Returns null for a wrapper's statement, and for one that is closed. */
  private @Nullable ConnectionState findConnection(Statement statement) {
    try {
      return objects.findConnection(statement.getConnection());
    } catch (SQLException | RuntimeException _) {
      return null;
    }
  }
}
