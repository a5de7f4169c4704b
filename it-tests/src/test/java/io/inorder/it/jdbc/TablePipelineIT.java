package io.inorder.it.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.Database;
import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.Polling;
import io.inorder.it.support.ScriptedAppDriver;
import io.inorder.metrics.Metric;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The modes, reloads, attachment, lanes and diagnostics of a {@code table} pipeline, on H2. */
class TablePipelineIT {
  private static final String PIPELINE =
      """
      pipeline.events.table = events
      pipeline.events.timestamp = created_at
      pipeline.events.window = 200ms
      """;
  private static final String UNSORTED = "STORED [3, 1, 2]";
  private static final String SORTED = "STORED [1, 2, 3]";

  @TempDir Path directory;

  /** Runs in the application's JVM. */
  static final class Scenarios {
    private static final String URL = "jdbc:h2:mem:events;DB_CLOSE_DELAY=-1";
    private static Connection keptConnection;

    private static Connection connect() throws SQLException {
      return DriverManager.getConnection(URL);
    }

    private static void createTable() {
      Database.execute(
          URL,
          "drop table if exists events",
          "create table events (id int auto_increment primary key, created_at bigint, tenant int)");
    }

    private static void insertRows(Connection connection, int tenant, int... times)
        throws SQLException {
      try (PreparedStatement insert =
          connection.prepareStatement("insert into events (created_at, tenant) values (?, ?)")) {
        for (int time : times) {
          insert.setLong(1, time);
          insert.setInt(2, tenant);
          insert.addBatch();
        }
        insert.executeBatch();
      }
    }

    private static void printRows() throws SQLException {
      try (Connection connection = connect();
          ResultSet rows =
              connection
                  .createStatement()
                  .executeQuery("select created_at from events order by id")) {
        List<Long> times = new ArrayList<>();
        while (rows.next()) {
          times.add(rows.getLong(1));
        }
        System.out.println("STORED " + times);
      }
    }

    void insertOnNewConnection() throws SQLException {
      createTable();
      try (Connection connection = connect()) {
        insertRows(connection, 0, 3, 1, 2);
      }
      printRows();
    }

    void insertOnKeptConnection() throws SQLException {
      createTable();
      keptConnection = keptConnection == null ? connect() : keptConnection;
      insertRows(keptConnection, 0, 3, 1, 2);
      printRows();
    }

    void insertRowByRowForReal() throws SQLException {
      createTable();
      try (Connection connection = connect()) {
        connection.setAutoCommit(false);
        connection.setSavepoint();
        for (int time = 3; time < 6; time++) {
          insertRows(connection, 1, time);
        }
        connection.commit();
      }
    }

    void beginTransaction() throws SQLException {
      createTable();
      keptConnection = connect();
      keptConnection.setAutoCommit(false);
      insertRows(keptConnection, 0, 3, 1, 2);
    }

    void commitTransaction() throws SQLException {
      keptConnection.commit();
      printRows();
    }

    /** H2's {@code abort} does nothing, like another driver's before its executor has run. */
    void commitAfterAbort() throws SQLException {
      beginTransaction();
      keptConnection.abort(_ -> {});
      try {
        commitTransaction();
      } catch (SQLException e) {
        System.out.println("FAILED " + e.getSQLState());
      }
    }

    /** H2's pooled connections are of a class that the agent does not know. */
    void insertThroughUnknownDriver() throws Exception {
      createTable();
      JdbcDataSource source = new JdbcDataSource();
      source.setURL(URL);
      List<FutureTask<Void>> inserts = new ArrayList<>();
      for (int time : new int[] {3, 1, 2}) {
        Connection connection = source.getPooledConnection().getConnection();
        inserts.add(
            new FutureTask<>(() -> {
              insertRows(connection, 0, time);
              return null;
            }));
      }
      for (FutureTask<Void> insert : inserts) {
        Polling.awaitTurnOrEnd(Thread.ofPlatform().start(insert));
      }
      for (FutureTask<Void> insert : inserts) {
        insert.get();
      }
      printRows();
    }

    /** Prints whether another tenant can commit while a transaction of tenant 1 holds its turn. */
    void insertBesideOpenTransaction(String tenant) throws Exception {
      createTable();
      CountDownLatch committed = new CountDownLatch(1);
      try (ExecutorService thread = Executors.newSingleThreadExecutor();
          Connection first = connect();
          Connection second = connect()) {
        first.setAutoCommit(false);
        first.setSavepoint();
        insertRows(first, 1, 1);
        Future<?> result =
            thread.submit(() -> {
              insertRows(second, Integer.parseInt(tenant), 2);
              committed.countDown();
              return null;
            });
        System.out.println(
            "OVERTOOK "
                + committed.await(tenant.equals("1") ? 400 : 30_000, TimeUnit.MILLISECONDS));
        first.commit();
        result.get();
      }
    }
  }

