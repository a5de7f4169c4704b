package io.inorder.intercept.method.codec;

import io.inorder.record.MemberLookup;
import java.io.Serializable;
import java.lang.ref.Reference;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.nio.charset.Charset;
import java.time.InstantSource;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.Collection;
import java.util.Currency;
import java.util.Enumeration;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.Timer;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Determines how the state of a class's instances is accessed. */
enum TypeCategory {
  /** An enum constant or an immutable JDK value. */
  SCALAR,
  /**
   * A value whose {@code equals} or {@code toString} covers its state: a JDK value such as a date,
   * or one with a serialization proxy, such as a protocol buffer.
   */
  OPAQUE,
  PRIMITIVE_ARRAY,
  /** An object array, collection, map or optional. */
  CONTAINER,
  /** An object whose state is in its fields. */
  OBJECT,
  /** A lambda or a resource, which cannot be copied. */
  HANDLE;

  private static final Set<Class<?>> SCALARS =
      Set.of(
          String.class,
          Boolean.class,
          Character.class,
          Byte.class,
          Short.class,
          Integer.class,
          Long.class,
          Float.class,
          Double.class,
          BigInteger.class,
          BigDecimal.class,
          UUID.class,
          URI.class,
          Locale.class,
          Currency.class,
          ZoneId.class,
          Charset.class);

  private static final List<Class<?>> HANDLES =
      List.of(
          AutoCloseable.class,
          BlockingQueue.class,
          ClassLoader.class,
          CompletionStage.class,
          Enumeration.class,
          Executor.class,
          Future.class,
          Iterator.class,
          Module.class,
          Process.class,
          Proxy.class,
          Reference.class,
          Thread.class,
          ThreadGroup.class,
          ThreadLocal.class,
          Timer.class);

  private static final Set<String> HANDLE_PACKAGES =
      Set.of(
          "java.lang.invoke",
          "java.lang.reflect",
          "java.util.concurrent",
          "java.util.concurrent.locks");

  static TypeCategory of(Class<?> type) {
    if (type.isArray()) {
      return type.getComponentType().isPrimitive() ? PRIMITIVE_ARRAY : CONTAINER;
    }
    if (isScalar(type)) {
      return SCALAR;
    }
    if (type.isHidden() || HANDLES.stream().anyMatch(handle -> handle.isAssignableFrom(type))) {
      return HANDLE;
    }
    if (Collection.class.isAssignableFrom(type)
        || Map.class.isAssignableFrom(type)
        || type == Optional.class) {
      return CONTAINER;
    }
    if (!isJdkClass(type) && definesEquals(type) && findHookOwner("writeReplace", type) != null) {
      return OPAQUE;
    }
    if (!isJdkClass(type) || Map.Entry.class.isAssignableFrom(type)) {
      return OBJECT;
    }
    if (HANDLE_PACKAGES.contains(type.getPackageName())) {
      return HANDLE;
    }
    boolean comparedByText =
        Number.class.isAssignableFrom(type) || CharSequence.class.isAssignableFrom(type);
    return comparedByText || type == Class.class || definesEquals(type) ? OPAQUE : OBJECT;
  }

  /** Also valid for a declared type: every value of such a field is a scalar. */
  static boolean isScalar(Class<?> type) {
    return type.isPrimitive()
        || SCALARS.contains(type)
        || Enum.class.isAssignableFrom(type)
        || (isJdkClass(type) && Charset.class.isAssignableFrom(type))
        || (type.getPackageName().equals("java.time")
            && !type.isArray()
            && !Throwable.class.isAssignableFrom(type)
            && !InstantSource.class.isAssignableFrom(type));
  }

  static boolean isJdkClass(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    return loader == null || loader.equals(ClassLoader.getPlatformClassLoader());
  }

  /**
   * Returns the nearest class of a serializable {@code type} that declares the method {@code hook}.
   */
  static @Nullable Class<?> findHookOwner(String hook, Class<?> type) {
    return !Serializable.class.isAssignableFrom(type)
        ? null
        : MemberLookup.streamHierarchy(type)
            .filter(owner ->
                Arrays.stream(owner.getDeclaredMethods())
                    .anyMatch(method -> method.getName().equals(hook)))
            .findFirst()
            .orElse(null);
  }

  static boolean definesEquals(Class<?> type) {
    try {
      return type.getMethod("equals", Object.class).getDeclaringClass() != Object.class;
    } catch (NoSuchMethodException _) {
      return false;
    }
  }
}
