package io.inorder.it.jdbc.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.Database;
import io.inorder.it.support.TestConfigs;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * A snapshot of the table {@code events}, which has no unique key that could hide a repeated row. A
 * call inserts its rows newest first, so the ids show whether the agent wrote them.
 *
 * @param rows in the order of their ids
 */
record EventTable(List<Row> rows) {
  record Row(long callId, int index) {}

  static String createConfig(String... settings) {
    return "mode = order\ndir = inorder-data\n"
        + TestConfigs.formatSettings("events", "table = events", "timestamp = created_at")
        + TestConfigs.formatSettings("events", settings);
  }

  static void createTable(String url) {
    Database database = Database.forUrl(url);
    Database.execute(
        url,
        "drop table if exists events",
        "create table events (id %s primary key, call_id bigint not null, row_index integer not null, created_at %s not null, payload text)"
            .formatted(database.getIdentityType(), database.getTimestampType()));
  }

  /** Prepares one statement, which is atomic on every database, with rows 1 ms apart. */
  static PreparedStatement prepareCall(
      Connection connection, long callId, int rowCount, Instant newest, String payload)
      throws SQLException {
    PreparedStatement insert =
        connection.prepareStatement(
            "insert into events (call_id, row_index, created_at, payload) values (?, ?, ?, ?)"
                + ", (?, ?, ?, ?)".repeat(rowCount - 1));
    for (int i = 0; i < rowCount; i++) {
      insert.setLong(4 * i + 1, callId);
      insert.setInt(4 * i + 2, i);
      insert.setTimestamp(4 * i + 3, Timestamp.from(newest.minusMillis(i)));
      insert.setString(4 * i + 4, payload);
    }
    return insert;
  }

  static void insertCall(Connection connection, long callId, int rowCount, Instant newest)
      throws SQLException {
    try (PreparedStatement insert = prepareCall(connection, callId, rowCount, newest, null)) {
      assertThat(insert.executeUpdate()).isEqualTo(rowCount);
    }
  }

  static void commitCall(Connection connection, long callId, int rowCount, Instant newest)
      throws SQLException {
    insertCall(connection, callId, rowCount, newest);
    if (!connection.getAutoCommit()) {
      connection.commit();
    }
  }

  static EventTable read(String url) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement();
        ResultSet result =
            statement.executeQuery("select call_id, row_index from events order by id")) {
      List<Row> rows = new ArrayList<>();
      while (result.next()) {
        rows.add(new Row(result.getLong(1), result.getInt(2)));
      }
      return new EventTable(rows);
    }
  }

  Map<Long, List<Integer>> getIndexesByCall() {
    Map<Long, List<Integer>> indexesByCall = new TreeMap<>();
    rows.forEach(
        row -> indexesByCall.computeIfAbsent(row.callId, _ -> new ArrayList<>()).add(row.index));
    return indexesByCall;
  }

  /** Every acknowledged call is stored, and every stored call has each of its rows once. */
  void assertStoredOnce(Collection<Long> acknowledgedCalls, int rowCount) {
    Map<Long, List<Integer>> indexesByCall = getIndexesByCall();
    assertThat(acknowledgedCalls.stream().filter(callId -> !indexesByCall.containsKey(callId)))
        .as("acknowledged calls that are missing")
        .isEmpty();
    List<Integer> expected = IntStream.range(0, rowCount).boxed().toList();
    indexesByCall.forEach((callId, indexes) ->
        assertThat(indexes.stream().sorted().toList())
            .as("rows of call %d", callId)
            .isEqualTo(expected));
  }

  boolean isSorted(long callId) {
    return getIndexesByCall().get(callId).getLast() == 0;
  }

  /** Counts the sorted calls whose newest two rows have another call's row between them. */
  long countMergedCalls() {
    Map<Long, List<Integer>> indexesByCall = getIndexesByCall();
    return IntStream.range(1, rows.size())
        .filter(i -> rows.get(i).index == 0 && rows.get(i - 1).callId != rows.get(i).callId)
        .filter(i -> indexesByCall.get(rows.get(i).callId).getLast() == 0)
        .count();
  }
}
