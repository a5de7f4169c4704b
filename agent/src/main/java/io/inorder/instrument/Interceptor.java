package io.inorder.instrument;

import org.jspecify.annotations.Nullable;

/** Intercepts one method and decides for each call whether its body runs. */
@FunctionalInterface
public interface Interceptor {
  /** The return value that makes the body run with its original arguments. */
  Object PROCEED = new Object();

  /**
   * Returns {@link #PROCEED}, or the boxed value to return with the body skipped. What this throws
   * reaches the caller unchanged, checked or not.
   *
   * @param receiver null for a static method
   */
  @Nullable Object call(@Nullable Object receiver, Object[] args) throws Throwable;
}
