package io.inorder.bench.jdbc;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.bench.InterleavedBenchmark;
import io.inorder.bench.MarkdownTable;
import io.inorder.it.support.Database;
import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.Postgres;
import io.inorder.it.support.ScriptedAppDriver;
import io.inorder.sample.Reading;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Compares an application with and without {@code table} pipelines. Both JVMs stay up, so that they
 * are measured warm. {@code -Dbench.only} selects {@link Workload}s, and {@code -Dbench.variants}
 * lists {@link Variant}s.
 */
class TableBenchmark {
  private static final int RUN_MILLIS = Integer.getInteger("bench.millis", 700);
  private static final int WARM_UP_MILLIS = Integer.getInteger("bench.warmup-millis", 30_000);
  private static final String PLAIN = Variant.NO_AGENT.name();
  private static final List<Variant> VARIANTS =
      Stream.of(Variant.values())
          .filter(variant ->
              variant == Variant.NO_AGENT
                  || System.getProperty("bench.variants") == null
                  || List.of(System.getProperty("bench.variants").split(",", -1))
                      .contains(variant.name()))
          .toList();

  /** {@code value} is rows/s, or the CPU time of a statement on another table. */
  private record Result(
      double value, long behindCount, double applicationCpu, double databaseCpu) {}

  private final List<String> disorderedRuns = new ArrayList<>();

  @TempDir Path directory;

  @Test
  void measurePostgres() throws Exception {
    try (Postgres server = Postgres.create()) {
      server.execute("alter system set max_connections = 2000");
      server.stop();
      server.start();
      try (var relay = new DelayingRelay(server.getUrl())) {
        measureWorkloads(server.getUrl(), relay.getUrl(), "&reWriteBatchedInserts=true", ".*");
      }
    }
  }

  @Test
  void measureMySql() throws Exception {
    measureBatches(Database.MYSQL, "&rewriteBatchedStatements=true");
  }

  @Test
  void measureMariaDb() throws Exception {
    measureBatches(Database.MARIADB, "&useBulkStmts=true");
  }

  @Test
  void measureH2() throws Exception {
    measureBatches(Database.H2, "");
  }

  private void measureBatches(Database database, String rewriting) throws Exception {
    String url = database.createDatabase();
    measureWorkloads(url, url, rewriting, "BATCH.*");
  }

  private void measureWorkloads(String url, String delayedUrl, String rewriting, String regex)
      throws Exception {
    List<Workload> workloads =
        InterleavedBenchmark.selectCases(
                Stream.of(Workload.values())
                    .map(Workload::name)
                    .filter(name -> name.matches(regex))
                    .toList())
            .stream()
            .map(Workload::valueOf)
            .toList();
    Database database = Database.forUrl(url);
    var table =
        new MarkdownTable(
            "Inserts into " + database,
            "Workload",
            "Variant",
            "Rows/s",
            "Times no agent",
            "Times baseline",
            "Rows behind");
    var cpuTable =
        new MarkdownTable(
            "CPU at a paced load",
            "Workload",
            "Variant",
            "Application, ns a row",
            "Database, ns a row",
            "Application, times no agent",
            "Both, times no agent");
    try (var plain = new ScriptedAppDriver(createJvm(database));
        var agent = new ScriptedAppDriver(createJvm(database).agent(createConfig(workloads)))) {
      var runner = new Runner(plain, agent, url, delayedUrl, rewriting);
      runner.warmUp(workloads);
      for (Workload workload : workloads) {
        var benchmark = new InterleavedBenchmark<Result>();
        for (Variant variant : listVariants(workload)) {
          // A buffered run lasts until its last row is stored, and must be long against the window.
          int millis = RUN_MILLIS * (workload.isPaced() ? 4 : variant == Variant.DEFERRED ? 3 : 1);
          benchmark.add(
              variant.name(),
              () -> runner.runInserts(workload, variant, millis, workload.isPaced()));
        }
        addRows(workload, benchmark.run(3), table, cpuTable);
      }
      agent.app.findLines("WARN").stream()
          .filter(line -> !line.contains("never matched"))
          .limit(10)
          .forEach(System.out::println);
    } finally {
      table.print();
      if (workloads.stream().anyMatch(Workload::isPaced)) {
        cpuTable.print();
      }
    }
    assertThat(disorderedRuns).as("ordered variants with rows behind a newer one").isEmpty();
  }

  private static List<Variant> listVariants(Workload workload) {
    boolean isPlain = workload.name().startsWith("BATCH");
    return VARIANTS.stream()
        .filter(variant -> isPlain || variant == Variant.NO_AGENT || variant.pipelineName != null)
        .toList();
  }

