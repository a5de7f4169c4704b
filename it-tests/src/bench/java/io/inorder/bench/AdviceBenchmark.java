package io.inorder.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.ProjectPaths;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;

/** Measures the overhead per call of an instrumented method with {@code mode = off}. */
class AdviceBenchmark {
  @TempDir Path directory;

  @Test
  void measureOffMode() throws Exception {
    Path config = Files.writeString(directory.resolve("agent.properties"), AdviceCalls.CONFIG);
    String[] agentOptions = {
      "-javaagent:" + ProjectPaths.getAgentJar() + "=" + config,
      "-Dinorder.dir=" + directory.resolve("data")
    };
    MarkdownTable table =
        new MarkdownTable("A call with mode = off, ns", "Method", "No agent", "Agent", "Added");
    for (String method : List.of("enqueue", "writer", "threadLocalGet")) {
      var benchmark =
          new InterleavedBenchmark<Double>()
              .add("no agent", () -> measureNanosPerCall(method))
              .add("agent", () -> measureNanosPerCall(method, agentOptions))
              .run(3);
      Samples withoutAgent = benchmark.getSamples("no agent", nanos -> nanos);
      Samples off = benchmark.getSamples("agent", nanos -> nanos);
      table.addRow(
          method,
          withoutAgent.format(1),
          off.format(1),
          off.minus(withoutAgent).formatWithRange(1));
    }
    table.print();
  }

  private double measureNanosPerCall(String method, String... agentOptions)
      throws RunnerException, IOException {
    Path log = directory.resolve("jmh.log");
    var options =
        new OptionsBuilder()
            .include(AdviceCalls.class.getName() + "." + method + "$")
            .jvmArgs(agentOptions)
            .output(log.toString())
            .shouldFailOnError(true)
            .build();
    double nanos = new Runner(options).runSingle().getPrimaryResult().getScore();
    assertThat(Files.readString(log).contains("events.writer matched"))
        .isEqualTo(agentOptions.length > 0);
    return nanos;
  }
}
