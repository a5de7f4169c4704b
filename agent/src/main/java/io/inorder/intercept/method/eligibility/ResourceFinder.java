package io.inorder.intercept.method.eligibility;

import io.inorder.record.ObjectGraph;
import io.inorder.record.ObjectGraph.Node;
import java.io.Flushable;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds resources that a writer uses and that the application could close while records are held:
 * connections, pools, clients and files within three references of the receiver.
 */
public final class ResourceFinder {
  private static final int MAX_DEPTH = 3;
  private static final int MAX_VISITED = 300;
  private static final int MAX_RESOURCES = 12;

  private static final List<String> CLOSE_METHODS = List.of("close", "shutdown", "stop");
  private static final List<String> FLUSH_METHODS =
      List.of("flush", "commit", "sync", "force", "finish");

  private ResourceFinder() {}

  /**
   * Returns the names of the methods of {@code type} that require a drain. Call within a writer
   * call: a {@code flush} that is on the stack calls the writer and is excluded.
   */
  public static Set<String> getDrainMethodNames(Class<?> type) {
    Set<String> names = new HashSet<>(FLUSH_METHODS);
    StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
        .forEach(frame -> {
          if (frame.getDeclaringClass().isAssignableFrom(type)) {
            names.remove(frame.getMethodName());
          }
        });
    names.addAll(CLOSE_METHODS);
    return names;
  }

  /**
   * Returns the resources of {@code owner} and of the static fields of the writer's class, nearest
   * first.
   */
  public static List<Node> findResources(Object owner, Method writer) {
    Set<Object> standardStreams = ObjectGraph.newIdentitySet();
    Collections.addAll(standardStreams, System.out, System.err);
    List<Node> resources = new ArrayList<>();
    ObjectGraph.traverseBreadthFirst(
        Arrays.asList(owner instanceof Class ? null : owner, writer.getDeclaringClass()),
        MAX_DEPTH,
        MAX_VISITED,
        node -> {
          Object value = node.value();
          if (node.depth() == 0) {
            return value instanceof Class<?> type
                ? ObjectGraph.readReferences(type, ObjectGraph.getStaticFields(type))
                : getChildren(value);
          }
          if (value instanceof ClassLoader || standardStreams.contains(value)) {
            return List.of();
          }
          if (!isResource(value)) {
            return getChildren(value);
          }
          if (resources.size() < MAX_RESOURCES) {
            resources.add(node);
          }
          // A resource closes what it owns, but applications often close a wrapped stream directly.
          return value instanceof Flushable
              ? getChildren(value).stream().filter(Flushable.class::isInstance).toList()
              : List.of();
        });
    return resources;
  }

  /** Returns true if {@code value} is a resource or has one in a field. */
  static boolean isOrOwnsResource(Object value) {
    return isResource(value)
        || getChildren(value).stream().anyMatch(child -> child != null && isResource(child));
  }

  private static boolean isResource(Object value) {
    return value instanceof AutoCloseable && !value.getClass().isHidden();
  }

  private static List<@Nullable Object> getChildren(Object value) {
    boolean isJdkClass = value.getClass().getClassLoader() == null;
    return isJdkClass && !(value instanceof Flushable)
        ? List.of()
        : ObjectGraph.readReferences(value);
  }
}
