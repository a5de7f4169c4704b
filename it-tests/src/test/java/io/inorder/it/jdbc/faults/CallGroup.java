package io.inorder.it.jdbc.faults;

import io.inorder.it.support.Polling;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadFactory;
import java.util.function.IntToLongFunction;

/**
 * Three callers with overlapping rows. They start while another transaction has the table's turn,
 * so they form one group however the machine schedules them.
 */
final class CallGroup implements AutoCloseable {
  static final int CALLER_COUNT = 3;

  final List<Caller> callers = new ArrayList<>();
  private final Connection blocker;
  private final int rowCount;

  static final class Caller {
    final Connection connection;
    long callId;
    Thread thread;
    volatile boolean isAcknowledged;
    volatile boolean wasInterrupted;
    volatile SQLException failure;

    private Caller(Connection connection) {
      this.connection = connection;
    }

    private void commitRows(int rowCount, Instant newest) {
      try {
        EventTable.commitCall(connection, callId, rowCount, newest);
        isAcknowledged = true;
      } catch (SQLException e) {
        failure = e;
      }
      wasInterrupted = Thread.interrupted();
    }
  }

  /** The callers' connections are opened first, in order. */
  CallGroup(String url, boolean autoCommit, int rowCount) throws SQLException {
    this.rowCount = rowCount;
    for (int i = 0; i < CALLER_COUNT; i++) {
      Caller caller = new Caller(DriverManager.getConnection(url));
      caller.connection.setAutoCommit(autoCommit);
      callers.add(caller);
    }
    blocker = DriverManager.getConnection(url);
    blocker.setAutoCommit(false);
  }

  /** Takes the turn of the key {@code callId}, until the connection's transaction ends. */
  static void acquireTurn(Connection connection, long callId) throws SQLException {
    String sql = "insert into events (call_id, row_index, created_at) values (?, 0, ?)";
    try (PreparedStatement insert = connection.prepareStatement(sql, new String[] {"id"})) {
      insert.setLong(1, callId);
      insert.setTimestamp(2, Timestamp.from(Instant.now().minusMillis(100)));
      insert.executeUpdate();
    }
  }

  /** Returns when every caller waits for its turn or has finished. */
  void enqueueCalls(long firstCallId, ThreadFactory threads) throws SQLException {
    acquireTurn(blocker, -1);
    startCalls(index -> firstCallId + index, threads);
  }

  /** Like {@link #enqueueCalls}, but takes no turn first. */
  void startCalls(IntToLongFunction callIdByIndex, ThreadFactory threads) {
    Instant newest = Instant.now();
    for (int i = 0; i < CALLER_COUNT; i++) {
      Caller caller = callers.get(i);
      Instant callNewest = newest.minusNanos(1000L * i);
      caller.callId = callIdByIndex.applyAsLong(i);
      caller.isAcknowledged = false;
      caller.failure = null;
      caller.thread = threads.newThread(() -> caller.commitRows(rowCount, callNewest));
      caller.thread.start();
      Polling.awaitTurnOrEnd(caller.thread);
    }
  }

  void releaseTurn() throws SQLException {
    blocker.rollback();
  }

  /** Returns the ids of the acknowledged calls. */
  List<Long> awaitCalls() {
    Polling.await("all calls end")
        .until(() -> callers.stream().noneMatch(caller -> caller.thread.isAlive()));
    return callers.stream()
        .filter(caller -> caller.isAcknowledged)
        .map(caller -> caller.callId)
        .toList();
  }

  List<Long> runCalls(long firstCallId) throws SQLException {
    enqueueCalls(firstCallId, Thread::new);
    releaseTurn();
    return awaitCalls();
  }

  @Override
  public void close() throws SQLException {
    blocker.close();
    for (Caller caller : callers) {
      caller.connection.close();
    }
  }
}
