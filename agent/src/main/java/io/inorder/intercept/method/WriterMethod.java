package io.inorder.intercept.method;

import io.inorder.config.MethodRef;
import io.inorder.delivery.ReentrancyGuard;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A configured method and a handle to its body. The invoking thread must have entered the {@link
 * ReentrancyGuard}, or the call is intercepted again.
 *
 * @param signature the name and parameter types, which identify the method in a later run
 */
public record WriterMethod(Method method, MethodHandle handle, String signature) {
  public WriterMethod(Method method, MethodHandle handle) {
    this(
        method,
        handle,
        Arrays.stream(method.getParameterTypes())
            .map(Class::getTypeName)
            .collect(Collectors.joining(",", method.getName() + "(", ")")));
  }

  /** Whether the configuration names a method with that signature. */
  public static boolean isNamedBy(MethodRef configured, String signature) {
    String[] parts = signature.split("[(,)]", 0);
    return parts.length > 0
        && configured.matches(parts[0], Arrays.asList(parts).subList(1, parts.length));
  }

  /**
   * Whether this method, invoked on {@code owner}, can write a call with {@code storedSignature}.
   */
  public boolean accepts(String storedSignature, Object owner) {
    Class<?> declaring = method.getDeclaringClass();
    return signature.equals(storedSignature) && (owner == declaring || declaring.isInstance(owner));
  }

  public @Nullable Object invoke(@Nullable Object receiver, @Nullable Object[] args)
      throws Throwable {
    return handle.invokeExact(receiver, args);
  }

  /** Returns {@code receiver}, or the declaring class of a static method. */
  public Object getOwner(@Nullable Object receiver) {
    return receiver == null ? method.getDeclaringClass() : receiver;
  }

  @Override
  public String toString() {
    return method.getDeclaringClass().getName() + "#" + method.getName();
  }
}
