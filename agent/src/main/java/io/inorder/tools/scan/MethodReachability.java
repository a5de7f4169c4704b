package io.inorder.tools.scan;

import io.inorder.tools.scan.ClassSummary.Annotation;
import io.inorder.tools.scan.ClassSummary.Body;
import io.inorder.tools.scan.ClassSummary.Call;
import java.lang.constant.MethodTypeDesc;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Determines which methods the application's own code may call. It overestimates: a call reaches
 * every method with its name and descriptor, and any method that a framework or reflection may call
 * is an entry point. In code without a main class or a web archive, every method is one.
 */
final class MethodReachability {
  /** Annotations that do not make a framework call the annotated method or the class's methods. */
  private static final Pattern PASSIVE_ANNOTATION =
      Pattern.compile(
          "java\\.lang\\..*|kotlin\\..*|.*\\.(Transactional|Async|Component|Service|Repository|Configuration"
              + "|SpringBootApplication|Named|Singleton|Entity|Table|TableName|Nullable|NonNull|NotNull|NullMarked)");

  private static final Pattern NON_IDENTIFIER = Pattern.compile("[^\\w$]+");
  private static final Pattern QUALIFIED_NAME = Pattern.compile("[\\w$.#]++");

  private record Method(Call reference, List<Call> calls) {}

  private final ApplicationClasses application;
  private final ScanScope ownCode;
  private final Map<String, List<Method>> unvisitedBySignature = new HashMap<>();
  private final Set<Call> reachableMethods = new HashSet<>();
  private final Map<String, Set<Call>> callsByName = new HashMap<>();

  /** Names in string constants and configuration files, which reflection may call. */
  private final Set<String> mentionedNames = new HashSet<>();

  MethodReachability(ApplicationClasses application, CallGraph graph) {
    this.application = application;
    ownCode = application.getOwnCode();
    application.forEachResource(
        resource -> resource.isTopLevel() && !resource.name().endsWith(".sql"),
        text -> {
          // A MyBatis mapper names the methods that it implements, not those that it calls.
          if (!text.contains("<mapper")) {
            NON_IDENTIFIER.splitAsStream(text).forEach(mentionedNames::add);
          }
        });
    Deque<Call> pending = new ArrayDeque<>();
    Map<Call, Call> interned = new HashMap<>();
    for (String name : application.getClassNames()) {
      if (ownCode.contains(name)) {
        application.reportProgress("Reading the calls of " + name);
        graph
            .getClassSummary(name)
            .ifPresent(summary -> indexClass(summary, graph, interned, pending));
      }
    }
    unvisitedBySignature.values().stream()
        .flatMap(List::stream)
        .map(Method::reference)
        .filter(method -> mentionedNames.contains(method.name()))
        .forEach(pending::add);
    visitCalls(pending);
  }

  /** Returns false only for a method declared in the application's own code that nothing calls. */
  boolean isReachable(Call method) {
    return !ownCode.contains(method.owner()) || reachableMethods.contains(method);
  }

  /**
   * Returns false only if {@code method} is a member of an own type, and no call names it on a
   * related type.
   */
  boolean isCalled(ResolvedMethod method) {
    String owner = method.owner().getName();
    int parameterCount = method.method().getParameters().size();
    return !ownCode.contains(owner)
        || callsByName.getOrDefault(method.getName(), Set.of()).stream()
            .anyMatch(call ->
                MethodTypeDesc.ofDescriptor(call.descriptor()).parameterCount() == parameterCount
                    && (isSubtype(owner, call.owner()) || isSubtype(call.owner(), owner)));
  }

  /**
   * Returns true if a method named {@code name} is called on any type, or mentioned in a string.
   */
  boolean isNameUsed(String name) {
    return callsByName.containsKey(name) || mentionedNames.contains(name);
  }

  /** Returns true if reachable code contains {@code new className(...)}. */
  boolean isInstantiated(String className) {
    return callsByName.getOrDefault("<init>", Set.of()).stream()
        .anyMatch(call -> call.owner().equals(className));
  }

  private void indexClass(
      ClassSummary summary, CallGraph graph, Map<Call, Call> interned, Deque<Call> pending) {
    Set<String> callbackNames = new HashSet<>();
    boolean exposesAllMethods =
        !collectCallbackNames(summary, graph, callbackNames, new HashSet<>())
            || !application.hasEntryPoint()
            || hasActiveAnnotation(summary.annotations());
    for (Body body : summary.methods()) {
      Call reference = body.method();
      Method method =
          new Method(
              reference,
              body.calls().stream()
                  .map(call -> interned.computeIfAbsent(call, _ -> call))
                  .toList());
      for (String text : body.strings()) {
        if (QUALIFIED_NAME.matcher(text).matches()) {
          NON_IDENTIFIER.splitAsStream(text).forEach(mentionedNames::add);
        }
      }
      if (reference.name().startsWith("<")) {
        // A framework may construct any class, which must not count as an instantiation.
        reachableMethods.add(reference);
        method.calls.stream().filter(call -> !isDelegation(call, summary)).forEach(pending::add);
        continue;
      }
      unvisitedBySignature
          .computeIfAbsent(toSignature(reference), _ -> new ArrayList<>())
          .add(method);
      if (!application.hasEntryPoint()
          || (!body.isAbstract()
              && (exposesAllMethods
                  || reference.name().equals("main")
                  || callbackNames.contains(reference.name())
                  || hasActiveAnnotation(body.annotations())))) {
        pending.add(reference);
      }
    }
  }

  private static boolean isDelegation(Call call, ClassSummary caller) {
    return call.name().equals("<init>")
        && (call.owner().equals(caller.name()) || caller.supertypes().contains(call.owner()));
  }

  /** Collects the method names of library supertypes. Returns false if a supertype is absent. */
  private boolean collectCallbackNames(
      ClassSummary type, CallGraph graph, Set<String> names, Set<String> visited) {
    boolean isComplete = true;
    for (String name : type.supertypes()) {
      if (visited.add(name)) {
        Optional<ClassSummary> supertype = graph.getClassSummary(name);
        if (!ownCode.contains(name)) {
          supertype.ifPresent(
              summary -> summary.methods().forEach(body -> names.add(body.method().name())));
        }
        isComplete &=
            supertype.isPresent() && collectCallbackNames(supertype.get(), graph, names, visited);
      }
    }
    return isComplete;
  }

  private void visitCalls(Deque<Call> pending) {
    while (!pending.isEmpty()) {
      Call call = pending.pop();
      callsByName.computeIfAbsent(call.name(), _ -> new HashSet<>()).add(call);
      List<Method> targets = unvisitedBySignature.remove(toSignature(call));
      if (targets != null) {
        for (Method target : targets) {
          reachableMethods.add(target.reference);
          pending.addAll(target.calls);
        }
      }
    }
  }

  private boolean isSubtype(String type, String supertype) {
    return application.findType(type).stream()
        .flatMap(found -> TypeMembers.getHierarchy(found).stream())
        .anyMatch(found -> TypeMembers.getTypeName(found).equals(supertype));
  }

  private static boolean hasActiveAnnotation(List<Annotation> annotations) {
    return annotations.stream()
        .anyMatch(annotation -> !PASSIVE_ANNOTATION.matcher(annotation.type()).matches());
  }

  private static String toSignature(Call call) {
    return call.name() + call.descriptor();
  }
}
