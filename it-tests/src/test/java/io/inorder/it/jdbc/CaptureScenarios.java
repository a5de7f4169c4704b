package io.inorder.it.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.Database;
import java.math.BigDecimal;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.Date;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Calendar;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.TimeZone;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * JDBC programs that print what they observe, as lines that start with {@code SEEN}. Each creates
 * the table {@code events} anew.
 */
public final class CaptureScenarios {
  private static final String INSERT =
      "insert into events (num, created_at, note) values (?, ?, ?)";
  private static final long EPOCH_MILLIS = 1_700_000_000_000L;

  private String url;
  private Database database;

  private Connection createTable(String url, String columns) throws SQLException {
    this.url = url;
    this.database = Database.forUrl(url);
    Database.execute(
        url,
        "drop table if exists events",
        "create table events (id %s primary key, num int not null, created_at %s, %s)"
            .formatted(database.getIdentityType(), database.getTimestampType(), columns));
    return DriverManager.getConnection(url);
  }

  private static void print(Object... values) {
    System.out.println("SEEN " + Arrays.deepToString(values).replace("\n", "\\n"));
  }

  private static Object attempt(Callable<?> action) throws Exception {
    try {
      return action.call();
    } catch (SQLException e) {
      return List.of(
          e.getClass().getName(),
          String.valueOf(e.getSQLState()),
          e instanceof BatchUpdateException batch ? Arrays.toString(batch.getUpdateCounts()) : "");
    }
  }

