package io.inorder.record;

import org.jspecify.annotations.Nullable;

/** Accesses the records in one argument. Implementations are immutable. */
interface RecordContainer {
  /** Returns the record count, or 0 if {@code value} is unsupported. */
  int size(@Nullable Object value);

  /** Returns the records of a non-empty {@code value} in a new array. */
  @Nullable Object[] getRecords(Object value);

  /** Returns a copy of {@code template} that contains exactly {@code records}, in order. */
  @Nullable Object withRecords(@Nullable Object template, @Nullable Object[] records)
      throws ReflectiveOperationException;

  /** Returns false if a copy of {@code value} could lack state other than its records. */
  default boolean isStandard(Object value) {
    return true;
  }

  /** Replaces the records of {@code value} in place. An array keeps its length. */
  default void replaceRecords(Object value, @Nullable Object[] records) {}

  /** Removes the records from {@code value}, if it is modifiable. */
  default void clear(Object value) {}

  /**
   * Returns how many leading {@code records} one value can contain; at least 1 if there are any.
   */
  default int countFitting(@Nullable Object[] records) {
    return records.length;
  }
}
