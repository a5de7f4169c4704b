package io.inorder.instrument;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import net.bytebuddy.asm.Advice;
import org.jspecify.annotations.Nullable;
import org.slf4j.event.Level;

/** The rules that make JDBC connections and statements call the {@link JdbcHooks}. */
final class JdbcInstrumentation {
  private static final String PURPOSE = "the interception of JDBC";

  /** Passes a statement to the handler, and then the state that it returned, with the arguments. */
  @SuppressWarnings("UnusedMethod") // Byte Buddy inlines it.
  static final class SetterAdvice {
    private SetterAdvice() {}

    @Advice.OnMethodExit(suppress = Throwable.class)
    static void exit(
        @Advices.HandlerIndex int handlerIndex,
        @Advice.This Object statement,
        @Advice.AllArguments Object[] args) {
      Object state = Bridge.enter(handlerIndex, statement, Bridge.NO_ARGUMENTS);
      if (state != null) {
        Bridge.enter(handlerIndex, state, args);
      }
    }
  }

  private JdbcInstrumentation() {}

  static List<InstrumentationRule> createRules(JdbcHooks hooks) {
    List<InstrumentationRule> rules = new ArrayList<>();
    for (MethodMatcher matcher : createInterceptedMatchers()) {
      rules.add(
          new InstrumentationRule(
              PURPOSE,
              Level.TRACE,
              matcher,
              Advices.Intercept.class,
              (type, method) -> new InterceptingHandler(type, method, hooks::createInterceptor)));
    }
    for (MethodMatcher matcher : createSetterMatchers(hooks)) {
      rules.add(
          new InstrumentationRule(
              PURPOSE,
              Level.TRACE,
              matcher,
              SetterAdvice.class,
              (type, method) ->
                  createSetterHandler(
                      hooks.createSetterListener(
                          type, method.name(), method.getParameterTypes()))));
    }
    for (String className : hooks.getConstructedClassNames()) {
      rules.add(
          InstrumentationRule.createBuiltIn(
              PURPOSE,
              MethodMatcher.inClass(className, "<init>"),
              Advices.Construct.class,
              (_, args) -> {
                // H2's constructor erases its password argument.
                Object[] copies =
                    Arrays.stream(args)
                        .map(arg -> arg instanceof char[] password ? password.clone() : arg)
                        .toArray();
                return (Consumer<Object>) instance -> hooks.onConstructed(instance, copies);
              }));
    }
    return rules;
  }

  private static List<MethodMatcher> createInterceptedMatchers() {
    return List.of(
        matchSubtypes(
            "java.sql.Connection",
            "createStatement prepareStatement prepareCall commit rollback setAutoCommit setSavepoint"
                + " setSchema getCatalog setCatalog setReadOnly setTransactionIsolation close abort"),
        matchSubtypes(
            "java.sql.Statement",
            "execute executeQuery executeUpdate executeLargeUpdate executeBatch executeLargeBatch"
                + " addBatch clearBatch getUpdateCount getLargeUpdateCount getMoreResults cancel close"),
        matchSubtypes(
                "java.sql.PreparedStatement",
                "execute executeQuery executeUpdate executeLargeUpdate addBatch clearParameters")
            .withoutParameters(),
        // The drivers' own methods that execute SQL or reset a session, as for XA and pooling.
        MethodMatcher.inClass("org.postgresql.jdbc.PgConnection", "execSQLUpdate")
            .where(method -> method.getParameterTypes().equals(List.of("java.lang.String"))),
        MethodMatcher.inClass(
            "com.mysql.cj.jdbc.ConnectionImpl",
            "clientPrepareStatement",
            "serverPrepareStatement",
            "setDatabase",
            "changeUser",
            "resetServerState"),
        MethodMatcher.inClass("org.mariadb.jdbc.Connection", "reset"));
  }

  private static List<MethodMatcher> createSetterMatchers(JdbcHooks hooks) {
    return List.of(
        matchSubtypes("java.sql.PreparedStatement", String.join(" ", hooks.getSetterNames())),
        MethodMatcher.inClass(
                "com.mysql.cj.jdbc.ClientPreparedStatement",
                "setBigInteger",
                "setBytes",
                "setBytesNoEscape",
                "setBytesNoEscapeNoQuotes")
            .where(method ->
                !method.name().equals("setBytes") || method.getParameterTypes().size() > 2));
  }

  private static MethodMatcher matchSubtypes(String typeName, String methodNames) {
    return MethodMatcher.inSubtypesOf(typeName, methodNames.split(" "));
  }

  @SuppressWarnings("unchecked") // SetterAdvice passes what findState returned.
  static <S> AdviceHandler createSetterHandler(JdbcHooks.@Nullable SetterListener<S> listener) {
    if (listener == null) {
      return (_, _) -> null;
    }
    return (subject, args) -> {
      if (args.length == 0) {
        return listener.findState(requireNonNull(subject));
      }
      listener.recordCall((S) requireNonNull(subject), args);
      return null;
    };
  }
}
