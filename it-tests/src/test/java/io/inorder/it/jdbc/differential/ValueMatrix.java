package io.inorder.it.jdbc.differential;

import io.inorder.it.support.Database;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * Writes each binding's values through each path, from one client under auto-commit and one in a
 * transaction. Each edge value has a round of its own, because it may fail its batch.
 */
final class ValueMatrix implements Program {
  /**
   * Enough for the binary encoding (as arrays, or by {@code COPY} with an enum or the simple query
   * protocol), and not a number of rows that one {@code INSERT} would have.
   */
  static final int COPY_ROW_COUNT = 35;

  private static final int VALUES_ROW_COUNT = 9;

  enum Path {
    VALUES,
    COPY,
    /** A query in the transaction makes the agent execute the captured statements. */
    REPLAY,
    EDGE_VALUE
  }

  record Round(Binding<?> binding, Path path, int rowCount, int edgeIndex) {}

  final List<Round> rounds = new ArrayList<>();

  ValueMatrix(Database database) {
    boolean hasCopy = database == Database.POSTGRES;
    for (Binding<?> binding : Bindings.createBindings(database)) {
      rounds.add(new Round(binding, Path.VALUES, VALUES_ROW_COUNT, 0));
      if (!IS_DEFERRED) {
        rounds.add(new Round(binding, Path.REPLAY, VALUES_ROW_COUNT, 0));
      }
      if (hasCopy) {
        rounds.add(new Round(binding, Path.COPY, COPY_ROW_COUNT, 0));
      }
      for (int i = 0; i < binding.edgeValues().size(); i++) {
        rounds.add(new Round(binding, Path.EDGE_VALUE, hasCopy ? COPY_ROW_COUNT : 3, i));
      }
    }
  }

  @Override
  public int getClientCount() {
    return 2;
  }

  @Override
  public int getRoundCount() {
    return rounds.size();
  }

  @Override
  public void runRound(Client client, int roundIndex) throws SQLException {
    Round round = rounds.get(roundIndex);
    if (!IS_DEFERRED || round.path != Path.EDGE_VALUE || isAccepted(client, round)) {
      writeBatch(client, round);
    }
  }

  /** Tries the round's edge value on a table that is not ordered. */
  private static boolean isAccepted(Client client, Round round) throws SQLException {
    client.getConnection().setAutoCommit(true);
    List<Binding<?>> bindings = List.of(round.binding);
    try (PreparedStatement insert =
        client
            .getConnection()
            .prepareStatement(Client.createInsert(Tables.TRIAL_TABLE, bindings, 1))) {
      client.bindRow(insert, 0, bindings, _ -> ~round.edgeIndex);
      return insert.executeUpdate() == 1;
    } catch (SQLException | RuntimeException _) {
      return false;
    }
  }

  static void writeBatch(Client client, Round round) throws SQLException {
    Connection connection = client.getConnection();
    boolean autoCommit = client.getIndex() == 0 && round.path != Path.REPLAY;
    connection.setAutoCommit(autoCommit);
    client.observe(
        round.binding.getLabel() + " " + round.path + " " + round.edgeIndex,
        () -> insertBatch(client, round));
    // After an error, only a further statement shows MariaDB's driver that no transaction is open.
    if (round.path == Path.REPLAY
        || (round.path == Path.EDGE_VALUE && autoCommit && !IS_DEFERRED)) {
      client.observeSql("select count(*) from items where item_key = " + client.getLastKey());
    }
    if (!autoCommit) {
      client.observeCommand("commit", connection::commit);
    }
  }

  private static Object insertBatch(Client client, Round round) throws SQLException {
    List<Binding<?>> bindings = List.of(round.binding);
    try (PreparedStatement insert =
        client.getConnection().prepareStatement(Client.createInsert("items", bindings, 1))) {
      for (int i = 0; i < round.rowCount; i++) {
        int valueIndex = round.path == Path.EDGE_VALUE && i == 1 ? ~round.edgeIndex : i;
        client.bindRow(insert, 0, bindings, _ -> valueIndex);
        insert.addBatch();
      }
      return new Object[] {insert.executeBatch(), Client.describeFailure(insert.getWarnings())};
    }
  }
}
