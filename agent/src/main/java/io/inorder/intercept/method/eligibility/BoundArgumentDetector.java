package io.inorder.intercept.method.eligibility;

import io.inorder.passthrough.PassThroughCause;
import io.inorder.passthrough.PassThroughReason;
import java.lang.reflect.Array;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Detects an extra argument that depends on the batch, such as its size or a parallel list. One
 * call in which an argument's size differs from the record count marks it as independent.
 * Thread-safe.
 */
public final class BoundArgumentDetector {
  private static final PassThroughCause BOUND =
      PassThroughReason.BOUND_ARGUMENT.withDetail(
          "an extra argument or wrapper field has the size of the batch, so it may depend on the batch");

  private final Set<Integer> independentIndexes = ConcurrentHashMap.newKeySet();

  /**
   * Returns null if no argument depends on the batch.
   *
   * @param regrouped true if the batch size may change, false if only the record order does
   */
  public @Nullable PassThroughCause check(
      List<@Nullable Object> extraArguments, int recordCount, boolean regrouped) {
    PassThroughCause cause = null;
    for (int i = 0; i < extraArguments.size(); i++) {
      Object argument = extraArguments.get(i);
      boolean isNumber = argument instanceof Integer || argument instanceof Long;
      long size =
          isNumber ? ((Number) Objects.requireNonNull(argument)).longValue() : getLength(argument);
      if (size < 0 || (isNumber && !regrouped)) {
        continue;
      }
      if (size != recordCount) {
        independentIndexes.add(i);
      } else if ((recordCount > 1 || regrouped) && !independentIndexes.contains(i)) {
        cause = BOUND;
      }
    }
    return cause;
  }

  /**
   * Returns the number of elements, or -1 if {@code value} is neither a collection nor an array.
   */
  static int getLength(@Nullable Object value) {
    if (value instanceof Collection<?> collection) {
      return collection.size();
    }
    return value != null && value.getClass().isArray() ? Array.getLength(value) : -1;
  }
}
