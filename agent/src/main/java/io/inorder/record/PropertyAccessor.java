package io.inorder.record;

import static java.lang.invoke.MethodType.methodType;

import io.inorder.jvm.ModuleAccess;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads one path segment from instances of exactly one class. Propagates their exceptions. */
final class PropertyAccessor {
  /** {@code INTEGER} and {@code DOUBLE} are primitive members, which can be read without boxing. */
  enum Kind {
    INTEGER,
    DOUBLE,
    OBJECT,
    MAP_KEY,
    INDEX,
    JSON,
    MISSING
  }

  private static final MethodHandle NULL_HANDLE =
      MethodHandles.empty(methodType(Object.class, Object.class));

  final Class<?> type;
  final Kind kind;
  private final String name;
  private final int index;
  private final MethodHandle boxed;
  private final MethodHandle primitive;

  private PropertyAccessor(Class<?> type, String name, Kind kind, MethodHandle member) {
    this.type = type;
    this.name = name;
    this.kind = kind;
    index = parseIndex(name);
    boxed = member.asType(NULL_HANDLE.type());
    primitive =
        switch (kind) {
          case INTEGER -> member.asType(methodType(long.class, Object.class));
          case DOUBLE -> member.asType(methodType(double.class, Object.class));
          default -> NULL_HANDLE;
        };
  }

  static PropertyAccessor of(Class<?> type, String name) {
    if (type == String.class || type == byte[].class) {
      return new PropertyAccessor(type, name, Kind.JSON, NULL_HANDLE);
    }
    if (parseIndex(name) >= 0
        && (Object[].class.isAssignableFrom(type) || List.class.isAssignableFrom(type))) {
      return new PropertyAccessor(type, name, Kind.INDEX, NULL_HANDLE);
    }
    boolean isMap = Map.class.isAssignableFrom(type);
    MethodHandle member = findMemberHandle(type, name, isMap);
    if (member == null) {
      return new PropertyAccessor(type, name, isMap ? Kind.MAP_KEY : Kind.MISSING, NULL_HANDLE);
    }
    Class<?> valueType = member.type().returnType();
    Kind kind =
        valueType == long.class || valueType == int.class
            ? Kind.INTEGER
            : valueType == double.class ? Kind.DOUBLE : Kind.OBJECT;
    return new PropertyAccessor(type, name, kind, member);
  }

  /** Returns the index that a numeric {@code name} denotes, or -1. */
  static int parseIndex(String name) {
    return name.matches("\\d{1,9}") ? Integer.parseInt(name) : -1;
  }

  /** On a map, a key such as {@code size} or {@code table} must not resolve to a JDK member. */
  private static @Nullable MethodHandle findMemberHandle(
      Class<?> type, String name, boolean isMap) {
    MethodHandles.Lookup lookup = MethodHandles.lookup();
    try {
      Method getter = MemberLookup.findGetter(type, name);
      if (getter != null
          && !(isMap
              && (MemberLookup.isJdkClass(getter.getDeclaringClass())
                  || MemberLookup.findGetter(Map.class, name) != null))) {
        return lookup.unreflect(ModuleAccess.makeAccessible(getter));
      }
      if (isMap) {
        return null;
      }
      Field field = MemberLookup.findField(type, name);
      if (field != null) {
        return lookup.unreflectGetter(ModuleAccess.makeAccessible(field));
      }
      // JSON trees and generic rows have get(String) without implementing Map.
      return MethodHandles.insertArguments(
              lookup.unreflect(ModuleAccess.makeAccessible(type.getMethod("get", String.class))),
              1,
              name)
          .asType(NULL_HANDLE.type());
    } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
      return null;
    }
  }

  @Nullable Object get(Object target) throws Throwable {
    if (kind == Kind.MAP_KEY) {
      return ((Map<?, ?>) target).get(name);
    }
    if (kind != Kind.INDEX) {
      return (Object) boxed.invokeExact(target);
    }
    if (target instanceof List<?> list) {
      return index < list.size() ? list.get(index) : null;
    }
    Object[] array = (Object[]) target;
    return index < array.length ? array[index] : null;
  }

  long getLong(Object target) throws Throwable {
    return (long) primitive.invokeExact(target);
  }

  double getDouble(Object target) throws Throwable {
    return (double) primitive.invokeExact(target);
  }
}
