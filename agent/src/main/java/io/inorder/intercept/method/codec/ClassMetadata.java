package io.inorder.intercept.method.codec;

import io.inorder.jvm.ClassValues;
import io.inorder.jvm.ModuleAccess;
import io.inorder.record.InstanceFactory;
import io.inorder.record.MemberLookup;
import java.io.Externalizable;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Cached reflection data of one class. Does not load Fory. */
final class ClassMetadata {
  private static final ClassValue<ClassMetadata> METADATA_BY_CLASS =
      ClassValues.of(ClassMetadata::new);

  private static final Set<String> SERIALIZATION_HOOKS =
      Set.of("writeObject", "readObject", "writeReplace", "readResolve");

  /** JDK classes whose state is fully covered by {@link #getContents} or {@code equals}. */
  private static final Set<String> PLAIN_JDK_CLASSES =
      Set.of(
          "java.sql.Date",
          "java.sql.Time",
          "java.sql.Timestamp",
          "java.util.ArrayDeque",
          "java.util.ArrayList",
          "java.util.Arrays$ArrayList",
          "java.util.Collections$EmptyList",
          "java.util.Collections$EmptyMap",
          "java.util.Collections$EmptySet",
          "java.util.Collections$SingletonList",
          "java.util.Collections$SingletonMap",
          "java.util.Collections$SingletonSet",
          "java.util.Date",
          "java.util.HashMap",
          "java.util.HashSet",
          "java.util.ImmutableCollections$List12",
          "java.util.ImmutableCollections$ListN",
          "java.util.ImmutableCollections$Map1",
          "java.util.ImmutableCollections$MapN",
          "java.util.ImmutableCollections$Set12",
          "java.util.ImmutableCollections$SetN",
          "java.util.LinkedHashMap",
          "java.util.LinkedHashSet",
          "java.util.LinkedList",
          "java.util.Optional",
          "java.util.TreeMap",
          "java.util.TreeSet",
          "java.util.concurrent.ConcurrentHashMap");

  final Class<?> type;
  final TypeCategory category;

  /** The instance fields. For a container, excludes those of JDK superclasses. */
  final List<Field> fields;

  /** The stored fields whose declared type is not a scalar. */
  final List<Field> nonScalarFields;

  final Field[] transientFields;

  /** The non-transient fields, sorted by name. The name of an inherited field is qualified. */
  final Map<String, Field> storedFields = new TreeMap<>();

  /** Why instances cannot be copied, as a phrase that follows "is"; null if they can. */
  final @Nullable String unsupportedReason;

  /** True if instances are deeply immutable. */
  final boolean immutable;

  /** True if the class has no custom serialization, so one verified round trip suffices. */
  final boolean fieldBased;

  final boolean definesEquals;

  /** The static fields of the class's own type, if the class does not override {@code equals}. */
  private final List<Field> constants;

  private ClassMetadata(Class<?> type) {
    this.type = type;
    category = TypeCategory.of(type);
    definesEquals = TypeCategory.definesEquals(type);
    boolean hasFields = category == TypeCategory.OBJECT || category == TypeCategory.CONTAINER;
    List<Field> declared =
        hasFields ? listDeclaredFields(type, category == TypeCategory.OBJECT) : List.of();
    fields =
        declared.stream()
            .filter(field -> !hasModifier(Modifier.STATIC, field))
            .filter(
                field -> category == TypeCategory.OBJECT || !hasModifier(Modifier.TRANSIENT, field))
            .toList();
    for (Field field : fields) {
      if (!hasModifier(Modifier.TRANSIENT, field)) {
        storedFields.put(
            field.getDeclaringClass() == type ? field.getName() : getQualifiedName(field), field);
      }
    }
    unsupportedReason = findUnsupportedReason();
    nonScalarFields =
        fields.stream()
            .filter(field ->
                !hasModifier(Modifier.TRANSIENT, field) && !TypeCategory.isScalar(field.getType()))
            .toList();
    transientFields =
        fields.stream()
            .filter(field -> hasModifier(Modifier.TRANSIENT, field))
            .toArray(Field[]::new);
    constants =
        declared.stream()
            .filter(field -> !definesEquals && hasModifier(Modifier.STATIC, field))
            .filter(field -> field.getType() != Object.class)
            .filter(field ->
                field.getType().isAssignableFrom(type) && ModuleAccess.tryMakeAccessible(field))
            .toList();
    immutable =
        category == TypeCategory.SCALAR
            || (unsupportedReason == null && isDeeplyImmutable(type, new HashSet<>()));
    fieldBased =
        switch (category) {
          case SCALAR, PRIMITIVE_ARRAY -> true;
          case OBJECT ->
              !TypeCategory.isJdkClass(type)
                  && constants.isEmpty()
                  && !hasCustomSerialization(type);
          default -> type.isArray() || PLAIN_JDK_CLASSES.contains(type.getName());
        };
  }

