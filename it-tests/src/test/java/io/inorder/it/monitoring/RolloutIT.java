package io.inorder.it.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.Polling;
import io.inorder.it.support.ProjectPaths;
import io.inorder.it.support.StatusReader;
import io.inorder.metrics.Metric;
import io.inorder.metrics.PipelineStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs every command of docs/operations.md in a shell, as it is written there. */
class RolloutIT {
  private static final String FAST_STARTUP =
      "export JDK_JAVA_OPTIONS='-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Djava.io.tmpdir=.'\n";

  @TempDir Path directory;
  private final Deque<String> commands = new ArrayDeque<>();

  @Test
  void runsEveryDocumentedCommandFromObservationToRollback() throws Exception {
    Pattern.compile("(?s)```sh\n(.*?)```")
        .matcher(ProjectPaths.readText("docs/operations.md").replace("\\\n", ""))
        .results()
        .forEach(block -> block.group(1).lines().forEach(commands::add));
    for (Path jar : List.of(ProjectPaths.getAgentJar(), ProjectPaths.getSampleTargetJar())) {
      Files.copy(jar, directory.resolve(jar.getFileName()));
    }

    runNextCommand("-javaagent");
    assertThat(runNextCommand("report")).contains("sample_readings:", "Out of order.");
    assertThat(directory.resolve("inorder-report.html"))
        .content()
        .contains("<h2>sample_readings</h2>");
    assertThat(runNextCommand("measure")).contains("worth fixing");
    runNextCommand("suggest");
    assertThat(runNextCommand("check")).contains("the database has sample_readings");

    runNextCommand("rollout = 10%");
    try (ExternalCommand service =
        startCommand(takeNextCommand("-javaagent").replaceFirst(" &$", ""))) {
      awaitStatus(service, status -> getCount(status, Metric.RECORDS_IN) > 0);
      assertThat(runNextCommand("status")).containsPattern("readings: mode (observe|order)");

      runNextCommand("rollout = 100%");
      awaitStatus(service, status -> status.mode().equals("order"));
      assertThat(runNextCommand("status"))
          .contains("readings: mode order")
          .doesNotContain("straight through");

      runNextCommand("mode = off");
      awaitStatus(
          service,
          status -> status.mode().equals("off") && getCount(status, Metric.HELD_RECORDS) == 0);
      assertThat(runNextCommand("status"))
          .contains("readings: mode off")
          .containsPattern("held +0");
      assertThat(service.readOutput()).doesNotContain("ERROR");
    }
    assertThat(commands).as("commands that were not run").isEmpty();
  }

  private String takeNextCommand(String expected) {
    String command = commands.remove();
    assertThat(command).contains(expected);
    return command;
  }

  private String runNextCommand(String expected) throws IOException, InterruptedException {
    return ExternalCommand.run(directory, "", "sh", "-c", FAST_STARTUP + takeNextCommand(expected));
  }

  private ExternalCommand startCommand(String command) throws IOException {
    return new ExternalCommand(
        directory, "", List.of("sh", "-c", FAST_STARTUP + "exec " + command));
  }

  private void awaitStatus(ExternalCommand service, Predicate<PipelineStatus> condition) {
    Polling.await("the service's status")
        .untilAsserted(() ->
            assertThat(StatusReader.readStatus(directory, "sample-readings"))
                .as(service::readOutput)
                .matches(condition));
  }

  private static long getCount(PipelineStatus status, Metric metric) {
    return status.get(metric).longValue();
  }
}
