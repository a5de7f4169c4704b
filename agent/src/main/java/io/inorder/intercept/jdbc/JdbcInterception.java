package io.inorder.intercept.jdbc;

import io.inorder.instrument.Instrumenter;
import io.inorder.instrument.Interceptor;
import io.inorder.instrument.JdbcHooks;
import io.inorder.intercept.jdbc.deferred.DeferredTables;
import io.inorder.intercept.jdbc.dialect.Dialects;
import io.inorder.intercept.jdbc.dialect.Setter;
import io.inorder.jvm.BestEffort;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.Statement;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Intercepts the inserts of all JDBC drivers, from its construction until the JVM exits: a
 * transaction with captured rows must be seen to its end, whatever the configuration is by then.
 */
public final class JdbcInterception implements JdbcHooks {
  private static final String COPY_MANAGER = "org.postgresql.copy.CopyManager";

  private final DriverObjects objects = new DriverObjects();
  private final InsertRouter router = new InsertRouter();
  private final ConnectionInterceptors connections = new ConnectionInterceptors(objects, router);
  private final StatementInterceptors statements = new StatementInterceptors(objects, router);

  private JdbcInterception() {}

  /** Must be called at most once. */
  public static JdbcInterception install(Instrumenter instrumenter) {
    var interception = new JdbcInterception();
    interception.router.setCaptureCondition(instrumenter.interceptJdbc(interception));
    return interception;
  }

  public void setTablePipelines(
      List<TablePipeline> pipelines, List<DeferredTables> deferredTables) {
    objects.deferrals.setPipelines(deferredTables);
    router.setPipelines(pipelines);
  }

  /** Must be called about once a second. */
  public void runPeriodicTasks() {
    objects.removeCollected();
  }

  /** Warns, once each, of the configured tables that no insert has matched. */
  public void reportUnmatched() {
    router.reportUnmatched();
  }

  @Override
  public Interceptor createInterceptor(Method method, MethodHandle originalMethod) {
    if (DriverObjects.isKnownWrapper(method.getDeclaringClass().getName())) {
      return (_, _) -> Interceptor.PROCEED;
    }
    Class<?> type = method.getDeclaringClass();
    if (Statement.class.isAssignableFrom(type)) {
      return statements.createInterceptor(method, originalMethod);
    } else if (Connection.class.isAssignableFrom(type)) {
      return connections.createInterceptor(method, originalMethod);
    }
    // A superclass of neither kind supplies the method.
    return (receiver, args) ->
        (receiver instanceof Statement
                ? statements.createInterceptor(method, originalMethod)
                : connections.createInterceptor(method, originalMethod))
            .call(receiver, args);
  }

  @Override
  public @Nullable SetterListener<?> createSetterListener(
      String className, String methodName, List<String> parameterTypes) {
    if (DriverObjects.isKnownWrapper(className)) {
      return null;
    }
    Setter setter = Setter.forMethod(methodName, parameterTypes);
    return new SetterListener<StatementState>() {
      @Override
      public @Nullable StatementState findState(Object statement) {
        StatementState state = objects.statements.get(statement);
        return state != null && state.isRecording() ? state : null;
      }

      @Override
      public void recordCall(StatementState state, Object[] args) {
        state.recordParameter(setter, args);
      }
    };
  }

  @Override
  public Collection<String> getSetterNames() {
    return Setter.METHOD_NAMES;
  }

  @Override
  public Collection<String> getConstructedClassNames() {
    return Stream.concat(Dialects.BY_CONNECTION_CLASS.keySet().stream(), Stream.of(COPY_MANAGER))
        .toList();
  }

  @Override
  public void onConstructed(Object instance, Object[] args) {
    try {
      if (instance instanceof Connection connection) {
        objects.registerConnection(connection, args);
      } else if (args[0] instanceof Connection connection) {
        connections.onCopyManagerCreated(connection);
      }
    } catch (Throwable failure) {
      BestEffort.logFailure("track a JDBC connection", failure);
    }
  }
}
