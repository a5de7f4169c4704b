package io.inorder.tools.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.metrics.AgentStatus;
import io.inorder.metrics.Metric;
import io.inorder.metrics.PipelineStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.jr.ob.JSON;

class StatusCommandTest {
  @TempDir Path directory;

  @Test
  void staleStatusIsReportedAsNotRunning() throws IOException {
    var status = new AgentStatus(42, Instant.now().minusSeconds(60), true, List.of());
    Files.writeString(AgentStatus.getFile(directory), JSON.std.asString(status.toJson()));

    assertThat(CliResult.of("status", directory).out()).contains("process 42", "killed");
    CliResult json = CliResult.of("status", directory, "--json");
    assertThat(json.exitCode()).isEqualTo(Cli.EXIT_NEGATIVE);
    assertThat(json.parseJson()).containsEntry("running", false);
  }

  @Test
  void printsTheDiagnosisWrappedToEightyColumns() throws IOException {
    String diagnosis = "older records are queued behind the blocked callers; ".repeat(4).strip();
    Map<Metric, Number> metrics = new EnumMap<>(Metric.class);
    Stream.of(Metric.values()).forEach(metric -> metrics.put(metric, 0));
    var status =
        new AgentStatus(
            42,
            Instant.now(),
            true,
            List.of(new PipelineStatus("orders", "order", metrics, Map.of(), diagnosis)));
    Files.writeString(AgentStatus.getFile(directory), JSON.std.asString(status.toJson()));

    String text = CliResult.of("status", directory).out();

    assertThat(text).containsIgnoringWhitespaces("cause " + diagnosis);
    assertThat(text.lines()).allMatch(line -> line.length() <= 80);
  }

  @Test
  void emptyDirectoryHasNoAgentAndMissingDirectoryIsAnError() {
    assertThat(CliResult.of("status", directory).exitCode()).isEqualTo(Cli.EXIT_NEGATIVE);
    assertThat(CliResult.of("status", directory.resolve("gone")).getErrorLine())
        .contains("No data directory");
  }

  @Test
  void unknownFormatVersionIsRejected() throws IOException {
    Files.writeString(AgentStatus.getFile(directory), "{\"version\":2}");

    assertThat(CliResult.of("status", directory).getErrorLine()).contains("another version");
  }
}
