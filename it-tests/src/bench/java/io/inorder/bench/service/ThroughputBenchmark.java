package io.inorder.bench.service;

import static io.inorder.bench.service.SampleRun.NO_AGENT;
import static io.inorder.bench.service.SampleRun.PROGRESS;
import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.bench.InterleavedBenchmark;
import io.inorder.bench.MarkdownTable;
import io.inorder.bench.Samples;
import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.Postgres;
import io.inorder.it.support.RowOrder;
import io.inorder.it.support.RunningJvm;
import io.inorder.sample.ResultMetric;
import io.inorder.sample.RunResult;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The sample service's throughput into PostgreSQL, and its CPU, without and with the agent. */
class ThroughputBenchmark {
  private static final String DEVICE_REGRESSIONS_SQL =
      """
      SELECT count(*) FROM (
        SELECT taken_at, lag(taken_at) OVER (PARTITION BY device ORDER BY arrival) AS previous
        FROM sample_readings) AS pairs
      WHERE taken_at < previous
      """;

  private static final int SLICE_SECONDS = 8;
  private static final Duration TIMEOUT = Duration.ofMinutes(5);

  private enum Order {
    NONE,
    BY_DEVICE,
    TOTAL
  }

  /** {@code steadyRate} covers the second half of the run. */
  private record Run(double rate, double steadyRate) {}

  @TempDir Path directory;
  @AutoClose final Postgres postgres = Postgres.create();

  /**
   * Runs each mode concurrently with a service without the agent, since run-to-run variance exceeds
   * the measured difference. Mode {@code none} shows the remaining noise.
   */
  @Test
  void paced() throws Exception {
    int seconds = Integer.getInteger("bench.seconds", 120);
    var table =
        new MarkdownTable(
            "PostgreSQL at 26,000 rows/s offered",
            "Mode",
            "Rows/s",
            "Over no agent",
            "CPU without the agent, ms/s",
            "Warm CPU over that",
            "CPU of the whole run over that");
    for (String mode :
        InterleavedBenchmark.selectCases(List.of(NO_AGENT, "off", "observe", "order"))) {
      JvmBuilder withoutAgent = createFixedRateJvm(NO_AGENT, "no_agent", seconds);
      JvmBuilder other = createFixedRateJvm(mode, "other", seconds).args("--seed=2");
      try (RunningJvm first = withoutAgent.start();
          RunningJvm second = other.start()) {
        TimeUnit.SECONDS.sleep(seconds * 2L / 3);
        List<Samples> cpu = sampleCpuUsage(seconds / 3 / SLICE_SECONDS - 1, first, second);
        RunResult without = SampleRun.awaitResult(withoutAgent, first.withTimeout(TIMEOUT));
        RunResult with = SampleRun.awaitResult(other, second.withTimeout(TIMEOUT));
        SampleRun.assertOrder(without, false, first);
        SampleRun.assertOrder(with, mode.equals("order"), second);
        table.addRow(
            mode,
            Samples.formatNumber(with.get(ResultMetric.ROWS_PER_SECOND), 0),
            Samples.formatNumber(
                with.get(ResultMetric.ROWS_PER_SECOND) / without.get(ResultMetric.ROWS_PER_SECOND),
                3),
            cpu.get(0).format(0),
            cpu.get(1).divideBy(cpu.get(0)).formatWithRange(2),
            Samples.formatNumber(
                with.get(ResultMetric.CPU_SECONDS) / without.get(ResultMetric.CPU_SECONDS), 2));
      }
    }
    table.print();
  }

  private JvmBuilder createFixedRateJvm(String mode, String table, int seconds) throws Exception {
    return createServiceJvm(mode)
        .args("--rate=26000", "--table=" + table, "--duration=" + seconds + "s");
  }

