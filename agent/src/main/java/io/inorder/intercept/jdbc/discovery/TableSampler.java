package io.inorder.intercept.jdbc.discovery;

import io.inorder.metrics.ObservedInsert;
import io.inorder.metrics.TableObservation;
import io.inorder.metrics.TableObservation.Column;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;

/**
 * Samples the inserts into one table in <i>segments</i>: contiguous runs of bounded size, each
 * followed by a pause. It retains totals, the open segment, and the completed segment with the most
 * regressions. Application threads only append; one other thread measures.
 */
final class TableSampler {
  /** A pause lasts this many times as long as its segment, within the limits below. */
  private static final int PAUSE_FACTOR = 19;

  private static final long MIN_PAUSE_NANOS = 30_000_000_000L;
  private static final long MAX_PAUSE_NANOS = 600_000_000_000L;
  private static final int MAX_TIME_COLUMN_COUNT = 8;
  private static final int MAX_CACHED_NAME_COUNT = 256;
  private static final int ENTRY_OVERHEAD_BYTES = 160;

  /** A column of the table, which gets an index once it holds a time. */
  static final class ColumnName {
    final String text;
    final boolean isTimeName;
    private volatile int timeIndex = -1;

    private ColumnName(String text) {
      this.text = text;
      isTimeName = TimeRecognizer.isTimeName(text);
    }
  }

  private record Entry(
      ObservedTransaction transaction, long startNanos, RowTimes rows, long byteCount) {}

  final String name;
  final int index;
  final SharedLockDetector lockDetector = new SharedLockDetector();

  private final LongSupplier maxSegmentBytes;
  private final Map<String, ColumnName> columnNames = new ConcurrentHashMap<>();
  private final List<String> timeColumns = new CopyOnWriteArrayList<>();
  private volatile boolean sampling = true;

  // Guarded by this.
  private List<Entry> segment = new ArrayList<>();
  private long segmentBytes;
  private long sampledRowCount;

  // Used only by the measuring thread.
  private List<Column> completedTotals = List.of();
  private List<Entry> worstSegment = List.of();
  private long worstRegressionCount;
  private long phaseStartNanos;

  /** Zero during a segment. */
  private long pauseNanos;

  private boolean hasPaused;

  TableSampler(String name, int index, LongSupplier maxSegmentBytes, long nowNanos) {
    this.name = name;
    this.index = index;
    this.maxSegmentBytes = maxSegmentBytes;
    this.phaseStartNanos = nowNanos;
  }

  boolean isSampling() {
    return sampling;
  }

  /** Whether it is sampling after a pause. Only for the measuring thread. */
  boolean hasResumed() {
    return sampling && hasPaused;
  }

  ColumnName getColumnName(String text) {
    return columnNames.size() < MAX_CACHED_NAME_COUNT
        ? columnNames.computeIfAbsent(text, ColumnName::new)
        : new ColumnName(text);
  }

  /** Returns -1 if the table has too many time columns. */
  int getTimeIndex(ColumnName column) {
    if (column.timeIndex < 0) {
      String key = column.text.toLowerCase(Locale.ROOT);
      synchronized (timeColumns) {
        if (!timeColumns.contains(key) && timeColumns.size() < MAX_TIME_COLUMN_COUNT) {
          timeColumns.add(key);
        }
        column.timeIndex = timeColumns.indexOf(key);
      }
    }
    return column.timeIndex;
  }

  synchronized void addInsert(ObservedTransaction transaction, long startNanos, RowTimes rows) {
    if (!sampling) {
      return;
    }
    sampledRowCount += rows.getRowCount();
    // Rows without a time are not retained, but count towards the limit, which also bounds the CPU.
    long byteCount =
        ENTRY_OVERHEAD_BYTES
            + (rows.hasTimes() ? rows.trim() : (long) rows.getRowCount() * Long.BYTES);
    long limitBytes = maxSegmentBytes.getAsLong();
    if (rows.hasTimes()) {
      segment.add(new Entry(transaction, startNanos, rows, byteCount));
    }
    segmentBytes += byteCount;
    sampling = segmentBytes < limitBytes;
  }

  synchronized long getSampledRowCount() {
    return sampledRowCount;
  }

