package io.inorder.tools.scan;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.groupingBy;

import io.inorder.tools.scan.ClassSummary.Body;
import io.inorder.tools.scan.ClassSummary.Call;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A single pass over the classes in scope, which selects the classes to score and collects the
 * calls made by queue consumers.
 */
final class CandidatePrefilter {
  /** The maximum call depth from a worker loop to its writer. */
  private static final int WORKER_DEPTH = 3;

  private final List<String> candidateClassNames = new ArrayList<>();
  private final Set<String> enqueuingClassNames = new HashSet<>();
  private final Map<String, Set<String>> workerCallsByName = new HashMap<>();

  CandidatePrefilter(ApplicationClasses application, CallGraph graph, List<String> scope) {
    Set<Call> dequeueMethods = new HashSet<>();
    int readCount = 0;
    for (String name : scope) {
      application.reportProgress("Read " + readCount++ + " of " + scope.size() + " classes");
      application
          .parseClass(name, CandidatePrefilter::readClass)
          .ifPresent(summary -> {
            application.indexClass(name, summary.supertypes());
            inspectClass(summary, dequeueMethods);
          });
    }
    findWorkerCalls(graph, scope, dequeueMethods);
  }

  List<String> getCandidateClassNames() {
    return candidateClassNames;
  }

  /** Returns true if a method of {@code className} adds to a queue. */
  boolean hasEnqueueMethod(String className) {
    return enqueuingClassNames.contains(className);
  }

  boolean isCalledByWorker(ResolvedMethod method) {
    Set<String> called = workerCallsByName.get(method.getName());
    return called != null
        && TypeMembers.getHierarchy(method.owner()).stream()
            .map(TypeMembers::getTypeName)
            .anyMatch(called::contains);
  }

  /**
   * Returns true if {@code method} is a worker loop or is called by one, whatever its descriptor.
   */
  boolean isWorkerMethod(Call method) {
    return workerCallsByName.getOrDefault(method.name(), Set.of()).contains(method.owner());
  }

  /** Skips the bytecode of classes whose constant pool names no queue type. */
  private static ClassSummary readClass(byte[] bytes) {
    return NamingHeuristics.containsQueueName(new String(bytes, ISO_8859_1))
        ? ClassSummary.read(bytes)
        : ClassSummary.readWithoutCode(bytes);
  }

  private void inspectClass(ClassSummary summary, Set<Call> dequeueMethods) {
    for (Body body : summary.methods()) {
      if (body.calls().stream().anyMatch(NamingHeuristics::isEnqueue)) {
        enqueuingClassNames.add(summary.name());
      }
      if (body.calls().stream().anyMatch(NamingHeuristics::isDequeue)) {
        dequeueMethods.add(body.method());
      }
    }
    // A repository or a subclass of a generic DAO may inherit all of its methods.
    if (hasEnqueueMethod(summary.name())
        || (summary.isGeneric()
            && summary.supertypes().stream().anyMatch(NamingHeuristics::isGenericStoreName))
        || summary.supertypes().stream().anyMatch(NamingHeuristics::isStoreMarker)
        || summary.methods().stream().map(Body::method).anyMatch(NamingHeuristics::mayWrite)) {
      candidateClassNames.add(summary.name());
    }
  }

  /** A worker dequeues directly, or through a method in its own package. */
  private void findWorkerCalls(CallGraph graph, List<String> scope, Set<Call> dequeueMethods) {
    Map<String, List<String>> byPackage =
        scope.stream().collect(groupingBy(CandidatePrefilter::getPackagePrefix));
    dequeueMethods.stream()
        .map(dequeueMethod -> getPackagePrefix(dequeueMethod.owner()))
        .distinct()
        .flatMap(name -> byPackage.getOrDefault(name, List.of()).stream())
        .flatMap(name -> graph.getClassSummary(name).stream())
        .flatMap(summary -> summary.methods().stream())
        .filter(body ->
            dequeueMethods.contains(body.method())
                || body.calls().stream().anyMatch(dequeueMethods::contains))
        .flatMap(worker ->
            Stream.concat(
                Stream.of(worker.method()),
                graph.findCallsFrom(worker.method(), WORKER_DEPTH).stream()))
        .forEach(call ->
            workerCallsByName.computeIfAbsent(call.name(), _ -> new HashSet<>()).add(call.owner()));
  }

  private static String getPackagePrefix(String className) {
    return className.substring(0, className.lastIndexOf('.') + 1);
  }
}