  /**
   * Returns each JVM's CPU milliseconds per second in each of the next {@code slices} intervals.
   */
  private static List<Samples> sampleCpuUsage(int slices, RunningJvm... jvms)
      throws InterruptedException {
    double[][] millis = new double[jvms.length][slices];
    for (int slice = 0; slice < slices; slice++) {
      List<Duration> before = Stream.of(jvms).map(RunningJvm::getCpuTime).toList();
      TimeUnit.SECONDS.sleep(SLICE_SECONDS);
      for (int i = 0; i < jvms.length; i++) {
        millis[i][slice] =
            (double) jvms[i].getCpuTime().minus(before.get(i)).toMillis() / SLICE_SECONDS;
      }
    }
    return Stream.of(millis).map(Samples::new).toList();
  }

  @Test
  void saturated() throws Exception {
    var benchmark =
        new InterleavedBenchmark<Run>()
            .add(NO_AGENT, () -> runAtMaxRate(createServiceJvm(NO_AGENT), Order.NONE));
    for (String name :
        InterleavedBenchmark.selectCases(List.of("baseline", "total order", "key and 4 lanes"))) {
      benchmark.add(
          name,
          () ->
              switch (name) {
                case "baseline" -> runAtMaxRate(createBaselineJvm(), Order.TOTAL);
                case "total order" -> runAtMaxRate(createServiceJvm("order"), Order.TOTAL);
                default -> runAtMaxRate(createKeyedJvm(), Order.BY_DEVICE);
              });
    }
    benchmark.run(3);
    var table =
        new MarkdownTable(
            "PostgreSQL at saturation",
            "Ordering",
            "Rows/s",
            "Over no agent",
            "Steady rows/s",
            "Over no agent");
    for (String name : benchmark.getNames()) {
      table.addRow(
          name,
          benchmark.getSamples(name, Run::rate).format(0),
          benchmark.getRatio(name, NO_AGENT, Run::rate).formatWithRange(2),
          benchmark.getSamples(name, Run::steadyRate).format(0),
          benchmark.getRatio(name, NO_AGENT, Run::steadyRate).formatWithRange(2));
    }
    table.print();
  }

  private JvmBuilder createServiceJvm(String mode) throws Exception {
    return SampleRun.createPackagedJvm(directory, mode, postgres.getUrl());
  }

  private JvmBuilder createBaselineJvm() throws Exception {
    return SampleRun.createDecoratedJvm(
        directory, BaselineService.class, NO_AGENT, postgres.getUrl());
  }

  private JvmBuilder createKeyedJvm() throws Exception {
    return createServiceJvm("order")
        .property("inorder.pipeline.readings.key", "device")
        .property("inorder.pipeline.readings.lanes", 4);
  }

  private Run runAtMaxRate(JvmBuilder service, Order order) throws Exception {
    int seconds = Integer.getInteger("bench.seconds", 32);
    service.args("--rate=0", "--jitter=0");
    // Flushes the previous run's dirty pages before the measurement.
    postgres.execute("DROP TABLE IF EXISTS sample_readings");
    postgres.execute("CHECKPOINT");
    try (RunningJvm running = service.args("--duration=" + seconds + "s").start()) {
      running.withTimeout(TIMEOUT.plusSeconds(seconds));
      long rowsBefore = awaitRowCount(running, seconds / 4);
      long startNanos = System.nanoTime();
      long rows = awaitRowCount(running, seconds / 2 - 1) - rowsBefore;
      double elapsedNanos = (double) (System.nanoTime() - startNanos);
      RunResult result = SampleRun.awaitResult(service, running);
      if (order == Order.BY_DEVICE) {
        assertThat(RowOrder.queryColumn(postgres.getUrl(), DEVICE_REGRESSIONS_SQL))
            .as(running::getOutput)
            .containsExactly(0);
      } else {
        SampleRun.assertOrder(result, order == Order.TOTAL, running);
      }
      return new Run(result.get(ResultMetric.ROWS_PER_SECOND), 1e9 * rows / elapsedNanos);
    }
  }

  /** Waits for progress line number {@code lines}, and returns its row count. */
  private static long awaitRowCount(RunningJvm running, int lines) {
    String line = running.awaitLines(lines, PROGRESS).get(lines - 1);
    return Long.parseLong(line.substring(line.indexOf(" s ")).replaceAll("\\D", ""));
  }
}
