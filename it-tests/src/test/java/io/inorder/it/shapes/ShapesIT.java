package io.inorder.it.shapes;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.config.Config;
import io.inorder.config.Mode;
import io.inorder.config.PipelineConfig;
import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.ProjectPaths;
import io.inorder.it.support.RunningJvm;
import io.inorder.it.support.StatusReader;
import io.inorder.it.support.TestConfigs;
import io.inorder.metrics.Metric;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs one pipeline per writer signature, all in one JVM, without and with the agent. */
class ShapesIT {
  private static final String STORES = Stores.class.getName();
  private static final List<Integer> CALL_ORDER =
      ShapesApp.BATCHES.stream().flatMap(List::stream).toList();
  private static final List<Integer> IN_ORDER =
      IntStream.range(0, ShapesApp.RECORD_COUNT).boxed().toList();

  /**
   * The application waits for these rows, so they are not written by a drain. The wait would take
   * max-window (10 minutes) if a converted record did not match its enqueued request.
   */
  private static final String ENQUEUE_PIPELINES =
      createPipelineConfig(
              "converted", "converted", "enqueue = " + STORES + "#accept", "max-window = 10m")
          + createPipelineConfig(
              "filtered", "filtered", "enqueue = " + STORES + "#submit", "max-window = 3s");

  private static final String CONFIG =
      ENQUEUE_PIPELINES
          + withLongWindows(
              String.join(
                  "\n",
                  createPipelineConfig("static", "statically"),
                  createPipelineConfig("private", "privately"),
                  createPipelineConfig("collection", "collection"),
                  createPipelineConfig("iterable", "iterable"),
                  createPipelineConfig("set", "set"),
                  createPipelineConfig("array", "array"),
                  createPipelineConfig("varargs", "varargs(Event...)"),
                  createPipelineConfig("one", "one"),
                  createPipelineConfig("further", "further"),
                  createPipelineConfig("parameters", "parameters", "records = rows"),
                  createPipelineConfig("separate", "separate"),
                  createPipelineConfig("count", "count"),
                  createPipelineConfig("counts", "counts"),
                  createPipelineConfig("literal", "literal", "result = OK"),
                  createPipelineConfig("factory", "factory", "result = java.util.List#of()"),
                  createPipelineConfig("tenants", "forTenant", "carry = " + STORES + "#TENANT"),
                  createPipelineConfig("times", "anyTime"),
                  createPipelineConfig("maps", "maps").replace("= time", "= meta.@timestamp"),
                  ProjectPaths.readRecipe("shape-wrapper"),
                  ProjectPaths.readRecipe("shape-json-payload"),
                  ProjectPaths.readRecipe("shape-text-timestamps"),
                  ProjectPaths.readRecipe("shape-failure-as-a-value"),
                  ProjectPaths.readRecipe("shape-own-way-to-close"),
                  ProjectPaths.readRecipe("shape-many-instances"),
                  ProjectPaths.readRecipe("shape-generated-keys"),
                  ProjectPaths.readRecipe("rollout-parallel-writes")));

  @TempDir static Path directory;
  private static RunningJvm baseline;
  private static RunningJvm ordered;

  @BeforeAll
  static void runApplications() {
    baseline = createJvm(directory.resolve("without"), CONFIG).run().awaitSuccess();
    ordered = createJvm(directory, CONFIG).agent(TestConfigs.deferAll(CONFIG)).run().awaitSuccess();
  }

  static Stream<String> orderingPipelines() {
    return Config.parse(CONFIG).getPipelines().stream()
        .filter(each -> each.getMode() == Mode.ORDER)
        .map(PipelineConfig::getName);
  }

  /** A destination is a receiver, table, tenant, key or timestamp type. */
  @ParameterizedTest
  @MethodSource("orderingPipelines")
  void ordersRowsPerDestination(String pipeline) {
    Map<String, List<Integer>> disordered = groupNumbersByDestination(baseline, pipeline);

    assertThat(disordered.values()).containsOnly(CALL_ORDER);
    assertThat(groupNumbersByDestination(ordered, pipeline))
        .as(ordered.getStderr())
        .containsOnlyKeys(disordered.keySet())
        .allSatisfy(
            (destination, numbers) -> assertThat(numbers).as(destination).isEqualTo(IN_ORDER));
    assertThat(StatusReader.readStatus(directory, pipeline).passedThrough()).isEmpty();
  }

