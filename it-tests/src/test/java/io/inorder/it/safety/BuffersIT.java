package io.inorder.it.safety;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedWriter;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Callers that depend on a call's side effect on a buffer, and would not detect a loss. */
class BuffersIT extends AbstractSafetyTest {
  abstract static class Printing extends SafetyCase {
    final StringWriter file = new StringWriter();
    final PrintWriter out = new PrintWriter(new BufferedWriter(file));

    void write(List<Row> rows) {
      rows.forEach(row -> out.print(row.id));
      store(rows);
    }
  }

  static final class StreamClosedByCaller extends Printing {
    @Override
    Object callWriter(List<Row> rows, int round) {
      write(rows);
      if (round == ROUND_COUNT) {
        out.close();
      }
      return file;
    }
  }

  @Test
  void drainsBeforeWritersStreamCloses() {
    cases.assertDeferred(StreamClosedByCaller.class);
    assertThat(cases.getCallerResults(StreamClosedByCaller.class)).endsWith("12345678");
  }

  static final class FlushedByTheCaller extends Printing {
    void flush() {
      out.flush();
    }

    @Override
    Object callWriter(List<Row> rows, int round) {
      write(rows);
      flush();
      return file;
    }
  }

  @Test
  void drainsBeforeWritersFlush() {
    assertThat(cases.getCallerResults(FlushedByTheCaller.class))
        .containsExactly("12", "1234", "123456", "12345678");
  }

  static final class EmptiesItsArgument extends SafetyCase {
    private final List<Row> buffer = new ArrayList<>();

    void write(List<Row> rows) {
      store(rows);
      rows.clear();
    }

    @Override
    Object callWriter(List<Row> rows, int round) {
      buffer.addAll(rows);
      write(buffer);
      return buffer.size();
    }
  }

  @Test
  void clearsBatchIfWriterClearsIt() {
    cases.assertDeferred(EmptiesItsArgument.class);
    assertThat(cases.getCallerResults(EmptiesItsArgument.class)).containsOnly("0");
  }

  /** A periodic flush, whose empty calls return early and so give the probe no information. */
  static final class EmptyCallsFirst extends SafetyCase {
    void write(List<Row> rows) {
      if (!rows.isEmpty()) {
        rows.forEach(row -> row.key = row.id);
        store(rows);
      }
    }

    @Override
    Object callWriter(List<Row> rows, int round) {
      write(List.of());
      write(rows);
      return rows.get(0).key;
    }
  }

  @Test
  void skipsEmptyCallsWhenProbing() {
    cases.assertRefused(EmptyCallsFirst.class, "changes-records", "set result");
    assertThat(cases.getCallerResults(EmptyCallsFirst.class)).containsExactly("2", "4", "6", "8");
  }
}
