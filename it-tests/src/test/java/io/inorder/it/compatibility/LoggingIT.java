package io.inorder.it.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.RunningJvm;
import io.inorder.it.support.ScenarioRunner;
import io.inorder.it.support.ScriptedApp;
import io.inorder.it.support.ScriptedAppDriver;
import io.inorder.it.support.TestConfigs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Only {@code log-level} configures the agent's log. */
class LoggingIT {
  @TempDir Path directory;

  static class Scenarios {
    void redirectStderr() {
      System.setErr(System.out);
    }
  }

  @Test
  void followsLogLevelOnReloadAndIgnoresTheApplicationsSettings() throws IOException {
    Files.writeString(
        directory.resolve("simplelogger.properties"),
        """
        org.slf4j.simpleLogger.logFile = from-file.log
        org.slf4j.simpleLogger.levelInBrackets = true
        """);
    JvmBuilder jvm =
        ScriptedAppDriver.createJvm(directory)
            .classPath(directory)
            .property("slf4j.provider", "org.example.MissingProvider")
            .property("slf4j.internal.verbosity", "DEBUG")
            .property("org.slf4j.simpleLogger.logFile", "from-property.log")
            .property("org.slf4j.simpleLogger.log.inorder", "off")
            .property("org.slf4j.simpleLogger.showThreadName", "true")
            .agent(createConfig("observe", "warn"))
            .args(ScenarioRunner.createCommand(Scenarios.class, "redirectStderr"), "[a@1]");

    try (RunningJvm app = jvm.start()) {
      app.awaitLine("DONE [a@1]");
      assertThat(app.getStderr()).as("log at level warn").isEmpty();

      jvm.config(createConfig("sort", "info"));
      app.awaitLine("mode is sort");
      app.closeInput();

      assertThat(app.awaitSuccess().getStderr().lines())
          .isNotEmpty()
          .allMatch(line -> line.matches("\\d{4}-[-\\dT:.]+Z INFO inorder - .*"));
      assertThat(app.getStdout()).doesNotContain(" inorder - ", "SLF4J");
    }
    assertThat(directory).isDirectoryNotContaining("glob:**.log");
  }

  private static String createConfig(String mode, String logLevel) {
    return "log-level = %s\nmode = %s\n".formatted(logLevel, mode)
        + TestConfigs.createPipeline("events", ScriptedApp.Store.class, "write");
  }
}
