package io.inorder.bench.endtoend;

import io.inorder.bench.InterleavedBenchmark;
import io.inorder.bench.MarkdownTable;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Compares the time per record, from enqueue to write, with {@code BaselineWriter}. */
class PathBenchmark {
  private static final String BASELINE = "baseline";

  @TempDir Path directory;

  @Test
  void measureTimePerRecord() throws Exception {
    var benchmark =
        new InterleavedBenchmark<RunTiming>()
            .add("no ordering", () -> RunTiming.of(RunTiming.createJvm(directory), false))
            .add(
                BASELINE,
                () -> RunTiming.of(RunTiming.createJvm(directory).property("baseline", true), true))
            .add("inorder, no journal", () -> runWithAgent("durability=none"))
            .add("inorder, journal without fsync", () -> runWithAgent("durability=os"))
            .add("inorder, journal with fsync", () -> runWithAgent("durability=fsync"))
            .run(3);
    var table =
        new MarkdownTable(
            "Whole path, ns per record", "", "Elapsed", "CPU", "Times the baseline's rate");
    for (String name : benchmark.getNames()) {
      table.addRow(
          name,
          benchmark.getSamples(name, RunTiming::wallNanos).format(0),
          benchmark.getSamples(name, RunTiming::cpuNanos).format(0),
          benchmark.getRatio(BASELINE, name, RunTiming::wallNanos).formatWithRange(2));
    }
    table.print();
  }

  private RunTiming runWithAgent(String durability) throws Exception {
    return RunTiming.of(RunTiming.createJvmWithAgent(directory, "write", durability), true);
  }
}
