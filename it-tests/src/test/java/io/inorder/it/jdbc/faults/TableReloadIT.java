package io.inorder.it.jdbc.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.Database;
import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.ScriptedAppDriver;
import io.inorder.metrics.Metric;
import io.inorder.metrics.PipelineStatus;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Reloads of {@code mode}, {@code lanes} and {@code rollout} during a transaction, and the metrics.
 */
class TableReloadIT {
  private static final String CONFIG = EventTable.createConfig("window = 20ms", "max-window = 10m");

  @TempDir Path directory;

  @Test
  void followsEachReloadAndLosesNoCapturedRow() {
    JvmBuilder jvm =
        ScriptedAppDriver.createScenarioJvm(directory).librariesOf(Database.H2.getDriverClass());
    try (ScriptedAppDriver driver = new ScriptedAppDriver(jvm.agent(CONFIG))) {
      assertThat(runGroup(driver)).isEqualTo("merged in turn");
      // The blocking transaction's row is rolled back.
      int rowCount = CallGroup.CALLER_COUNT * ReloadScenarios.ROW_COUNT;
      driver.awaitStatus(status -> status.get(Metric.RECORDS_OUT).intValue() == rowCount);
      PipelineStatus status = driver.readStatus();
      assertThat(status.get(Metric.RECORDS_IN).longValue()).isEqualTo(rowCount + 1L);
      assertThat(status.get(Metric.ADJACENT_REGRESSIONS_IN).longValue())
          .isEqualTo(rowCount - CallGroup.CALLER_COUNT);
      assertThat(status.get(Metric.BEHIND_MAX_OUT).longValue()).isEqualTo(0L);
      assertThat(status.get(Metric.WRITER_CALLS).longValue()).isEqualTo(1L);

      reloadInTransaction(driver, CONFIG.replace("mode = order", "mode = sort"), "sort", true);
      assertThat(runGroup(driver)).isEqualTo("sorted");

      reloadInTransaction(driver, CONFIG.replace("mode = order", "mode = off"), "off", false);
      assertThat(runGroup(driver)).isEqualTo("unchanged");

      reloadInTransaction(
          driver,
          CONFIG + "pipeline.events.key = call_id\npipeline.events.lanes = 8",
          "order",
          true);
      driver.runScenario(ReloadScenarios.class, "blockOneKey");

      long behindCount = driver.readStatus().get(Metric.BEHIND_MAX_OUT).longValue();
      reloadInTransaction(driver, CONFIG + "pipeline.events.rollout = 0%", "observe", true);
      assertThat(runGroup(driver)).isEqualTo("unchanged");
      driver.awaitStatus(later ->
          later.get(Metric.BEHIND_MAX_OUT).longValue()
              >= behindCount + rowCount - CallGroup.CALLER_COUNT);
      assertThat(driver.app.findLines("Internal error")).isEmpty();
    }
  }

  private static void reloadInTransaction(
      ScriptedAppDriver driver, String config, String expectedMode, boolean executesAgain) {
    driver.runScenario(ReloadScenarios.class, "beginTransaction");
    driver.replaceConfig(config);
    driver.awaitMode(expectedMode);
    driver.runScenario(ReloadScenarios.class, "finishTransaction", Boolean.toString(executesAgain));
  }

  private static String runGroup(ScriptedAppDriver driver) {
    driver.runScenario(ReloadScenarios.class, "runGroup");
    return driver
        .app
        .findLines(ReloadScenarios.ORDER)
        .getLast()
        .substring(ReloadScenarios.ORDER.length());
  }
}
