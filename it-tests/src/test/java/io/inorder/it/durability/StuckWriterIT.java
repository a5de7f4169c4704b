package io.inorder.it.durability;

import static io.inorder.it.support.RestartableScriptedApp.PIPELINE;
import static io.inorder.it.support.RestartableScriptedApp.WARM_UP;
import static io.inorder.it.support.WriterCall.getWrittenNames;
import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.RestartableScriptedApp;
import io.inorder.it.support.RunningJvm;
import io.inorder.it.support.StatusReader;
import io.inorder.it.support.WriterCall;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StuckWriterIT {
  private static final String STUCK = "slow stuck 600000";

  /** Both timeouts are 30 s, so two JVMs test them concurrently. */
  @Test
  void timesOutCallersAndShutdownAndKeepsJournal(
      @TempDir Path exitDirectory, @TempDir Path callDirectory) {
    try (RunningJvm exit =
            RestartableScriptedApp.createJvm(exitDirectory)
                .args(WARM_UP, STUCK, "[stuck@1]", "[b@3, a@2]")
                .start();
        RunningJvm call =
            RestartableScriptedApp.createJvm(callDirectory, "max-buffered = 2")
                .args(WARM_UP, STUCK, "[stuck@1]", "sleep 1000", "[a@2]", "[b@3]", "[c@4]")
                .start()) {
      exit.awaitLine("DONE [b@3, a@2]");
      long startNanos = System.nanoTime();
      exit.terminate().awaitExit();

      assertThat(Duration.ofNanos(System.nanoTime() - startNanos).toSeconds()).isBetween(29L, 50L);
      assertThat(getWrittenNames(exit)).containsExactly("warm");
      assertThat(exit.findLines("inorder", " 3 ", "journal")).isNotEmpty();
      assertThat(WriterCall.awaitWrite(call, "c").isDeferred()).isFalse();
      StatusReader.awaitStatus(
          call, callDirectory, PIPELINE, status -> status.passedThrough().containsKey("stalled"));
    }

    RunningJvm restarted =
        RestartableScriptedApp.createJvm(exitDirectory).args("[c@4]").run().awaitSuccess();

    assertThat(getWrittenNames(restarted)).containsExactly("stuck", "a", "b", "c");
  }
}
