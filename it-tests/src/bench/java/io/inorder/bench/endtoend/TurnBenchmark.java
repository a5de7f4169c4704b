package io.inorder.bench.endtoend;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.bench.InterleavedBenchmark;
import io.inorder.bench.MarkdownTable;
import io.inorder.bench.Samples;
import io.inorder.it.support.JvmBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Measures the CPU time that synchronous delivery adds to a call, alone and among waiting calls.
 */
class TurnBenchmark {
  private static final String CONFIG =
      """
      mode = order
      pipeline.events.writer = %s#write
      pipeline.events.timestamp = nanos
      """
          .formatted(TurnApp.class.getName());

  private static final String ENQUEUE =
      "pipeline.events.enqueue = " + TurnApp.class.getName() + "#enqueue\n";

  @TempDir Path directory;

  @Test
  void measureTimePerCall() throws Exception {
    var table =
        new MarkdownTable("Synchronous delivery, CPU ns per call", "Case", "No agent", "Added");
    List<String> cases =
        List.of(
            "batch=1",
            "batch=1 enqueue",
            "batch=100",
            "callers=1000 enqueue",
            "callers=10000 enqueue");
    for (String name : InterleavedBenchmark.selectCases(cases)) {
      var benchmark =
          new InterleavedBenchmark<Double>()
              .add("no agent", () -> measureNanosPerCall(name, false))
              .add("agent", () -> measureNanosPerCall(name, true))
              .run(3);
      Samples withoutAgent = benchmark.getSamples("no agent", nanos -> nanos);
      table.addRow(
          name,
          withoutAgent.format(0),
          benchmark.getSamples("agent", nanos -> nanos).minus(withoutAgent).formatWithRange(0));
    }
    table.print();
  }

  private double measureNanosPerCall(String name, boolean withAgent) throws IOException {
    JvmBuilder app =
        JvmBuilder.main(Files.createTempDirectory(directory, "run"), TurnApp.class)
            .options("-D" + name.split(" ", -1)[0])
            .fullSpeed();
    if (withAgent) {
      app.agent(CONFIG + (name.endsWith("enqueue") ? ENQUEUE : ""));
    }
    String[] fields = app.run().awaitSuccess().awaitLine("timing ").split(" ", -1);
    assertThat(fields[2]).as("missing rows").isEqualTo("0");
    assertThat(fields[3].equals("0"))
        .as("in order")
        .isEqualTo(withAgent || name.startsWith("batch"));
    return Double.parseDouble(fields[1]);
  }
}