  private JvmBuilder createJvm() {
    return ScriptedAppDriver.createScenarioJvm(directory).librariesOf(Database.H2.getDriverClass());
  }

  private static List<String> runScenario(
      ScriptedAppDriver driver, String name, String... arguments) {
    return driver.runScenario(Scenarios.class, name, arguments);
  }

  @Test
  void followsTheModeAndCommitsWhatWasCapturedBeforeAChange() {
    try (var driver = new ScriptedAppDriver(createJvm().agent("mode = observe\n" + PIPELINE))) {
      assertThat(runScenario(driver, "insertOnKeptConnection")).contains(UNSORTED);
      driver.awaitStatus(status -> status.get(Metric.RECORDS_IN).intValue() == 3);
      assertThat(driver.readStatus().get(Metric.ADJACENT_REGRESSIONS_OUT).intValue()).isOne();

      for (String mode : List.of("sort", "order")) {
        driver.replaceConfig("mode = " + mode + "\n" + PIPELINE);
        driver.awaitMode(mode);
        assertThat(runScenario(driver, "insertOnKeptConnection")).contains(SORTED);
      }

      assertThat(runScenario(driver, "commitAfterAbort")).contains("FAILED 08003");
      runScenario(driver, "beginTransaction");
      driver.replaceConfig("mode = off\n" + PIPELINE);
      driver.awaitMode("off");
      assertThat(runScenario(driver, "commitTransaction")).contains(SORTED);
      assertThat(runScenario(driver, "insertOnNewConnection")).contains(UNSORTED);
    }
  }

  @Test
  void capturesOnlyOnConnectionsOpenedAfterAttach() {
    try (var driver = new ScriptedAppDriver(createJvm())) {
      assertThat(runScenario(driver, "insertOnKeptConnection")).contains(UNSORTED);
      JvmBuilder.cli(directory, "attach", Long.toString(driver.app.pid()), JvmBuilder.CONFIG_FILE)
          .config("mode = order\n" + PIPELINE)
          .run()
          .awaitSuccess();

      assertThat(runScenario(driver, "insertOnKeptConnection")).contains(UNSORTED);
      driver.app.awaitLine("the connection's history is unknown");
      assertThat(runScenario(driver, "insertOnNewConnection")).contains(SORTED);
    }
  }

  @Test
  void givesAnUnknownDriverTurns() {
    try (var plain = new ScriptedAppDriver(createJvm());
        var driver =
            new ScriptedAppDriver(
                createJvm().agent("mode = order\n" + PIPELINE.replace("200ms", "3s")))) {
      assertThat(runScenario(plain, "insertThroughUnknownDriver")).doesNotContain(SORTED);
      assertThat(runScenario(driver, "insertThroughUnknownDriver")).contains(SORTED);
      driver.app.awaitLine("the driver is not supported");
    }
  }

  @Test
  void aTurnBlocksOnlyItsOwnLane() {
    String lanes = "pipeline.events.key = tenant\npipeline.events.lanes = 8\n";
    try (var driver =
        new ScriptedAppDriver(createJvm().agent("mode = order\n" + PIPELINE + lanes))) {
      assertThat(runScenario(driver, "insertBesideOpenTransaction", "1"))
          .contains("OVERTOOK false");
      assertThat(runScenario(driver, "insertBesideOpenTransaction", "2")).contains("OVERTOOK true");
      assertThat(driver.app.findLines("WARN", "stalled")).isEmpty();
    }
  }

  @Test
  void measuresTheInsertsOfATransactionInTheirOrder() {
    try (var driver = new ScriptedAppDriver(createJvm().agent("mode = order\n" + PIPELINE))) {
      runScenario(driver, "insertRowByRowForReal");

      driver.awaitStatus(status -> status.get(Metric.RECORDS_OUT).intValue() == 3);
      assertThat(driver.readStatus().get(Metric.BEHIND_MAX_OUT).intValue()).isZero();
    }
  }

  @Test
  void suggestsNearMatches() {
    String config =
        "mode = order\n"
            + PIPELINE.replace("created_at", "createdat")
            + "pipeline.other.table = evnts\npipeline.other.timestamp = created_at\n";
    try (var driver = new ScriptedAppDriver(createJvm().agent(config))) {
      assertThat(runScenario(driver, "insertOnNewConnection")).contains(UNSORTED);
      driver.finish();

      assertThat(
              driver.app.findLines(
                  "pipeline.events.timestamp = createdat", "Did you mean created_at?"))
          .hasSize(1);
      assertThat(driver.app.findLines("pipeline.other.table = evnts", "Did you mean events?"))
          .hasSize(1);
    }
  }
}
