package io.inorder.it.jdbc.faults;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.inorder.it.jdbc.faults.CallGroup.Caller;
import io.inorder.it.jdbc.faults.FaultProxy.Action;
import io.inorder.it.jdbc.faults.FaultProxy.Breakpoint;
import io.inorder.it.support.Database;
import io.inorder.it.support.Polling;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadFactory;
import java.util.stream.LongStream;

/** Scenarios in which a fault hits one group. Each prints its outcome after {@link #OUTCOME}. */
final class GroupFaults {
  static final String OUTCOME = "OUTCOME ";

  enum Request {
    INSERT("insert into events|copy events"),
    COMMIT("(?<![a-z_])commit(?![a-z_])");

    final String regex;

    Request(String regex) {
      this.regex = regex;
    }
  }

  private interface Fault {
    Action inject(Caller leader, Caller follower) throws SQLException;
  }

  void loseConnection(String url, String autoCommit, String rowCount, String request, String action)
      throws Exception {
    runGroup(
        url,
        autoCommit,
        rowCount,
        Thread::new,
        Request.valueOf(request),
        (_, _) -> Action.valueOf(action));
  }

  /** An interrupt closes the socket of a virtual thread, and not that of a platform thread. */
  void interruptCallers(
      String url, String autoCommit, String rowCount, String request, String threadKind)
      throws Exception {
    ThreadFactory threads =
        threadKind.equals("virtual") ? Thread.ofVirtual().factory() : Thread::new;
    List<Caller> callers =
        runGroup(
            url,
            autoCommit,
            rowCount,
            threads,
            Request.valueOf(request),
            (leader, follower) -> {
              leader.thread.interrupt();
              if (leader.thread.isVirtual()) {
                Polling.await("the leader's call ends").until(() -> !leader.thread.isAlive());
              } else {
                follower.thread.interrupt();
              }
              return Action.FORWARD;
            });
    assertThat(callers)
        .filteredOn(caller -> caller.wasInterrupted)
        .hasSize(threadKind.equals("virtual") ? 1 : 2);
  }

  private static List<Caller> runGroup(
      String url,
      String autoCommit,
      String rowCountText,
      ThreadFactory threads,
      Request request,
      Fault fault)
      throws Exception {
    int rowCount = Integer.parseInt(rowCountText);
    EventTable.createTable(url);
    try (FaultProxy proxy = new FaultProxy(url);
        CallGroup group =
            new CallGroup(proxy.getUrl(), Boolean.parseBoolean(autoCommit), rowCount)) {
      group.enqueueCalls(0, threads);
      Breakpoint breakpoint = proxy.setBreakpoint(request.regex);
      group.releaseTurn();
      int leaderIndex = breakpoint.connectionIndex().get(Polling.TIMEOUT.toSeconds(), SECONDS);
      Caller follower = group.callers.get((leaderIndex + 1) % CallGroup.CALLER_COUNT);
      breakpoint.action().complete(fault.inject(group.callers.get(leaderIndex), follower));
      List<Long> acknowledged = group.awaitCalls();

      EventTable table = EventTable.read(url);
      table.assertStoredOnce(acknowledged, rowCount);
      System.out.println(
          OUTCOME
              + acknowledged.size()
              + " acknowledged, "
              + table.getIndexesByCall().size()
              + " stored");

      // A follower's connection is still usable, and does not commit its earlier rows again.
      EventTable.commitCall(follower.connection, 100, rowCount, Instant.now());
      EventTable laterTable = EventTable.read(url);
      laterTable.assertStoredOnce(List.of(100L), rowCount);
      assertThat(laterTable.rows()).hasSize(table.rows().size() + rowCount);
      return group.callers;
    }
  }

  /** The server ends the wait of each caller for a table lock. */
  void exceedLockTimeout(String url) throws Exception {
    EventTable.createTable(url);
    try (CallGroup group = new CallGroup(url, true, 2);
        Connection locker = DriverManager.getConnection(url)) {
      for (Caller caller : group.callers) {
        executeSql(
            caller.connection,
            isPostgres(url) ? "set lock_timeout = 100" : "set innodb_lock_wait_timeout = 1");
      }
      assertThat(group.runCalls(0)).hasSize(CallGroup.CALLER_COUNT);
      lockTable(locker, url);
      group.startCalls(index -> 100 + index, Thread::new);
      assertThat(group.awaitCalls()).isEmpty();
      locker.rollback();

      group.callers.forEach(caller -> printFailure(caller.failure));
      assertThat(EventTable.read(url).getIndexesByCall()).containsOnlyKeys(0L, 1L, 2L);
    }
  }

