package io.inorder.instrument;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Applies the current rules to all classes, loaded already or later. A class that cannot be
 * instrumented stays unchanged, and an error is logged.
 */
final class Transformer implements ClassFileTransformer {
  private static final Logger LOG = LoggerFactory.getLogger("inorder");
  private static final ProtectionDomain AGENT_DOMAIN = Transformer.class.getProtectionDomain();

  /** {@link RetransformThread} may need a lock that the waiting, class-loading thread holds. */
  private static final long RETRANSFORM_TIMEOUT_MILLIS = 2_000;

  private record RuleSet(List<InstrumentationRule> rules, ConstantPoolFilter filter) {}

  private final Instrumentation instrumentation;
  private final Set<String> pendingSupertypes = ConcurrentHashMap.newKeySet();
  private final Set<String> reportedFailures = ConcurrentHashMap.newKeySet();
  private volatile RuleSet ruleSet = new RuleSet(List.of(), MethodMatcher.createFilter(List.of()));

  Transformer(Instrumentation instrumentation) {
    this.instrumentation = instrumentation;
  }

  /** Returns once the loaded classes reflect the change. */
  void changeRules(Collection<InstrumentationRule> added, Collection<InstrumentationRule> removed) {
    updateRuleSet(added, removed);
    removed.forEach(InstrumentationRule::disableHandlers);
    List<InstrumentationRule> changed = new ArrayList<>(added);
    changed.addAll(removed);
    retransformAffectedClasses(changed);
  }

  void addRules(InstrumentationRule... rules) {
    changeRules(List.of(rules), List.of());
  }

  /** Retransforms the loaded classes that {@code rules} may match. */
  void retransformAffectedClasses(List<InstrumentationRule> rules) {
    if (rules.isEmpty()) {
      return;
    }
    retransformClasses(findAffectedClasses(rules));
    retransformPendingSupertypes();
  }

  private List<Class<?>> findAffectedClasses(List<InstrumentationRule> rules) {
    return MethodMatcher.findAffectedClasses(
        getMatchers(rules), instrumentation.getAllLoadedClasses());
  }

  private synchronized void updateRuleSet(
      Collection<InstrumentationRule> added, Collection<InstrumentationRule> removed) {
    List<InstrumentationRule> rules = new ArrayList<>(ruleSet.rules());
    rules.removeAll(removed);
    rules.addAll(added);
    ruleSet = new RuleSet(rules, MethodMatcher.createFilter(getMatchers(rules)));
  }

