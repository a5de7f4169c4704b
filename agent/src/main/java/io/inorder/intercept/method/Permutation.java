package io.inorder.intercept.method;

import io.inorder.jvm.ModuleAccess;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.sql.BatchUpdateException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Maps what a writer did with a sorted batch back to the order of the caller's batch. */
@SuppressWarnings("ReferenceEquality") // Equal records are still distinct records.
final class Permutation {
  private static final int MAX_CAUSE_DEPTH = 16;

  /** The caller's index of each sorted record. */
  private final int[] order;

  private final @Nullable Object[] inputRecords;

  Permutation(int[] order, @Nullable Object[] inputRecords) {
    this.order = order;
    this.inputRecords = inputRecords;
  }

  /** Restores one value for each record, a subset of the records, or a subset of their indexes. */
  @Nullable Object restoreResult(@Nullable Object result) {
    if (result instanceof List<?> list) {
      @Nullable Object[] restored = restoreValues(list.toArray());
      return restored == null ? result : new ArrayList<>(Arrays.asList(restored));
    }
    if (result == null || !result.getClass().isArray()) {
      return result;
    }
    @Nullable Object[] restored =
        restoreValues(
            IntStream.range(0, Array.getLength(result))
                .mapToObj(i -> Array.get(result, i))
                .toArray());
    if (restored == null) {
      return result;
    }
    Object array = Array.newInstance(result.getClass().componentType(), restored.length);
    for (int i = 0; i < restored.length; i++) {
      Array.set(array, i, restored[i]);
    }
    return array;
  }

  /** Returns what the caller's batch would hold, or null if the writer left the batch unchanged. */
  @Nullable Object @Nullable [] restoreChangedBatch(@Nullable Object[] batch) {
    if (batch.length != order.length) {
      @Nullable Object[] subset = restoreSubset(batch);
      return subset != null ? subset : batch;
    }
    Set<@Nullable Object> inputs = Collections.newSetFromMap(new IdentityHashMap<>());
    boolean changed = false;
    for (int i = 0; i < batch.length; i++) {
      if (batch[i] != inputRecords[order[i]]) {
        if (!changed) {
          Collections.addAll(inputs, inputRecords);
          changed = true;
        }
        if (batch[i] != null && inputs.contains(batch[i])) {
          // The writer has reordered the batch itself.
          return batch;
        }
      }
    }
    return changed ? scatter(batch) : null;
  }

  /**
   * Rewrites the counts of each {@link BatchUpdateException} among the causes, in place, so that
   * its class and wrappers stay. Records that the driver did not reach are marked as failed.
   */
  void restoreUpdateCounts(Throwable thrown) throws ReflectiveOperationException {
    Throwable cause = thrown;
    for (int depth = 0;
        cause != null && depth < MAX_CAUSE_DEPTH;
        depth++, cause = cause.getCause()) {
      long[] counts =
          cause instanceof BatchUpdateException failure ? failure.getLargeUpdateCounts() : null;
      if (counts != null && counts.length > 0 && counts.length <= order.length) {
        long[] restored = new long[order.length];
        Arrays.fill(restored, Statement.EXECUTE_FAILED);
        for (int i = 0; i < counts.length; i++) {
          restored[order[i]] = counts[i];
        }
        setField(cause, "longUpdateCounts", restored);
        setField(
            cause,
            "updateCounts",
            Arrays.stream(restored).mapToInt(count -> (int) count).toArray());
      }
    }
  }

  private static void setField(Throwable exception, String name, Object value)
      throws ReflectiveOperationException {
    ModuleAccess.openPackage(BatchUpdateException.class);
    Field field = BatchUpdateException.class.getDeclaredField(name);
    field.setAccessible(true);
    field.set(exception, value);
  }

  /** Returns null if {@code values} do not depend on the order of the records. */
  private @Nullable Object @Nullable [] restoreValues(@Nullable Object[] values) {
    if (values.length == order.length) {
      return scatter(values);
    }
    if (values.length == 0) {
      return null;
    }
    return areIndexes(values)
        ? Arrays.stream(values)
            .map(index -> order[(Integer) Objects.requireNonNull(index)])
            .sorted()
            .toArray()
        : restoreSubset(values);
  }

  private @Nullable Object[] scatter(@Nullable Object[] values) {
    @Nullable Object[] restored = new Object[values.length];
    for (int i = 0; i < values.length; i++) {
      restored[order[i]] = values[i];
    }
    return restored;
  }

  private boolean areIndexes(@Nullable Object[] values) {
    int previous = -1;
    for (Object value : values) {
      if (!(value instanceof Integer index) || index <= previous || index >= order.length) {
        return false;
      }
      previous = index;
    }
    return true;
  }

  /** Returns null unless {@code values} are a subsequence of the sorted records. */
  private @Nullable Object @Nullable [] restoreSubset(@Nullable Object[] values) {
    int[] indexes = new int[values.length];
    int matchCount = 0;
    for (int i = 0; i < order.length && matchCount < values.length; i++) {
      if (inputRecords[order[i]] == values[matchCount]) {
        indexes[matchCount++] = order[i];
      }
    }
    return matchCount < values.length
        ? null
        : Arrays.stream(indexes).sorted().mapToObj(i -> inputRecords[i]).toArray();
  }
}
