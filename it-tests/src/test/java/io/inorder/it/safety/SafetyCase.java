package io.inorder.it.safety;

import java.util.List;
import java.util.Locale;

/**
 * A writer named {@code write} and its caller. The caller makes {@link #ROUND_COUNT} calls, each
 * with the next two rows, the newer first.
 */
abstract class SafetyCase {
  static final int ROUND_COUNT = 4;

  private static final long START_MILLIS = System.currentTimeMillis() - 60_000;

  /** A mutable entity whose key a writer may set. */
  static final class Row {
    final int id;
    final long time;
    long key;

    Row(int id) {
      this.id = id;
      this.time = START_MILLIS + id;
    }
  }

  /**
   * Calls the writer in {@code round}, counted from 1, and returns the result that the caller
   * observes. The default is the return value of the subclass's {@code write(List)}.
   */
  Object callWriter(List<Row> rows, int round) throws Exception {
    return getClass().getDeclaredMethod("write", List.class).invoke(this, rows);
  }

  static String getPipelineName(Class<? extends SafetyCase> type) {
    return type.getSimpleName().toLowerCase(Locale.ROOT);
  }

  final void runRounds() throws Exception {
    for (int round = 1; round <= ROUND_COUNT; round++) {
      printLine("RESULT", callWriter(List.of(new Row(2 * round), new Row(2 * round - 1)), round));
    }
  }

  final void store(List<Row> rows) {
    store(rows, "-");
  }

  /** Prints each row with the current thread and {@code context}. */
  final void store(List<Row> rows, Object context) {
    String thread = Thread.currentThread().getName().replace(' ', '_');
    rows.forEach(row -> printLine("STORED", row.id + " " + thread + " " + context));
  }

  private void printLine(String kind, Object text) {
    System.out.println(kind + " " + getPipelineName(getClass()) + " " + text);
  }
}
