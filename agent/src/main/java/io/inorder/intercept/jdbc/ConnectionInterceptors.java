package io.inorder.intercept.jdbc;

import static io.inorder.instrument.Interceptor.PROCEED;

import io.inorder.delivery.Invocation;
import io.inorder.instrument.Interceptor;
import io.inorder.intercept.jdbc.sql.ParsedSql;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Creates the interceptors of a connection's methods. */
final class ConnectionInterceptors {
  private static final ParsedSql SAVEPOINT = ParsedSql.parse("SAVEPOINT");
  private static final Set<String> RESET_METHODS =
      Set.of("reset", "resetServerState", "changeUser");

  private final DriverObjects objects;
  private final InsertRouter router;
  private final SqlCache sqlCache = new SqlCache();

  /** Handles the outermost call on a driver's connection. */
  @FunctionalInterface
  private interface Handler {
    @Nullable Object handle(ConnectionState state, Object[] args, Invocation call) throws Throwable;
  }

  ConnectionInterceptors(DriverObjects objects, InsertRouter router) {
    this.objects = objects;
    this.router = router;
  }

  Interceptor createInterceptor(Method method, MethodHandle original) {
    if (method.getName().equals("close") || method.getName().equals("abort")) {
      return (receiver, args) ->
          close((Connection) Objects.requireNonNull(receiver), args, original);
    }
    if (RESET_METHODS.contains(method.getName())) {
      return (receiver, _) -> onReset((Connection) Objects.requireNonNull(receiver));
    }
    Handler handler = createHandler(method);
    return (receiver, args) ->
        intercept((Connection) Objects.requireNonNull(receiver), args, original, handler);
  }

  private Handler createHandler(Method method) {
    return switch (method.getName()) {
      case "createStatement" -> (_, _, call) -> call.invoke();
      case "commit" -> (state, _, call) -> state.commit(call);
      case "setAutoCommit" -> (state, args, call) -> state.setAutoCommit((Boolean) args[0], call);
      case "getCatalog" -> (state, _, call) -> state.getCatalog(call);
      case "setSavepoint" -> (state, _, call) -> state.executeOther(SAVEPOINT, call);
      case "rollback" ->
          method.getParameterCount() == 0
              ? (state, _, call) -> state.rollback(call)
              : (state, _, call) -> {
                state.session.onSavepointRollback();
                return state.executeOther(SAVEPOINT, call);
              };
      case "execSQLUpdate" ->
          (state, args, call) -> state.executeOther(ParsedSql.parse((String) args[0]), call);
      case "setReadOnly", "setTransactionIsolation" ->
          (state, _, call) -> state.changeSession(/* selectsSchema= */ false, call);
      case "setSchema", "setCatalog", "setDatabase" ->
          (state, _, call) -> state.changeSession(/* selectsSchema= */ true, call);
      default -> (state, args, call) -> prepareStatement(state, method, args, call);
    };
  }

  @SuppressWarnings("ReferenceEquality") // The receiver is compared by identity.
  private @Nullable Object intercept(
      Connection connection, Object[] args, MethodHandle original, Handler handler)
      throws Throwable {
    ThreadState thread = ThreadState.getCurrent();
    if (thread.receiver == connection) {
      return PROCEED;
    }
    ConnectionState state = objects.findConnection(connection);
    if (state == null || state.equals(thread.connection)) {
      return PROCEED;
    }
    Invocation call = () -> (Object) original.invokeExact((Object) connection, args);
    return objects.runCall(thread, state, connection, () -> handler.handle(state, args, call));
  }

  /** Applies also within {@code close}, where a driver's own pool takes the connection back. */
  private Object onReset(Connection connection) {
    ConnectionState state = objects.findConnection(connection);
    if (state != null) {
      state.transaction.onRollback();
      state.transaction.end(/* committed= */ false);
      state.session.markChanged(/* selectsSchema= */ false);
    }
    return PROCEED;
  }

  /** Takes no lock, because closing a connection is how another thread ends its call. */
  private @Nullable Object close(Connection connection, Object[] args, MethodHandle original)
      throws Throwable {
    ThreadState thread = ThreadState.getCurrent();
    ConnectionState state = objects.findConnection(connection);
    if (state == null || state.equals(thread.connection)) {
      return PROCEED;
    }
    state.onClosed();
    ConnectionState outerConnection = thread.connection;
    // The driver may roll back while it holds its own lock, and must then not wait for the agent's.
    thread.connection = state;
    try {
      return (Object) original.invokeExact((Object) connection, args);
    } finally {
      thread.connection = outerConnection;
    }
  }

  private @Nullable Object prepareStatement(
      ConnectionState connection, Method method, Object[] args, Invocation call) throws Throwable {
    Object statement = call.invoke();
    if (statement != null && args[0] instanceof String text) {
      ParsedSql sql = sqlCache.getParsed(text);
      // The call may have shown the connection to be a wrapper.
      if ((!sql.effects().isEmpty() || objects.deferrals.isActive())
          && objects.findConnection(connection.getConnection()) != null) {
        boolean requestsKeys =
            method.getName().equals("prepareCall") || DriverObjects.requestsKeys(args);
        StatementState state = new StatementState(connection, sql, requestsKeys);
        if (router.isCandidate(sql)) {
          state.startRecording();
        }
        objects.statements.put(statement, state);
      }
    }
    return statement;
  }

  /** pgjdbc's {@code CopyManager} writes without a statement, so nothing may be held back. */
  void onCopyManagerCreated(Connection connection) throws Throwable {
    ThreadState thread = ThreadState.getCurrent();
    ConnectionState state = objects.findConnection(connection);
    if (state == null || state.equals(thread.connection)) {
      return;
    }
    state.session.markUnknown();
    try {
      objects.runCall(
          thread,
          state,
          connection,
          () ->
              state.changeSession(
                  false,
                  () -> {
                    state
                        .deferral
                        .getBarrier()
                        .onCopyManagerCreated(connection, state.transaction.isOpen(connection));
                    return null;
                  }));
    } catch (SQLException _) {
      // The transaction has failed, and its commit throws this exception.
    }
  }
}
