package io.inorder.instrument;

import static java.util.Objects.requireNonNull;

import io.inorder.config.Config;
import io.inorder.config.ConfigKey;
import io.inorder.config.MethodRef;
import io.inorder.config.PipelineConfig;
import io.inorder.config.PipelineKeys;
import io.inorder.jvm.ModuleAccess;
import java.lang.instrument.Instrumentation;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * Makes the configured methods call the {@link InstrumentationCallbacks}, whether or not their
 * classes are already loaded. It changes method bodies only, and cannot instrument a lambda, which
 * has no class file. Thread-safe.
 */
public final class Instrumenter {
  /** One method named by one key of one pipeline. */
  private record ConfiguredMethod(
      String pipeline, String fullKey, ConfigKey<?> key, MethodRef method) {}

  private final Instrumentation instrumentation;
  private final InstrumentationCallbacks callbacks;
  private final Transformer transformer;
  private final DrainInstrumentation drains;

  private final Map<String, EnqueueHandlers> enqueueHandlers = new HashMap<>();
  private final Set<InstrumentationRule> reportedUnmatched = ConcurrentHashMap.newKeySet();
  private volatile Map<ConfiguredMethod, InstrumentationRule> configuredRules = Map.of();
  private boolean hasSeenWriter;
  private boolean hasFrameworkRules;

  private final Object probeLock = new Object();
  private final Set<String> receiverTypes = new HashSet<>();
  private List<InstrumentationRule> probeRules = List.of();

  /**
   * Instruments nothing yet, but {@link InstrumentationCallbacks#shutdown} will be called at exit.
   */
  public Instrumenter(Instrumentation instrumentation, InstrumentationCallbacks callbacks) {
    ModuleAccess.setInstrumentation(instrumentation);
    this.instrumentation = instrumentation;
    this.callbacks = callbacks;
    this.transformer = new Transformer(instrumentation);
    this.drains = new DrainInstrumentation(callbacks, transformer);
    instrumentation.addTransformer(transformer, /* canRetransform= */ true);
  }

  /**
   * Instruments the methods that {@code config} names, whatever the mode, and restores those it no
   * longer names. A method that is still named keeps its interceptor.
   */
  public synchronized void applyConfig(Config config) {
    Map<ConfiguredMethod, InstrumentationRule> next = new LinkedHashMap<>();
    List<InstrumentationRule> added = new ArrayList<>();
    for (ConfiguredMethod configuredMethod : listConfiguredMethods(config)) {
      InstrumentationRule rule = configuredRules.get(configuredMethod);
      if (rule == null) {
        rule = createRule(configuredMethod);
        added.add(rule);
      }
      next.put(configuredMethod, rule);
      if (!hasSeenWriter && configuredMethod.key().equals(PipelineKeys.WRITER)) {
        hasSeenWriter = true;
        added.add(createAutoCommitRule());
      }
    }
    boolean hasTables =
        config.getPipelines().stream()
            .anyMatch(pipeline -> !pipeline.get(PipelineKeys.TABLE).isEmpty());
    if (!hasFrameworkRules && (hasSeenWriter || hasTables)) {
      hasFrameworkRules = true;
      added.addAll(drains.createFrameworkRules());
    }
    if (hasTables) {
      drains.drainBeforeShutdownHooks();
    }
    List<InstrumentationRule> removed = new ArrayList<>(configuredRules.values());
    removed.removeAll(next.values());
    configuredRules = next;
    transformer.changeRules(added, removed);
  }

  /**
   * Installs the advice that calls {@link ProbeListener}. Idempotent.
   *
   * @throws IllegalStateException if a class could not be instrumented, so that a probe would miss
   *     events
   */
  public void prepareProbe() {
    synchronized (probeLock) {
      if (probeRules.isEmpty()) {
        probeRules = ProbeInstrumentation.createRules();
        transformer.changeRules(probeRules, List.of());
      }
      for (InstrumentationRule rule : probeRules) {
        if (rule.hasFailed()) {
          throw new IllegalStateException(
              "Cannot instrument for the probe: " + rule.getMatcher().getTypeName());
        }
      }
    }
  }

