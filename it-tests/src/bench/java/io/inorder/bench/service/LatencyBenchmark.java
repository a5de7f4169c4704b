package io.inorder.bench.service;

import io.inorder.bench.InterleavedBenchmark;
import io.inorder.bench.MarkdownTable;
import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.Postgres;
import io.inorder.it.support.ProjectPaths;
import io.inorder.it.support.RunningJvm;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The latency that ordering adds to the sample service, at 10,000 rows/s into PostgreSQL. */
class LatencyBenchmark {
  private static final int RATE = 10_000;
  private static final List<String> DELIVERIES = List.of("synchronous", "deferred");

  private interface LatencyMetric {
    double compute(Latencies run, double percentile);
  }

  private final InterleavedBenchmark<Latencies> benchmark = new InterleavedBenchmark<>();
  private final MarkdownTable table =
      new MarkdownTable("Latency, ms", "Delivery", "", "P50", "P99");
  private int seed;

  @TempDir Path directory;
  @AutoClose final Postgres postgres = Postgres.create();

  @Test
  void measureAddedLatency() throws Exception {
    int seconds = Integer.getInteger("bench.seconds", 60);
    for (String delivery : InterleavedBenchmark.selectCases(DELIVERIES)) {
      benchmark.add(delivery, () -> runService(delivery, seconds));
    }
    benchmark.run(3);

    for (String name : benchmark.getNames()) {
      addRow(
          name, "Without ordering", (run, p) -> Latencies.getPercentileMillis(run.unordered(), p));
      addRow(name, "Added by inorder", (run, p) -> run.getAddedMillis(run.inorder(), p));
      addRow(name, "Added by the baseline", (run, p) -> run.getAddedMillis(run.baseline(), p));
      addRow(name, "Added by an optimal sorter", (run, p) -> run.getAddedMillis(run.optimal(), p));
      addRow(
          name,
          "inorder minus optimal",
          (run, p) -> run.getAddedMillis(run.inorder(), p) - run.getAddedMillis(run.optimal(), p));
      Path plot = ProjectPaths.resolveFile("it-tests/target").resolve("latency-" + name + ".svg");
      Files.writeString(plot, LatencyPlot.of(benchmark.getResults(name).getFirst()));
      System.out.println("Plot of the first round: " + plot);
    }
    table.print();
  }

  private void addRow(String delivery, String name, LatencyMetric metric) {
    table.addRow(
        delivery,
        name,
        benchmark.getSamples(delivery, run -> metric.compute(run, 50)).formatWithRange(0),
        benchmark.getSamples(delivery, run -> metric.compute(run, 99)).formatWithRange(0));
  }

  private Latencies runService(String delivery, int seconds) throws Exception {
    JvmBuilder service =
        SampleRun.createDecoratedJvm(directory, TimedService.class, "order", postgres.getUrl())
            .property("rows", RATE * seconds)
            .property("inorder.pipeline.readings.delivery", delivery)
            .property(
                "inorder.pipeline.readings.writer",
                TimedService.ReleaseRecorder.class.getName() + "#write")
            .args("--rate=" + RATE, "--duration=" + seconds + "s", "--seed=" + ++seed);
    try (RunningJvm running = service.start()) {
      running.withTimeout(Duration.ofSeconds(seconds).plusMinutes(2));
      SampleRun.assertOrderOfDelivery(SampleRun.awaitResult(service, running), delivery, running);
    }
    // The first half is excluded because the agent's delay estimate is still converging.
    return Latencies.load(service.getDirectory().resolve(TimedService.FILE), RATE * seconds / 2);
  }
}
