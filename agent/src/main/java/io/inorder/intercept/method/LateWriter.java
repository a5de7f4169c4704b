package io.inorder.intercept.method;

import static java.util.Objects.requireNonNull;

import io.inorder.config.MethodRef;
import io.inorder.jvm.ModuleAccess;
import io.inorder.passthrough.PassThroughException;
import io.inorder.passthrough.PassThroughReason;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The method named by {@code late-writer}. Its parameters are the writer's, or a single list. */
final class LateWriter {
  private final Method method;
  private final boolean takesWritersArguments;

  private LateWriter(Method method, boolean takesWritersArguments) {
    this.method = method;
    this.takesWritersArguments = takesWritersArguments;
    ModuleAccess.openPackage(method.getDeclaringClass());
    method.setAccessible(true);
  }

  static LateWriter find(MethodRef name, Method writer, Class<?> receiverType)
      throws PassThroughException {
    List<Method> candidates = new ArrayList<>(Arrays.asList(receiverType.getMethods()));
    for (Class<?> type = receiverType; type != null; type = type.getSuperclass()) {
      candidates.addAll(Arrays.asList(type.getDeclaredMethods()));
    }
    candidates.removeIf(method ->
        !name.matches(method)
            || (Modifier.isStatic(writer.getModifiers())
                && !Modifier.isStatic(method.getModifiers())));
    for (Method method : candidates) {
      if (Arrays.equals(method.getParameterTypes(), writer.getParameterTypes())) {
        return new LateWriter(method, true);
      }
    }
    for (Method method : candidates) {
      if (method.getParameterCount() == 1
          && Iterable.class.isAssignableFrom(method.getParameterTypes()[0])
          && method.getParameterTypes()[0].isAssignableFrom(ArrayList.class)) {
        return new LateWriter(method, false);
      }
    }
    throw new PassThroughException(
        PassThroughReason.CONFIGURATION.withDetail(
            "late-writer = "
                + name
                + " is not a method of "
                + receiverType.getName()
                + " that takes the writer's arguments or a list"));
  }

  boolean isApplicableTo(Class<?> receiverType) {
    return method.getDeclaringClass().isAssignableFrom(receiverType);
  }

  Class<?> getReturnType() {
    return method.getReturnType();
  }

  @Nullable Object invoke(
      @Nullable Object receiver, @Nullable Object[] args, @Nullable Object[] records)
      throws Throwable {
    try {
      return takesWritersArguments
          ? method.invoke(receiver, args)
          : method.invoke(receiver, new ArrayList<>(Arrays.asList(records)));
    } catch (InvocationTargetException e) {
      throw requireNonNull(e.getCause());
    }
  }
}
