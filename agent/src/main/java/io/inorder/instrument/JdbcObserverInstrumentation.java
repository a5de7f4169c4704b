package io.inorder.instrument;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.function.BiConsumer;
import net.bytebuddy.asm.Advice;
import org.jspecify.annotations.Nullable;
import org.slf4j.event.Level;

/** The rules that notify a {@link JdbcObserver}. Their advice never skips or alters a call. */
@SuppressWarnings("UnusedMethod") // Byte Buddy inlines the advice.
final class JdbcObserverInstrumentation {
  private static final String PURPOSE = "table discovery";
  private static final String CONNECTION = "java.sql.Connection";
  private static final String STATEMENT = "java.sql.Statement";
  private static final String PREPARED_STATEMENT = "java.sql.PreparedStatement";

  /** The subject is the return value. */
  static final class ResultAdvice {
    private ResultAdvice() {}

    @Advice.OnMethodExit(suppress = Throwable.class)
    static void exit(
        @Advices.HandlerIndex int handlerIndex,
        @Advice.Return Object result,
        @Advice.AllArguments Object[] args) {
      Bridge.enter(handlerIndex, result, args);
    }
  }

  /** The subject is the receiver of a call that has returned normally. */
  static final class ReturnAdvice {
    private ReturnAdvice() {}

    @Advice.OnMethodExit(suppress = Throwable.class)
    static void exit(
        @Advices.HandlerIndex int handlerIndex,
        @Advice.This Object receiver,
        @Advice.AllArguments Object[] args) {
      Bridge.enter(handlerIndex, receiver, args);
    }
  }

  /** The handler may return a consumer of the call's exception, or of null. */
  static final class OutcomeAdvice {
    private OutcomeAdvice() {}

    @Advice.OnMethodEnter(suppress = Throwable.class)
    static @Nullable Object enter(
        @Advices.HandlerIndex int handlerIndex,
        @Advice.This Object receiver,
        @Advice.AllArguments Object[] args) {
      return Bridge.enter(handlerIndex, receiver, args);
    }

    @Advice.OnMethodExit(onThrowable = Throwable.class, suppress = Throwable.class)
    static void exit(
        @Advice.Enter @Nullable Object onExit, @Advice.Thrown @Nullable Throwable thrown) {
      Bridge.exit(onExit, thrown);
    }
  }

  private final JdbcObserver observer;

  JdbcObserverInstrumentation(JdbcObserver observer) {
    this.observer = observer;
  }

  List<InstrumentationRule> createRules() {
    AdviceHandler onExecute =
        (statement, args) -> observer.onExecute(requireNonNull(statement), args, false);
    String executeNames = "execute executeQuery executeUpdate executeLargeUpdate";
    return List.of(
        createRule(
            match(
                PREPARED_STATEMENT,
                "setTimestamp setObject setLong setInt setDouble setBigDecimal setString setNString setNull"),
            JdbcInstrumentation.SetterAdvice.class,
            JdbcInstrumentation.createSetterHandler(observer.getSetterListener())),
        createListener(
            match(CONNECTION, "prepareStatement"), ResultAdvice.class, observer::onPrepared),
        createListener(match(STATEMENT, "addBatch"), ReturnAdvice.class, observer::onAddBatch),
        createListener(
            match(PREPARED_STATEMENT, "addBatch").withoutParameters(),
            ReturnAdvice.class,
            observer::onAddBatch),
        createListener(
            match(STATEMENT, "clearBatch"),
            ReturnAdvice.class,
            (statement, _) -> observer.onClearBatch(statement)),
        createListener(
            match(STATEMENT, "close"),
            ReturnAdvice.class,
            (statement, _) -> observer.onClose(statement)),
        createListener(
            match(CONNECTION, "rollback").withoutParameters(),
            ReturnAdvice.class,
            (connection, _) -> observer.onRollback(connection)),
        createListener(
            match(CONNECTION, "setSchema setCatalog"),
            ReturnAdvice.class,
            (connection, args) -> observer.onSchemaChange(connection, args[0])),
        createRule(match(STATEMENT, executeNames), OutcomeAdvice.class, onExecute),
        createRule(
            match(PREPARED_STATEMENT, executeNames).withoutParameters(),
            OutcomeAdvice.class,
            onExecute),
        createRule(
            match(STATEMENT, "executeBatch executeLargeBatch"),
            OutcomeAdvice.class,
            (statement, args) -> observer.onExecute(requireNonNull(statement), args, true)),
        createRule(
            match(CONNECTION, "commit setAutoCommit"),
            OutcomeAdvice.class,
            (connection, args) -> observer.onCommit(requireNonNull(connection), args)));
  }

  private MethodMatcher match(String typeName, String methodNames) {
    return MethodMatcher.inSubtypesOf(typeName, methodNames.split(" "))
        .exceptClasses(observer::ignoresClass);
  }

  private static InstrumentationRule createListener(
      MethodMatcher matcher, Class<?> advice, BiConsumer<Object, Object[]> listener) {
    return createRule(
        matcher,
        advice,
        (subject, args) -> {
          if (subject != null) {
            listener.accept(subject, args);
          }
          return null;
        });
  }

  private static InstrumentationRule createRule(
      MethodMatcher matcher, Class<?> advice, AdviceHandler handler) {
    return new InstrumentationRule(PURPOSE, Level.TRACE, matcher, advice, (_, _) -> handler);
  }
}
