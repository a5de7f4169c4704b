package io.inorder.it.safety;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** A call is deferred only if it is independent of the caller's transaction and handles. */
class SessionsIT extends AbstractSafetyTest {
  SessionsIT() {
    super("pipeline.sortedsession.mode = sort", "pipeline.sharedpool.window = 10m");
  }

  abstract static class OnJdbc extends SafetyCase {
    final Connection connection = openConnection();

    private static Connection openConnection() {
      try {
        return DriverManager.getConnection("jdbc:h2:mem:;INIT=CREATE TABLE t (id INT)");
      } catch (SQLException e) {
        throw new IllegalStateException(e);
      }
    }

    void insert(Connection targetConnection, List<Row> rows) throws SQLException {
      try (PreparedStatement insert =
          targetConnection.prepareStatement("INSERT INTO t VALUES (?)")) {
        for (Row row : rows) {
          insert.setInt(1, row.id);
          insert.addBatch();
        }
        insert.executeBatch();
      }
      store(rows);
    }

    /** Rolls back even rounds, commits odd rounds, and returns the row count of {@code round}. */
    int endTransaction(int round) throws SQLException {
      if (round % 2 == 0) {
        connection.rollback();
      } else {
        connection.commit();
      }
      try (Statement query = connection.createStatement();
          ResultSet count =
              query.executeQuery("SELECT COUNT(*) FROM t WHERE (id + 1) / 2 = " + round)) {
        count.next();
        return count.getInt(1);
      }
    }
  }

  abstract static class LeavesTheCommit extends OnJdbc {
    void write(List<Row> rows) throws SQLException {
      insert(connection, rows);
    }

    @Override
    Object callWriter(List<Row> rows, int round) throws SQLException {
      connection.setAutoCommit(false);
      write(rows);
      return endTransaction(round);
    }
  }

  static final class CallersSession extends LeavesTheCommit {}

  static final class SortedSession extends LeavesTheCommit {}

  @Test
  void refusesWriterWhoseCallerCommits() {
    cases.assertRefused(CallersSession.class, "session", "name the method that also commits");
    assertThat(cases.getCallerResults(CallersSession.class)).containsExactly("2", "0", "2", "0");
  }

  @Test
  void sortsBatchInCallersSession() {
    cases.assertSorted(SortedSession.class);
    assertThat(cases.getCallerResults(SortedSession.class)).containsExactly("2", "0", "2", "0");
  }

  static final class AddsToABatch extends OnJdbc {
    private final PreparedStatement insert;

    AddsToABatch() throws SQLException {
      insert = connection.prepareStatement("INSERT INTO t VALUES (?)");
    }

    void write(List<Row> rows) throws SQLException {
      for (Row row : rows) {
        insert.setInt(1, row.id);
        insert.addBatch();
      }
      store(rows);
    }

    @Override
    Object callWriter(List<Row> rows, int round) throws SQLException {
      write(rows);
      return insert.executeBatch().length;
    }
  }

  @Test
  void refusesWriterWhoseCallerExecutesBatch() {
    cases.assertRefused(AddsToABatch.class, "session", "delivery = synchronous");
    assertThat(cases.getCallerResults(AddsToABatch.class)).containsOnly("2");
  }

  static final class CommitsItself extends OnJdbc {
    void write(List<Row> rows) throws SQLException {
      connection.setAutoCommit(false);
      insert(connection, rows);
      connection.commit();
      connection.setAutoCommit(true);
    }
  }

  @Test
  void defersWriterThatCommits() {
    cases.assertDeferred(CommitsItself.class);
  }

  static final class TransactionAfterTheProbe extends OnJdbc {
    void write(List<Row> rows) throws SQLException {
      insert(connection, rows);
    }

    @Override
    Object callWriter(List<Row> rows, int round) throws Exception {
      if (round % 2 == 1) {
        write(rows);
        return "alone";
      }
      connection.setAutoCommit(false);
      write(rows);
      // Buffered rows of the previous round would become due here, inside this transaction.
      Thread.sleep(300);
      int remaining = endTransaction(round);
      connection.setAutoCommit(true);
      return remaining + " of its own, " + endTransaction(round - 1) + " before";
    }
  }

