package io.inorder.intercept.method.eligibility;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Merges the results of a call that was sorted or split: restores the caller's order of per-record
 * results, and sums counts.
 */
public final class ResultMerger {
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Part(int[] indexes, @Nullable Object result) {}

  private final List<Part> parts = new ArrayList<>(2);

  /** Adds the result of writing the caller's records at {@code indexes}, in that order. */
  public void add(int[] indexes, @Nullable Object result) {
    parts.add(new Part(indexes, result));
  }

  public int getRecordCount() {
    return parts.stream().mapToInt(part -> part.indexes.length).sum();
  }

  public @Nullable Object merge(Class<?> returnType, int recordCount) {
    Object lastResult = parts.getLast().result;
    if (lastResult != null && parts.stream().allMatch(ResultMerger::isPerRecord)) {
      if (lastResult.getClass().isArray()) {
        return scatter(Array.newInstance(lastResult.getClass().componentType(), recordCount));
      }
      if (returnType.isAssignableFrom(ArrayList.class)) {
        return new ArrayList<>(Arrays.asList((Object[]) scatter(new Object[recordCount])));
      }
    }
    // MySQL counts an updated row twice. A larger number is an id or a status code.
    int maxCountPerRecord = hasConsecutiveIds() ? 1 : 2;
    long sum = 0;
    for (Part part : parts) {
      if (Boolean.FALSE.equals(part.result)) {
        return false;
      }

      if (!(part.result instanceof Integer || part.result instanceof Long)
          || ((Number) part.result).longValue() > (long) maxCountPerRecord * part.indexes.length) {
        return lastResult;
      }
      long count = ((Number) part.result).longValue();
      if (count < 0) {
        return part.result;
      }
      sum += count;
    }
    return lastResult instanceof Integer ? (Object) (int) sum : (Object) sum;
  }

  /** Returns true if each result exceeds the previous one by its record count, as last ids do. */
  private boolean hasConsecutiveIds() {
    return parts.size() > 1
        && IntStream.range(1, parts.size())
            .allMatch(i ->
                parts.get(i - 1).result instanceof Number previous
                    && parts.get(i).result instanceof Number current
                    && current.longValue() - previous.longValue() == parts.get(i).indexes.length);
  }

  private Object scatter(Object merged) {
    for (Part part : parts) {
      Object array = part.result instanceof List<?> list ? list.toArray() : part.result;
      for (int i = 0; i < part.indexes.length; i++) {
        Array.set(merged, part.indexes[i], Array.get(array, i));
      }
    }
    return merged;
  }

  private static boolean isPerRecord(Part part) {
    return BoundArgumentDetector.getLength(part.result) == part.indexes.length
        && (part.result instanceof List || !(part.result instanceof Collection));
  }
}
