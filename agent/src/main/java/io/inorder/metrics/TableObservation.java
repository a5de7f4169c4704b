package io.inorder.metrics;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What discovery has measured of one table since the agent started.
 *
 * @param table the name as the application wrote it, in lower case
 * @param rowCount the sampled rows
 * @param sharedLockClass the class of a monitor that all inserting threads hold, or empty
 * @param columns the columns that hold a time
 * @param trace a contiguous sample in execution order, with a timestamp array for each of {@code
 *     columns}
 */
public record TableObservation(
    String table,
    long rowCount,
    String sharedLockClass,
    List<Column> columns,
    List<ObservedInsert> trace) {
  /**
   * The disorder of one column.
   *
   * @param name the position from 1, if the insert lists no columns
   * @param rowCount the rows in which it holds a time
   */
  public record Column(
      String name,
      long rowCount,
      long adjacentRegressions,
      long behindMaxCount,
      long maxRegressionNanos) {
    public Column add(DisorderStats disorder) {
      return new Column(
          name,
          rowCount + disorder.getRowCount(),
          adjacentRegressions + disorder.getAdjacentRegressions(),
          behindMaxCount + disorder.getBehindMaxCount(),
          Math.max(maxRegressionNanos, disorder.getRegressions().getMaxNanos()));
    }

    public double getAdjacentFraction() {
      return rowCount == 0 ? 0 : (double) adjacentRegressions / rowCount;
    }

    public double getBehindMaxFraction() {
      return rowCount == 0 ? 0 : (double) behindMaxCount / rowCount;
    }
  }

  /** Measures the disorder of one column of {@code trace}, within each stream. */
  public static DisorderStats measureDisorder(List<ObservedInsert> trace, int columnIndex) {
    var disorder = new DisorderStats(DurationHistogram.COARSE);
    Map<Integer, DisorderStats.Cursor> cursors = new HashMap<>();
    for (ObservedInsert insert : trace) {
      disorder.add(
          cursors.computeIfAbsent(insert.transaction().streamId(), _ -> new DisorderStats.Cursor()),
          insert.timestamps()[columnIndex],
          0,
          insert.getRowCount());
    }
    return disorder;
  }
}
