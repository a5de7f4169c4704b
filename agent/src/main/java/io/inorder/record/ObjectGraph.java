package io.inorder.record;

import io.inorder.jvm.ClassValues;
import io.inorder.jvm.ModuleAccess;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.time.ZoneId;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Traverses application objects without recursion. Skips nulls and fields that cannot be read. */
public final class ObjectGraph {
  private static final ClassValue<List<Field>> INSTANCE_FIELDS =
      ClassValues.of(type ->
          MemberLookup.streamHierarchy(type)
              .flatMap(owner -> streamReadableFields(owner, /* isStatic= */ false))
              .toList());

  /** A visited object. A root has no {@code parent}, and the depth 0. */
  public record Node(Object value, @Nullable Node parent, int depth) {
    /**
     * Returns the parent's field that refers to the value, or null for a root or an element. The
     * fields of a {@code Class} are its static fields.
     */
    @SuppressWarnings("ReferenceEquality") // An equal object may be in another field.
    public @Nullable Field findReferringField() {
      if (parent == null) {
        return null;
      }
      Object owner = parent.value;
      return (owner instanceof Class<?> type ? getStaticFields(type) : getInstanceFields(owner))
          .stream()
              .filter(field -> ModuleAccess.readField(field, owner) == value)
              .findFirst()
              .orElse(null);
    }
  }

  /** Selects the references to follow. */
  public interface Visitor<E extends Exception> {
    /** Returns the children of {@code node}. */
    Iterable<?> visit(Node node) throws E;
  }

  private static final class Siblings {
    final Iterator<?> values;
    final @Nullable Node parent;
    int takenCount;

    Siblings(Iterable<?> values, @Nullable Node parent) {
      this.values = values.iterator();
      this.parent = parent;
    }
  }

  private ObjectGraph() {}

  /**
   * Visits at most {@code maxObjects}, nearest first: each object once, and a scalar once per
   * reference.
   */
  public static void traverseBreadthFirst(
      Iterable<?> roots, int maxDepth, int maxObjects, Visitor<RuntimeException> visitor) {
    Set<Object> visited = newIdentitySet();
    traverse(
        roots,
        /* isDepthFirst= */ false,
        maxDepth,
        maxObjects,
        value -> isScalar(value) || visited.add(value),
        visitor);
  }

  /** Visits an object once per reference, so {@code visitor} must end cycles. */
  public static <E extends Exception> void traverseDepthFirst(Iterable<?> roots, Visitor<E> visitor)
      throws E {
    traverse(
        roots, /* isDepthFirst= */ true, Integer.MAX_VALUE, Integer.MAX_VALUE, _ -> true, visitor);
  }

  private static <E extends Exception> void traverse(
      Iterable<?> roots,
      boolean isDepthFirst,
      int maxDepth,
      int maxObjects,
      Predicate<Object> shouldVisit,
      Visitor<E> visitor)
      throws E {
    Deque<Siblings> pending = new ArrayDeque<>();
    pending.add(new Siblings(roots, null));
    int visitCount = 0;
    while (visitCount < maxObjects && !pending.isEmpty()) {
      Siblings siblings = pending.getFirst();
      // An application's iterator may be endless, and may return only nulls or visited objects.
      if (siblings.takenCount++ == maxObjects || !siblings.values.hasNext()) {
        pending.removeFirst();
        continue;
      }
      Object value = siblings.values.next();
      if (value != null && shouldVisit.test(value)) {
        visitCount++;
        Node parent = siblings.parent;
        Node node = new Node(value, parent, parent == null ? 0 : parent.depth + 1);
        Iterable<?> children = visitor.visit(node);
        if (node.depth == maxDepth || (children instanceof List<?> list && list.isEmpty())) {
          continue;
        }
        if (isDepthFirst) {
          pending.addFirst(new Siblings(children, node));
        } else {
          pending.addLast(new Siblings(children, node));
        }
      }
    }
  }

  /** Returns true for an immutable value of the JDK, or an enum constant. */
  public static boolean isScalar(@Nullable Object value) {
    return value instanceof String
        || value instanceof Enum
        || value instanceof Boolean
        || value instanceof Character
        || value instanceof UUID
        || value instanceof Locale
        || value instanceof ZoneId
        || value instanceof Class
        || (value instanceof Number && value instanceof Comparable);
  }

  public static List<Field> getInstanceFields(Object owner) {
    return INSTANCE_FIELDS.get(owner.getClass());
  }

  public static List<Field> getStaticFields(Class<?> type) {
    return streamReadableFields(type, /* isStatic= */ true).toList();
  }

  /** Returns the values of the non-primitive instance fields of {@code owner}. */
  public static List<@Nullable Object> readReferences(Object owner) {
    return readReferences(owner, getInstanceFields(owner));
  }

  /** Returns the values of those of the accessible {@code fields} that are not primitive. */
  public static List<@Nullable Object> readReferences(Object owner, List<Field> fields) {
    List<@Nullable Object> values = new ArrayList<>(fields.size());
    for (Field field : fields) {
      if (!field.getType().isPrimitive()) {
        values.add(ModuleAccess.readField(field, owner));
      }
    }
    return values;
  }

  public static <T> Set<T> newIdentitySet() {
    return Collections.newSetFromMap(new IdentityHashMap<>());
  }

  private static Stream<Field> streamReadableFields(Class<?> type, boolean isStatic) {
    try {
      return Arrays.stream(type.getDeclaredFields())
          .filter(field ->
              Modifier.isStatic(field.getModifiers()) == isStatic
                  && ModuleAccess.tryMakeAccessible(field));
    } catch (NoClassDefFoundError _) {
      return Stream.empty(); // A field's type belongs to an optional dependency that is absent.
    }
  }
}