  @Test
  void limitsRollbackToCallersRows() {
    cases.assertEvenRoundsPassedThrough(
        TransactionAfterTheProbe.class, "transaction", "name the method that opens");
    assertThat(cases.getCallerResults(TransactionAfterTheProbe.class))
        .containsExactly("alone", "0 of its own, 2 before", "alone", "0 of its own, 2 before");
  }

  static final class SharedPool extends OnJdbc {
    private final HikariDataSource pool = new HikariDataSource();
    private volatile int lastWrittenId;

    SharedPool() {
      pool.setJdbcUrl("jdbc:h2:mem:pool;INIT=CREATE TABLE IF NOT EXISTS t (id INT)");
    }

    void write(List<Row> rows) throws SQLException {
      try (Connection pooled = pool.getConnection()) {
        insert(pooled, rows);
      }
      lastWrittenId = rows.get(rows.size() - 1).id;
    }

    @Override
    Object callWriter(List<Row> rows, int round) throws SQLException {
      if (round == 1) {
        write(rows);
        return "probed";
      }
      try (Connection unrelated = pool.getConnection()) {
        unrelated.setAutoCommit(false);
        write(rows);
        unrelated.rollback();
      }
      if (round == ROUND_COUNT) {
        pool.close();
      }
      return lastWrittenId > 2 ? "written" : "held";
    }
  }

  @Test
  void ignoresUnrelatedTransactionsOnWritersPool() {
    cases.assertSorted(SharedPool.class);
    assertThat(cases.getCallerResults(SharedPool.class))
        .containsExactly("probed", "held", "held", "written");
  }

  static final class ConnectionArgument extends OnJdbc {
    void write(Connection targetConnection, List<Row> rows) throws SQLException {
      insert(targetConnection, rows);
    }

    @Override
    Object callWriter(List<Row> rows, int round) throws SQLException {
      connection.setAutoCommit(round == 1);
      write(connection, rows);
      return endTransaction(round);
    }
  }

  @Test
  void refusesConnectionArgument() {
    cases.assertRefused(
        ConnectionArgument.class, "handle", "java.sql.Connection", "delivery = synchronous");
    assertThat(cases.getCallerResults(ConnectionArgument.class))
        .containsExactly("2", "0", "2", "0");
  }

  interface Acknowledgment {
    void acknowledge();
  }

  static final class AckArgument extends SafetyCase {
    private int acknowledgmentCount;

    void write(List<Row> rows, Acknowledgment ack) {
      store(rows);
      ack.acknowledge();
    }

    @Override
    Object callWriter(List<Row> rows, int round) {
      write(rows, () -> acknowledgmentCount++);
      return acknowledgmentCount;
    }
  }

  static final class FutureAsObject extends SafetyCase {
    void write(List<Row> rows, Object attachment) {
      store(rows);
      ((CompletableFuture<?>) attachment).complete(null);
    }

    @Override
    Object callWriter(List<Row> rows, int round) {
      CompletableFuture<Void> lastWrittenId = new CompletableFuture<>();
      write(rows, lastWrittenId);
      return lastWrittenId.isDone();
    }
  }

  @Test
  void refusesAcknowledgmentAndFutureArguments() {
    cases.assertRefused(AckArgument.class, "handle", "Acknowledgment", "delivery = synchronous");
    cases.assertRefused(
        FutureAsObject.class, "handle", "CompletableFuture", "delivery = synchronous");
    assertThat(cases.getCallerResults(AckArgument.class)).containsExactly("1", "2", "3", "4");
    assertThat(cases.getCallerResults(FutureAsObject.class)).containsOnly("true");
  }

  static final class ParallelList extends SafetyCase {
    void write(List<Row> rows, List<String> labels) {
      for (int i = 0; i < rows.size(); i++) {
        store(List.of(rows.get(i)), labels.get(i));
      }
    }

    @Override
    Object callWriter(List<Row> rows, int round) {
      write(rows, rows.stream().map(row -> "label-" + row.id).toList());
      return round;
    }
  }

  @Test
  void refusesArgumentParallelToBatch() {
    cases.assertRefused(ParallelList.class, "bound-argument", "takes only the records");
    assertThat(cases.getStoredRows(ParallelList.class))
        .allMatch(row -> row.context().equals("label-" + row.id()));
  }
}