  @Test
  void readsEveryTimestampType() {
    assertThat(groupNumbersByDestination(ordered, "times"))
        .containsOnlyKeys(ShapesApp.TIME_TYPES.keySet());
    assertThat(StatusReader.readStatus(directory, "times").get(Metric.LATE_RECORDS).longValue())
        .isZero();
  }

  @Test
  void countsFailureReportedAsReturnValue() {
    assertThat(
            StatusReader.readStatus(directory, "receipts").get(Metric.WRITE_FAILURES).longValue())
        .isOne();
    assertThat(ordered.getStderr().lines())
        .filteredOn(line -> !line.contains(" INFO "))
        .allMatch(line -> line.contains("receipts"));
  }

  @Test
  void writesLanesConcurrently() {
    assertThat(ordered.findLines("CONCURRENT")).containsOnly("CONCURRENT true");
  }

  /** The application checks that each key is returned at its record's index. */
  @Test
  void sortsEachBatchOnCallerThreadInSortMode() {
    assertThat(groupNumbersByDestination(baseline, "keyed").values()).containsExactly(CALL_ORDER);
    assertThat(groupNumbersByDestination(ordered, "keyed").values())
        .containsExactly(List.of(0, 1, 5, 7, 2, 4, 9, 3, 8, 6));
    assertThat(parseRows(ordered, "keyed")).noneMatch(Row::deferred);
  }

  @Test
  void passesCheckCommand() {
    JvmBuilder.cli(
            directory,
            "check",
            JvmBuilder.CONFIG_FILE,
            JvmBuilder.getCodeSource(Stores.class).toString())
        .run()
        .awaitSuccess();
  }

  @ParameterizedTest
  @EnumSource(names = {"ORDER", "OBSERVE"})
  void appliesRolloutPerInstance(Mode mode, @TempDir Path instancesDirectory) {
    String recipe = withLongWindows(ProjectPaths.readRecipe("rollout-half-the-fleet"));
    Path instance =
        IntStream.range(0, 100)
            .mapToObj(number -> instancesDirectory.resolve("instance-" + number))
            .filter(each ->
                Config.parse(recipe + "dir = " + each.resolve("inorder-data"))
                        .getPipelines()
                        .get(0)
                        .getMode()
                    == mode)
            .findFirst()
            .orElseThrow();

    RunningJvm app =
        createJvm(instance, recipe)
            .agent(TestConfigs.deferAll(recipe))
            .property("inorder.dir", instance.resolve("inorder-data"))
            .run()
            .awaitSuccess();

    assertThat(groupNumbersByDestination(app, "gradual").values())
        .containsExactly(mode == Mode.ORDER ? IN_ORDER : CALL_ORDER);
    assertThat(StatusReader.readStatus(instance, "gradual").get(Metric.BEHIND_MAX_IN).longValue())
        .isPositive();
  }

  private static JvmBuilder createJvm(Path directory, String config) {
    return JvmBuilder.main(directory, ShapesApp.class)
        .property("user.timezone", "UTC")
        .args(getPipelineNames(config).toArray(String[]::new));
  }

  private static String createPipelineConfig(String name, String writer, String... settings) {
    return TestConfigs.createPipeline(name, Stores.class, writer, settings);
  }

  /** Adds a window that only a drain ends. The first call waits for max-window only. */
  private static String withLongWindows(String config) {
    return config
        + getPipelineNames(config)
            .map("pipeline.%1$s.window = 10m\npipeline.%1$s.max-window = 10ms\n"::formatted)
            .collect(joining());
  }

  private static Stream<String> getPipelineNames(String config) {
    return Config.parse(config).getPipelines().stream().map(PipelineConfig::getName);
  }

  private static Map<String, List<Integer>> groupNumbersByDestination(
      RunningJvm app, String pipeline) {
    return parseRows(app, pipeline)
        .collect(groupingBy(Row::destination, mapping(Row::number, toList())));
  }

  private static Stream<Row> parseRows(RunningJvm app, String pipeline) {
    return app.getStdout()
        .lines()
        .filter(line -> line.startsWith(Row.LINE_PREFIX))
        .map(Row::parse)
        .filter(row -> row.pipeline().equals(pipeline));
  }
}
