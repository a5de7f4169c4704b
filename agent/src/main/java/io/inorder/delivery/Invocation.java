package io.inorder.delivery;

import org.jspecify.annotations.Nullable;

/** A call that may throw anything, such as the application's call of a driver's method. */
@FunctionalInterface
public interface Invocation {
  @Nullable Object invoke() throws Throwable;
}
