package io.inorder.it.clients;

import static io.inorder.metrics.Metric.ADJACENT_REGRESSIONS_OUT;
import static io.inorder.metrics.Metric.BEHIND_MAX_OUT;
import static io.inorder.metrics.Metric.RECORDS_IN;
import static io.inorder.metrics.Metric.RECORDS_OUT;
import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.PrintedRows;
import io.inorder.it.support.ProjectPaths;
import io.inorder.it.support.RowOrder;
import io.inorder.it.support.RunningJvm;
import io.inorder.it.support.StatusReader;
import io.inorder.metrics.PipelineStatus;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** A finished run of an application of the client-apps module, and the rows that it printed. */
record ClientRun(Path directory, RunningJvm app) {
  /** The number of events in a scenario that writes batches. */
  static final int EVENT_COUNT = 600;

  private static final double MIN_DISORDER_FRACTION = 0.01;

  static JvmBuilder createJvm(Path directory, String className) {
    Path target = ProjectPaths.resolveFile("it-tests/client-apps/target");
    return JvmBuilder.main(directory, "io.inorder.clients." + className)
        .classPath(target.resolve("client-apps.jar"), target.resolve("lib").resolve("*"));
  }

  static ClientRun runToCompletion(JvmBuilder jvm) {
    return new ClientRun(jvm.getDirectory(), jvm.run().awaitSuccess());
  }

  /** The runs of one application without and with the agent. */
  record Comparison(ClientRun withoutAgent, ClientRun withAgent) {}

  /** The applications mostly sleep, so both runs are concurrent. Each must use its own store. */
  static Comparison compareRuns(Path directory, String config, Function<Path, JvmBuilder> jvms) {
    JvmBuilder baseline = jvms.apply(directory.resolve("without"));
    JvmBuilder ordering = jvms.apply(directory.resolve("with")).agentWithLongWaits(config);
    try (RunningJvm withoutAgent = baseline.start();
        RunningJvm withAgent = ordering.start()) {
      return new Comparison(
          new ClientRun(baseline.getDirectory(), withoutAgent.awaitSuccess()),
          new ClientRun(ordering.getDirectory(), withAgent.awaitSuccess()));
    }
  }

  /** Asserts that {@code scenarios} together printed each id below {@code eventCount} once. */
  void assertComplete(int eventCount, String... scenarios) {
    assertThat(
            Stream.of(scenarios)
                .flatMap(name -> awaitRows(name).getIds().stream())
                .sorted()
                .toList())
        .containsExactlyElementsOf(LongStream.range(0, eventCount).boxed().toList());
    assertThat(app.getLines())
        .filteredOn(line -> line.matches(".*(WARN inorder|ERROR).*"))
        .isEmpty();
  }

  void assertDisordered(String scenario) {
    RowOrder order = getRowOrder(scenario);
    assertThat((double) order.behindMaxCount() / order.rowCount())
        .as("fraction of rows older than an earlier row in %s", scenario)
        .isGreaterThan(MIN_DISORDER_FRACTION);
  }

  void assertOrdered(String scenario) {
    assertThat(getRowOrder(scenario).behindMaxCount())
        .as(() ->
            "rows older than an earlier row in %s: %s%n%s"
                .formatted(scenario, awaitRows(scenario).formatRegressions(), app.getStderr()))
        .isZero();
  }

  /** Asserts that the metrics of {@code pipeline} equal the totals of the stored rows. */
  void assertStatusMatchesRows(String pipeline, long inputCount, String... scenarios) {
    List<RowOrder> orders = Stream.of(scenarios).map(this::getRowOrder).toList();
    PipelineStatus status = StatusReader.readStatus(directory, pipeline);
    assertThat(
            Stream.of(RECORDS_IN, RECORDS_OUT, ADJACENT_REGRESSIONS_OUT, BEHIND_MAX_OUT)
                .map(metric -> status.get(metric).longValue()))
        .as(
            "records in, records out, adjacent regressions and rows behind the maximum of %s",
            status)
        .containsExactly(
            inputCount,
            orders.stream().mapToLong(RowOrder::rowCount).sum(),
            orders.stream().mapToLong(RowOrder::adjacentRegressions).sum(),
            orders.stream().mapToLong(RowOrder::behindMaxCount).sum());
    assertThat(status.passedThrough()).isEmpty();
  }

  RowOrder getRowOrder(String scenario) {
    return awaitRows(scenario).getOrder();
  }

  private PrintedRows awaitRows(String scenario) {
    return PrintedRows.awaitRows(app, scenario);
  }
}