  private static List<MethodMatcher> getMatchers(List<InstrumentationRule> rules) {
    return rules.stream().map(InstrumentationRule::getMatcher).toList();
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // All classes of the agent's jar share one domain object.
  public byte @Nullable [] transform(
      @Nullable ClassLoader loader,
      @Nullable String internalName,
      @Nullable Class<?> redefined,
      @Nullable ProtectionDomain domain,
      byte[] classFile) {
    if (internalName == null || domain == AGENT_DOMAIN) {
      return null;
    }
    // Up to here and through isCandidate, use no class that may itself be the one being loaded.
    RuleSet current = ruleSet;
    if (!isCandidate(current, loader, internalName, redefined != null, classFile)) {
      return null;
    }
    try {
      return applyRules(
          current, loader, Types.toBinaryName(internalName), classFile, redefined == null);
    } catch (RuntimeException | LinkageError exception) {
      reportFailure(Types.toBinaryName(internalName), exception.toString());
      return null;
    }
  }

  private static boolean isCandidate(
      RuleSet ruleSet,
      @Nullable ClassLoader loader,
      String name,
      boolean isLoaded,
      byte[] classFile) {
    for (int i = 0; i < ruleSet.rules().size(); i++) {
      if (ruleSet.rules().get(i).getMatcher().matchesClassName(name)) {
        return true;
      }
    }
    return !Types.isJdk(loader) && (isLoaded || ruleSet.filter().matches(classFile));
  }

  private byte @Nullable [] applyRules(
      RuleSet ruleSet,
      @Nullable ClassLoader loader,
      String className,
      byte[] classFile,
      boolean isNew) {
    ClassHeaders headers = new ClassHeaders(loader);
    List<ClassHeader> hierarchy = headers.getHierarchy(headers.readAndCacheHeader(classFile));
    List<Weaver.Weave> weaves = new ArrayList<>();
    List<String> supertypes = new ArrayList<>();
    for (InstrumentationRule rule : ruleSet.rules()) {
      for (MethodMatcher.Match match :
          rule.getMatcher().findMatches(hierarchy, headers, supertypes::add)) {
        weaves.add(new Weaver.Weave(rule, match));
      }
    }
    for (String supertype : supertypes) {
      pendingSupertypes.add(Types.toBinaryName(supertype));
    }
    if (isNew && !supertypes.isEmpty()) {
      new RetransformThread().runAndWait();
    }
    return weaves.isEmpty() ? null : weaveClass(className, classFile, weaves);
  }

  private byte @Nullable [] weaveClass(
      String className, byte[] classFile, List<Weaver.Weave> weaves) {
    String cause;
    if (Weaver.supportsVersion(classFile)) {
      try {
        byte[] woven = Weaver.weaveClass(className, classFile, weaves);
        for (Weaver.Weave weave : weaves) {
          weave.rule().markInstrumented(className, weave.match().method());
        }
        return woven;
      } catch (RuntimeException | LinkageError exception) {
        cause = exception.toString();
      }
    } else {
      cause =
          "its class file version, "
              + ClassHeader.readMajorVersion(classFile)
              + ", needs a newer release of inorder";
    }
    weaves.forEach(weave -> weave.rule().markFailed());
    reportFailure(className, cause);
    return null;
  }

  private void reportFailure(String className, String cause) {
    if (reportedFailures.add(className)) {
      LOG.error(
          "Cannot instrument {}: {}. It runs unchanged, and the agent is not ordering what depends"
              + " on it",
          className,
          cause);
    }
  }

  private void retransformPendingSupertypes() {
    Set<String> supertypes = new HashSet<>(pendingSupertypes);
    if (!supertypes.isEmpty()) {
      retransformClasses(Types.findByName(supertypes, instrumentation.getAllLoadedClasses()));
      pendingSupertypes.removeAll(supertypes);
    }
  }

  /** Uses one call, and thus one safepoint. If a class fails that call, retries each separately. */
  private void retransformClasses(List<Class<?>> candidates) {
    List<Class<?>> types = new ArrayList<>(candidates);
    types.removeIf(type -> !instrumentation.isModifiableClass(type));
    if (types.isEmpty()) {
      return;
    }
    try {
      instrumentation.retransformClasses(types.toArray(new Class<?>[0]));
    } catch (UnmodifiableClassException
        | RuntimeException
        | LinkageError
        | InternalError exception) {
      if (types.size() == 1) {
        Class<?> failedType = types.getFirst();
        ruleSet.rules().stream()
            .filter(rule -> findAffectedClasses(List.of(rule)).contains(failedType))
            .forEach(InstrumentationRule::markFailed);
        reportFailure(failedType.getName(), exception.toString());
      } else {
        types.forEach(type -> retransformClasses(List.of(type)));
      }
    }
  }

  /** The JVM does not re-enter a transformer for a retransformation on the transformer's thread. */
  final class RetransformThread extends Thread {
    private RetransformThread() {
      super(null, null, "inorder-instrument", 0, /* inheritThreadLocals= */ false);
      setDaemon(true);
    }

    @Override
    public void run() {
      retransformPendingSupertypes();
    }

    private void runAndWait() {
      start();
      try {
        join(RETRANSFORM_TIMEOUT_MILLIS);
      } catch (InterruptedException e) {
        currentThread().interrupt();
      }
    }
  }
}
