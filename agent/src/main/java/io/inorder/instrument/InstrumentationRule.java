package io.inorder.instrument;

import io.inorder.jvm.ClassValues;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * A set of methods, their advice and their handlers. A method keeps its handler when its class is
 * retransformed.
 */
final class InstrumentationRule {
  private static final Logger LOG = LoggerFactory.getLogger("inorder");

  private final String purpose;
  private final Level matchLevel;
  private final MethodMatcher matcher;
  private final Class<?> advice;
  private final BiFunction<String, MethodHeader, AdviceHandler> handlerFactory;
  private final Map<String, Integer> handlerIndexByMethod = new ConcurrentHashMap<>();
  private final Set<String> instrumentedMethods = ConcurrentHashMap.newKeySet();
  private volatile boolean failed;

  /**
   * Creates a rule.
   *
   * @param purpose identifies the rule in the log
   * @param matchLevel the level at which each matched method is logged
   * @param advice a nested class of {@link Advices}
   * @param handlerFactory receives the binary name of a matched method's class, and the method
   */
  InstrumentationRule(
      String purpose,
      Level matchLevel,
      MethodMatcher matcher,
      Class<?> advice,
      BiFunction<String, MethodHeader, AdviceHandler> handlerFactory) {
    this.purpose = purpose;
    this.matchLevel = matchLevel;
    this.matcher = matcher;
    this.advice = advice;
    this.handlerFactory = handlerFactory;
  }

  /**
   * Creates a rule that does not come from the configuration. Its methods share {@code handler}.
   */
  static InstrumentationRule createBuiltIn(
      String purpose, MethodMatcher matcher, Class<?> advice, AdviceHandler handler) {
    AdviceHandler suppressing = handler.suppressFailures(purpose);
    return new InstrumentationRule(
        purpose, Level.DEBUG, matcher, advice, (type, method) -> suppressing);
  }

  MethodMatcher getMatcher() {
    return matcher;
  }

  Class<?> getAdvice() {
    return advice;
  }

  int getHandlerIndex(String className, MethodMatcher.Match match) {
    MethodHeader method = match.method();
    return handlerIndexByMethod.computeIfAbsent(
        className + "#" + method.name() + method.descriptor() + match.inherited(),
        _ -> {
          AdviceHandler handler = handlerFactory.apply(className, method);
          return AdviceHandlerRegistry.registerHandler(
              match.inherited() ? restrictToNamedType(handler) : handler);
        });
  }

  /** Records that {@code method} now calls its handler. */
  void markInstrumented(String className, MethodHeader method) {
    String description = method.formatReference(className);
    if (instrumentedMethods.add(description)) {
      LOG.atLevel(matchLevel).log("{} matched {}", purpose, description);
    }
  }

  /** Records that a matching class could not be instrumented. */
  void markFailed() {
    failed = true;
  }

  boolean hasMatched() {
    return !instrumentedMethods.isEmpty();
  }

  boolean hasFailed() {
    return failed;
  }

  void disableHandlers() {
    handlerIndexByMethod.values().forEach(AdviceHandlerRegistry::disableHandler);
  }

  private AdviceHandler restrictToNamedType(AdviceHandler handler) {
    ClassValue<Boolean> isNamedType =
        ClassValues.of(type -> Types.findSupertype(type, matcher.getTypeName()) != null);
    return (@Nullable Object receiver, Object[] args) ->
        receiver != null && isNamedType.get(receiver.getClass())
            ? handler.apply(receiver, args)
            : null;
  }
}
