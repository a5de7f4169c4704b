package io.inorder.it.safety;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.ScenarioRunner;
import io.inorder.it.support.ScriptedAppDriver;
import io.inorder.it.support.TestConfigs;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.Logger;

/**
 * Runs the nested {@link SafetyCase}s of a subclass in one JVM, each as a deferred pipeline, before
 * its tests check the results.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class AbstractSafetyTest {
  SafetyCaseResults cases;
  private final String settings;

  AbstractSafetyTest(String... settings) {
    this.settings = String.join("\n", settings) + "\n";
  }

  @BeforeAll
  final void runCases(@TempDir Path directory) {
    List<Class<? extends SafetyCase>> types =
        ScenarioRunner.findNestedClasses(getClass(), SafetyCase.class);
    StringBuilder config = new StringBuilder("mode = order\n" + settings);
    for (Class<? extends SafetyCase> type : types) {
      config.append(
          TestConfigs.createPipeline(
              SafetyCase.getPipelineName(type), type, "write", "max-window = 50ms"));
    }
    JvmBuilder jvm =
        ScriptedAppDriver.createScenarioJvm(directory)
            .librariesOf(org.h2.Driver.class, HikariDataSource.class, Logger.class)
            .agent(TestConfigs.deferAll(config.toString()));
    try (var driver = new ScriptedAppDriver(jvm)) {
      types.forEach(type -> driver.runScenario(type, "runRounds"));
      driver.app.awaitLines(types.size() * 2 * SafetyCase.ROUND_COUNT, "STORED ");
      cases = new SafetyCaseResults(directory, driver.finish().app);
    }
  }

  final void assertContexts(Class<? extends SafetyCase> type, String... byRound) {
    assertThat(cases.getStoredRows(type))
        .hasSize(2 * SafetyCase.ROUND_COUNT)
        .allSatisfy(row -> assertThat(row.context()).isEqualTo(byRound[row.getRound() - 1]));
  }
}
