package io.inorder.instrument;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Called for every constructor of one class, including those invoked through {@code this(...)}. */
@FunctionalInterface
public interface ConstructorHook {
  /**
   * Called on entry. The constructor runs with the contents of {@code args} on return, or with the
   * original arguments if this throws.
   *
   * @return a consumer of the new instance, called if the constructor returns, or null
   */
  @Nullable Consumer<Object> onEnter(Class<?> type, Object[] args);
}
