package io.inorder.instrument;

import io.inorder.jvm.BestEffort;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Called on entry to an instrumented method, with its receiver and arguments. The method's {@link
 * Advices advice} defines {@code subject} and the meaning of the return value; null always means
 * that the method runs unchanged.
 */
@FunctionalInterface
interface AdviceHandler extends BiFunction<@Nullable Object, Object[], @Nullable Object> {
  @Override
  @Nullable Object apply(@Nullable Object subject, Object[] args);

  /** Returns a handler that logs what this one throws, naming {@code purpose}, and returns null. */
  default AdviceHandler suppressFailures(String purpose) {
    return (subject, args) -> {
      try {
        return apply(subject, args);
      } catch (RuntimeException | Error failure) {
        BestEffort.logFailure("run the advice for " + purpose, failure);
        return null;
      }
    };
  }
}
