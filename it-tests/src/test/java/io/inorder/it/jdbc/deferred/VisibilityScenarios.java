package io.inorder.it.jdbc.deferred;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.inorder.it.support.Database;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.LongStream;

/**
 * Each scenario inserts row 2 and then row 1, and at once uses them in another way. It passes with
 * and without the agent. The table has the scenario's name.
 */
final class VisibilityScenarios {
  static final List<String> NAMES =
      List.of(
          "selected",
          "updated",
          "deleted",
          "truncated",
          "referenced",
          "cascaded",
          "deferred_child",
          "viewed",
          "called",
          "snapshot",
          "locked",
          "upserted",
          "rolled_back",
          "other_schema",
          "other_session");

  private final Instant epoch = Instant.now().minusSeconds(60);
  private String url;
  private String table;
  private Connection connection;

  /**
   * With {@code expectsDeferral}, the order of the ids must also show that the rows were buffered.
   */
  void runScenario(String url, String name, String expectsDeferral) throws Exception {
    this.url = url;
    this.table = "seen_" + name;
    Rows.createTable(url, table, "unique (num)", "parent bigint default 1");
    List<Long> stored = Boolean.parseBoolean(expectsDeferral) ? List.of(1L, 2L) : List.of(2L, 1L);
    try (Connection opened = DriverManager.getConnection(url)) {
      connection = opened;
      switch (name) {
        case "selected" -> insertRows();
        case "updated" -> {
          insertRows();
          assertThat(update("update %s set parent = 2")).isEqualTo(2);
        }
        case "deleted" -> {
          insertRows(3);
          assertThat(update("delete from %s where num = 3")).isOne();
        }
        case "truncated" -> {
          Rows.insertBatch(connection, table, epoch, 0);
          update("truncate table %s");
          insertRows();
        }
        case "referenced" -> insertChild("plain_child");
        case "deferred_child" -> insertChild("seen_child");
        case "cascaded" -> deleteGrandparent();
        case "viewed" -> {
          update("create view inner_view as select num from %s");
          update("create view outer_view as select num from inner_view");
          insertRows();
          assertThat(query("select count(*) from outer_view")).containsExactly(2L);
        }
        case "called" -> callFunction();
        case "snapshot" -> readFromSnapshot();
        case "locked" -> readWhileLocking(Boolean.parseBoolean(expectsDeferral));
        case "upserted" -> {
          insertRows();
          assertThatThrownBy(
                  () -> update("insert into %s (num, created_at) select 1, current_timestamp"))
              .isInstanceOf(SQLException.class);
        }
        case "rolled_back" -> {
          connection.setAutoCommit(false);
          Rows.insertBatch(connection, table, epoch, 3);
          connection.rollback();
          insertRows();
          connection.commit();
        }
        case "other_schema" -> insertIntoOtherSchema(stored);
        case "other_session" -> {
          update(
              Database.forUrl(url) == Database.H2 || Database.forUrl(url) == Database.POSTGRES
                  ? "set time zone 'Asia/Tokyo'"
                  : "set time_zone = '+09:00'");
          insertRows();
          stored = List.of(2L, 1L);
        }
        default -> throw new IllegalArgumentException(name);
      }
    }
    assertThat(Rows.readNumbers(url, table)).isEqualTo(stored);
  }

  private void insertRows(long... furtherNumbers) throws SQLException {
    Rows.insertBatch(connection, table, epoch, 2);
    Rows.insertBatch(
        connection,
        table,
        epoch,
        LongStream.concat(LongStream.of(1), LongStream.of(furtherNumbers)).toArray());
  }

