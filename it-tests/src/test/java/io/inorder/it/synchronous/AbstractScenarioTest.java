package io.inorder.it.synchronous;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.zaxxer.hikari.HikariDataSource;
import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.RunningJvm;
import io.inorder.it.support.ScenarioRunner;
import io.inorder.it.support.ScriptedAppDriver;
import io.inorder.it.support.StatusReader;
import io.inorder.it.support.TestConfigs;
import io.inorder.metrics.Metric;
import io.inorder.metrics.PipelineStatus;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.slf4j.Logger;

/**
 * Runs the nested {@link Scenario}s of a subclass in one JVM without the agent, and in one with the
 * default delivery and one pipeline per scenario. The system property {@code scenario} selects
 * scenarios by a regular expression.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class AbstractScenarioTest {
  private final Map<Class<?>, Throwable> baselineFailures = new HashMap<>();
  private final Map<Class<?>, Throwable> agentFailures = new HashMap<>();

  /** The working directory of {@link #agentJvm}. */
  Path agentDirectory;

  /** The JVM that ran the scenarios with the agent, after its exit. */
  RunningJvm agentJvm;

  @BeforeAll
  final void runScenarios(@TempDir Path directory) {
    String config =
        "mode = order\n"
            + findScenarios().map(AbstractScenarioTest::createPipeline).collect(joining());
    agentDirectory = directory.resolve("agent");
    CompletableFuture<?> baseline =
        CompletableFuture.runAsync(
            () -> runAll(createJvm(directory.resolve("baseline")), baselineFailures),
            Thread::startVirtualThread);
    agentJvm =
        runAll(
            createJvm(agentDirectory).agent(config).property(Scenario.AGENT_PROPERTY, true),
            agentFailures);
    baseline.join();
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("findScenarios")
  final void passesWithAndWithoutAgent(Class<? extends Scenario> scenario) {
    assertThat(baselineFailures.get(scenario))
        .as("failure without the agent")
        .doesNotThrowAnyException();
    assertThat(agentFailures.get(scenario)).as("failure with the agent").doesNotThrowAnyException();
    PipelineStatus status = readStatus(scenario);
    assertThat(status.mode()).isEqualTo("order");
    if (scenario.getAnnotation(PipelineSettings.class).unsupportedShape()) {
      assertThat(status.passedThrough()).containsKey("shape");
    } else {
      assertThat(status.get(Metric.RECORDS_IN).longValue()).as("intercepted records").isPositive();
    }
    assertThat(status.passedThrough()).doesNotContainKeys("agent-fault", "configuration");
    assertThat(findLogLines(scenario, "ERROR")).isEmpty();
  }

  final Stream<Class<? extends Scenario>> findScenarios() {
    return ScenarioRunner.findNestedClasses(getClass(), Scenario.class).stream()
        .filter(type -> type.getSimpleName().matches(System.getProperty("scenario", ".*")));
  }

  final PipelineStatus readStatus(Class<? extends Scenario> scenario) {
    return StatusReader.readStatus(agentDirectory, getPipelineName(scenario));
  }

  /** Returns the agent's log lines at {@code level} that name the pipeline of {@code scenario}. */
  final List<String> findLogLines(Class<? extends Scenario> scenario, String level) {
    return agentJvm.findLines(" " + level + " ").stream()
        .filter(line -> line.matches(".*\\b" + getPipelineName(scenario) + "\\b.*"))
        .toList();
  }

  static String getPipelineName(Class<?> scenario) {
    return scenario.getSimpleName().toLowerCase(Locale.ROOT);
  }

  private RunningJvm runAll(JvmBuilder jvm, Map<Class<?>, Throwable> failures) {
    try (var driver = new ScriptedAppDriver(jvm)) {
      findScenarios()
          .forEach(type ->
              failures.put(type, catchThrowable(() -> driver.runScenario(type, "runWithTimeout"))));
      driver.app.send("exit").awaitSuccess();
      return driver.app;
    }
  }

  private static JvmBuilder createJvm(Path directory) {
    return ScriptedAppDriver.createScenarioJvm(directory)
        .librariesOf(org.h2.Driver.class, HikariDataSource.class, Logger.class)
        // Lets a collection clear soft references, for the scenarios that check retention.
        .options("-XX:SoftRefLRUPolicyMSPerMB=0");
  }

  private static String createPipeline(Class<? extends Scenario> scenario) {
    PipelineSettings settings = scenario.getAnnotation(PipelineSettings.class);
    Class<?> writerClass =
        settings.writerClass() == Scenario.class ? scenario : settings.writerClass();
    String name = getPipelineName(scenario);
    return TestConfigs.createPipeline(name, writerClass, "write", settings.value())
        + (settings.enqueue()
            ? TestConfigs.formatSettings(name, "enqueue = " + scenario.getName() + "#enqueue")
            : "");
  }
}
