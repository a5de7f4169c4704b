package io.inorder.bench.core;

import static io.inorder.bench.core.BenchmarkedSorter.BASELINE;
import static io.inorder.bench.core.BenchmarkedSorter.BUFFER;
import static io.inorder.bench.core.BenchmarkedSorter.CORE;
import static io.inorder.bench.core.BenchmarkedSorter.FLINK;
import static io.inorder.bench.core.BenchmarkedSorter.NAMES;

import io.inorder.bench.InterleavedBenchmark;
import io.inorder.bench.MarkdownTable;
import io.inorder.bench.Samples;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/**
 * Compares the core's time per record with Flink's event-time sort and a priority queue, in JMH.
 */
class CoreRateBenchmark {
  private static final TimeValue ITERATION_TIME = TimeValue.milliseconds(150);
  private static final int WARM_UP_ROUNDS = 4;

  @Test
  void measureRate() throws RunnerException {
    var table =
        new MarkdownTable(
            "Core, ns per record",
            "Stream/buffered/unit",
            BUFFER,
            CORE,
            FLINK,
            BASELINE,
            "Buffer over the faster peer",
            "Core over the faster peer");
    List<Double> bufferSpeedups = new ArrayList<>();
    List<Double> coreSpeedups = new ArrayList<>();
    for (String stream : InterleavedBenchmark.selectCases(Trace.getNames())) {
      List<IterationResult> iterations = runIterations(stream);
      Samples buffer = getSamples(iterations, BUFFER);
      Samples core = getSamples(iterations, CORE);
      Samples flink = getSamples(iterations, FLINK);
      Samples baseline = getSamples(iterations, BASELINE);
      Samples faster = flink.getMedian() < baseline.getMedian() ? flink : baseline;
      bufferSpeedups.add(baseline.divideBy(buffer).getMedian());
      coreSpeedups.add(baseline.divideBy(core).getMedian());
      table.addRow(
          stream,
          buffer.format(0),
          core.format(0),
          flink.format(0),
          baseline.format(0),
          faster.divideBy(buffer).formatWithRange(1),
          faster.divideBy(core).formatWithRange(1));
    }
    table.print();
    System.out.printf(
        "Times the baseline's rate in the median cell: buffer %s, core %s%n",
        formatRatios(bufferSpeedups), formatRatios(coreSpeedups));
  }

  private static String formatRatios(List<Double> ratios) {
    return new Samples(ratios.stream().mapToDouble(ratio -> ratio).toArray()).formatWithRange(1);
  }

  private static List<IterationResult> runIterations(String stream) throws RunnerException {
    var options =
        new OptionsBuilder()
            .include(CoreRate.class.getName() + ".sort")
            .param("stream", stream)
            .mode(Mode.AverageTime)
            .timeUnit(TimeUnit.NANOSECONDS)
            .forks(1)
            .jvmArgs(
                "-Xms2g",
                "-Xmx2g",
                "-XX:+AlwaysPreTouch",
                "-Dinorder.test.data=" + System.getProperty("inorder.test.data"))
            .warmupIterations(WARM_UP_ROUNDS * NAMES.size())
            .warmupTime(ITERATION_TIME)
            .measurementIterations(InterleavedBenchmark.getRoundCount(5) * NAMES.size())
            .measurementTime(ITERATION_TIME)
            .shouldFailOnError(true)
            .verbosity(VerboseMode.SILENT)
            .build();
    return List.copyOf(new Runner(options).runSingle().getAggregatedResult().getIterationResults());
  }

  private static Samples getSamples(List<IterationResult> iterations, String name) {
    return new Samples(
        IntStream.iterate(NAMES.indexOf(name), i -> i < iterations.size(), i -> i + NAMES.size())
            .mapToDouble(i -> iterations.get(i).getPrimaryResult().getScore())
            .toArray());
  }
}
