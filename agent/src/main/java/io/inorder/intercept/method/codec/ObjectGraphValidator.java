package io.inorder.intercept.method.codec;

import io.inorder.jvm.ModuleAccess;
import io.inorder.record.ObjectGraph;
import io.inorder.record.ObjectGraph.Node;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Visits every object that the serializer will visit, depth first as it does, rejects unsupported
 * ones and collects their classes. Runs on every call, since a field that was null may now refer to
 * a handle.
 */
final class ObjectGraphValidator {
  /** Keeps the serializer's recursion within a small thread stack. */
  static final int MAX_DEPTH = 100;

  /**
   * The depth from which visited objects are tracked. Every cycle reaches it; most records do not.
   */
  private static final int TRACKED_DEPTH = 4;

  /** The size from which tracking a container costs less than storing a copy per reference. */
  private static final int TRACKED_ELEMENTS = 32;

  private final List<ClassMetadata> visitedClasses = new ArrayList<>(4);
  private @Nullable Set<Object> visited;
  private boolean hasSharedReferences;

  private ObjectGraphValidator() {}

  static ObjectGraphValidator validate(@Nullable Object[] values) throws CodecException {
    ObjectGraphValidator validator = new ObjectGraphValidator();
    ObjectGraph.traverseDepthFirst(Arrays.asList(values), validator::visit);
    return validator;
  }

  /** Returns the classes in visiting order, except those of fields declared as scalars. */
  List<ClassMetadata> getVisitedClasses() {
    return visitedClasses;
  }

  /** Returns true if an object was visited twice, as in a cycle. */
  boolean hasSharedReferences() {
    return hasSharedReferences;
  }

  private List<@Nullable Object> visit(Node node) throws CodecException {
    Object value = node.value();
    if (value instanceof String) {
      return List.of();
    }
    ClassMetadata metadata = getSupportedMetadata(node);
    for (Field field : metadata.transientFields) {
      if (metadata.fieldBased
          && !isDefaultValue(ModuleAccess.readField(field, value), field.getType())) {
        throw new CodecException(
            ClassMetadata.getQualifiedName(field) + " is transient, so its value would be lost");
      }
    }
    boolean leaf =
        metadata.category != TypeCategory.CONTAINER && metadata.nonScalarFields.isEmpty();
    if ((isLarge(value, metadata) || (!leaf && node.depth() >= TRACKED_DEPTH))
        && !markVisited(value)) {
      hasSharedReferences = true;
      return List.of();
    }
    if (leaf) {
      return List.of();
    }
    if (node.depth() > MAX_DEPTH) {
      throw createException(node, "nested more than " + MAX_DEPTH + " deep");
    }
    if (metadata.nonScalarFields.isEmpty()) {
      return ClassMetadata.getContents(value);
    }
    List<@Nullable Object> children = ObjectGraph.readReferences(value, metadata.nonScalarFields);
    if (metadata.category == TypeCategory.CONTAINER) {
      children.addAll(ClassMetadata.getContents(value));
    }
    return children;
  }

  private ClassMetadata getSupportedMetadata(Node node) throws CodecException {
    Class<?> type = node.value().getClass();
    for (int i = 0; i < visitedClasses.size(); i++) {
      if (visitedClasses.get(i).type == type) {
        return visitedClasses.get(i);
      }
    }
    ClassMetadata metadata = ClassMetadata.of(type);
    if (metadata.unsupportedReason != null) {
      throw createException(node, metadata.unsupportedReason);
    }
    visitedClasses.add(metadata);
    return metadata;
  }

  private static boolean isLarge(Object value, ClassMetadata metadata) {
    if (metadata.category != TypeCategory.CONTAINER
        && metadata.category != TypeCategory.PRIMITIVE_ARRAY) {
      return false;
    }
    if (metadata.type.isArray()) {
      return Array.getLength(value) >= TRACKED_ELEMENTS;
    }
    return value instanceof Map<?, ?> map
        ? map.size() >= TRACKED_ELEMENTS
        : value instanceof Collection<?> collection && collection.size() >= TRACKED_ELEMENTS;
  }

  private boolean markVisited(Object value) {
    if (visited == null) {
      visited = ObjectGraph.newIdentitySet();
    }
    return visited.add(value);
  }

  private static boolean isDefaultValue(@Nullable Object value, Class<?> declared) {
    if (!declared.isPrimitive()) {
      return value == null;
    }
    return value instanceof Number number
        ? number.doubleValue() == 0
        : Boolean.FALSE.equals(value) || Character.valueOf('\0').equals(value);
  }

  /** An element is located by the field that refers to its container. */
  private static CodecException createException(Node node, String reason) {
    String location =
        Stream.iterate(node, Objects::nonNull, Node::parent)
            .map(Node::findReferringField)
            .filter(field -> field != null && !isInJdkContainer(field))
            .findFirst()
            .map(field -> " in " + ClassMetadata.getQualifiedName(field))
            .orElse("");
    return new CodecException(node.value().getClass().getName() + location + " is " + reason);
  }

  private static boolean isInJdkContainer(Field field) {
    Class<?> owner = field.getDeclaringClass();
    return TypeCategory.isJdkClass(owner) && TypeCategory.of(owner) == TypeCategory.CONTAINER;
  }
}
