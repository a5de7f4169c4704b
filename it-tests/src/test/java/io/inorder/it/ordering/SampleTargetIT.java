package io.inorder.it.ordering;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.ProjectPaths;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;

/** Runs the sample service at 10,000 rows/s into H2, with the shipped configuration. */
@Isolated
class SampleTargetIT {
  private static final int DURATION_SECONDS = 5;

  @Test
  void removesAllDisorderAndPreservesBatchSizes(@TempDir Path directory) throws IOException {
    Map<String, Double> baseline = runAndReadMetrics(createSampleJvm(directory.resolve("without")));
    Map<String, Double> ordered =
        runAndReadMetrics(
            createSampleJvm(directory.resolve("with"))
                .agent(ProjectPaths.readText("agent.properties")));

    assertThat(baseline.get("regression_percent")).isGreaterThan(0.5);
    assertThat(ordered)
        .containsEntry("rows", 10_000.0 * DURATION_SECONDS)
        .containsEntry("adjacent_regressions", 0.0)
        .containsEntry("behind_max", 0.0)
        .containsEntry("lost", 0.0)
        .containsEntry("repeated", 0.0);
    assertThat(ordered.get("largest_batch")).isLessThanOrEqualTo(500);
    assertThat(ordered.get("batches")).isLessThanOrEqualTo(1.25 * baseline.get("batches"));
  }

  private static JvmBuilder createSampleJvm(Path directory) {
    return JvmBuilder.jar(directory, ProjectPaths.getSampleTargetJar())
        .args("--rate=10000", "--duration=" + DURATION_SECONDS + "s", "--result=result.properties");
  }

  private static Map<String, Double> runAndReadMetrics(JvmBuilder jvm) throws IOException {
    assertThat(jvm.run().awaitSuccess().getStderr()).doesNotContain(" ERROR ");
    Properties saved = new Properties();
    try (Reader reader = Files.newBufferedReader(jvm.getDirectory().resolve("result.properties"))) {
      saved.load(reader);
    }
    saved.remove("title");
    Map<String, Double> metrics = new HashMap<>();
    saved.forEach((name, value) -> metrics.put((String) name, Double.valueOf((String) value)));
    return metrics;
  }
}
