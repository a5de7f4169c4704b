package io.inorder.it.synchronous;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** Whether or not a batch is sorted, its results and exceptions refer to the caller's indexes. */
class BatchResultsIT extends AbstractScenarioTest {
  /** The sorting permutation of these ids is not its own inverse. */
  private static final int[] IDS = {3, 1, 4, 2};

  static final class ArrayResult extends Scenario {
    long[] write(List<Row> rows) {
      storedRows.addAll(rows);
      return rows.stream().mapToLong(row -> 100L + row.id()).toArray();
    }

    @Override
    void run() {
      List<Row> batch = createRows(IDS);
      assertThat(write(batch)).containsExactly(103, 101, 104, 102);
      assertThat(getIds(batch)).as("the caller's list").containsExactly(3, 1, 4, 2);
      assertOrderedOnlyWithAgent();
    }
  }

  static final class ListResult extends Scenario {
    List<Integer> write(Row... rows) {
      storedRows.addAll(List.of(rows));
      return getIds(List.of(rows));
    }

    @Override
    void run() {
      Row[] batch = createRows(IDS).toArray(Row[]::new);
      assertThat(write(batch)).containsExactly(3, 1, 4, 2);
      assertThat(getIds(List.of(batch))).as("the caller's array").containsExactly(3, 1, 4, 2);
      assertOrderedOnlyWithAgent();
    }
  }

  static final class ListInFuture extends Scenario {
    CompletableFuture<List<Integer>> write(List<Row> rows) {
      return CompletableFuture.supplyAsync(() -> getIds(rows));
    }

    @Override
    void run() {
      assertThat(write(createRows(IDS)).join()).containsExactly(3, 1, 4, 2);
    }
  }

  static final class ListInResponse extends Scenario {
    record Response(List<Integer> items) {}

    Response write(List<Row> rows) {
      return new Response(getIds(rows));
    }

    @Override
    void run() {
      assertThat(write(createRows(IDS)).items()).containsExactly(3, 1, 4, 2);
    }
  }

  /** H2 continues after a failed row, and reports a count for every row. */
  static final class UpdateCountsOfAllRows extends Scenario {
    int[] write(Connection connection, List<Row> rows) throws SQLException {
      return TestDatabase.insertRows(connection, rows);
    }

    @Override
    void run() throws SQLException {
      try (Connection connection = TestDatabase.connect()) {
        write(connection, createRows(3));
        BatchUpdateException failure =
            catchThrowableOfType(
                BatchUpdateException.class, () -> write(connection, createRows(IDS)));
        assertThat(failure.getUpdateCounts()).containsExactly(Statement.EXECUTE_FAILED, 1, 1, 1);
        assertThat(failure.getLargeUpdateCounts())
            .containsExactly(Statement.EXECUTE_FAILED, 1, 1, 1);
        assertThat(failure.getClass()).isEqualTo(org.h2.jdbc.JdbcBatchUpdateException.class);
      }
    }
  }

  /** JDBC also allows a driver to stop at the failed row, and report only the counts before it. */
  static final class UpdateCountsUpToFailure extends Scenario {
    void write(List<Row> rows) throws BatchUpdateException {
      for (Row row : rows) {
        if (row.id() == 4) {
          throw new BatchUpdateException(storedRows.stream().mapToInt(_ -> 1).toArray());
        }
        storedRows.add(row);
      }
    }

    @Override
    void run() {
      int[] counts =
          catchThrowableOfType(BatchUpdateException.class, () -> write(createRows(IDS)))
              .getUpdateCounts();
      assertThat(
              IntStream.range(0, counts.length)
                  .filter(index -> counts[index] == 1)
                  .mapToObj(index -> IDS[index]))
          .as("ids reported as written")
          .containsExactlyInAnyOrderElementsOf(getStoredIds());
    }
  }

  static final class WrappedBatchUpdateException extends Scenario {
    void write(List<Row> rows) {
      int[] counts =
          rows.stream().mapToInt(row -> row.id() == 3 ? Statement.EXECUTE_FAILED : 1).toArray();
      throw new IllegalStateException(new BatchUpdateException(counts));
    }

    @Override
    void run() {
      var cause = (BatchUpdateException) catchThrowable(() -> write(createRows(IDS))).getCause();
      assertThat(cause.getUpdateCounts()).containsExactly(Statement.EXECUTE_FAILED, 1, 1, 1);
    }
  }

  /** The caller resubmits the rows after the returned count. */
  static final class PartialWriteCount extends Scenario {
    int write(List<Row> rows) {
      int count = Math.min(2, rows.size());
      storedRows.addAll(rows.subList(0, count));
      return count;
    }

    @Override
    void run() {
      List<Row> remaining = createRows(IDS);
      while (!remaining.isEmpty()) {
        remaining = remaining.subList(write(remaining), remaining.size());
      }
      assertThat(getStoredIds()).containsExactlyInAnyOrder(1, 2, 3, 4);
    }
  }

  static final class IndexesOfRejectedRows extends Scenario {
    List<Integer> write(List<Row> rows) {
      return IntStream.range(0, rows.size())
          .filter(index -> rows.get(index).id() == 3)
          .boxed()
          .toList();
    }

    @Override
    void run() {
      assertThat(write(createRows(IDS))).containsExactly(0);
    }
  }

  /** The result has two totals, which one batch happens to match in length. */
  static final class TotalsInArray extends Scenario {
    int[] write(List<Row> rows) {
      return new int[] {rows.size(), 0};
    }

