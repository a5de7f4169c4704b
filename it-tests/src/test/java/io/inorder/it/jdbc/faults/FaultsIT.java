package io.inorder.it.jdbc.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.Database;
import io.inorder.it.support.Polling;
import io.inorder.it.support.Postgres;
import io.inorder.it.support.ScriptedAppDriver;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** No fault of a connection, a thread or the server loses an acknowledged row or repeats one. */
@Order(1)
class FaultsIT {
  @TestInstance(TestInstance.Lifecycle.PER_CLASS)
  abstract static class Scenarios {
    private final Database database;
    String url;
    ScriptedAppDriver withAgent;
    ScriptedAppDriver withoutAgent;

    Scenarios(Database database) {
      this.database = database;
    }

    @BeforeAll
    void startJvms(@TempDir Path directory) {
      // The proxy finds a request by its text, which pgjdbc would send only once.
      url =
          database.createDatabase() + (database == Database.POSTGRES ? "&prepareThreshold=0" : "");
      // No turn is revoked while a test waits, so a wait that ends only by max-window fails it.
      String config = EventTable.createConfig("window = 20ms", "max-window = 10m");
      withAgent =
          new ScriptedAppDriver(
              LoadDriver.createJvm(directory, database).heap("64m").agent(config));
      withoutAgent = new ScriptedAppDriver(LoadDriver.createJvm(directory, database).heap("64m"));
    }

    @AfterAll
    void stopJvms() {
      withAgent.close();
      withoutAgent.close();
    }

    /** On PostgreSQL, three calls of 20 rows use arrays, and three of 400 use {@code COPY}. */
    @ParameterizedTest
    @CsvSource({
      "true,  2,  INSERT, DROP_REQUEST,  2, 2",
      "true,  400, INSERT, DROP_RESPONSE, 2, 2",
      "false, 2,  INSERT, DROP_RESPONSE, 2, 2",
      "false, 400, INSERT, DROP_REQUEST,  2, 2",
      "true,  2,  COMMIT, DROP_REQUEST,  0, 0",
      "true,  20, COMMIT, DROP_RESPONSE, 0, 3",
      "false, 2,  COMMIT, DROP_RESPONSE, 0, 3",
      "false, 20, COMMIT, DROP_REQUEST,  0, 0"
    })
    void leaderLosesItsConnection(
        String autoCommit,
        String rowCount,
        String request,
        String action,
        int acknowledgedCount,
        int storedCount) {
      assertThat(runScenario(withAgent, "loseConnection", autoCommit, rowCount, request, action))
          .containsExactly(acknowledgedCount + " acknowledged, " + storedCount + " stored");
    }

    @ParameterizedTest
    @CsvSource({
      "true,  20, INSERT, platform, 3",
      "false, 2,  COMMIT, platform, 3",
      "true,  2,  INSERT, virtual,  2",
      "false, 400, INSERT, virtual,  2"
    })
    void leaderAndFollowerAreInterrupted(
        String autoCommit, String rowCount, String request, String threadKind, int storedCount) {
      assertThat(
              runScenario(withAgent, "interruptCallers", autoCommit, rowCount, request, threadKind))
          .containsExactly(storedCount + " acknowledged, " + storedCount + " stored");
    }

    @ParameterizedTest
    @ValueSource(strings = {"exceedQueryTimeout", "exceedLockTimeout"})
    void timeoutHasTheDriversException(String scenario) {
      assertThat(runScenario(withAgent, scenario))
          .isNotEmpty()
          .isEqualTo(runScenario(withoutAgent, scenario));
    }

    @Test
    void cancelEndsABlockedInsert() {
      withoutAgent.runScenario(CancelScenarios.class, "cancelInserts", url);
      withAgent.runScenario(CancelScenarios.class, "cancelInserts", url);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void poolHasFewerConnectionsThanWorkers(int poolSize) throws SQLException {
      LoadDriver load = new LoadDriver(withAgent, url, poolSize);
      load.awaitCalls(60);
      Polling.await("a group")
          .until(() -> poolSize == 1 || EventTable.read(url).countMergedCalls() > 0);
      load.stopWorkers();

      assertThat(load.getFailures()).isEmpty();
      assertThat(load.verifyTable().countMergedCalls() > 0).isEqualTo(poolSize > 1);
    }

    /** The agent does not see these statements, so its copy of the definition is outdated. */
    @Test
    void anotherProcessChangesTheTable() throws SQLException {
      String changeType =
          database == Database.POSTGRES ? "alter column %s type %s" : "modify %s %s not null";
      LoadDriver load = new LoadDriver(withAgent, url, InsertLoad.WORKER_COUNT);
      for (String change :
          List.of(
              "add column extra integer default 5",
              changeType.formatted("row_index", "bigint"),
              // The binary encoding of a bigint is not that of a double.
              changeType.formatted("call_id", "double precision"),
              "add constraint unique_row unique (call_id, row_index)",
              "drop column extra")) {
        load.awaitCalls(20);
        Database.execute(url, "alter table events " + change);
      }
      load.awaitCalls(20);
      load.stopWorkers();

      assertThat(load.getFailures()).isEmpty();
      assertThat(load.verifyTable().countMergedCalls()).isPositive();
    }

    List<String> runScenario(ScriptedAppDriver driver, String scenario, String... arguments) {
      List<String> output =
          driver.runScenario(
              GroupFaults.class,
              scenario,
              Stream.concat(Stream.of(url), Stream.of(arguments)).toArray(String[]::new));
      assertThat(output).noneMatch(line -> line.contains("Internal error"));
      return output.stream()
          .filter(line -> line.startsWith(GroupFaults.OUTCOME))
          .map(line -> line.substring(GroupFaults.OUTCOME.length()))
          .toList();
    }
  }

  @Nested
  @Tag("postgres")
  class OnPostgres extends Scenarios {
    OnPostgres() {
      super(Database.POSTGRES);
    }

    @Test
    void transactionsPastTheMemoryBoundExecuteForReal() {
      assertThat(runScenario(withoutAgent, "exceedMemoryBound")).containsExactly("not captured");
      assertThat(runScenario(withAgent, "exceedMemoryBound")).containsExactly("captured");
    }

    @Test
    void mergesAgainAfterARestartOfTheServer() throws SQLException {
      try (Postgres server = Postgres.create()) {
        LoadDriver load = new LoadDriver(withAgent, server.getUrl(), InsertLoad.WORKER_COUNT);
        load.awaitCalls(30);
        server.stop();
        server.start();
        long mergedCallCount = EventTable.read(server.getUrl()).countMergedCalls();
        Polling.await("a group after the restart")
            .pollInterval(Duration.ofMillis(200))
            .until(() -> EventTable.read(server.getUrl()).countMergedCalls() > mergedCallCount);
        load.stopWorkers();

        assertThat(load.getFailures()).isNotEmpty().allMatch(line -> line.contains("SQLException"));
        load.verifyTable();
      }
    }
  }

  @Nested
  @Tag("mysql")
  class OnMySql extends Scenarios {
    OnMySql() {
      super(Database.MYSQL);
    }
  }

  @Nested
  @Tag("mariadb")
  class OnMariaDb extends Scenarios {
    OnMariaDb() {
      super(Database.MARIADB);
    }
  }
}
