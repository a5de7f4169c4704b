package io.inorder.record;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds a class's instance members, inherited and private ones included. */
public final class MemberLookup {
  private MemberLookup() {}

  /** Returns {@code type} followed by its superclasses. */
  public static Stream<Class<?>> streamHierarchy(Class<?> type) {
    return Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass);
  }

  /** Returns the fields in an order that is the same in every JVM. */
  static List<Field> getInstanceFields(Class<?> type) {
    return streamHierarchy(type)
        .flatMap(owner ->
            Arrays.stream(owner.getDeclaredFields()).sorted(Comparator.comparing(Field::getName)))
        .filter(field -> !Modifier.isStatic(field.getModifiers()))
        .toList();
  }

  static @Nullable Field findField(Class<?> type, String name) {
    return getInstanceFields(type).stream()
        .filter(f -> f.getName().equals(name))
        .findFirst()
        .orElse(null);
  }

  static @Nullable Method findGetter(Class<?> type, String name) {
    List<Method> getters = listGetters(type);
    return RecordPath.getGetterNames(name).stream()
        .flatMap(
            getterName -> getters.stream().filter(method -> method.getName().equals(getterName)))
        .findFirst()
        .orElse(null);
  }

  /** Returns the names of fields and bean properties, as suggestions for a path segment. */
  static List<String> listPropertyNames(Class<?> type) {
    List<String> names = new ArrayList<>();
    getInstanceFields(type).stream()
        .filter(field -> !field.isSynthetic())
        .forEach(field -> names.add(field.getName()));
    listGetters(type)
        .forEach(method -> RecordPath.toPropertyName(method.getName()).ifPresent(names::add));
    return names.stream().distinct().sorted().toList();
  }

  private static List<Method> listGetters(Class<?> type) {
    List<Method> methods = new ArrayList<>();
    try {
      methods.addAll(Arrays.asList(type.getMethods()));
      streamHierarchy(type).forEach(owner -> methods.addAll(List.of(owner.getDeclaredMethods())));
    } catch (LinkageError e) {
      // A signature refers to an optional dependency that is absent. Fields may still be readable.
    }
    methods.removeIf(m ->
        m.getParameterCount() > 0
            || m.getReturnType() == void.class
            || Modifier.isStatic(m.getModifiers()));
    return methods;
  }

  static boolean isJdkClass(Class<?> type) {
    return type.getName().startsWith("java.");
  }
}