  /**
   * Instruments {@code methodNames} of {@code type} as drains. Repeated calls for a type are
   * ignored.
   */
  public void drainOn(Class<?> type, Supplier<Set<String>> methodNames) {
    synchronized (probeLock) {
      if (receiverTypes.add(type.getName())) {
        transformer.changeRules(
            List.of(drains.createReceiverRule(type, methodNames.get())), List.of());
      }
    }
  }

  /** Reports the calling thread's events to {@code listener}. Requires {@link #prepareProbe}. */
  public void startProbe(ProbeListener listener) {
    ProbeInstrumentation.startProbe(listener);
  }

  /** Ends the calling thread's {@link #startProbe}. */
  public void stopProbe() {
    ProbeInstrumentation.stopProbe();
  }

  /**
   * Intercepts every overload of {@code methodNames} that class {@code typeName} declares or
   * inherits. {@code factory} is called like {@link
   * InstrumentationCallbacks#createWriterInterceptor}.
   *
   * @return whether the class was already loaded, so that earlier calls may have been missed
   */
  public boolean interceptMethods(
      String typeName,
      Set<String> methodNames,
      BiFunction<Method, MethodHandle, Interceptor> factory) {
    return addRule(
        new InstrumentationRule(
            typeName,
            Level.DEBUG,
            MethodMatcher.inClass(typeName, methodNames.toArray(String[]::new)),
            Advices.Intercept.class,
            (className, method) -> new InterceptingHandler(className, method, factory)));
  }

  /**
   * In the overloads with {@code parameterCount} parameters, replaces the first argument with the
   * result of {@code replacer}, unless that is null. Far cheaper than {@link #interceptMethods}.
   */
  public void replaceFirstArgument(
      String typeName,
      String methodName,
      int parameterCount,
      Function<Object, @Nullable Object> replacer) {
    transformer.addRules(
        InstrumentationRule.createBuiltIn(
            typeName + "#" + methodName,
            MethodMatcher.inClass(typeName, methodName)
                .where(method -> method.getParameterTypes().size() == parameterCount),
            Advices.Replace.class,
            (argument, _) -> argument == null ? null : replacer.apply(argument)));
  }

  /**
   * Calls {@code hook} from every constructor of class {@code typeName}.
   *
   * @return whether the class was already loaded, so that instances may have been missed
   */
  public boolean interceptConstructors(String typeName, ConstructorHook hook) {
    return addRule(
        InstrumentationRule.createBuiltIn(
            "the construction of " + typeName,
            MethodMatcher.inClass(typeName, "<init>"),
            Advices.Construct.class,
            (type, args) -> {
              Object[] replaced = args.clone();
              Consumer<Object> onExit = hook.onEnter((Class<?>) requireNonNull(type), replaced);
              System.arraycopy(replaced, 0, args, 0, args.length);
              return onExit;
            }));
  }

  /**
   * Calls {@code listener} with the queue and the arguments before each offer to a JDK blocking
   * queue that can be bounded.
   */
  public void observeQueueOffers(BiConsumer<BlockingQueue<?>, Object[]> listener) {
    AdviceHandler handler =
        (queue, args) -> {
          listener.accept((BlockingQueue<?>) requireNonNull(queue), args);
          return null;
        };
    transformer.changeRules(
        Stream.of(
                MethodMatcher.inClass("java.util.concurrent.ArrayBlockingQueue", "offer"),
                MethodMatcher.inClass("java.util.concurrent.LinkedBlockingQueue", "offer"),
                MethodMatcher.inClass(
                    "java.util.concurrent.LinkedBlockingDeque", "offerFirst", "offerLast"))
            .map(matcher ->
                InstrumentationRule.createBuiltIn(
                    "backpressure monitoring", matcher, Advices.Around.class, handler))
            .toList(),
        List.of());
  }

  /**
   * Makes all JDBC connections and statements call {@code hooks}. Must be called at most once.
   *
   * @return whether every such class so far has been instrumented
   */
  public BooleanSupplier interceptJdbc(JdbcHooks hooks) {
    List<InstrumentationRule> rules = JdbcInstrumentation.createRules(hooks);
    transformer.changeRules(rules, List.of());
    return () -> rules.stream().noneMatch(InstrumentationRule::hasFailed);
  }

