package io.inorder.instrument;

import io.inorder.jvm.DaemonThreads;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Instruments the methods before which buffered records must be written, and the JVM's exit. */
final class DrainInstrumentation {
  private final InstrumentationCallbacks callbacks;
  private final Transformer transformer;
  private final AtomicBoolean precedesShutdownHooks = new AtomicBoolean();
  private final AtomicBoolean exiting = new AtomicBoolean();

  DrainInstrumentation(InstrumentationCallbacks callbacks, Transformer transformer) {
    this.callbacks = callbacks;
    this.transformer = transformer;
    // Also makes the JVM call runHooks if the application has no shutdown hook.
    Runtime.getRuntime().addShutdownHook(DaemonThreads.createThread("exit", this::runShutdown));
  }

  /** Shutdown hooks run concurrently, so the agent's would race with one that closes the store. */
  void drainBeforeShutdownHooks() {
    if (!precedesShutdownHooks.getAndSet(true)) {
      transformer.addRules(
          InstrumentationRule.createBuiltIn(
              "the drain at exit",
              MethodMatcher.inClass("java.lang.ApplicationShutdownHooks", "runHooks"),
              Advices.Around.class,
              (_, _) -> {
                runShutdown();
                return null;
              }));
    }
  }

  List<InstrumentationRule> createFrameworkRules() {
    AdviceHandler handler = (_, _) -> startDrain(null, null);
    return List.of(
        createRule(
            MethodMatcher.inClass(
                "org.springframework.context.support.AbstractApplicationContext", "doClose"),
            handler),
        createRule(MethodMatcher.inClass("com.zaxxer.hikari.HikariDataSource", "close"), handler));
  }

  InstrumentationRule createReceiverRule(Class<?> receiverType, Set<String> methodNames) {
    return createRule(
        MethodMatcher.inClass(receiverType.getName(), methodNames.toArray(String[]::new))
            .where(method -> !method.isStatic()),
        (receiver, args) -> startDrain(null, receiver));
  }

  AdviceHandler createPipelineHandler(String pipeline) {
    return (receiver, args) -> startDrain(pipeline, null);
  }

  private static InstrumentationRule createRule(MethodMatcher matcher, AdviceHandler handler) {
    return InstrumentationRule.createBuiltIn(
        "the drain on close", matcher, Advices.Around.class, handler);
  }

  private Consumer<?> startDrain(@Nullable String pipeline, @Nullable Object receiver) {
    Object token = callbacks.onDrainStart(pipeline, receiver);
    return _ -> callbacks.onDrainEnd(token);
  }

  private void runShutdown() {
    if (!exiting.getAndSet(true)) {
      callbacks.shutdown();
    }
  }
}
