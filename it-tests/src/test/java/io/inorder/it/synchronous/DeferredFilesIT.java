package io.inorder.it.synchronous;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.RestartableScriptedApp;
import io.inorder.it.support.RunningJvm;
import io.inorder.it.support.ScriptedApp;
import io.inorder.it.support.ScriptedAppDriver;
import io.inorder.it.support.TestConfigs;
import io.inorder.it.support.WriterCall;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The default delivery needs no data directory, but writes what a deferred run left in one. */
class DeferredFilesIT {
  private static final String DEFAULT_CONFIG =
      "mode = order\n"
          + TestConfigs.createPipeline(
              RestartableScriptedApp.PIPELINE, ScriptedApp.Store.class, "write");

  @TempDir Path directory;

  @Test
  void writesJournalOfDeferredRunOnceAndBeforeNewerRecords() throws IOException {
    RestartableScriptedApp.haltWithBufferedRecords(directory, "[c@3, a@1]", "[b@2]");

    RunningJvm restarted = createDefaultJvm().args("[e@5, d@4]").run().awaitSuccess();

    assertThat(WriterCall.getWrittenNames(restarted)).containsExactly("a", "b", "c", "d", "e");
    assertThat(WriterCall.awaitWrite(restarted, "e").thread()).isEqualTo("main");
    assertThat(
            RestartableScriptedApp.countUnwrittenRecords(
                directory, RestartableScriptedApp.PIPELINE))
        .isZero();
    assertThat(WriterCall.getWrittenNames(createDefaultJvm().args("[f@6]").run().awaitSuccess()))
        .containsExactly("f");
  }

  @Test
  void writesDeadLettersOfDeferredRunOnHandBack() {
    try (RunningJvm deferred =
        RestartableScriptedApp.createJvm(directory)
            .args(RestartableScriptedApp.WARM_UP, "reject x", "[x@2, a@1]")
            .start()) {
      deferred.awaitLine("ERROR", "dead");
      deferred.closeInput();
      deferred.awaitSuccess();
    }

    JvmBuilder.cli(directory, "dead-letters", "--hand-back").run().awaitSuccess();

    try (var driver = new ScriptedAppDriver(createDefaultJvm())) {
      // The agent finds handed-back files periodically, and needs a later call for its receiver.
      driver.app.waitUntil(
          "the write of x", () -> driver.execute("[b@3]").getWrittenNames().contains("x"));

      assertThat(driver.finish().getWrittenNames())
          .filteredOn(name -> !name.equals("b"))
          .containsExactly("a", "x");
    }
    assertThat(
            RestartableScriptedApp.openDeadLetters(directory, RestartableScriptedApp.PIPELINE)
                .getRecordCount())
        .isZero();
  }

  @Test
  void ordersWithoutWritableDataDirectory() throws IOException {
    Files.createFile(directory.resolve("inorder-data"));

    RunningJvm app = createDefaultJvm().args("[b@2, a@1]").run().awaitSuccess();

    assertThat(WriterCall.getWrittenNames(app)).containsExactly("a", "b");
    assertThat(app.findLines(" ERROR ")).isEmpty();
  }

  private JvmBuilder createDefaultJvm() {
    return RestartableScriptedApp.createJvm(directory).agent(DEFAULT_CONFIG);
  }
}
