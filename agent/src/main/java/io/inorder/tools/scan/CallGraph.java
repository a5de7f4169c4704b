package io.inorder.tools.scan;

import io.inorder.tools.scan.ClassSummary.Body;
import io.inorder.tools.scan.ClassSummary.Call;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** A static call graph. Each query is bounded in depth and size, so results may be incomplete. */
final class CallGraph {
  private static final int MAX_CALLS = 400;
  private static final int MAX_IMPLEMENTATIONS = 4;

  /** Runtime libraries and loggers: a logger's write does not make its caller a writer. */
  private static final Pattern NOT_FOLLOWED =
      Pattern.compile("(javax?|jdk|kotlin|scala)\\..*|.*\\.(Logger|Log)|\\[.*");

  private final ApplicationClasses application;
  private final Map<String, Optional<ClassSummary>> classes = new LruCache<>();

  CallGraph(ApplicationClasses application) {
    this.application = application;
  }

  /**
   * Returns the calls reachable from {@code method} within {@code depth} levels, in breadth-first
   * order.
   */
  Set<Call> findCallsFrom(Call method, int depth) {
    Set<Call> found = new LinkedHashSet<>();
    List<Call> level = List.of(method);
    for (int i = 0; i < depth; i++) {
      List<Call> next = new ArrayList<>();
      for (Call caller : level) {
        if (found.size() < MAX_CALLS) {
          findImplementations(caller)
              .forEach(body -> body.calls().stream().filter(found::add).forEach(next::add));
        }
      }
      level = next;
    }
    return found;
  }

  Optional<ClassSummary> getClassSummary(String name) {
    return classes.computeIfAbsent(name, _ -> application.parseClass(name, ClassSummary::read));
  }

  private List<Body> findImplementations(Call call) {
    if (NOT_FOLLOWED.matcher(call.owner()).matches()) {
      return List.of();
    }
    Optional<Body> inherited = findInheritedBody(call.owner(), call, new HashSet<>());
    if (inherited.isPresent() && !inherited.get().isAbstract()) {
      return List.of(inherited.get());
    }
    return application.findSubtypes(call.owner(), MAX_IMPLEMENTATIONS).stream()
        .flatMap(
            subtype -> getClassSummary(subtype).flatMap(summary -> summary.findBody(call)).stream())
        .toList();
  }

  private Optional<Body> findInheritedBody(String owner, Call call, Collection<String> seen) {
    if (!seen.add(owner) || owner.startsWith("java.")) {
      return Optional.empty();
    }
    return getClassSummary(owner)
        .flatMap(summary ->
            summary
                .findBody(call)
                .or(() ->
                    summary.supertypes().stream()
                        .flatMap(parent -> findInheritedBody(parent, call, seen).stream())
                        .findFirst()));
  }
}
