package io.inorder.metrics;

/**
 * One execution of an insert, as table discovery saw it. Times are epoch nanoseconds.
 *
 * @param timestamps for each time column of the table, the value in each row or {@code
 *     Watermark.UNREADABLE}
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
public record ObservedInsert(Transaction transaction, long startNanos, long[][] timestamps) {
  /** Why group commit would not merge a transaction. */
  public enum Obstacle {
    NONE,
    UNSUPPORTED_DRIVER,
    UNSUPPORTED_STATEMENT,
    GENERATED_KEYS,
    OTHER_STATEMENTS
  }

  /**
   * A transaction, which under auto-commit is one execution.
   *
   * @param streamId is equal for the transactions of one database and schema
   * @param busyNanos the time spent in the driver
   */
  public record Transaction(
      long id, int streamId, long threadId, long endNanos, long busyNanos, Obstacle obstacle) {}

  public int getRowCount() {
    return timestamps[0].length;
  }
}
