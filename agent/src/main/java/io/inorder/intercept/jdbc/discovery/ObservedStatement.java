package io.inorder.intercept.jdbc.discovery;

import io.inorder.order.Watermark;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The times that have been set on one statement. Not thread-safe, like the statement. */
final class ObservedStatement {
  /** Null for a plain statement. */
  final @Nullable InsertLayout layout;

  final boolean requestsKeys;

  /** Changes only between executions, so that no row has a stale parameter. */
  private boolean sampled;

  private final long[] parameterTimes;
  private List<RowTimes> batch = List.of();

  ObservedStatement(@Nullable InsertLayout layout, boolean requestsKeys) {
    this.layout = layout;
    this.requestsKeys = requestsKeys;
    parameterTimes = new long[layout == null ? 0 : layout.timeNameByParameter.length];
    updateSampling();
  }

  boolean isSampled() {
    return sampled;
  }

  void updateSampling() {
    boolean wasSampled = sampled;
    sampled = layout != null && layout.table.isSampling();
    if (sampled && !wasSampled) {
      Arrays.fill(parameterTimes, Watermark.UNREADABLE);
    }
  }

  void setParameter(int index, @Nullable Object value) {
    if (layout != null && index >= 0 && index < parameterTimes.length) {
      parameterTimes[index] = TimeRecognizer.readTime(value, layout.timeNameByParameter[index]);
    }
  }

  /** Returns the rows of an execution outside a batch. */
  RowTimes readRows(InsertLayout executed) {
    var rows = new RowTimes(executed.table);
    executed.addRows(parameterTimes, rows);
    return rows;
  }

  void addToBatch(InsertLayout added) {
    for (int i = 0; i < batch.size(); i++) {
      if (batch.get(i).table.equals(added.table)) {
        added.addRows(parameterTimes, batch.get(i));
        return;
      }
    }
    batch = new ArrayList<>(batch);
    batch.add(readRows(added));
  }

  /** Returns the rows for each table, and clears the batch. */
  List<RowTimes> takeBatch() {
    List<RowTimes> taken = batch;
    batch = List.of();
    return taken;
  }
}
