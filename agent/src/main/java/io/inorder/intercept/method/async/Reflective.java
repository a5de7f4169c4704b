package io.inorder.intercept.method.async;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Calls the public methods of the application's libraries, which the agent cannot link against. */
final class Reflective {
  private Reflective() {}

  static Class<?> loadClass(String name, @Nullable ClassLoader loader) {
    try {
      return Class.forName(name, false, loader);
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException("Cannot load " + name, e);
    }
  }

  static Method findMethod(Class<?> type, String name, Class<?>... parameterTypes) {
    try {
      return type.getMethod(name, parameterTypes);
    } catch (NoSuchMethodException e) {
      throw new IllegalStateException(type.getName() + " has no method " + name, e);
    }
  }

  /** For a method that returns an object and throws no checked exception. */
  static Object invoke(Method method, @Nullable Object receiver, Object... args) {
    try {
      return Objects.requireNonNull(method.invoke(receiver, args));
    } catch (IllegalAccessException | InvocationTargetException e) {
      throw new IllegalStateException("Cannot call " + method, e);
    }
  }
}
