package io.inorder.bench.endtoend;

import java.util.Arrays;
import java.util.List;

/** The writers that the agent intercepts. They store nothing, and count rows out of order. */
final class Store {
  /** Only the baseline uses {@code sequence}, which it must store in the record. */
  record Row(long id, int key, long micros, long sequence, String json) {}

  record Envelope(String table, List<Row> rows) {}

  private final long[] maxTimestampByKey;
  private long rows;
  private long behindMaxCount;

  Store(int keyCount) {
    maxTimestampByKey = new long[keyCount];
    Arrays.fill(maxTimestampByKey, Long.MIN_VALUE);
  }

  void write(List<Row> batch) {
    countRows(batch);
  }

  /** Each {@code table} is a stream, whose order is counted as that of a key. */
  void writeTo(int table, List<Row> batch) {
    synchronized (this) {
      for (Row row : batch) {
        countRow(table, row);
      }
    }
  }

  void writeOne(Row row) {
    countRows(List.of(row));
  }

  void writeEnvelope(Envelope envelope) {
    countRows(envelope.rows);
  }

  /** The agent drains its buffer before this method runs. */
  void close() {}

  synchronized long rows() {
    return rows;
  }

  /** Returns the count of rows older than an earlier row with the same key. */
  synchronized long getBehindMaxCount() {
    return behindMaxCount;
  }

  private synchronized void countRows(List<Row> batch) {
    for (Row row : batch) {
      countRow(row.key, row);
    }
  }

  private void countRow(int key, Row row) {
    if (row.micros < maxTimestampByKey[key]) {
      behindMaxCount++;
    } else {
      maxTimestampByKey[key] = row.micros;
    }
    rows++;
  }
}
