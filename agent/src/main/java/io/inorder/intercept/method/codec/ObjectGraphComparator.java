package io.inorder.intercept.method.codec;

import io.inorder.jvm.ModuleAccess;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import org.jspecify.annotations.Nullable;

/**
 * Compares two object graphs, which may have cycles, field by field. Does not call an application
 * class's {@code equals}, which often compares only an id.
 */
@SuppressWarnings("ReferenceEquality") // Identity detects cycles and shared objects.
final class ObjectGraphComparator {
  private final IdentityHashMap<Object, Object> assumedEqual = new IdentityHashMap<>();
  private @Nullable Field differingField;

  private ObjectGraphComparator() {}

  /**
   * Returns the innermost field, or else the class, in which {@code a} and {@code b} differ; or
   * null.
   */
  static @Nullable String findDifference(@Nullable Object a, @Nullable Object b) {
    ObjectGraphComparator comparator = new ObjectGraphComparator();
    if (comparator.isEqual(a, b)) {
      return null;
    }
    if (comparator.differingField != null) {
      return ClassMetadata.getQualifiedName(comparator.differingField);
    }
    return a == null ? "null" : a.getClass().getName();
  }

  private boolean isEqual(@Nullable Object a, @Nullable Object b) {
    if (a == b) {
      return true;
    }
    if (a == null || b == null || !hasEquivalentType(a, b)) {
      return false;
    }
    ClassMetadata metadata = ClassMetadata.of(a.getClass());
    if (metadata.unsupportedReason != null || metadata.findConstantField(a) != null) {
      return false;
    }
    return switch (metadata.category) {
      case OBJECT, CONTAINER -> hasEqualState(metadata, a, b);
      default ->
          (metadata.definesEquals || metadata.category == TypeCategory.PRIMITIVE_ARRAY)
              ? Objects.deepEquals(a, b)
              : (!(a instanceof Class) && a.toString().equals(b.toString()));
    };
  }

  /** The JDK's private list, set and map classes, such as views, are compared by interface. */
  private static boolean hasEquivalentType(Object a, Object b) {
    Class<?> type = a.getClass();
    return type == b.getClass()
        || (TypeCategory.isJdkClass(type)
            && type.isMemberClass()
            && TypeCategory.isJdkClass(b.getClass())
            && ((a instanceof List && b instanceof List)
                || (a instanceof Set && b instanceof Set)
                || (a instanceof Map && b instanceof Map)));
  }

  private boolean hasEqualState(ClassMetadata metadata, Object a, Object b) {
    if (assumedEqual.put(a, b) == b) {
      return true;
    }
    boolean equal =
        hasEqualFields(metadata, a, b)
            && (metadata.category == TypeCategory.OBJECT || hasEqualContents(a, b));
    if (!equal) {
      assumedEqual.remove(a);
    }
    return equal;
  }

  private boolean hasEqualFields(ClassMetadata metadata, Object a, Object b) {
    for (Field field : metadata.fields) {
      if (!isEqual(ModuleAccess.readField(field, a), ModuleAccess.readField(field, b))) {
        differingField = differingField == null ? field : differingField;
        return false;
      }
    }
    return true;
  }

  private boolean hasEqualContents(Object a, Object b) {
    List<@Nullable Object> left = ClassMetadata.getContents(a);
    List<@Nullable Object> right = ClassMetadata.getContents(b);
    if (left.size() != right.size()) {
      return false;
    }
    if (isEqualInOrder(left, right)) {
      return true;
    }
    boolean hashed =
        (a instanceof Set || a instanceof Map)
            && !(a instanceof SortedSet || a instanceof SortedMap)
            && !(a instanceof LinkedHashSet || a instanceof LinkedHashMap);
    return hashed && isEqualInAnyOrder(left, right, a instanceof Map ? 2 : 1);
  }

  private boolean isEqualInOrder(List<@Nullable Object> left, List<@Nullable Object> right) {
    for (int i = 0; i < left.size(); i++) {
      if (!isEqual(left.get(i), right.get(i))) {
        return false;
      }
    }
    return true;
  }

  /** Matches entries of {@code entrySize} values (2 for a map) within buckets of equal hash. */
  private boolean isEqualInAnyOrder(
      List<@Nullable Object> left, List<@Nullable Object> right, int entrySize) {
    Map<Integer, List<List<@Nullable Object>>> unmatched = new HashMap<>();
    for (int i = 0; i < right.size(); i += entrySize) {
      unmatched
          .computeIfAbsent(computeStateHash(right.get(i)), hash -> new ArrayList<>())
          .add(right.subList(i, i + entrySize));
    }
    for (int i = 0; i < left.size(); i += entrySize) {
      List<List<@Nullable Object>> candidates =
          unmatched.getOrDefault(computeStateHash(left.get(i)), List.of());
      int matchIndex = 0;
      while (matchIndex < candidates.size()
          && !isEqualInOrder(left.subList(i, i + entrySize), candidates.get(matchIndex))) {
        matchIndex++;
      }
      if (matchIndex == candidates.size()) {
        return false;
      }
      candidates.remove(matchIndex);
    }
    differingField = null;
    return true;
  }

  private static int computeStateHash(@Nullable Object value) {
    if (value == null) {
      return 0;
    }
    ClassMetadata metadata = ClassMetadata.of(value.getClass());
    int hash = metadata.category == TypeCategory.SCALAR ? value.hashCode() : 0;
    for (Field field : metadata.fields) {
      if (metadata.unsupportedReason == null && TypeCategory.isScalar(field.getType())) {
        hash = 31 * hash + Objects.hashCode(ModuleAccess.readField(field, value));
      }
    }
    return hash;
  }
}
