package io.inorder.it.sqlclients;

import static io.inorder.it.discovery.Suggestion.getBehindFraction;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.inorder.it.discovery.Suggestion;
import io.inorder.it.support.Database;
import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.PrintedRows;
import io.inorder.it.support.RowOrder;
import io.inorder.it.support.RunningJvm;
import java.io.IOException;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs JDBC clients under the agent with no file, and again with the unedited output of {@code
 * suggest}.
 */
class SqlSuggestionsIT {
  @TempDir Path directory;

  @TestFactory
  Stream<DynamicTest> ordersSomeClients() throws IOException {
    return compareRuns(
        Database.H2, List.of(SqlClient.JDBC_TEMPLATE, SqlClient.SINGLE_ROW, SqlClient.LOG4J));
  }

  @TestFactory
  @Tag("long")
  Stream<DynamicTest> ordersAllClients() throws IOException {
    return compareRuns(Database.POSTGRES, List.of(SqlClient.values()));
  }

  private Stream<DynamicTest> compareRuns(Database database, List<SqlClient> clients)
      throws IOException {
    JvmBuilder jvm = SqlAppJvm.createJvm(directory).agentWithoutFile();
    Map<SqlClient, RowOrder> before = runClients(jvm, database, clients);
    Suggestion suggestion = Suggestion.create(directory);
    Map<SqlClient, RowOrder> after =
        runClients(jvm.agentWithLongWaits(suggestion.config()), database, clients);
    return clients.stream()
        .map(client ->
            dynamicTest(
                client.getCommandName(),
                () -> {
                  suggestion.printComparison(
                      client.getCommandName(),
                      getTable(client),
                      before.get(client),
                      after.get(client));
                  assertThat(getBehindFraction(before.get(client))).isGreaterThan(0.05);
                  if (client.execution == SqlClient.Execution.REAL_CHUNKS) {
                    assertThat(
                            suggestion
                                .getReplay(getTable(client))
                                .synchronous()
                                .behindMaxFraction())
                        .as("predicted for interleaved chunks")
                        .isGreaterThan(0.05);
                  } else {
                    assertThat(getBehindFraction(after.get(client)))
                        .as(suggestion.config())
                        .isLessThanOrEqualTo(0.005);
                  }
                }));
  }

  private static Map<SqlClient, RowOrder> runClients(
      JvmBuilder jvm, Database database, List<SqlClient> clients) {
    String url = database.createDatabase();
    Map<SqlClient, RowOrder> orders = new EnumMap<>(SqlClient.class);
    try (RunningJvm app = jvm.start()) {
      for (SqlClient client : clients) {
        SqlLoad load =
            switch (client.execution) {
              case MERGED_BATCHES, REAL_CHUNKS -> SqlLoad.OVERLAPPING;
              case MERGED_ROWS, LOCKED_ROWS -> SqlLoad.SINGLE_ROWS;
              case REAL_BATCHES -> SqlLoad.CONSECUTIVE;
            };
        String table = getTable(client);
        app.send(
            "%s --label %s --pool %s --url %s --table %s --rows %d %s"
                .formatted(
                    client.getCommandName(),
                    table,
                    client.pool,
                    url,
                    table,
                    load.rowCount(),
                    load.options()));
        assertThat(app.awaitLine("finished " + table + " ")).as(app::getStderr).endsWith(" 0");
        RowOrder order = PrintedRows.awaitRows(app, table + " ").getOrder();
        assertThat(order.rowCount()).isEqualTo(load.rowCount());
        orders.put(client, order);
      }
      app.closeInput();
      app.awaitSuccess();
    }
    return orders;
  }

  private static String getTable(SqlClient client) {
    return client.name().toLowerCase(Locale.ROOT);
  }
}
