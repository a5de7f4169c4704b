package io.inorder.bench.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.bench.InterleavedBenchmark;
import io.inorder.bench.MarkdownTable;
import io.inorder.it.sqlclients.SqlAppJvm;
import io.inorder.it.sqlclients.SqlClient;
import io.inorder.it.sqlclients.SqlLoad;
import io.inorder.it.sqlclients.SqlRun;
import io.inorder.it.support.Database;
import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.ProjectPaths;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Times each JDBC client on a backlog, from the creation of its table until its rows are read back.
 * {@code -Dbench.only} selects {@link SqlClient}s.
 */
class ClientBenchmark {
  private static final int BASE_ROW_COUNT = 3_000;
  private static final String NO_AGENT = "none";
  private static final List<String> DELIVERIES = List.of("synchronous", "deferred");

  /** Log4j inserts under a lock, and needs a writer pipeline. */
  private static final List<String> CLIENTS =
      Stream.of(SqlClient.values())
          .filter(client -> client != SqlClient.LOG4J)
          .map(SqlClient::name)
          .toList();

  /** These take a turn for each whole batch, so overlapping batches stay interleaved. */
  private static final List<SqlClient> UNMERGED_CLIENTS =
      List.of(SqlClient.SPRING_DATA, SqlClient.MYBATIS_PLUS, SqlClient.SPRING_BATCH);

  private record Result(double seconds, long behindCount) {}

  @TempDir Path directory;

  @Test
  void measureClientsOnPostgres() throws Exception {
    var table =
        new MarkdownTable(
            "A backlog into PostgreSQL",
            "Client",
            "Rows",
            "No agent, s",
            "Delivery",
            "Rate, times no agent",
            "Rows behind");
    long mergedBehindCount = 0;
    try (SqlAppJvm plain = startJvm(NO_AGENT);
        SqlAppJvm synchronous = startJvm(DELIVERIES.getFirst());
        SqlAppJvm deferred = startJvm(DELIVERIES.getLast())) {
      for (String name : InterleavedBenchmark.selectCases(CLIENTS)) {
        SqlClient client = SqlClient.valueOf(name);
        List<String> urls = Stream.generate(Database.POSTGRES::createDatabase).limit(3).toList();
        for (int rowCount : new int[] {BASE_ROW_COUNT, 10 * BASE_ROW_COUNT}) {
          var benchmark =
              new InterleavedBenchmark<Result>()
                  .add(NO_AGENT, () -> runClient(plain, client, urls.get(0), rowCount))
                  .add(
                      DELIVERIES.getFirst(),
                      () -> runClient(synchronous, client, urls.get(1), rowCount))
                  .add(
                      DELIVERIES.getLast(),
                      () -> runClient(deferred, client, urls.get(2), rowCount))
                  .warmUp(rowCount == BASE_ROW_COUNT ? 1 : 0)
                  .run(3);
          for (String delivery : DELIVERIES) {
            long behindCount =
                benchmark.getResults(delivery).stream().mapToLong(Result::behindCount).sum();
            mergedBehindCount += UNMERGED_CLIENTS.contains(client) ? 0 : behindCount;
            table.addRow(
                client,
                rowCount,
                benchmark.getSamples(NO_AGENT, Result::seconds).format(2),
                delivery,
                benchmark.getRatio(NO_AGENT, delivery, Result::seconds).formatWithRange(2),
                behindCount);
          }
        }
      }
    } finally {
      table.print();
    }
    assertThat(mergedBehindCount).as("rows behind a newer one, of merged clients").isZero();
  }

  private SqlAppJvm startJvm(String delivery) {
    JvmBuilder jvm = SqlAppJvm.createJvm(directory.resolve(delivery)).fullSpeed();
    if (!delivery.equals(NO_AGENT)) {
      jvm.agent(
          ProjectPaths.readRecipe("sql-enqueue")
              + "dir = inorder-data\npipeline.events.delivery = "
              + delivery);
    }
    return new SqlAppJvm(jvm);
  }

  private static Result runClient(SqlAppJvm jvm, SqlClient client, String url, int rowCount) {
    String options = client == SqlClient.SINGLE_ROW ? " --workers 8 --batch-size 1" : "";
    var load = new SqlLoad("backlog", rowCount, "--rate 1000000 --lookup-millis 0" + options);
    long startNanos = System.nanoTime();
    SqlRun run = jvm.runLoad(client, url, "events", load);
    double seconds = (System.nanoTime() - startNanos) / 1e9;
    return new Result(seconds, run.assertComplete().stored().getOrder().behindMaxCount());
  }
}
