package io.inorder.it.sqlclients;

import io.inorder.it.support.Database;
import io.inorder.it.support.ProjectPaths;
import io.inorder.it.support.TestConfigs;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Under deferred delivery, each client whose inserts can be captured stores no row behind a newer
 * one, although events are enqueued late. {@link SqlClientsIT} shows the disorder without the
 * agent.
 */
@Tag("long")
class DeferredSqlClientsIT {
  private static SqlAppJvm jvm;

  @BeforeAll
  static void startJvm(@TempDir Path directory) {
    String config =
        ProjectPaths.readRecipe("sql-enqueue")
            + "dir = inorder-data\n"
            + TestConfigs.formatSettings("events", "delivery = deferred");
    jvm = new SqlAppJvm(SqlAppJvm.createJvm(directory).agent(config));
  }

  @AfterAll
  static void stopJvm() {
    jvm.close();
  }

  static Stream<SqlClient> selectClients() {
    return Stream.of(SqlClient.values())
        .filter(client ->
            client.execution == SqlClient.Execution.MERGED_BATCHES
                || client.execution == SqlClient.Execution.MERGED_ROWS);
  }

  @ParameterizedTest
  @MethodSource("selectClients")
  @Tag("postgres")
  void ordersClientOnPostgres(SqlClient client) {
    SqlLoad load =
        client.execution == SqlClient.Execution.MERGED_ROWS
            ? SqlLoad.SINGLE_ROWS
            : SqlLoad.OVERLAPPING;

    jvm.runLoad(client, Database.POSTGRES.createDatabase(), "events", load.withLateEvents())
        .assertComplete()
        .assertPollerMissedNoRow()
        .assertBehindFractionAtMost(0);
  }
}
