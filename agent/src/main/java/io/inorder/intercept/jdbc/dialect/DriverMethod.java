package io.inorder.intercept.jdbc.dialect;

import io.inorder.jvm.ClassValues;
import io.inorder.jvm.ModuleAccess;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Calls a public method of a driver, whose classes the agent's class loader cannot see. */
public final class DriverMethod {
  private final ClassValue<Method> methods;

  public DriverMethod(String name, Class<?>... parameterTypes) {
    methods =
        new ClassValue<>() {
          @Override
          protected Method computeValue(Class<?> type) {
            try {
              Method method = type.getMethod(name, parameterTypes);
              ModuleAccess.openPackage(method.getDeclaringClass());
              method.setAccessible(true);
              return method;
            } catch (NoSuchMethodException e) {
              throw new IllegalStateException("The driver has no " + e.getMessage(), e);
            }
          }
        };
  }

  /** Returns the constructors of a driver's class, by another class of the driver. */
  static ClassValue<Constructor<?>> findConstructors(
      String className, String... parameterTypeNames) {
    return ClassValues.of(driverType -> {
      try {
        return Stream.of(
                Class.forName(className, true, driverType.getClassLoader()).getConstructors())
            .filter(constructor ->
                Stream.of(constructor.getParameterTypes())
                    .map(Class::getSimpleName)
                    .toList()
                    .equals(List.of(parameterTypeNames)))
            .findAny()
            .orElseThrow();
      } catch (ClassNotFoundException e) {
        throw new IllegalStateException("The driver has no " + className, e);
      }
    });
  }

  Object call(Object receiver, Object... args) throws SQLException {
    return Objects.requireNonNull(callNullable(receiver, args));
  }

  public @Nullable Object callNullable(Object receiver, @Nullable Object... args)
      throws SQLException {
    try {
      return methods.get(receiver.getClass()).invoke(receiver, args);
    } catch (InvocationTargetException e) {
      throw e.getCause() instanceof SQLException failure ? failure : new SQLException(e.getCause());
    } catch (IllegalAccessException | IllegalStateException e) {
      throw new SQLException(e);
    }
  }
}
