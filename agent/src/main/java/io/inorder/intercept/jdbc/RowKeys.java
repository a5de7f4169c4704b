package io.inorder.intercept.jdbc;

import io.inorder.delivery.RecordOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What orders each row of a write, in parallel arrays.
 *
 * @param records a writer's record for each row, or nulls
 * @param lanes null if there is one lane
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
record RowKeys(
    @Nullable Object[] records, long[] timestamps, long[] sequences, int @Nullable [] lanes) {

  static RowKeys concatenate(List<RowKeys> parts) {
    if (parts.size() == 1) {
      return parts.getFirst();
    }
    int size = parts.stream().mapToInt(RowKeys::size).sum();
    RowKeys all = allocate(size, parts.stream().allMatch(part -> part.lanes != null));
    int offset = 0;
    for (RowKeys part : parts) {
      System.arraycopy(part.records, 0, all.records, offset, part.size());
      System.arraycopy(part.timestamps, 0, all.timestamps, offset, part.size());
      System.arraycopy(part.sequences, 0, all.sequences, offset, part.size());
      if (all.lanes != null) {
        System.arraycopy(Objects.requireNonNull(part.lanes), 0, all.lanes, offset, part.size());
      }
      offset += part.size();
    }
    return all;
  }

  static RowKeys allocate(int size, boolean hasLanes) {
    return new RowKeys(
        new Object[size], new long[size], new long[size], hasLanes ? new int[size] : null);
  }

  int size() {
    return timestamps.length;
  }

  /** Returns the indexes in write order, or null if the rows are in that order already. */
  int @Nullable [] findSortedIndexes() {
    for (int i = 1; i < timestamps.length; i++) {
      if (timestamps[i] < timestamps[i - 1]
          || (timestamps[i] == timestamps[i - 1] && sequences[i] < sequences[i - 1])) {
        return RecordOrder.sortIndexes(timestamps, sequences);
      }
    }
    return null;
  }

  RowKeys selectRows(int[] indexes) {
    RowKeys selected = allocate(indexes.length, lanes != null);
    Arrays.setAll(selected.records, i -> records[indexes[i]]);
    Arrays.setAll(selected.timestamps, i -> timestamps[indexes[i]]);
    Arrays.setAll(selected.sequences, i -> sequences[indexes[i]]);
    if (lanes != null) {
      int[] allLanes = lanes;
      Arrays.setAll(Objects.requireNonNull(selected.lanes), i -> allLanes[indexes[i]]);
    }
    return selected;
  }
}
