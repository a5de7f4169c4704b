package io.inorder.it.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.libraries.LibraryApps;
import io.inorder.it.libraries.LibraryApps.Outcome;
import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.Ports;
import io.inorder.it.support.ProjectPaths;
import io.inorder.it.support.RunningJvm;
import io.inorder.it.support.ScriptedApp;
import io.inorder.it.support.TestConfigs;
import java.io.File;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the agent with other class loaders, modules, libraries and agents. */
@Order(1)
class CompatibilityIT {
  private static final String SAME_LIBRARIES_CONFIG =
      TestConfigs.deferAll(
          """
          mode = order
          pipeline.jobs.writer = io.inorder.libraries.SameLibrariesApp$Store#write
          pipeline.jobs.timestamp = startedAt
          """);

  @TempDir Path directory;

  @Test
  void ordersInAClassLoaderThatSharesOnlyTheJdk() {
    RunningJvm app =
        JvmBuilder.main(directory, IsolatingLauncher.class)
            .agent(OrderingSmokeCheck.CONFIG)
            .args(ScriptedApp.class.getName())
            .args(OrderingSmokeCheck.CALLS)
            .run();

    OrderingSmokeCheck.assertOrdered(app);
    OrderingSmokeCheck.assertNoWarnings(app);
  }

  @Test
  void ordersInAModuleThatOpensNothingAndHasItsOwnSlf4j() throws IOException {
    Path module = directory.resolve("module");
    String packagePath = ScriptedApp.class.getPackageName().replace('.', '/');
    Path classes = Files.createDirectories(module.resolve(packagePath));
    try (DirectoryStream<Path> files =
        Files.newDirectoryStream(
            JvmBuilder.getCodeSource(ScriptedApp.class).resolve(packagePath), "ScriptedApp*")) {
      for (Path file : files) {
        Files.copy(file, classes.resolve(file.getFileName()));
      }
    }
    Path slf4j = LibraryApps.getBuildFile("lib/slf4j-api.jar");
    Javac.compile(
        module.resolve("module-info.java"),
        "module app { requires org.slf4j; }",
        "-p",
        slf4j.toString());

    JvmBuilder jvm =
        JvmBuilder.main(directory, "--module=app/" + ScriptedApp.class.getName())
            .options("-p", module + File.pathSeparator + slf4j)
            .agent(OrderingSmokeCheck.CONFIG + "metrics.port = " + Ports.findFreePort())
            .args(OrderingSmokeCheck.CALLS);

    try (RunningJvm app = jvm.start()) {
      app.awaitLine("Metrics are at");
      app.closeInput();
      OrderingSmokeCheck.assertOrdered(app);
      OrderingSmokeCheck.assertNoWarnings(app);
    }
  }

  @Test
  void coexistsWithTheApplicationsByteBuddyAndSlf4j() {
    assertThat(runSameLibraries(createSameLibrariesJvm("without")).order().getRegressionFraction())
        .isGreaterThan(0.05);

    JvmBuilder jvm =
        createSameLibrariesJvm("with")
            .agent(SAME_LIBRARIES_CONFIG)
            .property("slf4j.provider", "ch.qos.logback.classic.spi.LogbackServiceProvider")
            .property("slf4j.internal.verbosity", "WARN")
            .property("org.slf4j.simpleLogger.defaultLogLevel", "off")
            .property("net.bytebuddy.processor", "CLASS_FILE_API_ONLY");
    Outcome outcome = runSameLibraries(jvm);

    assertThat(outcome.order().behindMaxCount()).as(outcome.app().getOutput()).isZero();
    assertThat(outcome.app().getStdout()).hasLineCount(1).endsWith("lib/byte-buddy.jar");
    assertThat(outcome.app().getStderr().lines())
        .isNotEmpty()
        .allMatch(line -> line.contains(" INFO inorder - "));
    assertThat(jvm.getDirectory().resolve("app.log")).content().doesNotContain("matched");
  }

  @Test
  void worksAfterTheOpenTelemetryAgent() {
    runWithOpenTelemetryAgent(/* inorderFirst= */ false);
  }

  @Test
  @Tag("long")
  void worksBeforeTheOpenTelemetryAgent() {
    runWithOpenTelemetryAgent(/* inorderFirst= */ true);
  }

  private void runWithOpenTelemetryAgent(boolean inorderFirst) {
    String telemetryAgent = "-javaagent:" + LibraryApps.getBuildFile("opentelemetry-javaagent.jar");
    String inorderAgent = "-javaagent:" + ProjectPaths.getAgentJar();
    List<String> agents = List.of(inorderAgent, telemetryAgent);
    RunningJvm app =
        JvmBuilder.main(directory, ScriptedApp.class)
            .config(OrderingSmokeCheck.CONFIG)
            .options((inorderFirst ? agents : agents.reversed()).toArray(String[]::new))
            .property("otel.java.enabled.resource.providers", "none")
            .property("otel.traces.exporter", "none")
            .property("otel.metrics.exporter", "none")
            .property("otel.logs.exporter", "none")
            .property(
                "otel.instrumentation.methods.include",
                ScriptedApp.Store.class.getName() + "[write]")
            .args(OrderingSmokeCheck.CALLS)
            .run();

    OrderingSmokeCheck.assertOrdered(app);
    assertThat(app.getStderr())
        .contains("opentelemetry-javaagent - version")
        .doesNotContain("ERROR", "WARN ");
  }

  @Test
  void letsTheApplicationInstallItsOwnLogManager() {
    RunningJvm app =
        JvmBuilder.main(directory, OwnLogManagerApp.class)
            .agent(OrderingSmokeCheck.CONFIG)
            .args(OrderingSmokeCheck.CALLS)
            .run();

    OrderingSmokeCheck.assertOrdered(app);
    assertThat(app.findLines("MANAGER"))
        .containsExactly("MANAGER " + OwnLogManagerApp.Manager.class.getName());
  }

  @Test
  void aMethodThatNeverMatchesIsReportedAtExitWithANearMatch() {
    RunningJvm app =
        JvmBuilder.main(directory, ScriptedApp.class)
            .agent(OrderingSmokeCheck.CONFIG.replace("Store#write\n", "Store#wirte\n"))
            .args(OrderingSmokeCheck.CALLS)
            .run();

    OrderingSmokeCheck.assertOriginalOrder(app);
    assertThat(
            app.findLines(
                "WARN", "pipeline.events.writer", "never matched", "Store#write(java.util.List)?"))
        .as(app.getOutput())
        .hasSize(1);
  }

  private JvmBuilder createSameLibrariesJvm(String name) {
    return LibraryApps.createJvm(directory.resolve(name), "SameLibrariesApp");
  }

  private static Outcome runSameLibraries(JvmBuilder jvm) {
    return LibraryApps.runAndVerify(
        jvm,
        LibraryApps.createLogFileStore(jvm.getDirectory(), "job-(?<id>\\d+) at (?<time>\\d+)\\R"));
  }
}
