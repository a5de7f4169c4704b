package io.inorder.it.ordering;

import static io.inorder.it.support.ScriptedAppDriver.WINDOW;
import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.ProjectPaths;
import io.inorder.it.support.ScriptedApp;
import io.inorder.it.support.ScriptedAppDriver;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Configuration sources, and the effect of invalid settings on the application. */
class ConfigurationIT {
  private static final List<String> ORDERED = List.of("a", "b");
  private static final List<String> CALL_ORDER = List.of("b", "a");

  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource({
    "windw = 300ms, did you mean pipeline.events.window?",
    "window = 300, 300ms",
    "enqueue = submit, type#name"
  })
  void logsOneErrorAndStaysInactiveForInvalidSetting(String setting, String expectedHint) {
    try (ScriptedAppDriver driver =
        new ScriptedAppDriver(
            ScriptedAppDriver.createJvm(directory).agent(ScriptedApp.createConfig(setting)))) {
      assertThat(writeReversedPair(driver)).isEqualTo(CALL_ORDER);
      assertThat(driver.finish().app.findLines(" ERROR "))
          .singleElement()
          .asString()
          .contains(
              "agent.properties line " + (ScriptedApp.CONFIG.lines().count() + 1),
              "pipeline.events." + setting,
              expectedHint);
    }
  }

  @Test
  void logsOneErrorAndStaysInactiveForMissingFile() {
    JvmBuilder jvm =
        ScriptedAppDriver.createJvm(directory)
            .options("-javaagent:" + ProjectPaths.getAgentJar() + "=absent.properties");
    try (ScriptedAppDriver driver = new ScriptedAppDriver(jvm)) {
      assertThat(writeReversedPair(driver)).isEqualTo(CALL_ORDER);
      assertThat(driver.finish().app.findLines(" ERROR "))
          .singleElement()
          .asString()
          .contains("absent.properties: no such file");
    }
  }

  @Test
  void keepsLastValidSettingsOnInvalidReloadExceptModeOff() {
    String invalidConfig = ScriptedApp.createConfig("window = soon");
    try (ScriptedAppDriver driver = ScriptedAppDriver.startAndWarmUp(directory, WINDOW)) {
      driver.replaceConfig(invalidConfig.replace("mode = order", "mode = observe"));
      driver.app.awaitLine(" ERROR ", "pipeline.events.window = soon");
      // Longer than the reload interval of the configuration file.
      assertThat(writeReversedPair(driver.execute("sleep 1200"))).isEqualTo(ORDERED);
      assertThat(driver.app.findLines(" ERROR ")).hasSize(1);

      driver.replaceConfig(invalidConfig.replace("mode = order", "mode = off"));
      driver.awaitMode("off");
      assertThat(writeReversedPair(driver)).isEqualTo(CALL_ORDER);

      driver.replaceConfig(ScriptedApp.createConfig(WINDOW));
      driver.awaitMode("order");
      assertThat(writeReversedPair(driver)).isEqualTo(ORDERED);
    }
  }

  @Test
  void acceptsByteOrderMarkAndCrlf() {
    String config = "\uFEFF" + ScriptedApp.createConfig(WINDOW).replace("\n", " \r\n");
    try (ScriptedAppDriver driver =
        new ScriptedAppDriver(ScriptedAppDriver.createJvm(directory).agent(config)).warmUp()) {
      assertThat(writeReversedPair(driver)).isEqualTo(ORDERED);
      assertThat(driver.finish().app.getStderr()).doesNotContain(" ERROR ", " WARN ");
    }
  }

  @Test
  void prefersPropertyToEnvironmentToFile() {
    JvmBuilder jvm =
        ScriptedAppDriver.createJvm(directory)
            .agent(
                ScriptedApp.createConfig(ScriptedAppDriver.LONG_WINDOW)
                    .replace("mode = order", "mode = observe"))
            .env("INORDER_PIPELINE_EVENTS_WINDOW", "300ms")
            .env("INORDER_MODE", "sort")
            .property("inorder.mode", "order");
    try (ScriptedAppDriver driver = new ScriptedAppDriver(jvm).warmUp()) {
      assertThat(writeReversedPair(driver)).isEqualTo(ORDERED);
      assertThat(driver.awaitWrite("a").isDeferred()).isTrue();
    }
  }

  @Test
  void prefersModeOffInEnvironmentToProperty() {
    JvmBuilder jvm =
        ScriptedAppDriver.createJvm(directory)
            .agent(ScriptedApp.createConfig(WINDOW))
            .env("INORDER_MODE", "off")
            .property("inorder.mode", "order");
    try (ScriptedAppDriver driver = new ScriptedAppDriver(jvm).warmUp()) {
      assertThat(writeReversedPair(driver)).isEqualTo(CALL_ORDER);
    }
  }

  @Test
  void startsFromRenamedJarOutsideCheckout() throws IOException {
    Path agentDirectory = Files.createDirectory(directory.resolve("my agents #1+"));
    Path jar = Files.copy(ProjectPaths.getAgentJar(), agentDirectory.resolve("renamed.jar"));
    Path config =
        Files.writeString(agentDirectory.resolve("events.conf"), ScriptedApp.createConfig(WINDOW));
    JvmBuilder jvm =
        ScriptedAppDriver.createJvm(directory).options("-javaagent:" + jar + "=" + config);
    try (ScriptedAppDriver driver = new ScriptedAppDriver(jvm).warmUp()) {
      assertThat(writeReversedPair(driver)).isEqualTo(ORDERED);
    }
  }

  private static List<String> writeReversedPair(ScriptedAppDriver driver) {
    return driver.beginScenario().execute("[b@2, a@1]").awaitWritten(2).getMainChannelNames();
  }
}