  private void addRows(
      Workload workload,
      InterleavedBenchmark<Result> benchmark,
      MarkdownTable table,
      MarkdownTable cpuTable) {
    String baseline = Variant.BASELINE.name();
    ToDoubleFunction<Result> totalCpu = result -> result.applicationCpu + result.databaseCpu;
    for (String name : benchmark.getNames()) {
      long behindCount = benchmark.getResults(name).stream().mapToLong(Result::behindCount).sum();
      if (behindCount > 0 && Variant.valueOf(name).isOrdered()) {
        disorderedRuns.add(workload + " " + name);
      }
      table.addRow(
          workload,
          name,
          benchmark.getSamples(name, Result::value).format(0),
          benchmark.getRatio(name, PLAIN, Result::value).formatWithRange(2),
          benchmark.getNames().contains(baseline)
              ? benchmark.getRatio(name, baseline, Result::value).formatWithRange(2)
              : "",
          behindCount);
      if (workload.isPaced()) {
        cpuTable.addRow(
            workload,
            name,
            benchmark.getSamples(name, Result::applicationCpu).format(0),
            benchmark.getSamples(name, Result::databaseCpu).format(0),
            benchmark.getRatio(name, PLAIN, Result::applicationCpu).formatWithRange(2),
            benchmark.getRatio(name, PLAIN, totalCpu).formatWithRange(2));
      }
    }
  }

  private record Runner(
      ScriptedAppDriver plain,
      ScriptedAppDriver agent,
      String url,
      String delayedUrl,
      String rewriting) {
    /**
     * Runs every variant at least once, and until the JIT compiler has had several seconds. A paced
     * load alone would take minutes to reach its thresholds.
     */
    void warmUp(List<Workload> workloads) {
      long startNanos = System.nanoTime();
      for (int round = 0;
          round == 0 || System.nanoTime() - startNanos < WARM_UP_MILLIS * 1_000_000L;
          round++) {
        for (Workload workload : workloads) {
          for (Variant variant : listVariants(workload)) {
            if (variant.pipelineName != null || round % 3 != 1) {
              runInserts(
                  workload,
                  variant,
                  RUN_MILLIS / (variant.pipelineName == null ? 2 : 1),
                  workload.isPaced() && round % 3 == 2);
            }
          }
        }
      }
      System.out.println("The warm-up has ended");
    }

    Result runInserts(Workload workload, Variant variant, int millis, boolean isPaced) {
      return runScenario(
          variant.pipelineName == null ? plain : agent,
          "insertOrders",
          (workload.isDelayed() ? delayedUrl : url)
              + (variant == Variant.REWRITING ? rewriting : ""),
          workload.name(),
          variant.name(),
          Integer.toString(millis),
          Boolean.toString(isPaced));
    }
  }

  @Test
  void measureOtherTables() throws Exception {
    var table =
        new MarkdownTable(
            "Client CPU for a statement on another table",
            "Database",
            "No agent, ns",
            "Times no agent");
    String config = "mode = order\n" + formatPipeline(Variant.TABLE, List.of(Workload.BATCH_1));
    for (Database database : List.of(Database.POSTGRES, Database.H2)) {
      String url = database.createDatabase();
      try (var plain = new ScriptedAppDriver(createJvm(database));
          var agent = new ScriptedAppDriver(createJvm(database).agent(config))) {
        plain.runScenario(InsertLoad.class, "createTable", url, "others1");
        agent.runScenario(InsertLoad.class, "createTable", url, "others2");
        var benchmark =
            new InterleavedBenchmark<Result>()
                .add(PLAIN, () -> runScenario(plain, "useOtherTable", url, "others1"))
                .add("table", () -> runScenario(agent, "useOtherTable", url, "others2"))
                .warmUp(30)
                .run(60);
        table.addRow(
            database,
            benchmark.getSamples(PLAIN, Result::value).format(0),
            benchmark.getRatio("table", PLAIN, Result::value).formatWithQuartiles(3));
      }
    }
    table.print();
  }

  private static String createConfig(List<Workload> workloads) {
    return """
    mode = order
    dir = inorder-data
    pipeline.queued.enqueue = io.inorder.bench.jdbc.InsertLoad#enqueueOrder
    pipeline.deferred.enqueue = io.inorder.bench.jdbc.InsertLoad#enqueueDeferredOrder
    pipeline.deferred.delivery = deferred
    """
        + Stream.of(Variant.values())
            .filter(variant -> variant.pipelineName != null)
            .map(variant -> formatPipeline(variant, workloads))
            .collect(joining());
  }

  private static String formatPipeline(Variant variant, List<Workload> workloads) {
    String tables =
        workloads.stream()
            .flatMap(workload -> variant.listTables(workload).stream())
            .collect(joining(", "));
    return "pipeline.%s.table = %s\npipeline.%s.timestamp = created_at\n"
        .formatted(variant.pipelineName, tables, variant.pipelineName);
  }

  private JvmBuilder createJvm(Database database) {
    return ScriptedAppDriver.createScenarioJvm(directory)
        .librariesOf(database.getDriverClass(), Reading.class)
        .fullSpeed()
        .heap(database == Database.H2 ? "2g" : "512m");
  }

  private static Result runScenario(ScriptedAppDriver driver, String method, String... arguments) {
    String[] fields =
        driver.runScenario(InsertLoad.class, method, arguments).stream()
            .filter(line -> line.startsWith("RESULT "))
            .findFirst()
            .orElseThrow()
            .split(" ", -1);
    return new Result(
        Double.parseDouble(fields[1]),
        Long.parseLong(fields[2]),
        Double.parseDouble(fields[3]),
        Double.parseDouble(fields[4]));
  }
}
