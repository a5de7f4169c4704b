package io.inorder.sample;

import static java.util.Comparator.comparingLong;

import java.sql.SQLException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.PriorityQueue;

/**
 * Measures of a table's deviation from timestamp order.
 *
 * @param rowCount all rows, including duplicates
 * @param duplicateCount rows with the same id as an earlier row
 * @param adjacentRegressionCount rows older than the previous row
 * @param behindMaxCount rows older than any earlier row
 * @param maxShift the maximum distance, in rows, that a stable sort moves a row
 */
public record DisorderStats(
    long rowCount,
    long duplicateCount,
    long adjacentRegressionCount,
    long behindMaxCount,
    long maxShift) {

  interface RowVisitor {
    void visit(long id, long timestamp);
  }

  /** Rows that can be scanned repeatedly in insertion order. */
  interface RowSource {
    void scan(RowVisitor visitor) throws SQLException;
  }

  /** Uses one bit per id, plus memory for the rows within the maximum regression. */
  static DisorderStats of(RowSource rowSource) throws SQLException {
    CountingVisitor counts = new CountingVisitor();
    rowSource.scan(counts);
    ShiftVisitor sorter = new ShiftVisitor(counts.maxRegression);
    if (counts.behindMaxCount > 0) {
      rowSource.scan(sorter);
      sorter.emitRowsUpTo(Long.MAX_VALUE);
    }
    return new DisorderStats(
        counts.rowCount,
        counts.duplicateCount,
        counts.regressionCount,
        counts.behindMaxCount,
        sorter.maxShift);
  }

  private static final class CountingVisitor implements RowVisitor {
    private static final int IDS_PER_PAGE = 1 << 16;

    private final Map<Long, BitSet> idPages = new HashMap<>();
    private long previousTimestamp = Long.MIN_VALUE;
    private long maxTimestamp = Long.MIN_VALUE;
    private long rowCount;
    private long duplicateCount;
    private long regressionCount;
    private long behindMaxCount;
    private long maxRegression;

    @Override
    public void visit(long id, long timestamp) {
      rowCount++;
      BitSet page = idPages.computeIfAbsent(Math.floorDiv(id, IDS_PER_PAGE), _ -> new BitSet());
      int bit = Math.floorMod(id, IDS_PER_PAGE);
      if (page.get(bit)) {
        duplicateCount++;
      }
      page.set(bit);
      if (timestamp < previousTimestamp) {
        regressionCount++;
      }
      if (timestamp < maxTimestamp) {
        behindMaxCount++;
        maxRegression = Math.max(maxRegression, maxTimestamp - timestamp);
      }
      previousTimestamp = timestamp;
      maxTimestamp = Math.max(maxTimestamp, timestamp);
    }
  }

  /**
   * A streaming sort: no later row is older than the current one by more than {@code
   * maxRegression}.
   */
  private static final class ShiftVisitor implements RowVisitor {
    private record Row(long timestamp, long index) {}

    private final PriorityQueue<Row> pendingRows =
        new PriorityQueue<>(comparingLong(Row::timestamp).thenComparingLong(Row::index));
    private final long maxRegression;
    private long readCount;
    private long emittedCount;
    private long maxShift;

    ShiftVisitor(long maxRegression) {
      this.maxRegression = maxRegression;
    }

    @Override
    public void visit(long id, long timestamp) {
      pendingRows.add(new Row(timestamp, readCount++));
      emitRowsUpTo(timestamp - maxRegression);
    }

    void emitRowsUpTo(long timestamp) {
      while (!pendingRows.isEmpty() && pendingRows.element().timestamp <= timestamp) {
        maxShift = Math.max(maxShift, Math.abs(pendingRows.remove().index - emittedCount++));
      }
    }
  }
}
