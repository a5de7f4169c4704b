package io.inorder.it.jdbc.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.inorder.it.support.Database;
import io.inorder.it.support.Polling;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;

/** {@link Statement#cancel} ends a blocked statement, whether the agent or the server blocks it. */
public final class CancelScenarios {
  /** The other transaction has the table's turn, and a lock that blocks inserts. */
  void cancelInserts(String url) throws Exception {
    EventTable.createTable(url);
    try (Connection blocker = DriverManager.getConnection(url);
        Connection connection = DriverManager.getConnection(url);
        Statement lock = blocker.createStatement()) {
      blocker.setAutoCommit(false);
      boolean isPostgres = Database.forUrl(url) == Database.POSTGRES;
      lock.execute(
          isPostgres ? "lock table events in share mode" : "select * from events for update");
      if (isPostgres) {
        // Without a turn ahead of it, the agent's own bulk write meets the lock.
        cancelInsert(url, connection, /* isBatch= */ false);
      }
      CallGroup.acquireTurn(blocker, 1);
      cancelInsert(url, connection, /* isBatch= */ false);
      cancelInsert(url, connection, /* isBatch= */ true);

      connection.setAutoCommit(false);
      try (Statement query = connection.createStatement()) {
        query.execute("select 1");
        cancelInsert(url, connection, /* isBatch= */ false);
        SQLException failure =
            catchThrowableOfType(SQLException.class, () -> query.execute("select 1"));
        assertThat(failure != null).as("whether the transaction is aborted").isEqualTo(isPostgres);
      }
      connection.rollback();
      blocker.commit();
      EventTable.commitCall(connection, 3, 2, Instant.now());
    }
    assertThat(EventTable.read(url).getIndexesByCall()).containsOnlyKeys(1L, 3L);
  }

  /** On PostgreSQL, a lock keeps deferred rows from being written, so a query waits for them. */
  void cancelQueryOfDeferredRows(String url) throws Exception {
    EventTable.createTable(url);
    try (Connection blocker = DriverManager.getConnection(url);
        Connection connection = DriverManager.getConnection(url);
        Statement lock = blocker.createStatement();
        Statement query = connection.createStatement()) {
      blocker.setAutoCommit(false);
      lock.execute("lock table events in share mode");
      EventTable.commitCall(connection, 1, 2, Instant.now());
      SQLException failure =
          cancelExecution(url, query, () -> query.execute("select * from events"));
      assertThat(failure.getSQLState()).isEqualTo("57014");
      blocker.rollback();
    }
    EventTable.read(url).assertStoredOnce(List.of(1L), 2);
  }

  private static void cancelInsert(String url, Connection connection, boolean isBatch)
      throws Exception {
    try (PreparedStatement insert =
        EventTable.prepareCall(connection, 2, isBatch ? 1 : 2, Instant.now(), null)) {
      if (isBatch) {
        insert.addBatch();
      }
      SQLException failure =
          cancelExecution(url, insert, isBatch ? insert::executeBatch : insert::executeUpdate);
      assertThat(failure.getMessage()).matches("(?s).*(cancel|interrupted).*");
      if (Database.forUrl(url) == Database.POSTGRES) {
        assertThat(failure.getSQLState()).isEqualTo("57014");
        assertThat(failure instanceof BatchUpdateException).isEqualTo(isBatch);
      }
      assertThat(insert.executeBatch()).isEmpty();
    }
  }

  /** A driver or server ignores a request that precedes the execution. */
  private static SQLException cancelExecution(
      String url, Statement statement, Callable<?> execution) throws Exception {
    var failure = new FutureTask<>(() -> catchThrowableOfType(SQLException.class, execution::call));
    Thread thread = Thread.ofPlatform().daemon().start(failure);
    String blockedSessions =
        Database.forUrl(url) == Database.POSTGRES
            ? "select 1 from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'"
            : "select 1 from information_schema.processlist where db = database() and info like 'insert%'";
    try (Connection monitor = DriverManager.getConnection(url);
        Statement query = monitor.createStatement()) {
      Polling.await("the statement is blocked")
          .until(
              () -> Polling.isWaitingForTurn(thread) || query.executeQuery(blockedSessions).next());
    }
    Polling.await("the cancelled statement ends")
        .until(() -> {
          statement.cancel();
          return failure.isDone();
        });
    return failure.get();
  }
}
