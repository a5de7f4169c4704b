package io.inorder.it.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.ProjectPaths;
import io.inorder.it.support.RowOrder;
import io.inorder.it.support.RunningJvm;
import io.inorder.it.support.ScenarioRunner;
import io.inorder.it.support.ScriptedApp;
import io.inorder.it.support.ScriptedAppDriver;
import io.inorder.it.support.TestConfigs;
import io.inorder.it.support.WriterCall;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The attach command, against processes that these tests start. */
class AttachIT {
  @TempDir Path directory;

  @Test
  void ordersARunningApplicationAndASecondAttachChangesNothing() {
    try (RunningJvm app = createTargetJvm().start()) {
      app.send("[y@-1, x@-2]").awaitLine("DONE [y");

      RunningJvm badFile =
          runAttach(app.pid(), OrderingSmokeCheck.CONFIG + "pipeline.events.windw = 1s");
      assertThat(badFile.awaitExit()).isEqualTo(2);
      assertThat(badFile.getStderr()).contains("windw");
      assertThat(runAttach(app.pid(), OrderingSmokeCheck.CONFIG).awaitSuccess().getStdout())
          .contains("now runs");
      assertThat(runAttach(app.pid(), OrderingSmokeCheck.CONFIG).awaitSuccess().getStdout())
          .contains("already runs", JvmBuilder.CONFIG_FILE);
      app.send(OrderingSmokeCheck.CALLS).closeInput();

      assertThat(WriterCall.getMainChannelNames(app.awaitSuccess()))
          .as(app.getOutput())
          .containsExactly("y", "x", "w", "a", "b", "c", "d");
      OrderingSmokeCheck.assertNoWarnings(app);
    }
  }

  @Test
  void ordersABusySpringBootFatJarFromThenOn() throws SQLException {
    JvmBuilder shop =
        JvmBuilder.jar(directory, ProjectPaths.getSpringAppJar())
            .args("--shop.orders=1000000", "--shop.orders-per-second=1000");
    String config =
        TestConfigs.deferAll(
            ProjectPaths.readRecipe("spring-jdbc-template")
                + TestConfigs.formatSettings("orders", "window = 10m", "max-window = 100ms"));
    long orderedFrom;
    long stored;
    try (RunningJvm app = shop.start()) {
      app.awaitLine("submitted 1000");
      runAttach(app.pid(), config).awaitSuccess();
      int thousands = app.findLines("submitted").size();
      orderedFrom = (thousands + 2) * 1_000L;
      app.awaitLines(thousands + 3, "submitted");
      app.terminate().awaitExit();
      stored = Long.parseLong(app.awaitLine("stored ").substring("stored ".length()));
      assertThat(app.findLines("ERROR")).isEmpty();
    }

    String url = "jdbc:h2:" + directory.resolve("shop");
    long[] ids = RowOrder.queryColumn(url, "SELECT id FROM orders ORDER BY arrival");
    assertThat(LongStream.of(ids).distinct().count()).isEqualTo(ids.length).isEqualTo(stored);
    assertThat(RowOrder.of(Arrays.copyOf(ids, 1_000)).behindMaxCount()).isPositive();
    assertThat(LongStream.of(ids).filter(id -> id > orderedFrom).toArray()).isNotEmpty().isSorted();
  }

  @Test
  void aDuplicateAgentStartsOnceAndLogsAWarning() {
    RunningJvm app =
        JvmBuilder.main(directory, ScriptedApp.class)
            .options("-javaagent:" + ProjectPaths.getAgentJar())
            .agent(OrderingSmokeCheck.CONFIG)
            .args(OrderingSmokeCheck.CALLS)
            .run();

    OrderingSmokeCheck.assertOrdered(app);
    assertThat(app.findLines("WARN", "Already running")).hasSize(1);
  }

  @Test
  void rejectsANonJvmProcessWithoutTerminatingIt() throws IOException {
    Process other = new ProcessBuilder("cat").start();
    try {
      RunningJvm command = runAttach(other.pid(), OrderingSmokeCheck.CONFIG);

      assertThat(command.awaitExit()).isEqualTo(2);
      assertThat(command.getStderr()).contains("not a JVM");
      assertThat(other.isAlive()).isTrue();
    } finally {
      other.destroy();
    }
  }

  static class Scenarios {
    void blockShutdown() {
      Runnable hook =
          () -> {
            System.out.println("SHUTTING DOWN");
            new Semaphore(0).acquireUninterruptibly();
          };
      Runtime.getRuntime().addShutdownHook(new Thread(hook));
    }
  }

  /** The agent's start throws in a JVM that is shutting down, as it cannot add its hook. */
  @Test
  void reportsAnErrorEachTimeIfTheAgentsStartThrows() {
    JvmBuilder jvm =
        createTargetJvm()
            .args(ScenarioRunner.createCommand(Scenarios.class, "blockShutdown"), "exit");
    try (RunningJvm app = jvm.start()) {
      app.awaitLine("SHUTTING DOWN");

      for (String cause : List.of("Shutdown in progress", "An earlier start failed")) {
        RunningJvm command = runAttach(app.pid(), OrderingSmokeCheck.CONFIG);

        assertThat(command.awaitExit()).as(command::getOutput).isEqualTo(2);
        assertThat(command.getStderr()).contains("did not start");
        app.awaitLine("ERROR", "could not start", cause);
      }
    }
  }

  /** Without this option, the JVM prints its own warning for any agent that is attached. */
  private JvmBuilder createTargetJvm() {
    return ScriptedAppDriver.createJvm(directory.resolve("app"))
        .options("-XX:+EnableDynamicAgentLoading");
  }

  private RunningJvm runAttach(long pid, String config) {
    return JvmBuilder.cli(directory, "attach", Long.toString(pid), JvmBuilder.CONFIG_FILE)
        .config(config)
        .run();
  }
}