    @Override
    void run() {
      assertThat(write(createRows(6, 5))).containsExactly(2, 0);
      assertThat(write(createRows(IDS))).containsExactly(4, 0);
    }
  }

  static final class ResultsInOutputArgument extends Scenario {
    void write(List<Row> rows, int[] keys) {
      Arrays.setAll(keys, index -> 100 + rows.get(index).id());
    }

    @Override
    void run() {
      int[] keys = new int[IDS.length];
      write(createRows(IDS), keys);
      assertThat(keys).containsExactly(103, 101, 104, 102);
    }
  }

  static final class IndexInFieldOfArgument extends Scenario {
    static final class Outcome {
      int failedIndex = -1;
    }

    void write(List<Row> rows, Outcome outcome) {
      outcome.failedIndex = getIds(rows).indexOf(3);
    }

    @Override
    void run() {
      Outcome outcome = new Outcome();
      write(createRows(IDS), outcome);
      assertThat(outcome.failedIndex).isZero();
    }
  }

  static final class RejectedRowException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final int index;

    RejectedRowException(int index) {
      this.index = index;
    }
  }

  static final class IndexInThrownException extends Scenario {
    void write(List<Row> rows) {
      int index = getIds(rows).indexOf(3);
      if (index >= 0) {
        throw new RejectedRowException(index);
      }
    }

    @Override
    void run() {
      assertThat(
              catchThrowableOfType(RejectedRowException.class, () -> write(createRows(IDS))).index)
          .isZero();
    }
  }

  static final class IndexInDeclaredException extends Scenario {
    @SuppressWarnings("ThrowsUncheckedException") // The declaration is under test.
    void write(List<Row> rows) throws RejectedRowException {
      rejectRow(getIds(rows).indexOf(3));
    }

    private static void rejectRow(int index) {
      throw new RejectedRowException(index);
    }

    @Override
    void run() {
      assertThat(
              catchThrowableOfType(RejectedRowException.class, () -> write(createRows(IDS))).index)
          .isZero();
    }
  }

  static final class HeaderInFirstRow extends Scenario {
    private int headerId;

    void write(Row[] rows) {
      headerId = rows[0].id();
    }

    @Override
    void run() {
      write(createRows(IDS).toArray(Row[]::new));
      assertThat(headerId).isEqualTo(3);
    }
  }

  static final class CheckpointOfLastRow extends Scenario {
    private int checkpointId;

    void write(List<Row> rows) {
      checkpointId = rows.get(rows.size() - 1).id();
    }

    @Override
    void run() {
      write(createRows(IDS));
      assertThat(checkpointId).isEqualTo(2);
    }
  }

  static final class CheckpointInHelperMethod extends Scenario {
    static class Checkpoints {
      int id;

      void save(long epoch, List<Row> rows, String name) {
        id = rows.getLast().id();
      }
    }

    private final Checkpoints checkpoints = new Checkpoints() {};

    void write(List<Row> rows) {
      saveCheckpoint(rows);
    }

    private void saveCheckpoint(List<Row> rows) {
      checkpoints.save(1L, rows, getClass().getName());
    }

    @Override
    void run() {
      write(createRows(IDS));
      assertThat(checkpoints.id).isEqualTo(2);
    }
  }

  static final class HeaderInLambda extends Scenario {
    private int headerId;

    void write(List<Row> rows) {
      Runnable transaction = () -> headerId = rows.getFirst().id();
      transaction.run();
    }

    @Override
    void run() {
      write(createRows(IDS));
      assertThat(headerId).isEqualTo(3);
    }
  }

  /** Only the batch's positions prevent sorting, not those of another list in the same call. */
  static final class HelperMethodReadsOtherList extends Scenario {
    void write(List<Row> rows) {
      insert(List.of("table"), rows);
    }

    private void insert(List<String> tables, List<Row> rows) {
      assertThat(tables.getFirst()).isEqualTo("table");
      storedRows.addAll(rows);
    }

    @Override
    void run() {
      write(createRows(IDS));
      assertOrderedOnlyWithAgent();
    }
  }

  static final class ResultKeptByWriter extends Scenario {
    private List<Integer> lastResult;

    List<Integer> write(List<Row> rows) {
      List<Integer> result = new ArrayList<>(getIds(rows));
      lastResult = result;
      return result;
    }

    @Override
    void run() {
      List<Integer> result = write(createRows(IDS));
      assertThat(result).isSameAs(lastResult).containsExactly(3, 1, 4, 2);
    }
  }

  static final class ResultInReusedArray extends Scenario {
    private final int[] ids = new int[IDS.length];

    int[] write(List<Row> rows) {
      Arrays.setAll(ids, index -> rows.get(index).id());
      return ids;
    }

    @Override
    void run() {
      assertThat(write(createRows(IDS))).isSameAs(ids).containsExactly(IDS);
    }
  }

  static final class IndexPassedToListener extends Scenario {
    static final class FailureListener {
      private int failedIndex = -1;

      void onFailure(int index) {
        failedIndex = index;
      }
    }

    void write(List<Row> rows, FailureListener listener) {
      listener.onFailure(getIds(rows).indexOf(3));
    }

    @Override
    void run() {
      FailureListener listener = new FailureListener();
      write(createRows(IDS), listener);
      assertThat(listener.failedIndex).isZero();
    }
  }
}
