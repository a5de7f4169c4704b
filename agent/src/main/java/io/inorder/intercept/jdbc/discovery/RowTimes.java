package io.inorder.intercept.jdbc.discovery;

import io.inorder.order.Watermark;
import java.util.Arrays;

/** The times in the rows of one execution, by time column. Not thread-safe. */
final class RowTimes {
  /** Further rows of a batch are not sampled. */
  private static final int MAX_ROW_COUNT = 1 << 13;

  private static final long[] NO_TIMES = {};

  final TableSampler table;
  private long[][] columns = {};
  private int rowCount;

  RowTimes(TableSampler table) {
    this.table = table;
  }

  /** Returns false if the limit is reached. */
  boolean addRow() {
    if (rowCount == MAX_ROW_COUNT) {
      return false;
    }
    rowCount++;
    return true;
  }

  /** Sets a time in the last row. Ignores a negative {@code timeIndex}. */
  void setTime(int timeIndex, long nanos) {
    if (timeIndex < 0) {
      return;
    }
    if (timeIndex >= columns.length) {
      int previousLength = columns.length;
      columns = Arrays.copyOf(columns, timeIndex + 1);
      Arrays.fill(columns, previousLength, columns.length, NO_TIMES);
    }
    if (rowCount > columns[timeIndex].length) {
      columns[timeIndex] = resize(columns[timeIndex], 2 * rowCount - 1);
    }
    columns[timeIndex][rowCount - 1] = nanos;
  }

  int getRowCount() {
    return rowCount;
  }

  boolean hasTimes() {
    return columns.length > 0;
  }

  /** Releases unused capacity, and returns the size of the arrays. */
  long trim() {
    Arrays.setAll(columns, this::getTimes);
    return columns.length * (24 + (long) rowCount * Long.BYTES);
  }

  /** Returns one value for each row. */
  long[] getTimes(int timeIndex) {
    return resize(timeIndex < columns.length ? columns[timeIndex] : NO_TIMES, rowCount);
  }

  private static long[] resize(long[] times, int length) {
    if (times.length == length) {
      return times;
    }
    long[] resized = Arrays.copyOf(times, length);
    Arrays.fill(resized, Math.min(times.length, length), length, Watermark.UNREADABLE);
    return resized;
  }
}
