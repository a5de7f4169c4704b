package io.inorder.it.safety;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.safety.EdgeCaseWriters.FailsOnce;
import io.inorder.it.safety.EdgeCaseWriters.LocksInside;
import io.inorder.it.safety.EdgeCaseWriters.OwnConnection;
import io.inorder.it.safety.EdgeCaseWriters.PeriodicFlush;
import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.RunningJvm;
import io.inorder.it.support.ScenarioRunner;
import io.inorder.it.support.ScriptedAppDriver;
import io.inorder.it.support.StatusReader;
import io.inorder.it.support.TestConfigs;
import io.inorder.metrics.Metric;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Writers whose locks, connections, receivers or failures could lose rows under deferred delivery.
 */
class EdgeCaseWritersIT {
  private static RunningJvm sharedJvm;

  @TempDir Path directory;

  /** Runs the scenarios that need no JVM of their own. */
  @BeforeAll
  static void runSharedScenarios(@TempDir Path sharedDirectory) {
    String config =
        "mode = order\n"
            + TestConfigs.createPipeline("periodic", PeriodicFlush.class, "write", "window = 50ms")
            + TestConfigs.createPipeline(
                "connection", OwnConnection.class, "write", "window = 200ms")
            + TestConfigs.createPipeline(
                "locks", LocksInside.class, "write", "window = 10m", "max-window = 100ms")
            + TestConfigs.createPipeline(
                "retry",
                FailsOnce.class,
                "write",
                "retry = true",
                "max-batch = 100",
                "window = 10m",
                "max-window = 100ms");
    JvmBuilder jvm =
        ScriptedAppDriver.createJvm(sharedDirectory)
            .librariesOf(org.h2.Driver.class)
            .agent(TestConfigs.deferAll(config));
    List.of(PeriodicFlush.class, OwnConnection.class, LocksInside.class, FailsOnce.class)
        .forEach(type -> jvm.args(ScenarioRunner.createCommand(type, "run")));
    sharedJvm = jvm.run().awaitSuccess();
  }

  private static String createConfig(Class<?> writer, String... settings) {
    return TestConfigs.deferAll(
        "mode = order\n" + TestConfigs.createPipeline("p", writer, "write", settings));
  }

  private JvmBuilder createJvm(Class<?> writer, String... settings) {
    return JvmBuilder.main(directory, writer).agent(createConfig(writer, settings));
  }

  private static List<String> getStoredIds(RunningJvm app, String writer) {
    String prefix = "STORED " + writer + " ";
    return app.findLines(prefix).stream().map(line -> line.substring(prefix.length())).toList();
  }

  @Test
  void serializesEmptyCallWithDeferredWrite() {
    assertThat(getStoredIds(sharedJvm, "PeriodicFlush")).containsExactly("1", "2", "3");
    assertThat(sharedJvm.findLines("DEFERRED")).isNotEmpty();
    assertThat(sharedJvm.findLines("OVERLAP")).isEmpty();
  }

  @Test
  void limitsRollbackToCallersRowsOnEveryConnection() {
    assertThat(sharedJvm.findLines("TABLE"))
        .containsExactly("TABLE first [1]", "TABLE second [3]", "TABLE reconnected [5]");
  }

  @Test
  void drainsBeforeSynchronizedClose() {
    assertThat(getStoredIds(sharedJvm, "LocksInside")).containsExactly("1", "2", "3");
    assertThat(sharedJvm.findLines("inorder", "ERROR")).isEmpty();
  }

  @Test
  void keepsIdsPerReceiverAcrossRestart() {
    JvmBuilder jvm = createJvm(EdgeCaseWriters.TwoStores.class, "id = id", "window = 50ms");
    jvm.property("order", "a,b").run().awaitSuccess();

    RunningJvm second = jvm.property("order", "b").property("id", 1).run().awaitSuccess();

    assertThat(second.findLines("STORED ")).containsExactly("STORED b 1");
  }

  @Test
  void retriesOnlyFailedCall() {
    assertThat(sharedJvm.findLines("FAILED")).hasSize(1);
    assertThat(getStoredIds(sharedJvm, "FailsOnce")).containsExactly("1", "2", "3", "4", "5");
  }

  @Test
  void deadLettersLastPoisonRecordWhenOrderingStops() {
    Class<?> writer = EdgeCaseWriters.Poisoned.class;
    JvmBuilder jvm = createJvm(writer, "retry = true", "window = 50ms");
    try (RunningJvm app = jvm.start()) {
      app.send("1", "13").awaitLines(4, "FAILED");
      jvm.config(createConfig(writer, "retry = true", "window = 60ms"));
      StatusReader.awaitStatus(app, directory, "p", status -> status.mode().equals("observe"));

      app.send("20").awaitLine("STORED Poisoned 20");

      app.awaitLine("dead letter");
      app.awaitLine("the new settings are in force");
    }
  }

  @Test
  void passesCallsThroughWhenDeadLettersReachOneGib() throws IOException {
    Path deadLetterDirectory =
        Files.createDirectories(directory.resolve("inorder-data/pipelines/p/dead-letters"));
    try (RunningJvm app = createJvm(EdgeCaseWriters.Poisoned.class, "window = 50ms").start()) {
      app.send("1", "13").awaitLine("dead letter");
      Path deadLetterFile;
      try (var files = Files.list(deadLetterDirectory)) {
        deadLetterFile = files.findFirst().orElseThrow();
      }
      Path largeFile =
          deadLetterFile.resolveSibling("f" + deadLetterFile.getFileName().toString().substring(1));
      try (var sparse = new RandomAccessFile(largeFile.toFile(), "rw")) {
        sparse.setLength(1L << 30);
      }
      StatusReader.awaitStatus(
          app, directory, "p", status -> status.get(Metric.DEAD_LETTERS_KEPT).intValue() == 2);

      app.send("20").awaitLine("STORED Poisoned 20");

      app.awaitLine("dead letters have reached 1 GiB");
    }
  }
}