  private int update(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      return statement.executeUpdate(sql.replace("%s", table));
    }
  }

  private List<Long> query(String sql) throws SQLException {
    return Rows.queryNumbers(connection, sql.replace("%s", table));
  }

  /** A deferred child has a shorter window than its parent. */
  private void insertChild(String child) throws SQLException {
    Rows.createTable(url, child, "foreign key (num) references " + table + " (num)");
    insertRows();
    Rows.insertBatch(connection, child, epoch, 1, 2);
    assertThat(Rows.readNumbers(url, child)).containsExactly(1L, 2L);
  }

  private void deleteGrandparent() throws SQLException {
    update("create table grandparents (id bigint primary key)");
    update(
        "create table parents (id bigint primary key, foreign key (id) references grandparents (id) on delete cascade)");
    update("alter table %s add foreign key (parent) references parents (id)");
    update("insert into grandparents values (1)");
    update("insert into parents values (1)");
    insertRows();
    assertThatThrownBy(() -> update("delete from grandparents")).isInstanceOf(SQLException.class);
  }

  private void callFunction() throws SQLException {
    update(
        switch (Database.forUrl(url)) {
          case H2 ->
              "create alias count_rows for '" + getClass().getName() + "$H2Functions.countRows'";
          case POSTGRES ->
              "create function count_rows() returns bigint language sql as 'select count(*) from %s'";
          case MYSQL, MARIADB ->
              "create function count_rows() returns bigint reads sql data return (select count(*) from %s)";
        });
    insertRows();
    assertThat(query("select count_rows()")).containsExactly(2L);
  }

  /** H2 calls this by reflection. */
  public static final class H2Functions {
    private H2Functions() {}

    public static long countRows(Connection connection) throws SQLException {
      return Rows.queryNumbers(connection, "select count(*) from seen_called").getFirst();
    }
  }

  private void readFromSnapshot() throws SQLException {
    update("create table unrelated (id int)");
    insertRows();
    connection.setTransactionIsolation(
        Database.forUrl(url) == Database.H2
            ? Connection.TRANSACTION_SERIALIZABLE
            : Connection.TRANSACTION_REPEATABLE_READ);
    connection.setAutoCommit(false);
    assertThat(query("select count(*) from unrelated")).containsExactly(0L);
    assertThat(query("select count(*) from %s")).containsExactly(2L);
    connection.commit();
  }

  /**
   * The other connection's insert needs a lock of this transaction, which must not wait for that
   * row.
   */
  private void readWhileLocking(boolean expectsDeferral) throws Exception {
    update("create table owners (id bigint primary key)");
    update("alter table %s add foreign key (parent) references owners (id)");
    update("insert into owners values (1)");
    try (ExecutorService threads = Executors.newSingleThreadExecutor()) {
      connection.setAutoCommit(false);
      query("select id from owners for update");
      Future<?> inserted =
          threads.submit(() -> {
            try (Connection other = DriverManager.getConnection(url)) {
              Rows.insertBatch(other, table, epoch, 2);
              Rows.insertBatch(other, table, epoch, 1);
            }
            return null;
          });
      // Without the agent, the insert may block until the commit.
      if (expectsDeferral) {
        inserted.get();
      }
      assertThat(query("select count(*) from %s")).hasSize(1);
      connection.commit();
      inserted.get();
    }
  }

  private void insertIntoOtherSchema(List<Long> stored) throws SQLException {
    String schema = "schema_" + Long.toHexString(epoch.toEpochMilli());
    update("create schema " + schema);
    Rows.createTable(url, schema + "." + table);
    insertRows();
    switch (Database.forUrl(url)) {
      case H2 -> connection.setSchema(schema.toUpperCase(Locale.ROOT));
      case POSTGRES -> connection.setSchema(schema);
      case MYSQL, MARIADB -> connection.setCatalog(schema);
    }
    insertRows();
    assertThat(Rows.readNumbers(url, schema + "." + table)).isEqualTo(stored);
  }

  /** Under deferral each round would wait for a window of a second. */
  void readAfterEachWrite(String url) throws SQLException {
    Rows.createTable(url, "looped");
    try (Connection opened = DriverManager.getConnection(url)) {
      for (long count = 1; count <= 300; count++) {
        Rows.insertBatch(opened, "looped", epoch, count);
        assertThat(Rows.queryNumbers(opened, "select count(*) from looped")).containsExactly(count);
      }
    }
  }
}
