package io.inorder.bench.jdbc;

import io.inorder.bench.InterleavedBenchmark;
import io.inorder.bench.MarkdownTable;
import io.inorder.bench.Samples;
import io.inorder.it.support.Database;
import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.RunningJvm;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The CPU cost of table discovery on PostgreSQL. Sampling is periodic, so totals are compared and
 * not medians. A second JVM without the agent shows the noise.
 */
class DiscoveryBenchmark {
  private static final int ROUND_COUNT = Integer.getInteger("bench.rounds", 100);
  private static final String PLAIN = "no agent";

  private record Round(double insertNanos, double agentNanos, double clockNanos) {}

  @TempDir Path directory;

  @Test
  void measureCpu() throws Exception {
    String url = Database.POSTGRES.createDatabase();
    var table =
        new MarkdownTable(
            "CPU of an application that only inserts",
            "Batch",
            "Variant",
            "ns per row",
            "Times no agent",
            "Median of rounds",
            "Agent's threads, % of a core");
    try (RunningJvm plain = createJvm(url).start();
        RunningJvm control = createJvm(url).start();
        RunningJvm agent = createJvm(url).agentWithoutFile().start()) {
      for (String size : InterleavedBenchmark.selectCases(List.of("500", "1"))) {
        new InsertLoad().createTable(url, "orders" + size);
        int rowCount = size.equals("1") ? 500 : 5_000;
        String command = size + " " + rowCount;
        var benchmark =
            new InterleavedBenchmark<Round>()
                .add(PLAIN, () -> measureRound(plain, command))
                .add("no agent, second JVM", () -> measureRound(control, command))
                .add("discovery", () -> measureRound(agent, command))
                .warmUp(ROUND_COUNT * 2 / 3)
                .run(ROUND_COUNT);
        for (String name : benchmark.getNames()) {
          Round first = benchmark.getResults(name).getFirst();
          Round last = benchmark.getResults(name).getLast();
          double totalNanos = sum(benchmark.getResults(name));
          table.addRow(
              size,
              name,
              Samples.formatNumber(totalNanos / ROUND_COUNT / rowCount, 0),
              Samples.formatNumber(totalNanos / sum(benchmark.getResults(PLAIN)), 3),
              benchmark.getRatio(name, PLAIN, Round::insertNanos).format(3),
              Samples.formatNumber(
                  100 * (last.agentNanos - first.agentNanos) / (last.clockNanos - first.clockNanos),
                  2));
        }
      }
    }
    table.print();
  }

  private JvmBuilder createJvm(String url) {
    return JvmBuilder.main(directory, DiscoveryLoad.class)
        .librariesOf(Database.POSTGRES.getDriverClass())
        .args(url)
        .fullSpeed()
        .heap("1g");
  }

  private static Round measureRound(RunningJvm app, String command) {
    int count = app.findLines("RESULT ").size() + 1;
    String[] fields = app.send(command).awaitLines(count, "RESULT ").getLast().split(" ", -1);
    return new Round(
        Double.parseDouble(fields[1]),
        Double.parseDouble(fields[2]),
        Double.parseDouble(fields[3]));
  }

  private static double sum(List<Round> rounds) {
    return rounds.stream().mapToDouble(Round::insertNanos).sum();
  }
}
