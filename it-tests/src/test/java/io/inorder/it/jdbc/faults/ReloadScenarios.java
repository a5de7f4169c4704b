package io.inorder.it.jdbc.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Scenarios that show what the configuration in effect does to inserts, on an in-memory H2. */
final class ReloadScenarios {
  static final String ORDER = "ORDER ";
  static final int ROW_COUNT = 4;
  private static final String URL = "jdbc:h2:mem:controls;DB_CLOSE_DELAY=-1";

  /** These stay open between scenarios. */
  private static CallGroup retainedGroup;

  private static Connection retainedConnection;
  private static PreparedStatement retainedInsert;

  void runGroup() throws SQLException {
    if (retainedGroup == null) {
      retainedGroup = new CallGroup(URL, false, ROW_COUNT);
    }
    EventTable.createTable(URL);
    retainedGroup.enqueueCalls(0, Thread::new);
    boolean hasWaited = retainedGroup.callers.stream().allMatch(caller -> caller.thread.isAlive());
    retainedGroup.releaseTurn();
    assertThat(retainedGroup.awaitCalls()).hasSize(CallGroup.CALLER_COUNT);
    EventTable table = EventTable.read(URL);
    table.assertStoredOnce(List.of(0L, 1L, 2L), ROW_COUNT);
    String order =
        table.countMergedCalls() > 0 ? "merged" : table.isSorted(0) ? "sorted" : "unchanged";
    System.out.println(ORDER + order + (hasWaited ? " in turn" : ""));
  }

  /** Leaves one call captured, and one bound to a statement. */
  void beginTransaction() throws SQLException {
    EventTable.createTable(URL);
    retainedConnection = DriverManager.getConnection(URL);
    retainedConnection.setAutoCommit(false);
    EventTable.insertCall(retainedConnection, 1, ROW_COUNT, Instant.now());
    retainedInsert = EventTable.prepareCall(retainedConnection, 2, ROW_COUNT, Instant.now(), null);
  }

  void finishTransaction(String executesAgain) throws SQLException {
    List<Long> expected = new ArrayList<>(List.of(1L));
    if (Boolean.parseBoolean(executesAgain)) {
      assertThat(retainedInsert.executeUpdate()).isEqualTo(ROW_COUNT);
      expected.add(2L);
    }
    assertThat(EventTable.read(URL).rows()).isEmpty();
    retainedConnection.commit();
    retainedConnection.close();
    EventTable.read(URL).assertStoredOnce(expected, ROW_COUNT);
  }

  /** With {@code key = call_id}, a turn delays its own key, and the keys of other lanes pass. */
  void blockOneKey() throws Exception {
    EventTable.createTable(URL);
    try (Connection blocker = DriverManager.getConnection(URL);
        CallGroup otherKeys = new CallGroup(URL, true, ROW_COUNT);
        CallGroup sameKey = new CallGroup(URL, true, ROW_COUNT)) {
      blocker.setAutoCommit(false);
      CallGroup.acquireTurn(blocker, 0);
      otherKeys.startCalls(index -> index + 1, Thread::new);
      assertThat(otherKeys.awaitCalls()).hasSize(CallGroup.CALLER_COUNT);
      sameKey.startCalls(_ -> 0, Thread::new);
      assertThat(EventTable.read(URL).getIndexesByCall()).containsOnlyKeys(1L, 2L, 3L);
      blocker.rollback();
      assertThat(sameKey.awaitCalls()).hasSize(CallGroup.CALLER_COUNT);
    }
    assertThat(EventTable.read(URL).getIndexesByCall().get(0L))
        .containsExactly(3, 3, 3, 2, 2, 2, 1, 1, 1, 0, 0, 0);
  }
}
