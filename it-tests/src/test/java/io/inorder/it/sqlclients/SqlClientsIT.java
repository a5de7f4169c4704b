package io.inorder.it.sqlclients;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

import io.inorder.it.sqlclients.SqlClient.Execution;
import io.inorder.it.support.Database;
import io.inorder.it.support.Polling;
import io.inorder.it.support.ProjectPaths;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.FieldSource;

/**
 * Runs each JDBC client without the agent, with its recipe, and with {@code enqueue}, under
 * synchronous delivery. All tests share one JVM per configuration.
 */
@Order(1)
class SqlClientsIT {
  private static final double MAX_LATE_FRACTION = 0.005;
  private static final String SHARED_TABLE = "events";

  static final List<SqlClient> FAST_CLIENTS =
      List.of(
          SqlClient.BATCH_LOOP,
          SqlClient.CALLER_TRANSACTION,
          SqlClient.SINGLE_ROW,
          SqlClient.MYBATIS_FOREACH);

  /**
   * Each client has its own database, because what the agent learns about a table, such as the
   * number of its callers, would be wrong for the next client.
   */
  private static final Map<List<Object>, String> URL_BY_RUN = new ConcurrentHashMap<>();

  private static SqlAppJvm withoutAgent;
  private static SqlAppJvm withRecipes;
  private static SqlAppJvm withEnqueue;
  private static SqlAppJvm withWriter;

  @BeforeAll
  static void startJvms(@TempDir Path directory) {
    withoutAgent = new SqlAppJvm(SqlAppJvm.createJvm(directory.resolve("without-agent")));
    withRecipes = SqlClient.startWithAllRecipes(directory.resolve("recipes"));
    withEnqueue =
        startWithAgent(directory.resolve("enqueue"), ProjectPaths.readRecipe("sql-enqueue"));
    withWriter = startWithAgent(directory.resolve("writer"), ProjectPaths.readRecipe("sql-writer"));
  }

  @AfterAll
  static void stopJvms() {
    Stream.of(withoutAgent, withRecipes, withEnqueue, withWriter).forEach(SqlAppJvm::close);
  }

  @ParameterizedTest
  @FieldSource("FAST_CLIENTS")
  void ordersClientOnH2(SqlClient client) {
    assertOrderedOnlyWithAgent(client, Database.H2);
  }

  @ParameterizedTest
  @EnumSource
  @Tag("long")
  void ordersEveryClientOnH2(SqlClient client) {
    assertOrderedOnlyWithAgent(client, Database.H2);
  }

  @ParameterizedTest
  @EnumSource
  @Tag("postgres")
  void ordersClientOnPostgres(SqlClient client) {
    assertOrderedOnlyWithAgent(client, Database.POSTGRES);
  }

  @ParameterizedTest
  @FieldSource("FAST_CLIENTS")
  @Tag("mysql")
  @Tag("long")
  void ordersClientOnMySql(SqlClient client) {
    assertOrderedOnlyWithAgent(client, Database.MYSQL);
  }

  @ParameterizedTest
  @FieldSource("FAST_CLIENTS")
  @Tag("mariadb")
  @Tag("long")
  void ordersClientOnMariaDb(SqlClient client) {
    assertOrderedOnlyWithAgent(client, Database.MARIADB);
  }

  /**
   * The fraction depends on when groups end, so it needs many rows. At that length, a server's
   * commits could overload a slow machine.
   */
  @ParameterizedTest
  @EnumSource(names = {"BATCH_LOOP", "SINGLE_ROW", "HIBERNATE", "LOG4J"})
  @Tag("long")
  void storesMostLateEventsInOrder(SqlClient client) {
    SqlLoad base = selectLoads(client).getFirst();
    SqlLoad load = base.withRowCount(10 * base.rowCount());
    runLoad(withRecipes, client, Database.H2, client.getRecipeTable(), load)
        .assertBehindFractionAtMost(MAX_LATE_FRACTION);
    if (client.execution != Execution.LOCKED_ROWS) {
      runLoad(withEnqueue, client, Database.H2, SHARED_TABLE, load)
          .assertBehindFractionAtMost(MAX_LATE_FRACTION);
    }
  }

