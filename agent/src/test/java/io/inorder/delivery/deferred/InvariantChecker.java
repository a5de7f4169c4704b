package io.inorder.delivery.deferred;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Checks the writes of a {@link Simulation} against the guarantees of deferred delivery. */
final class InvariantChecker {
  final Set<Row> acknowledged = new HashSet<>();
  final Set<Row> stored = new HashSet<>();
  final Set<Row> deadLetters = new HashSet<>();

  /** The rows that were being written at a crash. */
  private final Set<Row> possibleDuplicates = new HashSet<>();

  /** The rows that arrived within the window of the first newer row. */
  private final Set<Row> withinWindow = new HashSet<>();

  private final TreeMap<Long, Long> newestByArrival = new TreeMap<>();
  private final Map<Integer, Long> lastByKey = new HashMap<>();
  private final long windowNanos;
  private long forcedUpTo = Long.MIN_VALUE;
  private int maxCallSize;

  /** If {@code windowNanos} is not positive, any row may be late. */
  InvariantChecker(long windowNanos) {
    this.windowNanos = windowNanos;
  }

  void recordArrival(List<Row> rows, long nowNanos) {
    maxCallSize = Math.max(maxCallSize, rows.size());
    for (Row row : rows) {
      var firstNewer = newestByArrival.higherEntry(row.time());
      if (windowNanos > 0
          && (firstNewer == null || nowNanos - firstNewer.getValue() < windowNanos)) {
        withinWindow.add(row);
      }
      if (firstNewer == null) {
        newestByArrival.putIfAbsent(row.time(), nowNanos);
      }
    }
  }

  /**
   * Rows up to {@code time} were released before their window ended, by a drain or a full buffer.
   */
  void recordForcedRelease(long time) {
    forcedUpTo = Math.max(forcedUpTo, time);
  }

  /** A {@code trial} is a later row, written to distinguish a poison record from an outage. */
  void checkWrite(List<Row> rows, boolean late, boolean trial) {
    assertThat(rows).hasSizeBetween(1, maxCallSize);
    assertThat(rows).isSortedAccordingTo(Comparator.comparingLong(Row::time));
    for (Row row : rows) {
      assertThat(stored.add(row) || possibleDuplicates.contains(row))
          .as("%s is written once", row)
          .isTrue();
      if (late) {
        assertThat(withinWindow.contains(row) && row.time() >= forcedUpTo)
            .as("%s arrived within the window and was written as late", row)
            .isFalse();
      } else if (!trial) {
        Long before = lastByKey.put(row.key(), row.time());
        assertThat(before == null || before <= row.time()).as("%s is in order", row).isTrue();
      }
    }
  }

  /** Returns the acknowledged rows that are neither stored nor dead letters. */
  Set<Row> getUnwritten() {
    Set<Row> unwrittenRows = new HashSet<>(acknowledged);
    unwrittenRows.removeAll(stored);
    unwrittenRows.removeAll(deadLetters);
    return unwrittenRows;
  }

  void recordCrash(List<Row> beingWritten) {
    possibleDuplicates.addAll(beingWritten);
    lastByKey.clear();
    withinWindow.clear();
    recordForcedRelease(newestByArrival.isEmpty() ? Long.MIN_VALUE : newestByArrival.lastKey());
  }
}
