package io.inorder.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.JvmBuilder;
import io.inorder.metrics.SyntheticData;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.jr.ob.JSON;

/** Times commands as a user runs them, JVM start included, at two sizes, in a 512 MB heap. */
class CommandLineBenchmark {
  private static final int BASE_ROW_COUNT = 1_000_000;
  private static final DateTimeFormatter US_DATE_FORMAT =
      DateTimeFormatter.ofPattern("M/d/yyyy HH:mm:ss.SSS").withZone(ZoneOffset.UTC);

  @TempDir Path directory;
  private final MarkdownTable table =
      new MarkdownTable("Commands, in seconds", "Command", "Usual size", "Ten times", "Growth");

  @Test
  void measureAndReport() throws Exception {
    writeInputFiles("id,device,t,arrival\n", time -> "7,sensor-12," + time + ",", true);
    benchmarkCommand("measure, CSV with epoch ms", "measure");
    benchmarkCommand("report, the same file", "report", "--arrival", "arrival");
    writeInputFiles("id,device,t\n", time -> "7,sensor-12," + Instant.ofEpochMilli(time), false);
    benchmarkCommand("measure, CSV with ISO dates", "measure");
    writeInputFiles(
        "id;device;t\n",
        time -> "7;sensor-12;" + US_DATE_FORMAT.format(Instant.ofEpochMilli(time)),
        false);
    benchmarkCommand("measure, CSV with US dates", "measure");
    writeInputFiles("", time -> "{\"id\":7,\"device\":\"sensor-12\",\"t\":" + time + "}", false);
    benchmarkCommand("measure, JSON Lines", "measure");
    table.print();
  }

  @Test
  void suggestAndReportHistory() throws Exception {
    for (int scale : List.of(1, 10)) {
      SyntheticData.writeObservations(directory.resolve("tables-" + scale), 20 * scale);
      SyntheticData.writeHistory(directory.resolve("history-" + scale), scale);
    }
    benchmarkSizes(
        "suggest, 20 tables", "tables-", scale -> "pipeline.t" + (20 * scale - 1), "suggest");
    IntFunction<String> lastPipeline = scale -> "pipeline.p" + (scale - 1) + ".mode = order";
    benchmarkSizes("report, 13 days of 1 pipeline", "history-", lastPipeline, "report");
    benchmarkSizes(
        "report --hours 24, the same", "history-", lastPipeline, "report", "--hours", "24");
    table.print();
  }

  /** Writes ten rows per millisecond, with a mean delay of 40 ms. */
  private void writeInputFiles(
      String header, LongFunction<String> lineFormatter, boolean withArrival) throws IOException {
    for (int rowCount : List.of(BASE_ROW_COUNT, 10 * BASE_ROW_COUNT)) {
      Random random = new Random(1);
      try (Writer file =
          Files.newBufferedWriter(directory.resolve("rows-" + rowCount / BASE_ROW_COUNT))) {
        file.write(header);
        for (int row = 0; row < rowCount; row++) {
          long arrival = 1_738_155_845_000L + row / 10;
          file.write(lineFormatter.apply(arrival - (long) (40 * random.nextExponential())));
          file.write(withArrival ? arrival + "\n" : "\n");
        }
      }
    }
  }

  private void benchmarkCommand(String title, String... command) throws Exception {
    benchmarkSizes(
        title + ", 1 million rows",
        "rows-",
        scale -> "rows=" + scale * BASE_ROW_COUNT + ",",
        Stream.concat(Stream.of(command), Stream.of("--time", "t")).toArray(String[]::new));
  }

  /**
   * The input's name is {@code prefix} and the scale, and the output must have the expected text.
   */
  private void benchmarkSizes(
      String title, String prefix, IntFunction<String> expected, String... command)
      throws Exception {
    InterleavedBenchmark<Double> benchmark =
        new InterleavedBenchmark<Double>()
            .add("base", () -> measureSeconds(prefix + 1, expected.apply(1), command))
            .add("large", () -> measureSeconds(prefix + 10, expected.apply(10), command))
            .run(3);
    table.addRow(
        title,
        benchmark.getSamples("base", t -> t).formatWithRange(1),
        benchmark.getSamples("large", t -> t).formatWithRange(1),
        benchmark.getRatio("large", "base", t -> t).formatWithRange(1));
  }

  private double measureSeconds(String input, String expected, String... command)
      throws IOException {
    JvmBuilder jvm = JvmBuilder.cli(directory, command).args(input, "--json");
    long startNanos = System.nanoTime();
    String out = jvm.fullSpeed().heap("512m").run().awaitSuccess().getStdout();
    double seconds = (System.nanoTime() - startNanos) / 1e9;
    assertThat(JSON.std.mapFrom(out).toString())
        .contains(expected)
        .containsAnyOf("worth_fixing", "proposed=true");
    return seconds;
  }
}