  static ClassMetadata of(Class<?> type) {
    return METADATA_BY_CLASS.get(type);
  }

  /** Returns the comparator, if any, followed by the elements or by alternating keys and values. */
  static List<@Nullable Object> getContents(Object container) {
    if (container instanceof Object[] array) {
      return Arrays.asList(array);
    }
    List<@Nullable Object> contents = new ArrayList<>();
    switch (container) {
      case SortedMap<?, ?> sorted -> contents.add(sorted.comparator());
      case SortedSet<?> sorted -> contents.add(sorted.comparator());
      case PriorityQueue<?> sorted -> contents.add(sorted.comparator());
      default -> {}
    }
    switch (container) {
      case Map<?, ?> map -> map.forEach((key, value) -> Collections.addAll(contents, key, value));
      case Collection<?> collection -> contents.addAll(collection);
      default -> ((Optional<?>) container).ifPresent(contents::add);
    }
    return contents;
  }

  static String getQualifiedName(Field field) {
    return field.getDeclaringClass().getName() + "." + field.getName();
  }

  /** Returns the {@link InstanceFactory} index of a stored field, or -1 if it was removed. */
  int getFieldIndex(String storedName) {
    Field field = storedFields.get(storedName);
    return field == null ? -1 : InstanceFactory.of(type).getFields().indexOf(field);
  }

  /** Returns the static field of this class that refers to {@code instance}, or null. */
  @SuppressWarnings("ReferenceEquality") // A constant is defined by its identity.
  @Nullable Field findConstantField(Object instance) {
    return constants.stream()
        .filter(field -> ModuleAccess.readField(field, null) == instance)
        .findFirst()
        .orElse(null);
  }

  /** Returns true if the class has constants that are immutable and can be stored by field name. */
  boolean hasImmutableConstants() {
    return immutable
        && !constants.isEmpty()
        && constants.stream().allMatch(field -> hasModifier(Modifier.FINAL, field));
  }

  @Nullable Object getConstant(String name) {
    return ModuleAccess.readField(
        constants.stream()
            .filter(field -> getQualifiedName(field).equals(name))
            .findFirst()
            .orElseThrow(),
        null);
  }

  private @Nullable String findUnsupportedReason() {
    if (category == TypeCategory.HANDLE) {
      return type.isHidden() ? "a lambda" : "a handle, which cannot be copied";
    }
    for (Field field : fields) {
      if (field.isSynthetic() && field.getName().startsWith("this$")) {
        return "an inner class whose field "
            + field.getName()
            + " refers to its enclosing instance; make it static";
      }
      if (!ModuleAccess.tryMakeAccessible(field)) {
        return "inaccessible to reflection at " + getQualifiedName(field);
      }
    }
    return null;
  }

  private static List<Field> listDeclaredFields(Class<?> type, boolean withJdkAncestors) {
    return MemberLookup.streamHierarchy(type)
        .filter(owner -> withJdkAncestors || !TypeCategory.isJdkClass(owner))
        .flatMap(owner -> Arrays.stream(owner.getDeclaredFields()))
        .toList();
  }

  private static boolean isDeeplyImmutable(Class<?> type, Set<Class<?>> visited) {
    if (!visited.add(type)) {
      return true;
    }
    return TypeCategory.of(type) == TypeCategory.OBJECT
        && listDeclaredFields(type, true).stream()
            .filter(field -> !hasModifier(Modifier.STATIC, field))
            .allMatch(field ->
                hasModifier(Modifier.FINAL, field)
                    && isImmutableFieldType(field.getType(), visited));
  }

  private static boolean isImmutableFieldType(Class<?> declared, Set<Class<?>> visited) {
    return TypeCategory.isScalar(declared)
        || (Modifier.isFinal(declared.getModifiers()) && isDeeplyImmutable(declared, visited));
  }

  private static boolean hasCustomSerialization(Class<?> type) {
    return Externalizable.class.isAssignableFrom(type)
        || SERIALIZATION_HOOKS.stream()
            .anyMatch(hook -> TypeCategory.findHookOwner(hook, type) != null);
  }

  private static boolean hasModifier(int modifier, Field field) {
    return (field.getModifiers() & modifier) != 0;
  }
}
