package io.inorder.it.durability;

import static io.inorder.it.support.RestartableScriptedApp.PIPELINE;
import static io.inorder.it.support.RestartableScriptedApp.WARM_UP;
import static io.inorder.it.support.WriterCall.getWrittenNames;
import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.RestartableScriptedApp;
import io.inorder.it.support.RunningJvm;
import io.inorder.it.support.StatusReader;
import io.inorder.it.support.WriterCall;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** A call that cannot be journaled is not deferred, and is counted with its reason. */
@Execution(ExecutionMode.CONCURRENT)
class JournalUnavailableIT {
  @TempDir Path directory;

  @Test
  void passesThroughWhenAnotherJvmLocksDataDirectory() throws IOException {
    try (RunningJvm first =
        RestartableScriptedApp.createJvm(directory, "window = 10m", "max-window = 300ms")
            .args(WARM_UP, "[held@1]")
            .start()) {
      first.awaitLine("DONE [held@1]");

      RunningJvm second =
          RestartableScriptedApp.createJvm(directory, "window = 10m", "max-window = 300ms")
              .args("[x@2]", "[z@4, y@3]")
              .run()
              .awaitSuccess();

      assertThat(second.findLines("in use by pid " + first.pid())).isNotEmpty();
      assertThat(getWrittenNames(second)).containsExactly("x", "z", "y");
      assertThat(RestartableScriptedApp.countUnwrittenRecords(directory, PIPELINE)).isEqualTo(1);
      first.closeInput();
      assertThat(getWrittenNames(first.awaitSuccess())).containsExactly("warm", "held");
    }
  }

  @Test
  void passesThroughWhenDataDirectoryIsUnusable() throws IOException {
    Files.createFile(directory.resolve("inorder-data"));

    RunningJvm app =
        RestartableScriptedApp.createJvm(directory)
            .args(WARM_UP, "[b@2, a@1]", "halt")
            .run()
            .awaitSuccess();

    assertThat(getWrittenNames(app)).containsExactly("warm", "b", "a");
    assertThat(app.findLines("inorder-data", "set dir")).isNotEmpty();
  }

  @Test
  void passesThroughWhenDiskIsFull() {
    RunningJvm app =
        DurabilityScenarios.createJvm(directory, "writeLargeRecord")
            .maxFileKibibytes(256)
            .run()
            .awaitSuccess();

    assertThat(getWrittenNames(app)).containsExactlyInAnyOrder("warm", "before", "large", "after");
    assertThat(WriterCall.awaitWrite(app, "before").isDeferred()).isTrue();
    assertThat(WriterCall.awaitWrite(app, "large").isDeferred()).isFalse();
    assertThat(app.findLines("WARN", "File too large")).hasSize(1);
    assertThat(StatusReader.readStatus(directory, "rows").passedThrough()).containsKey("journal");
  }

  @Test
  void passesThroughRecordThatContainsHandle() {
    RunningJvm app = DurabilityScenarios.createJvm(directory, "writeHandle").run().awaitSuccess();

    assertThat(getWrittenNames(app)).containsExactly("warm", "handle", "plain");
    assertThat(WriterCall.awaitWrite(app, "handle").isDeferred()).isFalse();
    assertThat(WriterCall.awaitWrite(app, "plain").isDeferred()).isTrue();
    assertThat(app.findLines("WARN", "Row.body is a handle", "delivery = synchronous")).hasSize(1);
    assertThat(StatusReader.readStatus(directory, "rows").passedThrough())
        .containsEntry("not-journalable", 1L);
  }
}
