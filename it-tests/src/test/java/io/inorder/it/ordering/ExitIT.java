package io.inorder.it.ordering;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.RunningJvm;
import io.inorder.it.support.ScriptedAppDriver;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Buffered records are written before the JVM exits. */
class ExitIT {
  @TempDir Path directory;

  @Test
  void drainsWhenMainReturns() {
    assertDrainsOnExit(RunningJvm::closeInput, 0);
  }

  @Test
  void drainsOnSystemExit() {
    assertDrainsOnExit(app -> app.send("exit"), 0);
  }

  @Test
  void drainsOnSigterm() {
    assertDrainsOnExit(RunningJvm::terminate, 143);
  }

  private void assertDrainsOnExit(Consumer<RunningJvm> exitAction, int exitCode) {
    try (ScriptedAppDriver driver =
        ScriptedAppDriver.startAndWarmUp(directory, ScriptedAppDriver.LONG_WINDOW)) {
      driver.execute("[b@2, a@1]");
      assertThat(driver.getWrittenNames()).isEmpty();

      exitAction.accept(driver.app);

      // Shorter than the shutdown timeout of 30 s.
      assertThat(driver.app.withTimeout(ofSeconds(20)).awaitExit()).isEqualTo(exitCode);
      assertThat(driver.getMainChannelNames()).containsExactly("a", "b");
      assertThat(driver.getLateChannelNames()).isEmpty();
    }
  }
}