  private static SqlAppJvm startWithAgent(Path directory, String config) {
    return new SqlAppJvm(SqlAppJvm.createJvm(directory).agentWithLongWaits(config));
  }

  private static void assertOrderedOnlyWithAgent(SqlClient client, Database database) {
    List<Runnable> checks = new ArrayList<>();
    checks.add(() -> assertDisorderedWithoutAgent(client, database));
    checks.add(() -> assertOrdered(withRecipes, client, database, client.getRecipeTable()));
    if (client.execution != Execution.LOCKED_ROWS) {
      checks.add(() -> assertOrdered(withEnqueue, client, database, SHARED_TABLE));
    }
    if (client == SqlClient.JDBC_TEMPLATE || client == SqlClient.CALLER_TRANSACTION) {
      checks.add(() -> assertOrdered(withWriter, client, database, SHARED_TABLE));
    }
    // The JVMs are mostly idle, so they run concurrently.
    try (var executor = Executors.newCachedThreadPool()) {
      List<? extends Future<?>> results = checks.stream().map(executor::submit).toList();
      assertAll(results.stream().map(result -> result::get));
    }
  }

  private static void assertDisorderedWithoutAgent(SqlClient client, Database database) {
    for (SqlLoad load : selectLoads(client)) {

      SqlRun run = runLoad(withoutAgent, client, database, SHARED_TABLE, load).assertDisordered();
      if (isInterleaved(client, load)) {
        assertThat(run.hasOrderedBatches()).as("batch order of %s", run.description()).isFalse();
      }
      if (client == SqlClient.CALLER_TRANSACTION && run.findMissedIds().isEmpty()) {
        // A miss needs a poll between two commits, so it does not occur in every run.
        Polling.await("a row that the poller misses without the agent")
            .until(() ->
                !runLoad(withoutAgent, client, database, SHARED_TABLE, load)
                    .findMissedIds()
                    .isEmpty());
      }
    }
  }

  private static void assertOrdered(
      SqlAppJvm jvm, SqlClient client, Database database, String table) {
    if (client.execution == Execution.REAL_CHUNKS) {
      // The first transactions are captured, and take their turns under the step's semaphore.
      runLoad(jvm, client, database, table, SqlLoad.OVERLAPPING.withRowCount(200))
          .assertPollerMissedNoRow();
    }
    for (SqlLoad load : selectLoads(client)) {
      // Each chunk is written by a new thread, which waits for the whole window.
      int rowCount = client.execution == Execution.REAL_CHUNKS ? 600 : load.rowCount();
      SqlRun run =
          runLoad(jvm, client, database, table, load.withRowCount(rowCount))
              .assertPollerMissedNoRow();
      if (isInterleaved(client, load)) {
        assertThat(run.hasOrderedBatches())
            .as("batch order (%s) of %s", run.stored().formatRegressions(), run.description())
            .isTrue();
      } else {
        run.assertOnlyLateEventsAreBehind();
      }
    }
  }

  /** Overlapping batches that execute for real can be ordered only as whole batches. */
  private static boolean isInterleaved(SqlClient client, SqlLoad load) {
    return load.equals(SqlLoad.OVERLAPPING) && client.execution != Execution.MERGED_BATCHES;
  }

  private static List<SqlLoad> selectLoads(SqlClient client) {
    return switch (client.execution) {
      case MERGED_BATCHES -> List.of(SqlLoad.OVERLAPPING.withLateEvents());
      case MERGED_ROWS, LOCKED_ROWS -> List.of(SqlLoad.SINGLE_ROWS.withLateEvents());
      case REAL_BATCHES -> List.of(SqlLoad.CONSECUTIVE, SqlLoad.OVERLAPPING);
      case REAL_CHUNKS -> List.of(SqlLoad.OVERLAPPING);
    };
  }

  private static SqlRun runLoad(
      SqlAppJvm jvm, SqlClient client, Database database, String table, SqlLoad load) {
    String url =
        URL_BY_RUN.computeIfAbsent(List.of(jvm, database, client), _ -> database.createDatabase());
    return jvm.runLoad(client, url, table, load).assertComplete();
  }
}
