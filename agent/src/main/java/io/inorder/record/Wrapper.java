package io.inorder.record;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One segment of the {@code records} path: a shallowly copied value whose content is the records'
 * container or the next wrapper. Implementations are immutable.
 */
interface Wrapper {
  /** Returns the wrapped value, or null if {@code wrapper} has another type. */
  @Nullable Object getContent(@Nullable Object wrapper);

  Object copyWithContent(Object wrapper, @Nullable Object content)
      throws ReflectiveOperationException;

  /** Assigns the values other than the content that differ in {@code copy} to {@code original}. */
  void copyExtraValues(Object copy, Object original) throws ReflectiveOperationException;

  void collectExtraValues(Object wrapper, List<@Nullable Object> extraValues);

  @SuppressWarnings("ReferenceEquality") // An equal collection is not an alias.
  static boolean isSame(@Nullable Object a, @Nullable Object b) {
    return a != null && a == b;
  }
}
