package io.inorder.it.safety;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** A call is deferred only if the agent can synthesize the writer's return value. */
class ResultsIT extends AbstractSafetyTest {
  ResultsIT() {
    super(
        "pipeline.unreadkeys.result = void",
        "pipeline.unreadreceipt.result = queued",
        "pipeline.sortedkeylist.mode = sort");
  }

  static final class RowCount extends SafetyCase {
    int write(List<Row> rows) {
      store(rows);
      return rows.size();
    }
  }

  static final class JdbcCounts extends SafetyCase {
    int[] write(List<Row> rows) {
      store(rows);
      return rows.stream().mapToInt(row -> Statement.SUCCESS_NO_INFO).toArray();
    }

    @Override
    Object callWriter(List<Row> rows, int round) {
      return Arrays.toString(write(rows));
    }
  }

  static final class SuccessFlag extends SafetyCase {
    boolean write(List<Row> rows) {
      store(rows);
      return true;
    }
  }

  @Test
  void synthesizesCountsAndSuccessFlags() {
    List.of(RowCount.class, JdbcCounts.class, SuccessFlag.class).forEach(cases::assertDeferred);
    assertThat(cases.getCallerResults(RowCount.class)).containsOnly("2");
    assertThat(cases.getCallerResults(JdbcCounts.class)).containsOnly("[-2, -2]");
    assertThat(cases.getCallerResults(SuccessFlag.class)).containsOnly("true");
  }

  static final class BatchNumber extends SafetyCase {
    private long number = 700;

    long write(List<Row> rows) {
      store(rows);
      return ++number;
    }
  }

  @Test
  void refusesNumericResultOtherThanCount() {
    cases.assertRefused(BatchNumber.class, "result", "set result", "delivery = synchronous");
    assertThat(cases.getCallerResults(BatchNumber.class))
        .containsExactly("701", "702", "703", "704");
  }

  /** The first key is 1, which is also the count of a call with one row. */
  static final class KeysFromOne extends SafetyCase {
    private long key;

    long write(Row row) {
      store(List.of(row));
      return ++key;
    }

    @Override
    Object callWriter(List<Row> rows, int round) {
      return rows.stream().map(this::write).toList();
    }
  }

  @Test
  void distinguishesFirstGeneratedKeyFromCount() {
    assertThat(cases.getCallerResults(KeysFromOne.class))
        .containsExactly("[1, 2]", "[3, 4]", "[5, 6]", "[7, 8]");
  }

  static final class KeyArray extends SafetyCase {
    long[] write(List<Row> rows) {
      store(rows);
      return rows.stream().mapToLong(row -> 100L + row.id).toArray();
    }

    @Override
    Object callWriter(List<Row> rows, int round) {
      return Arrays.toString(write(rows));
    }
  }

  abstract static class ReturnsKeys extends SafetyCase {
    List<Integer> write(List<Row> rows) {
      store(rows);
      return rows.stream().map(row -> 100 + row.id).toList();
    }

    @Override
    Object callWriter(List<Row> rows, int round) {
      return write(rows);
    }
  }

  static final class KeyList extends ReturnsKeys {}

  static final class SortedKeyList extends ReturnsKeys {}

  @Test
  void refusesWriterThatReturnsKeys() {
    cases.assertRefused(KeyArray.class, "result", "set result", "delivery = synchronous");
    cases.assertRefused(
        KeyList.class, "result", "pipeline.keylist.result", "delivery = synchronous");
    assertKeysInCallerOrder(KeyArray.class);
    assertKeysInCallerOrder(KeyList.class);
  }

  @Test
  void sortsBatchOfWriterThatReturnsKeys() {
    cases.assertSorted(SortedKeyList.class);
    assertThat(cases.getStoredRows(SortedKeyList.class))
        .noneMatch(SafetyCaseResults.StoredRow::isDeferred);
    assertKeysInCallerOrder(SortedKeyList.class);
  }

  abstract static class FillsKeys extends SafetyCase {
    void write(List<Row> rows) {
      rows.forEach(row -> row.key = 100L + row.id);
      store(rows);
    }

    @Override
    Object callWriter(List<Row> rows, int round) {
      write(rows);
      return rows.stream().map(row -> row.key).toList();
    }
  }

  static final class FilledKeys extends FillsKeys {}

  static final class UnreadKeys extends FillsKeys {}

  @Test
  void refusesWriterThatMutatesRecords() {
    cases.assertRefused(
        FilledKeys.class, "changes-records", "set result", "delivery = synchronous");
    assertKeysInCallerOrder(FilledKeys.class);
  }

  static final class UnreadReceipt extends SafetyCase {
    String write(List<Row> rows) {
      store(rows);
      return "receipt";
    }
  }

  @Test
  void defersWritersWithConfiguredResult() {
    cases.assertDeferred(UnreadKeys.class);
    cases.assertDeferred(UnreadReceipt.class);
    assertThat(cases.getCallerResults(UnreadReceipt.class)).endsWith("queued");
  }

  static final class ReturnsFuture extends SafetyCase {
    CompletableFuture<Integer> write(List<Row> rows) {
      store(rows);
      return CompletableFuture.completedFuture(rows.size());
    }

    @Override
    Object callWriter(List<Row> rows, int round) {
      return write(rows).join();
    }
  }

  @Test
  void refusesWriterThatReturnsFuture() {
    cases.assertRefused(
        ReturnsFuture.class, "asynchronous", "only starts", "delivery = synchronous");
    assertThat(cases.getCallerResults(ReturnsFuture.class)).containsOnly("2");
  }

  private void assertKeysInCallerOrder(Class<? extends SafetyCase> type) {
    assertThat(cases.getCallerResults(type))
        .containsExactly("[102, 101]", "[104, 103]", "[106, 105]", "[108, 107]");
  }
}
