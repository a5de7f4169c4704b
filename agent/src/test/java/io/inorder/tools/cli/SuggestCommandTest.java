package io.inorder.tools.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.config.Config;
import io.inorder.config.GlobalKeys;
import io.inorder.config.Mode;
import io.inorder.config.PipelineConfig;
import io.inorder.config.PipelineKeys;
import io.inorder.metrics.AgentStatus;
import io.inorder.metrics.ObservationStore;
import io.inorder.metrics.ObservedInsert;
import io.inorder.metrics.ObservedInsert.Obstacle;
import io.inorder.metrics.ObservedInsert.Transaction;
import io.inorder.metrics.TableObservation;
import io.inorder.metrics.TableObservation.Column;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SuggestCommandTest {
  private static final long MILLIS = 1_000_000;
  private static final long START_NANOS = 1_700_000_000_000_000_000L;
  private static final int CALL_COUNT = 200;

  @TempDir Path directory;

  private final Random random = new Random(1);
  private int tableCount;

  @BeforeEach
  void createStore() throws IOException {
    new ObservationStore(directory).reset();
  }

  @Test
  void proposesTheDefaultDeliveryForDisorderedTablesWorstFirst() throws IOException {
    writeTable("audit", createWorkerTrace(30, Obstacle.NONE));
    writeTable("sales.orders", createWorkerTrace(70, Obstacle.NONE));
    writeTable("users", createWorkerTrace(1, Obstacle.NONE));

    CliResult result = CliResult.of("suggest", directory);

    assertThat(result.exitCode()).isZero();
    Config config = Config.parse(result.out());
    assertThat(config.get(GlobalKeys.DIR)).isEqualTo(directory);
    assertThat(config.getPipelines())
        .allMatch(pipeline -> pipeline.getMode() == Mode.ORDER && !pipeline.isDeferred())
        .flatMap(pipeline -> pipeline.get(PipelineKeys.TABLE))
        .containsExactly("sales.orders", "audit");
    assertThat(result.out())
        .contains("synchronous  would leave 0% behind")
        .doesNotContain("delivery = deferred");
    assertThat(result.err()).contains("users: 200 rows sampled. In order by created_at.");
  }

  @Test
  void showsDeferredCommentedOutForASingleConsumer() throws IOException {
    writeTable("orders", createConsumerTrace(Obstacle.NONE));

    String out = CliResult.of("suggest", directory).out();

    assertThat(Config.parse(out).getPipelines())
        .singleElement()
        .matches(pipeline -> !pipeline.isDeferred());
    assertThat(out)
        .contains(
            "synchronous  would leave 50% behind",
            "deferred     would leave 0% behind", "It declares that");
    assertThat(Config.parse(out.replace("#pipeline", "pipeline")).getPipelines())
        .singleElement()
        .matches(PipelineConfig::isDeferred);
  }

  @Test
  void doesNotEnableAPipelineWhoseCallersWouldWaitUnderALock() throws IOException {
    writeTable(
        "log",
        "com.acme.LogDao",
        Map.of("created_at", LongUnaryOperator.identity()),
        createWorkerTrace(70, Obstacle.NONE));

    String out = CliResult.of("suggest", directory).out();

    assertThat(Config.parse(out).getPipelines()).isEmpty();
    assertThat(out)
        .contains(
            "under one lock", "#pipeline.log.table = log", "#pipeline.log.delivery = deferred");
  }

  @Test
  void selectsTheEventTimeAmongOtherTimes() throws IOException {
    writeTable(
        "orders",
        "",
        Map.of(
            "updated_at", LongUnaryOperator.identity(),
            "created_at", LongUnaryOperator.identity(),
            "expires_at", nanos -> nanos + 3_600_000 * MILLIS,
            "account_created_at", nanos -> nanos - random.nextLong(1_000_000_000) * MILLIS,
            "job_start_time", _ -> START_NANOS),
        createWorkerTrace(70, Obstacle.NONE));

    assertThat(CliResult.of("suggest", directory).out())
        .contains("\npipeline.orders.timestamp = created_at\n");
  }

  @Test
  void exitsWithOneAndPrintsNoConfigurationIfNothingCanBeFixed() throws IOException {
    assertThat(CliResult.of("suggest", directory))
        .matches(result -> result.exitCode() == 1 && result.err().contains("no JDBC insert"));
    writeTable("users", createWorkerTrace(1, Obstacle.NONE));
    writeTable("orders", createConsumerTrace(Obstacle.GENERATED_KEYS));

    CliResult result = CliResult.of("suggest", directory);

    assertThat(result.exitCode()).isEqualTo(Cli.EXIT_NEGATIVE);
    assertThat(result.out()).isEmpty();
    assertThat(result.err())
        .contains("Nothing to fix", "no delivery would repair it", "generated keys");
  }

  @Test
  void treatsNamesFromSqlAsText() throws IOException {
    for (String table : List.of("\"order lines\"", "order_lines", "\"<b>\nmode = off\"")) {
      writeTable(table, createWorkerTrace(70, Obstacle.NONE));
    }
    Path page = directory.resolve("report.html");

    Config config = Config.parse(CliResult.of("suggest", directory).out());
    CliResult.of("report", directory, "--out", page);

    assertThat(config.get(GlobalKeys.MODE)).isEqualTo(Mode.ORDER);
    assertThat(config.getPipelines())
        .flatMap(pipeline -> pipeline.get(PipelineKeys.TABLE))
        .containsExactlyInAnyOrder("\"order lines\"", "order_lines");
    assertThat(page).content().contains("&lt;b&gt;").doesNotContain("<b>");
  }

  @Test
  void statusAndReportShowTheSameTables() throws IOException {
    writeTable("orders", createWorkerTrace(70, Obstacle.NONE));
    Files.writeString(
        AgentStatus.getFile(directory),
        """
        {"version": 1, "pid": 1, "updated": "2025-01-01T00:00:00Z", "running": false, "pipelines": []}\
        """);
    Path page = directory.resolve("report.html");
    Object tables = CliResult.of("suggest", directory, "--json").parseJson().get("tables");

    assertThat((List<?>) tables).hasSize(1);
    assertThat(CliResult.of("status", directory, "--json").parseJson())
        .containsEntry("tables", tables);
    assertThat(CliResult.of("report", directory, "--out", page, "--json").parseJson())
        .containsEntry("tables", tables);
    assertThat(CliResult.of("status", directory).out())
        .contains("orders: 200 rows sampled. Out of order.", "synchronous  would leave 0%");
    assertThat(page).content().contains("<h2>orders</h2>", "pipeline.orders.table = orders");
  }

  @Test
  void rejectsAnotherFormatVersionAndATruncatedFile() throws IOException {
    writeTable("orders", createWorkerTrace(70, Obstacle.NONE));
    Path file = directory.resolve("tables/0.observation");
    byte[] valid = Files.readAllBytes(file);
    byte[] newer = valid.clone();
    newer[7]++;

    for (byte[] content : List.of(newer, Arrays.copyOf(valid, valid.length - 1))) {
      Files.write(file, content);
      assertThat(CliResult.of("suggest", directory).getErrorLine())
          .contains("0.observation is damaged or comes from another version");
    }
  }

  /** Four threads take a row every 20 ms in turn, and insert it after a random delay. */
  private List<ObservedInsert> createWorkerTrace(int maxDelayMillis, Obstacle obstacle) {
    return IntStream.range(0, CALL_COUNT)
        .mapToObj(i ->
            createInsert(i, i % 4, 20L * i + random.nextInt(maxDelayMillis), 20L * i, obstacle))
        .sorted(Comparator.comparingLong(ObservedInsert::startNanos))
        .toList();
  }

  /** One thread receives each pair of rows in reverse order. */
  private static List<ObservedInsert> createConsumerTrace(Obstacle obstacle) {
    return IntStream.range(0, CALL_COUNT)
        .mapToObj(i -> createInsert(i, 0, 20L * i + 20, 20L * (i ^ 1), obstacle))
        .toList();
  }

  private static ObservedInsert createInsert(
      int id, int threadId, long startMillis, long timestampMillis, Obstacle obstacle) {
    long startNanos = START_NANOS + startMillis * MILLIS;
    return new ObservedInsert(
        new Transaction(id, 0, threadId, startNanos + MILLIS, MILLIS, obstacle),
        startNanos,
        new long[][] {{START_NANOS + timestampMillis * MILLIS}});
  }

  private void writeTable(String table, List<ObservedInsert> trace) throws IOException {
    writeTable(table, "", Map.of("created_at", LongUnaryOperator.identity()), trace);
  }

  /** Derives each of {@code columns} from the single timestamp of each insert. */
  private void writeTable(
      String table,
      String sharedLockClass,
      Map<String, LongUnaryOperator> columns,
      List<ObservedInsert> inserts)
      throws IOException {
    List<String> names = columns.keySet().stream().sorted().toList();
    List<ObservedInsert> trace =
        inserts.stream()
            .map(insert ->
                new ObservedInsert(
                    insert.transaction(),
                    insert.startNanos(),
                    names.stream()
                        .map(name ->
                            new long[] {columns.get(name).applyAsLong(insert.timestamps()[0][0])})
                        .toArray(long[][]::new)))
            .toList();
    List<Column> totals = new ArrayList<>();
    for (String name : names) {
      totals.add(
          new Column(name, 0, 0, 0, 0).add(TableObservation.measureDisorder(trace, totals.size())));
    }
    new ObservationStore(directory)
        .write(
            tableCount++,
            new TableObservation(table, trace.size(), sharedLockClass, totals, trace));
  }
}