  /** A statement's timeout expires although an earlier insert is blocked and keeps its turn. */
  void exceedQueryTimeout(String url) throws Exception {
    EventTable.createTable(url);
    try (FaultProxy proxy = new FaultProxy(url);
        Connection blocked = DriverManager.getConnection(proxy.getUrl());
        Connection connection = DriverManager.getConnection(proxy.getUrl());
        Connection locker = DriverManager.getConnection(url)) {
      lockTable(locker, url);
      Breakpoint breakpoint = proxy.setBreakpoint(Request.INSERT.regex);
      breakpoint.action().complete(Action.FORWARD);
      FutureTask<Void> earlier =
          new FutureTask<>(() -> {
            EventTable.commitCall(blocked, 1, 2, Instant.now());
            return null;
          });
      new Thread(earlier).start();
      breakpoint.connectionIndex().get(Polling.TIMEOUT.toSeconds(), SECONDS);

      try (PreparedStatement insert =
          EventTable.prepareCall(connection, 2, 2, Instant.now(), null)) {
        insert.setQueryTimeout(1);
        printFailure(catchThrowableOfType(SQLException.class, insert::executeUpdate));
      }
      locker.rollback();
      earlier.get();

      assertThat(EventTable.read(url).getIndexesByCall()).containsOnlyKeys(1L);
    }
  }

  private static void printFailure(SQLException failure) {
    System.out.println(
        OUTCOME
            + failure.getClass().getName()
            + " "
            + failure.getSQLState()
            + " "
            + failure.getErrorCode());
  }

  private static boolean isPostgres(String url) {
    return Database.forUrl(url) == Database.POSTGRES;
  }

  /** Blocks inserts, and no read. */
  private static void lockTable(Connection connection, String url) throws SQLException {
    connection.setAutoCommit(false);
    executeSql(
        connection,
        isPostgres(url) ? "lock table events in share mode" : "select * from events for update");
  }

  private static void executeSql(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  /** Three open transactions together insert more than the heap holds, in small statements. */
  void exceedMemoryBound(String url) throws Exception {
    EventTable.createTable(url);
    int payloadLength = 100_000;
    long callCount = Runtime.getRuntime().maxMemory() / payloadLength / 2 + 1;
    try (CallGroup group = new CallGroup(url, false, 2)) {
      for (long callId = 0; callId < callCount; callId++) {
        Connection connection =
            group.callers.get((int) (callId % CallGroup.CALLER_COUNT)).connection;
        for (int i = 0; i < 2; i++) {
          // Each row has a string of its own, which only the agent could retain.
          try (PreparedStatement insert =
              EventTable.prepareCall(
                  connection, 2 * callId + i, 1, Instant.now(), "x".repeat(payloadLength))) {
            assertThat(insert.executeUpdate()).isOne();
          }
        }
      }
      group.callers.get(0).connection.commit();
      group.callers.get(1).connection.rollback();
      group.callers.get(2).connection.close();
    }
    List<Long> committed =
        LongStream.range(0, 2 * callCount)
            .filter(id -> id / 2 % CallGroup.CALLER_COUNT == 0)
            .boxed()
            .toList();
    assertThat(EventTable.read(url).getIndexesByCall()).containsOnlyKeys(committed);
    EventTable.read(url).assertStoredOnce(committed, 1);

    // Most of the bound must be free again.
    try (Connection connection = DriverManager.getConnection(url);
        PreparedStatement insert =
            EventTable.prepareCall(
                connection,
                -1,
                2,
                Instant.now(),
                "x".repeat((int) (Runtime.getRuntime().maxMemory() / 70)))) {
      insert.executeUpdate();
    }
    System.out.println(OUTCOME + (EventTable.read(url).isSorted(-1) ? "captured" : "not captured"));
  }
}
