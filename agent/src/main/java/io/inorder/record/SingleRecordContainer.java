package io.inorder.record;

import org.jspecify.annotations.Nullable;

/** The value is itself the record. */
final class SingleRecordContainer implements RecordContainer {
  @Override
  public int size(@Nullable Object value) {
    return value == null ? 0 : 1;
  }

  @Override
  public @Nullable Object[] getRecords(Object value) {
    return new Object[] {value};
  }

  @Override
  public @Nullable Object withRecords(@Nullable Object template, @Nullable Object[] records) {
    if (records.length > 1) {
      throw new IllegalArgumentException(
          "The writer takes one record per call, not " + records.length);
    }
    return records.length == 0 ? null : records[0];
  }

  @Override
  public int countFitting(@Nullable Object[] records) {
    return Math.min(1, records.length);
  }
}