  /** Makes all JDBC connections and statements notify {@code observer}, until the result is run. */
  public Runnable observeJdbc(JdbcObserver observer) {
    List<InstrumentationRule> rules = new JdbcObserverInstrumentation(observer).createRules();
    transformer.changeRules(rules, List.of());
    return () -> transformer.changeRules(List.of(), rules);
  }

  /** Logs one warning for each configured method that has not matched so far. */
  public void reportUnmatched() {
    configuredRules.forEach((configuredMethod, rule) -> {
      if (isUnmatched(rule) && reportedUnmatched.add(rule)) {
        transformer.retransformAffectedClasses(List.of(rule));
        if (isUnmatched(rule)) {
          LoggerFactory.getLogger("inorder")
              .warn(
                  "{} = {} never matched a method. {}",
                  configuredMethod.fullKey(),
                  configuredMethod.method(),
                  UnmatchedMethodDiagnostics.explainMismatch(
                      configuredMethod.method(), instrumentation.getAllLoadedClasses()));
        }
      }
    });
  }

  private static boolean isUnmatched(InstrumentationRule rule) {
    return !rule.hasMatched() && !rule.hasFailed();
  }

  private boolean addRule(InstrumentationRule rule) {
    transformer.addRules(rule);
    return rule.hasMatched() || rule.hasFailed();
  }

  private static Set<ConfiguredMethod> listConfiguredMethods(Config config) {
    Set<ConfiguredMethod> configuredMethods = new LinkedHashSet<>();
    for (PipelineConfig pipeline : config.getPipelines()) {
      for (ConfigKey<List<MethodRef>> key : List.of(PipelineKeys.ENQUEUE, PipelineKeys.DRAIN_ON)) {
        for (MethodRef method : pipeline.get(key)) {
          configuredMethods.add(createConfiguredMethod(pipeline, key, method));
        }
      }
      pipeline
          .get(PipelineKeys.WRITER)
          .ifPresent(method ->
              configuredMethods.add(createConfiguredMethod(pipeline, PipelineKeys.WRITER, method)));
    }
    return configuredMethods;
  }

  private static ConfiguredMethod createConfiguredMethod(
      PipelineConfig pipeline, ConfigKey<?> key, MethodRef method) {
    return new ConfiguredMethod(pipeline.getName(), pipeline.getFullName(key), key, method);
  }

  private InstrumentationRule createRule(ConfiguredMethod configuredMethod) {
    String pipeline = configuredMethod.pipeline();
    String purpose = configuredMethod.fullKey();
    MethodRef methodRef = configuredMethod.method();
    MethodMatcher matcher =
        MethodMatcher.inSubtypesOf(methodRef.type(), methodRef.name())
            .where(method -> methodRef.matches(method.name(), method.getParameterTypes()));
    if (configuredMethod.key().equals(PipelineKeys.WRITER)) {
      BiFunction<Method, MethodHandle, Interceptor> factory =
          (method, originalMethod) -> {
            drains.drainBeforeShutdownHooks();
            return callbacks.createWriterInterceptor(pipeline, method, originalMethod);
          };
      return new InstrumentationRule(
          purpose,
          Level.INFO,
          matcher,
          Advices.Intercept.class,
          (className, method) -> new InterceptingHandler(className, method, factory));
    }
    Supplier<AdviceHandler> handlerFactory =
        configuredMethod.key().equals(PipelineKeys.ENQUEUE)
            ? enqueueHandlers.computeIfAbsent(
                    pipeline, name -> new EnqueueHandlers(callbacks.createEnqueueListener(name)))
                ::createHandler
            : () -> drains.createPipelineHandler(pipeline);
    return new InstrumentationRule(
        purpose,
        Level.INFO,
        matcher,
        Advices.Around.class,
        (className, method) -> handlerFactory.get().suppressFailures(purpose));
  }

  /** Installed before {@link #prepareProbe}, since a transaction may begin before the probe. */
  private InstrumentationRule createAutoCommitRule() {
    return InstrumentationRule.createBuiltIn(
        "transaction tracking",
        MethodMatcher.inSubtypesOf("java.sql.Connection", "setAutoCommit"),
        Advices.Around.class,
        (connection, args) -> {
          callbacks.onSetAutoCommit(requireNonNull(connection), (Boolean) args[0]);
          return null;
        });
  }
}
