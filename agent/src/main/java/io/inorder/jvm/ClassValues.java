package io.inorder.jvm;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Creates per-class caches, which unlike a map do not retain the classes' loaders. */
public final class ClassValues {
  private ClassValues() {}

  public static <T extends @Nullable Object> ClassValue<T> of(Function<Class<?>, T> function) {
    return new ClassValue<>() {
      @Override
      protected T computeValue(Class<?> type) {
        return function.apply(type);
      }
    };
  }
}
