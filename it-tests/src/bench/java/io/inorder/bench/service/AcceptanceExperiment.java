package io.inorder.bench.service;

import static io.inorder.bench.service.SampleRun.NO_AGENT;
import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.Postgres;
import io.inorder.it.support.RunningJvm;
import io.inorder.sample.Converters;
import io.inorder.sample.RunResult;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs the sample service without the agent, in mode {@code observe} and with each delivery, and
 * asserts that only the last two tables are ordered. docs/performance.md lists the {@code
 * acceptance.*} options. It takes 40 minutes, so it runs only when selected by name.
 */
class AcceptanceExperiment {
  private static final List<String> PHASES =
      List.of(NO_AGENT, "observe", "synchronous", "deferred");
  private static final int PROGRESS_LINES_PER_REPORT = 15;

  private final String duration = System.getProperty("acceptance.duration", "10m");

  @TempDir Path directory;

  @Test
  void ordersTheTable() throws IOException {
    String selectedPhases = System.getProperty("acceptance.phases", String.join(",", PHASES));
    List<String> phases = List.of(selectedPhases.strip().split("\\s*,\\s*", -1));
    assertThat(phases).as("-Dacceptance.phases").isSubsetOf(PHASES);
    String url = System.getProperty("acceptance.url");
    List<RunResult> results = new ArrayList<>();
    try (Postgres localPostgres = url == null ? Postgres.create() : null) {
      for (String phase : phases) {
        results.add(runPhase(phase, localPostgres == null ? url : localPostgres.getUrl()));
      }
    } finally {
      System.out.printf("%n%s%n", RunResult.formatTable(results));
    }
  }

  private RunResult runPhase(String phase, String url) throws IOException {
    boolean orders = !phase.equals(NO_AGENT) && !phase.equals("observe");
    JvmBuilder service =
        SampleRun.createPackagedJvm(directory, orders ? "order" : phase, url)
            .property("inorder.pipeline.readings.delivery", orders ? phase : "synchronous")
            .args("--title", phase.equals(NO_AGENT) ? "no agent" : phase, "--duration", duration);
    for (String option : List.of("rate", "user", "table")) {
      String value = System.getProperty("acceptance." + option);
      if (value != null) {
        service.args("--" + option, value);
      }
    }
    Duration runDuration = new Converters.DurationConverter().convert(duration);
    try (RunningJvm running = service.start()) {
      running.withTimeout(runDuration.plusMinutes(10));
      for (int line = PROGRESS_LINES_PER_REPORT;
          2L * line < runDuration.toSeconds();
          line += PROGRESS_LINES_PER_REPORT) {
        System.out.println(
            phase + ":" + running.awaitLines(line, SampleRun.PROGRESS).get(line - 1));
      }
      RunResult result = SampleRun.awaitResult(service, running);
      if (orders) {
        SampleRun.assertOrderOfDelivery(result, phase, running);
      } else {
        SampleRun.assertOrder(result, false, running);
      }

      return result;
    }
  }
}
