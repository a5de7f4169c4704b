package io.inorder.it.durability;

import static io.inorder.it.support.RestartableScriptedApp.PIPELINE;
import static io.inorder.it.support.RestartableScriptedApp.WARM_UP;
import static io.inorder.it.support.WriterCall.getLateChannelNames;
import static io.inorder.it.support.WriterCall.getMainChannelNames;
import static io.inorder.it.support.WriterCall.getWrittenNames;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.RestartableScriptedApp;
import io.inorder.it.support.RunningJvm;
import io.inorder.it.support.ScriptedApp;
import io.inorder.it.support.StatusReader;
import io.inorder.it.support.TestConfigs;
import io.inorder.metrics.Metric;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class RecoveryIT {
  @TempDir Path directory;

  @Test
  void recoversAcknowledgedRecordsOnceAndInOrder() throws IOException {
    RestartableScriptedApp.haltWithBufferedRecords(directory, "[c@3, a@1]", "[b@2]");

    RunningJvm restarted =
        RestartableScriptedApp.createJvm(directory).args("[d@4]").run().awaitSuccess();

    assertThat(getMainChannelNames(restarted)).containsExactly("a", "b", "c", "d");
    assertThat(RestartableScriptedApp.countUnwrittenRecords(directory, PIPELINE)).isZero();
    assertThat(
            Files.getPosixFilePermissions(
                RestartableScriptedApp.inspectDataDirectory(directory).getPath()))
        .isEqualTo(PosixFilePermissions.fromString("rwx------"));
  }

  @Test
  void handlesFlatRecordsWithoutGeneralSerializer() {
    RestartableScriptedApp.haltWithBufferedRecords(directory, "[a@1]");

    RunningJvm app =
        RestartableScriptedApp.createJvm(directory)
            .options("-verbose:class")
            .args("[b@2]", "[c@3]")
            .run();

    assertThat(
            app.awaitSuccess().findLines("io.inorder.intercept.method.codec.ColumnarSerializer "))
        .isNotEmpty();
    assertThat(app.findLines("org.apache.fory.Fory ")).isEmpty();
  }

  @Test
  void reportsCorruptFilesAndRecoversCompleteFrames() throws IOException {
    RestartableScriptedApp.haltWithBufferedRecords(directory, "[a@1]", "[cut@2]");
    Path pipelineDirectory =
        RestartableScriptedApp.inspectDataDirectory(directory).getPipelineDirectory(PIPELINE);
    Path truncatedFile;
    try (Stream<Path> all = Files.list(pipelineDirectory)) {
      truncatedFile =
          all.filter(file -> file.toString().endsWith(".journal")).findFirst().orElseThrow();
    }
    byte[] bytes = Files.readAllBytes(truncatedFile);
    Files.write(truncatedFile, Arrays.copyOf(bytes, new String(bytes, ISO_8859_1).indexOf("cut")));
    Path empty =
        Files.createFile(pipelineDirectory.resolve("0000000000000007-8000000000000001.journal"));
    Path zeros =
        Files.write(
            pipelineDirectory.resolve("0000000000000008-8000000000000002.journal"), new byte[4096]);

    RunningJvm restarted =
        RestartableScriptedApp.createJvm(directory).args("[b@3]").run().awaitSuccess();

    assertThat(getWrittenNames(restarted)).containsExactly("a", "b");
    assertThat(List.of(truncatedFile, empty, zeros))
        .allSatisfy(file ->
            assertThat(restarted.findLines("WARN", "damaged", file.getFileName().toString()))
                .hasSize(1));
  }

  @Test
  void restoresWatermarkAfterCleanShutdown() {
    RestartableScriptedApp.createJvm(directory).args(WARM_UP, "[b@200]").run().awaitSuccess();

    RunningJvm restarted =
        RestartableScriptedApp.createJvm(directory)
            .args("[d@300]", "[c@50]", "[e@400]")
            .run()
            .awaitSuccess();

    assertThat(getLateChannelNames(restarted)).containsExactly("c");
    assertThat(getMainChannelNames(restarted)).containsExactly("d", "e");
  }

  @Test
  void reportsUnconfiguredJournalAndRecoversItInModeOff() throws IOException {
    RestartableScriptedApp.haltWithBufferedRecords(directory, "[b@2, a@1]");

    RunningJvm unconfigured =
        RestartableScriptedApp.createJvm(directory)
            .agent(ScriptedApp.CONFIG.replace(".events.", ".renamed."))
            .args("[c@3]")
            .run()
            .awaitSuccess();
    assertThat(getWrittenNames(unconfigured)).containsExactly("c");
    assertThat(unconfigured.findLines("inorder", PIPELINE, " 2 "))
        .singleElement()
        .asString()
        .containsAnyOf("WARN", "ERROR");

    RunningJvm off =
        RestartableScriptedApp.createJvm(directory, "mode = off")
            .args("[d@4]")
            .run()
            .awaitSuccess();
    assertThat(getWrittenNames(off))
        .containsExactlyInAnyOrder("a", "b", "d")
        .containsSubsequence("a", "b");
    assertThat(RestartableScriptedApp.countUnwrittenRecords(directory, PIPELINE)).isZero();
  }

  @Test
  void deadLettersRecordsUntilClassIsCompatible() throws IOException {
    compileRelease("long time, int amount", "new Row(T + n, n)")
        .args("halt", "1", "3", "2")
        .run()
        .awaitSuccess();
    assertThat(RestartableScriptedApp.countUnwrittenRecords(directory, "rows")).isEqualTo(2);

    RunningJvm incompatible =
        compileRelease("long time, String amount", "new Row(T + n, \"\" + n)")
            .args("return", "4")
            .run()
            .awaitSuccess();
    assertThat(incompatible.findLines("WROTE")).containsExactly("WROTE 4");
    assertThat(incompatible.findLines("ERROR", "dead letter", "Row.amount changed its type"))
        .isNotEmpty();
    assertThat(RestartableScriptedApp.openDeadLetters(directory, "rows").getRecordCount())
        .isEqualTo(2);

    JvmBuilder.cli(directory, "dead-letters", "--hand-back").run().awaitSuccess();
    JvmBuilder compatible =
        compileRelease("long time, String note, int amount", "new Row(T + n, \"\", n)");
    try (RunningJvm app = compatible.args("wait", "5").start()) {
      assertThat(app.awaitLines(3, "WROTE"))
          .containsExactlyInAnyOrder("WROTE 2", "WROTE 3", "WROTE 5");
    }
  }

  @Test
  void recoversRecordsOfClassWithAddedField() throws IOException {
    compileRelease("long time, int amount", "new Row(T + n, n)")
        .args("halt", "1", "3", "2")
        .run()
        .awaitSuccess();

    RunningJvm app =
        compileRelease("long time, String note, int amount", "new Row(T + n, \"\", n)")
            .args("return", "4")
            .run();

    assertThat(app.awaitSuccess().findLines("WROTE"))
        .containsExactly("WROTE 2", "WROTE 3", "WROTE 4");
  }

  @Test
  void deduplicatesIdsAcrossChannelsAndCrash() {
    RunningJvm first =
        RestartableScriptedApp.createJvm(directory, "id = name", "late-batch = 1")
            .args(
                WARM_UP,
                "[a@10, a@10]",
                "await a",
                "[late@5]",
                "await late",
                "[a@1, late@20]",
                "[b@30]")
            .run()
            .awaitSuccess();
    RunningJvm crashed =
        RestartableScriptedApp.createJvm(
                directory, "id = name", "window = 10m", "max-window = 300ms")
            .args("[c@40]", "[held@50]", "halt")
            .run();
    RunningJvm restarted =
        RestartableScriptedApp.createJvm(directory, "id = name")
            .args("[d@60]", "[held@50, c@40, b@70, a@2, late@80]", "[e@90]")
            .run()
            .awaitSuccess();

    assertThat(getMainChannelNames(first)).containsExactly("warm", "a", "b");
    assertThat(getLateChannelNames(first)).containsExactly("late");
    assertThat(getWrittenNames(crashed)).containsExactly("c");
    assertThat(getWrittenNames(restarted)).containsExactly("held", "d", "e");
    assertThat(
            StatusReader.readStatus(directory, PIPELINE).get(Metric.DUPLICATE_RECORDS).longValue())
        .isEqualTo(5);
  }

  /** An application that writes a record for each number, then halts, returns or waits. */
  private JvmBuilder compileRelease(String components, String row) throws IOException {
    Path classes = Files.createTempDirectory(directory, "release");
    String source =
        """
        import java.util.List;
        record Row(%s) {}
        public class App {
          static final long T = 1_700_000_000_000L;
          static void write(List<Row> rows) {
            rows.forEach(row -> System.out.println("WROTE " + row.amount()));
          }
          public static void main(String[] arguments) throws Exception {
            for (int i = 1; i < arguments.length; i++) {
              int n = Integer.parseInt(arguments[i]);
              write(List.of(%s));
            }
            if (arguments[0].equals("halt")) Runtime.getRuntime().halt(0);
            if (arguments[0].equals("wait")) System.in.read();
          }
        }
        """
            .formatted(components, row);
    Path file = Files.writeString(classes.resolve("App.java"), source);
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, "-cp", classes.toString(), file.toString()))
        .isZero();
    return JvmBuilder.main(directory, "App")
        .classPath(classes)
        .agent(
            TestConfigs.deferAll(
                """
                mode = order
                pipeline.rows.writer = App#write
                pipeline.rows.timestamp = time
                pipeline.rows.window = 10m
                pipeline.rows.max-window = 300ms
                pipeline.rows.late-batch = 1
                """));
  }
}