  /** Completes the open segment if it is full, and starts the next once the pause has elapsed. */
  void advanceSegment(long nowNanos) {
    List<Entry> completed = takeSegmentIfFull();
    if (!completed.isEmpty()) {
      List<Column> totals = addToTotals(completed);
      worstSegment = selectWorstSegment(completed, totals);
      worstRegressionCount =
          Math.max(
              worstRegressionCount, countRegressions(totals) - countRegressions(completedTotals));
      completedTotals = totals;
    }
    trimWorstSegment();
    if (!sampling && pauseNanos == 0) {
      pauseNanos =
          Math.clamp(PAUSE_FACTOR * (nowNanos - phaseStartNanos), MIN_PAUSE_NANOS, MAX_PAUSE_NANOS);
      phaseStartNanos = nowNanos;
    } else if (!sampling && nowNanos - phaseStartNanos >= pauseNanos) {
      pauseNanos = 0;
      hasPaused = true;
      phaseStartNanos = nowNanos;
      startSegment();
    }
  }

  private synchronized List<Entry> takeSegmentIfFull() {
    if (segmentBytes < maxSegmentBytes.getAsLong()) {
      return List.of();
    }
    sampling = false;
    List<Entry> completed = copySegment();
    segment = new ArrayList<>();
    return completed;
  }

  private synchronized void startSegment() {
    segmentBytes = 0;
    sampling = true;
  }

  /** The limit falls as tables are added. */
  private void trimWorstSegment() {
    long remainingBytes = maxSegmentBytes.getAsLong();
    int count = 0;
    while (count < worstSegment.size() && remainingBytes > 0) {
      remainingBytes -= worstSegment.get(count++).byteCount;
    }
    if (count < worstSegment.size()) {
      worstSegment = List.copyOf(worstSegment.subList(0, count));
    }
  }

  /** Omits the columns that hold a time in fewer than half of the rows, such as random numbers. */
  TableObservation takeSnapshot() {
    long rowCount;
    List<Entry> open;
    synchronized (this) {
      open = copySegment();
      rowCount = sampledRowCount;
    }
    List<Column> totals = addToTotals(open);
    int[] indexes =
        IntStream.range(0, totals.size())
            .filter(i -> totals.get(i).rowCount() > 0 && 2 * totals.get(i).rowCount() >= rowCount)
            .toArray();
    return new TableObservation(
        name,
        rowCount,
        lockDetector.getSharedLockClass(),
        Arrays.stream(indexes).mapToObj(totals::get).toList(),
        indexes.length == 0 ? List.of() : toTrace(selectWorstSegment(open, totals), indexes));
  }

  /** Removes the inserts that were rolled back, and returns the others. */
  private synchronized List<Entry> copySegment() {
    List<Entry> committed = new ArrayList<>(segment.size());
    for (Entry entry : segment) {
      if (entry.transaction.isRolledBack()) {
        sampledRowCount -= entry.rows.getRowCount();
      } else {
        committed.add(entry);
      }
    }
    segment = committed;
    return List.copyOf(committed);
  }

  private List<Entry> selectWorstSegment(List<Entry> latest, List<Column> totals) {
    long regressionCount = countRegressions(totals) - countRegressions(completedTotals);
    return worstSegment.isEmpty() || regressionCount > worstRegressionCount ? latest : worstSegment;
  }

  private static long countRegressions(List<Column> totals) {
    return totals.stream().mapToLong(Column::behindMaxCount).sum();
  }

  private List<Column> addToTotals(List<Entry> entries) {
    int columnCount = timeColumns.size();
    List<ObservedInsert> trace = toTrace(entries, IntStream.range(0, columnCount).toArray());
    List<Column> totals = new ArrayList<>();
    for (int i = 0; i < columnCount; i++) {
      Column previous =
          i < completedTotals.size()
              ? completedTotals.get(i)
              : new Column(timeColumns.get(i), 0, 0, 0, 0);
      totals.add(previous.add(TableObservation.measureDisorder(trace, i)));
    }
    return totals;
  }

  private static List<ObservedInsert> toTrace(List<Entry> entries, int[] timeIndexes) {
    List<ObservedInsert> trace = new ArrayList<>(entries.size());
    for (Entry entry : entries) {
      long[][] timestamps = new long[timeIndexes.length][];
      Arrays.setAll(timestamps, i -> entry.rows.getTimes(timeIndexes[i]));
      trace.add(new ObservedInsert(entry.transaction.takeSnapshot(), entry.startNanos, timestamps));
    }
    trace.sort(Comparator.comparingLong(ObservedInsert::startNanos));
    return trace;
  }
}
