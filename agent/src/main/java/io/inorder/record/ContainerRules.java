package io.inorder.record;

import io.inorder.passthrough.PassThroughCause;
import io.inorder.passthrough.PassThroughException;
import io.inorder.passthrough.PassThroughReason;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Decides which collection types can be rebuilt, for loaded classes and for class files. */
public final class ContainerRules {
  /** The first type that is assignable to the declared type is instantiated. */
  static final List<Class<?>> STANDARD_TYPES =
      List.of(ArrayList.class, LinkedHashSet.class, LinkedList.class);

  /** Queues that other threads may add to while the writer drains them. */
  static final List<Class<?>> CONCURRENT_QUEUES =
      List.of(BlockingQueue.class, ConcurrentLinkedQueue.class, ConcurrentLinkedDeque.class);

  private ContainerRules() {}

  /** Returns a cause if no ordered collection of {@code declaredType} can be built from records. */
  public static Optional<PassThroughCause> check(TypeInfo declaredType) {
    if (STANDARD_TYPES.stream()
        .map(TypeInfo.Loaded::new)
        .anyMatch(standard ->
            standard.matchesInHierarchy(type -> type.getName().equals(declaredType.getName())))) {
      return Optional.empty();
    }
    if (CONCURRENT_QUEUES.stream().anyMatch(declaredType::isSubtypeOf)) {
      return createCause(describeConcurrentQueue(declaredType.getName()));
    }
    if (declaredType.isSubtypeOf(PriorityQueue.class)
        || (declaredType.isSubtypeOf(Set.class)
            && !declaredType.isSubtypeOf(LinkedHashSet.class))) {
      return createCause(describeSelfOrdering(declaredType.getName()));
    }
    if (declaredType.matchesInHierarchy(
            type -> !type.getName().startsWith("java.") && type.declaresInstanceFields())
        || Modifier.isAbstract(declaredType.getModifiers())
        || !declaredType.hasDefaultConstructor()) {
      return createCause(
          "a "
              + declaredType.getName()
              + " cannot be built from records alone; set records to the path of a collection inside it, or name another method as the writer");
    }
    return Optional.empty();
  }

  static String describeConcurrentQueue(String type) {
    return "other threads may add to its "
        + type
        + " during the call; name the method that takes the drained records as the writer";
  }

  static String describeSelfOrdering(String type) {
    return "a "
        + type
        + " has its own iteration order; name a method that takes a list or an array as the writer";
  }

  static PassThroughException createShapeException(String explanation) {
    return new PassThroughException(new PassThroughCause(PassThroughReason.SHAPE, explanation));
  }

  private static Optional<PassThroughCause> createCause(String explanation) {
    return Optional.of(new PassThroughCause(PassThroughReason.SHAPE, explanation));
  }
}
