package io.inorder.it.jdbc.differential;

import static io.inorder.it.jdbc.differential.RandomInsert.select;

import io.inorder.it.support.Database;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;

/** In each round, each client may change its session, and then runs a random transaction. */
final class RandomProgram implements Program {
  private static final int CLIENT_COUNT = 4;

  private final Tables tables;
  private final List<Binding<?>> bindings;
  private final long seed;

  RandomProgram(Tables tables, long seed) {
    this.tables = tables;
    this.bindings = Bindings.createBindings(tables.database);
    this.seed = seed;
  }

  @Override
  public int getClientCount() {
    return CLIENT_COUNT;
  }

  @Override
  public int getRoundCount() {
    return 30;
  }

  @Override
  public void runRound(Client client, int round) throws SQLException {
    Random random = Random.from(new SplittableRandom(seed << 32 | client.getFirstKey(round)));
    // The first two clients keep equal sessions, so that there is always something to merge.
    if (client.getIndex() < 2 && round % 3 == 0) {
      ValueMatrix.writeBatch(
          client,
          new ValueMatrix.Round(
              select(random, bindings), ValueMatrix.Path.VALUES, random.nextInt(2, 30), 0));
      return;
    }
    if (client.getIndex() >= 2 && random.nextInt(4) == 0) {
      client.observeCommand("change the session", () -> changeSession(client, random));
      reconnectIfClosed(client);
    }
    Connection connection = client.getConnection();
    int kind = random.nextInt(10);
    connection.setAutoCommit(kind < 5);
    if (kind < 4) {
      insertRows(client, random);
    } else if (kind == 4) {
      client.observeSql("begin");
      runStatements(client, random);
      client.observeSql(random.nextBoolean() ? "commit" : "rollback");
    } else {
      runStatements(client, random);
      endTransaction(client, random);
    }
    client.observe("getAutoCommit", client.getConnection()::getAutoCommit);
    reconnectIfClosed(client);
  }

  /** pgjdbc closes its connection after some invalid parameters. */
  private static void reconnectIfClosed(Client client) throws SQLException {
    if (client.getConnection().isClosed()) {
      client.observeCommand("reconnect", client::reconnect);
    }
  }

  private void insertRows(Client client, Random random) {
    new RandomInsert(client, tables, bindings, random).execute();
  }

  private void runStatements(Client client, Random random) {
    for (int i = random.nextInt(3); i >= 0; i--) {
      long key = RandomInsert.selectEarlierKey(client, random);
      switch (random.nextInt(20)) {
        case 0, 1 ->
            client.observeSql(
                "select count(*), sum(item_key) from items where item_key between %d and %d"
                    .formatted(client.getFirstKey(0), client.getLastKey()));
        case 2 -> client.observeSql("update items set c_bigint = 5 where item_key = " + key);
        case 3 -> client.observeSql("delete from items where item_key = " + key);
        case 4 ->
            client.observe(
                "insert a note",
                () ->
                    client.executeSql(
                        "insert into %s.notes values (%d)"
                            .formatted(tables.mainSchema, client.allocateKey())));
        case 5 -> client.observeSql("select missing_column from items");
        case 6 -> client.observeCommand("savepoint", () -> useSavepoint(client, random));
        case 7 -> {
          if (client.getIndex() >= 2) {
            setTimeZone(client, random);
          }
        }
        default -> insertRows(client, random);
      }
    }
  }

  private void useSavepoint(Client client, Random random) throws SQLException {
    Savepoint savepoint = client.getConnection().setSavepoint();
    insertRows(client, random);
    if (random.nextBoolean()) {
      client.getConnection().rollback(savepoint);
    } else {
      client.getConnection().releaseSavepoint(savepoint);
    }
  }

  private static void endTransaction(Client client, Random random) throws SQLException {
    Connection connection = client.getConnection();
    switch (random.nextInt(12)) {
      case 0, 1 -> client.observeCommand("rollback", connection::rollback);
      case 2 -> client.observeCommand("setAutoCommit", () -> connection.setAutoCommit(true));
      case 3 -> client.observeSql("commit");
      case 4 -> client.observeSql("rollback");
      case 5 -> client.reconnect();
      default -> client.observeCommand("commit", connection::commit);
    }
  }

  private void changeSession(Client client, Random random) throws SQLException {
    Connection connection = client.getConnection();
    connection.setAutoCommit(true);
    switch (random.nextInt(6)) {
      case 0 -> setTimeZone(client, random);
      case 1 -> selectSchema(client, random);
      case 2 ->
          connection.setTransactionIsolation(
              select(
                  random,
                  List.of(
                      Connection.TRANSACTION_READ_COMMITTED,
                      Connection.TRANSACTION_REPEATABLE_READ)));
      case 3 -> {
        connection.setReadOnly(true);
        connection.setAutoCommit(false);
        insertRows(client, random);
        client.observeCommand("commit", connection::commit);
        connection.setReadOnly(false);
      }
      case 4 ->
          client.observeSql(
              switch (tables.database) {
                case H2 -> "set @tenant = " + client.getIndex();
                case POSTGRES -> "select set_config('DateStyle', 'ISO, DMY', false)";
                case MYSQL, MARIADB -> "set sql_mode = " + select(random, List.of("''", "default"));
              });
      default -> client.reconnect();
    }
  }

  private void setTimeZone(Client client, Random random) {
    String command = tables.isMySqlDialect() ? "set time_zone = " : "set time zone ";
    client.observeSql(command + select(random, List.of("'+05:45'", "'-08:00'")));
  }

  private void selectSchema(Client client, Random random) throws SQLException {
    String schema = select(random, List.of(tables.mainSchema, tables.otherSchema));
    if (tables.database == Database.POSTGRES) {
      // The enum type is in the main schema.
      client.executeSql("set search_path = " + schema + ", " + tables.mainSchema);
    } else if (random.nextBoolean()) {
      client.executeSql("use " + schema);
    } else if (tables.isMySqlDialect()) {
      client.getConnection().setCatalog(schema);
    } else {
      client.getConnection().setSchema(schema);
    }
  }
}
