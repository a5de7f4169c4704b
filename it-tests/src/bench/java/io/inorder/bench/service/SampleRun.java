package io.inorder.bench.service;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.ProjectPaths;
import io.inorder.it.support.RunningJvm;
import io.inorder.sample.ResultMetric;
import io.inorder.sample.RunResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Runs the sample service in separate directories and verifies the resulting tables. */
final class SampleRun {
  /** The mode of a run without the agent. */
  static final String NO_AGENT = "none";

  /** A fragment of the progress line that the service prints every two seconds. */
  static final String PROGRESS = "rows written";

  private static final String RESULT_FILE = "result.properties";

  private SampleRun() {}

  /** Returns the packaged service under the project's agent.properties, in {@code mode}. */
  static JvmBuilder createPackagedJvm(Path parent, String mode, String url) throws IOException {
    Path directory = Files.createTempDirectory(parent, mode);
    return configureJvm(JvmBuilder.jar(directory, ProjectPaths.getSampleTargetJar()), mode, url);
  }

  /** Like {@link #createPackagedJvm}, with a {@code main} class that decorates the writer. */
  static JvmBuilder createDecoratedJvm(Path parent, Class<?> main, String mode, String url)
      throws IOException {
    Path directory = Files.createTempDirectory(parent, mode);
    return configureJvm(
        JvmBuilder.main(directory, main).classPath(ProjectPaths.getSampleTargetJar()), mode, url);
  }

  /** Waits for exit, and asserts that no row is lost or duplicated. */
  static RunResult awaitResult(JvmBuilder service, RunningJvm running) throws IOException {
    running.awaitSuccess();
    RunResult result = RunResult.load(service.getDirectory().resolve(RESULT_FILE));
    assertThat(result.metrics())
        .as(running::getOutput)
        .containsEntry(ResultMetric.LOST, 0.0)
        .containsEntry(ResultMetric.REPEATED, 0.0);
    return result;
  }

  static void assertOrder(RunResult result, boolean expectOrdered, RunningJvm running) {
    assertThat(result.get(ResultMetric.BEHIND_MAX) == 0 && result.get(ResultMetric.MAX_SHIFT) == 0)
        .as(() -> "whether the table is in order after:\n" + running.getOutput())
        .isEqualTo(expectOrdered);
  }

  /** Synchronous delivery cannot wait for a record that is queued behind the blocked workers. */
  static void assertOrderOfDelivery(RunResult result, String delivery, RunningJvm running) {
    if (delivery.equals("deferred")) {
      assertOrder(result, true, running);
    } else {
      System.out.printf(
          "%s: %.0f of %.0f rows are behind a newer one%n",
          delivery, result.get(ResultMetric.BEHIND_MAX), result.get(ResultMetric.ROWS));
      assertThat(result.get(ResultMetric.BEHIND_MAX) / result.get(ResultMetric.ROWS))
          .as(() -> "fraction of rows behind a newer one after:\n" + running.getOutput())
          .isLessThan(0.001);
    }
  }

  private static JvmBuilder configureJvm(JvmBuilder service, String mode, String url) {
    if (!mode.equals(NO_AGENT)) {
      service.agent(ProjectPaths.readText("agent.properties")).property("inorder.mode", mode);
    }
    return service.fullSpeed().args("--url", url, "--result", RESULT_FILE);
  }
}