  private static List<String> query(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(sql)) {
      List<String> values = new ArrayList<>();
      while (rows.next()) {
        for (int column = 1; column <= rows.getMetaData().getColumnCount(); column++) {
          values.add(
              rows.getObject(column) instanceof byte[] bytes
                  ? HexFormat.of().formatHex(bytes)
                  : rows.getString(column));
        }
      }
      return values;
    }
  }

  private void printCommittedRows() throws SQLException {
    try (Connection connection = DriverManager.getConnection(url)) {
      print(query(connection, "select num, note from events order by num"));
    }
  }

  /** {@code ORDER} lines are not compared: they show whether the agent sorted the rows. */
  private static void printIdOrder(Connection connection) throws SQLException {
    System.out.println("ORDER " + query(connection, "select num from events order by id limit 3"));
  }

  private static void setRow(PreparedStatement insert, int number, String note)
      throws SQLException {
    insert.setInt(1, number);
    insert.setTimestamp(2, new Timestamp(EPOCH_MILLIS + number));
    insert.setString(3, note);
  }

  private static int[] insertBatch(Connection connection, String note, int... numbers)
      throws SQLException {
    try (PreparedStatement insert = connection.prepareStatement(INSERT)) {
      for (int number : numbers) {
        setRow(insert, number, note);
        insert.addBatch();
      }
      return insert.executeBatch();
    }
  }

  void counts(String url, String options) throws Exception {
    createTable(url, "note varchar(9)").close();
    try (Connection connection = DriverManager.getConnection(url + options.substring(1));
        PreparedStatement insert = connection.prepareStatement(INSERT);
        Statement plain = connection.createStatement()) {
      print(insertBatch(connection, "a", 3, 2, 1), insertBatch(connection, "b", 5, 4));
      connection.setAutoCommit(false);
      print(
          insertBatch(connection, "c", 8, 7, 6),
          insertBatch(connection, "d", 9),
          insert.executeBatch());
      setRow(insert, 10, "e");
      print(insert.execute(), insert.getUpdateCount(), insert.getResultSet());
      print(insert.getMoreResults(), insert.getUpdateCount());
      insert.setInt(1, 11);
      print(insert.executeLargeUpdate(), insert.getLargeUpdateCount());
      print(
          plain.executeUpdate(
              "insert into events (num, created_at, note) values (13, '2024-01-02 03:04:05', 'it''s?'),"
                  + " (12, '2024-01-02 03:04:04.5', null)"),
          plain.getUpdateCount());
      connection.setAutoCommit(true);
      printCommittedRows();
      printIdOrder(connection);
    }
  }

  void values(String url, String rowCount, String autoCommit) throws Exception {
    boolean isPostgres = Database.forUrl(url) == Database.POSTGRES;
    String columns =
        "note varchar(20), amount decimal(30, 6), ratio double precision, flag boolean, born date, small smallint,"
            + (isPostgres
                ? " data bytea, zoned timestamptz, free numeric, doc jsonb, uid uuid"
                : " data varbinary(9), doc json");
    Random random = new Random(1);
    try (Connection connection = createTable(url, columns);
        PreparedStatement insert =
            connection.prepareStatement(
                "insert into events (num, created_at, note, amount, ratio, flag, born, small, data"
                    + (isPostgres ? ", zoned, free, doc, uid" : ", doc")
                    + ") values (?, ?, ?, ?, ?, ?, ?, ?, ?"
                    + (isPostgres ? ", ?, ?, ?::jsonb, ?)" : ", ?)"))) {
      connection.setAutoCommit(Boolean.parseBoolean(autoCommit));
      for (int number = Integer.parseInt(rowCount); number > 0; number--) {
        int nanos = new int[] {0, 499, 500, 999_999_499, 999_999_500, 123_456_789}[number % 6];
        Instant time = Instant.ofEpochSecond(EPOCH_MILLIS / 1000 + number * 864_000L, nanos);
        Calendar calendar = Calendar.getInstance(TimeZone.getTimeZone("Australia/Lord_Howe"));
        insert.setInt(1, number);
        switch (random.nextInt(3)) {
          case 0 -> insert.setTimestamp(2, Timestamp.from(time));
          case 1 -> insert.setTimestamp(2, Timestamp.from(time), calendar);
          default -> insert.setObject(2, LocalDateTime.ofInstant(time, ZoneOffset.UTC));
        }
        insert.setString(3, Arrays.asList("", "a'b\"c", "\t\\N\n", "é😀", null).get(number % 5));
        insert.setBigDecimal(
            4, BigDecimal.valueOf(random.nextLong() >> number, random.nextInt(-2, 7)));
        insert.setDouble(5, random.nextGaussian() * 1e100);
        insert.setObject(6, number % 3 == 0 ? null : random.nextBoolean(), Types.BOOLEAN);
        insert.setDate(7, new Date(time.toEpochMilli()), calendar);
        insert.setInt(8, random.nextInt(-32_768, 32_768));
        insert.setBytes(9, new byte[] {0, '\\', (byte) number});
        if (isPostgres) {
          insert.setObject(
              10, number % 2 == 0 ? Timestamp.from(time) : time.atOffset(ZoneOffset.ofHours(-7)));
          insert.setBigDecimal(
              11,
              BigDecimal.valueOf(random.nextLong() >> (2 * number), random.nextInt(-9, 30)).pow(2));
          insert.setString(12, "{\"n\": [" + number + ", \"\\t\"]}");
          insert.setObject(13, new UUID(random.nextLong(), number));
        } else {
          insert.setString(10, "{\"n\": " + number + "}");
        }
        insert.addBatch();
      }
      insert.executeBatch();
      connection.setAutoCommit(true);
      printIdOrder(connection);
      Database.execute(url, "alter table events drop column id");
      print(query(connection, "select * from events order by num"));
    }
  }

  void transactions(String url) throws Exception {
    try (Connection connection = createTable(url, "note varchar(9)")) {
      connection.setAutoCommit(false);
      insertBatch(connection, "committed", 2, 1);
      printCommittedRows();
      connection.commit();
      insertBatch(connection, "undone", 3, 4);
      connection.rollback();
      insertBatch(connection, "visible", 5, 6);
      print(query(connection, "select count(*) from events"));
      connection.rollback();
      insertBatch(connection, "kept", 7);
      Savepoint savepoint = connection.setSavepoint();
      insertBatch(connection, "undone", 8);
      connection.rollback(savepoint);
      connection.commit();
      insertBatch(connection, "by SQL", 9);
      connection.createStatement().execute("commit");
      connection.setAutoCommit(true);
      connection.createStatement().execute("begin");
      insertBatch(connection, "undone", 11, 10);
      connection.createStatement().execute("rollback");
      printIdOrder(connection);
      connection.setAutoCommit(false);
      insertBatch(connection, "closed", 12);
    }
    printCommittedRows();
  }

  void errorsComeFromExecute(String url) throws Exception {
    try (Connection connection = createTable(url, "note varchar(9) not null, unique (num)")) {
      connection.setAutoCommit(false);
      insertBatch(connection, "first", 2, 1);
      connection.commit();
      for (Callable<?> insert :
          List.<Callable<?>>of(
              () -> insertBatch(connection, "stored", 3, 2),
              () -> insertBatch(connection, "repeated", 4, 4),
              () -> insertBatch(connection, null, 5),
              () -> insertBatch(connection, "far too long", 6))) {
        insertBatch(connection, "earlier", 9);
        print(attempt(insert));
        connection.rollback();
      }
      printCommittedRows();
      printIdOrder(connection);
    }
  }

  void secondTransactionGetsTheDuplicate(String url) throws Exception {
    try (Connection first = createTable(url, "note varchar(9), unique (num)");
        Connection second = DriverManager.getConnection(url);
        ExecutorService thread = Executors.newSingleThreadExecutor()) {
      first.setAutoCommit(false);
      second.setAutoCommit(false);
      insertBatch(first, "first", 2, 1);
      Future<?> result = thread.submit(() -> attempt(() -> insertBatch(second, "second", 2)));
      Thread.sleep(200);
      first.commit();
      print(result.get());
      second.rollback();
      printCommittedRows();
      printIdOrder(first);
    }
  }

  void badRowFailsOnlyItsCaller(String url) throws Exception {
    createTable(url, "note varchar(9), check (num <> 13)").close();
    CyclicBarrier start = new CyclicBarrier(4);
    try (ExecutorService threads = Executors.newCachedThreadPool()) {
      List<Callable<Object>> callers = new ArrayList<>();
      for (int number : new int[] {1, 2, 3, 4}) {
        callers.add(() -> {
          try (Connection connection = DriverManager.getConnection(url)) {
            start.await();
            return attempt(() -> insertBatch(connection, "a", number + 10, number));
          }
        });
      }
      for (Future<Object> result : threads.invokeAll(callers)) {
        print(result.get());
      }
    }
    printCommittedRows();
  }

  /** The caller of row 1 holds a lock, on another connection, that the insert of row 2 needs. */
  void lockWaitDelaysOnlyItsCaller(String url) throws Exception {
    Database.execute(
        url,
        "drop table if exists events",
        "drop table if exists notes",
        "create table notes (note varchar(9) primary key)",
        "insert into notes values ('free'), ('locked')");
    try (Connection first =
            createTable(url, "note varchar(9), foreign key (note) references notes (note)");
        Connection second = DriverManager.getConnection(url);
        Connection locker = DriverManager.getConnection(url);
        ExecutorService thread = Executors.newSingleThreadExecutor()) {
      locker.setAutoCommit(false);
      query(locker, "select note from notes where note = 'locked' for update");
      Future<int[]> blocked = thread.submit(() -> insertBatch(second, "locked", 4, 2));
      print(insertBatch(first, "free", 3, 1));
      locker.commit();
      print(blocked.get());
    }
    printCommittedRows();
  }

  void generatedKeyIsTheCallers(String url) throws Exception {
    try (Connection connection = createTable(url, "note varchar(9)");
        PreparedStatement insert =
            connection.prepareStatement(
                "insert into events (num, created_at, note) values (?, ?, lower(?))");
        PreparedStatement plain =
            connection.prepareStatement(
                "insert into events (note, created_at, num) values ('a', ?, ?)")) {
      setRow(insert, 0, "A");
      insert.executeUpdate();
      String lastKey =
          switch (database) {
            case POSTGRES -> "lastval()";
            case H2 -> "(select max(id) from events)";
            case MYSQL, MARIADB -> "last_insert_id()";
          };
      for (int number = 1; number < 30; number++) {
        connection.setAutoCommit(number % 2 == 0);
        plain.setTimestamp(1, new Timestamp(EPOCH_MILLIS + number));
        plain.setInt(2, number);
        plain.executeUpdate();
        connection.setAutoCommit(true);
        assertThat(query(connection, "select num from events where id = (select " + lastKey + ")"))
            .containsExactly(Integer.toString(number));
      }
      printCommittedRows();
    }
  }

  /** MariaDB's own pool returns the same connection object after {@code close}. */
  void reusedAfterClose(String url) throws Exception {
    createTable(url, "note varchar(9)").close();
    for (boolean commits : new boolean[] {false, true}) {
      try (Connection connection = DriverManager.getConnection(url + "&pool=true&maxPoolSize=1")) {
        connection.setAutoCommit(false);
        insertBatch(connection, "" + commits, 2, 1);
        if (commits) {
          connection.commit();
          printIdOrder(connection);
        }
      }
    }
    printCommittedRows();
  }

  void mutatedValue(String url) throws Exception {
    try (Connection connection = createTable(url, "note varchar(9)");
        PreparedStatement insert = connection.prepareStatement(INSERT)) {
      Timestamp reused = new Timestamp(0);
      for (int number = 3; number > 0; number--) {
        reused.setTime(EPOCH_MILLIS + number);
        setRow(insert, number, "a");
        insert.setTimestamp(2, reused);
        insert.addBatch();
      }
      insert.executeBatch();
      print(query(connection, "select num, created_at from events order by num"));
    }
  }

  void transactionLargerThanTheBound(String url) throws Exception {
    try (Connection connection = createTable(url, "note text")) {
      connection.setAutoCommit(false);
      String note = "x".repeat(20_000);
      long rowCount = Runtime.getRuntime().maxMemory() / 25 / note.length();
      for (int number = 0; number < rowCount; number++) {
        insertBatch(connection, note, number);
      }
      connection.commit();
      print(query(connection, "select count(distinct num), count(*) from events"));
    }
  }
}
