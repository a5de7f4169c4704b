package io.inorder.instrument;

import static java.util.Objects.requireNonNull;

import java.lang.StackWalker.Option;
import java.lang.StackWalker.StackFrame;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.security.auth.Subject;
import org.jspecify.annotations.Nullable;

/**
 * Reports the events of probed threads to a {@link ProbeListener}. It keeps no state in
 * thread-locals, because it instruments them.
 */
final class ProbeInstrumentation {
  private static final StackWalker STACK =
      StackWalker.getInstance(Set.of(Option.RETAIN_CLASS_REFERENCE, Option.SHOW_HIDDEN_FRAMES));

  /** Frames in these packages read a thread-local on behalf of their caller. */
  private static final Set<String> REFLECTION_PACKAGES =
      Set.of("java.lang.invoke", "java.lang.reflect", "jdk.internal.reflect");

  private static final Map<Thread, Probe> PROBES = new ConcurrentHashMap<>();

  private static final class Probe {
    private final ProbeListener listener;
    private boolean reporting;

    Probe(ProbeListener listener) {
      this.listener = listener;
    }
  }

  private interface EventReporter {
    void reportEvent(ProbeListener listener, Object receiver, Object[] args);
  }

  private ProbeInstrumentation() {}

  static synchronized void startProbe(ProbeListener listener) {
    PROBES.put(Thread.currentThread(), new Probe(listener));
    AdviceHandlerRegistry.setProbing(true);
  }

  static synchronized void stopProbe() {
    PROBES.remove(Thread.currentThread());
    AdviceHandlerRegistry.setProbing(!PROBES.isEmpty());
  }

  static List<InstrumentationRule> createRules() {
    EventReporter statement = (listener, receiver, args) -> listener.onStatementExecute(receiver);
    EventReporter task = (listener, receiver, args) -> reportTaskSubmission(listener, args[0]);
    EventReporter self = (listener, receiver, args) -> reportTaskSubmission(listener, receiver);
    String[] executeMethods = {
      "execute",
      "executeQuery",
      "executeUpdate",
      "executeLargeUpdate",
      "executeBatch",
      "executeLargeBatch"
    };
    return List.of(
        createRule(
            MethodMatcher.inClass("java.lang.ThreadLocal", "get")
                .where(ProbeInstrumentation::hasNoParameters),
            (listener, receiver, _) -> reportContextRead(listener, receiver, ThreadLocal.class)),
        createRule(
            MethodMatcher.inClass(
                "java.lang.ScopedValue", "get", "isBound", "orElse", "orElseThrow"),
            (listener, receiver, _) -> reportContextRead(listener, receiver, ScopedValue.class)),
        createRule(MethodMatcher.inSubtypesOf("java.sql.Statement", executeMethods), statement),
        createRule(
            MethodMatcher.inSubtypesOf("java.sql.PreparedStatement", executeMethods)
                .where(method -> hasNoParameters(method) && !method.name().endsWith("Batch")),
            statement),
        createRule(
            MethodMatcher.inSubtypesOf("java.sql.Statement", "addBatch"),
            (listener, receiver, args) -> listener.onAddBatch()),
        createRule(
            MethodMatcher.inSubtypesOf("java.sql.PreparedStatement", "addBatch")
                .where(ProbeInstrumentation::hasNoParameters),
            (listener, receiver, args) -> listener.onAddBatch()),
        createRule(
            MethodMatcher.inSubtypesOf("java.sql.Connection", "commit"),
            (listener, receiver, args) -> listener.onCommit(receiver)),
        createRule(
            MethodMatcher.inClass("java.util.concurrent.ThreadPoolExecutor", "execute"), task),
        createRule(
            MethodMatcher.inClass(
                "java.util.concurrent.ScheduledThreadPoolExecutor",
                "schedule",
                "scheduleAtFixedRate",
                "scheduleWithFixedDelay"),
            task),
        createRule(
            MethodMatcher.inClass(
                "java.util.concurrent.ForkJoinPool", "execute", "submit", "schedule"),
            task),
        createRule(MethodMatcher.inClass("java.util.concurrent.ForkJoinTask", "fork"), self),
        createRule(
            MethodMatcher.inClass("java.lang.VirtualThread", "park", "parkNanos"),
            (listener, _, _) -> listener.onPark()),
        createRule(MethodMatcher.inClass("java.lang.Thread", "start"), self),
        createRule(MethodMatcher.inClass("java.lang.VirtualThread", "start"), self));
  }

  private static boolean hasNoParameters(MethodHeader method) {
    return method.descriptor().startsWith("()");
  }

  private static InstrumentationRule createRule(MethodMatcher matcher, EventReporter reporter) {
    return InstrumentationRule.createBuiltIn(
        "the probe",
        matcher,
        Advices.ProbeAdvice.class,
        (@Nullable Object receiver, Object[] args) -> {
          Probe probe = PROBES.get(Thread.currentThread());
          if (probe != null && !probe.reporting) {
            probe.reporting = true;
            try {
              reporter.reportEvent(probe.listener, requireNonNull(receiver), args);
            } finally {
              probe.reporting = false;
            }
          }
          return null;
        });
  }

  private static void reportTaskSubmission(ProbeListener listener, @Nullable Object task) {
    if (task != null && !(task instanceof Transformer.RetransformThread)) {
      listener.onTaskSubmit(task);
    }
  }

  private static void reportContextRead(
      ProbeListener listener, Object variable, Class<?> variableType) {
    boolean byApplication =
        STACK.walk(frames ->
            frames
                .map(StackFrame::getDeclaringClass)
                .dropWhile(type -> !type.equals(variableType))
                .dropWhile(type ->
                    type.equals(variableType)
                        || REFLECTION_PACKAGES.contains(type.getPackageName()))
                .findFirst()
                .filter(type -> isApplication(type) || type.equals(Subject.class))
                .isPresent());
    if (byApplication) {
      listener.onContextRead(variable);
    }
  }

  private static boolean isApplication(Class<?> type) {
    return !Types.isJdk(type.getClassLoader())
        && !type.getProtectionDomain().equals(ProbeInstrumentation.class.getProtectionDomain());
  }
}
