package io.inorder.it.synchronous;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.RunningJvm;
import io.inorder.it.support.ScenarioRunner;
import io.inorder.it.support.ScriptedAppDriver;
import io.inorder.it.support.TestConfigs;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Shutdown releases waiting callers, so that the application's own shutdown hook can finish. */
class ShutdownIT {
  static final class HookJoinsWaitingCaller extends BlockedWriterScenario {
    @Override
    void runWhileBlocked() throws InterruptedException {
      Task waiter = startThread(() -> write(createRows(2, 1)));
      waiter.awaitIdle();
      Runtime.getRuntime()
          .addShutdownHook(
              new Thread(() -> {
                assertThat(catchThrowable(waiter::join)).isNull();
                assertThat(catchThrowable(() -> write(createRows(3)))).isNull();
                System.out.println("STORED " + getStoredIds());
              }));
      System.out.println("READY " + getStoredIds());
      Thread.currentThread().join();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void writesWaitingCallsOnSigterm(boolean withAgent, @TempDir Path directory) {
    JvmBuilder jvm =
        ScriptedAppDriver.createScenarioJvm(directory)
            .args(ScenarioRunner.createCommand(HookJoinsWaitingCaller.class, "run"));
    if (withAgent) {
      jvm.agent(
          "mode = order\n"
              + TestConfigs.createPipeline(
                  "rows",
                  HookJoinsWaitingCaller.class,
                  "write",
                  "window = 10ms",
                  "max-window = 10m"));
    }
    try (RunningJvm app = jvm.start()) {
      assertThat(app.awaitLine("READY")).isEqualTo(withAgent ? "READY []" : "READY [2, 1]");

      // Shorter than the usual grace period of 30 s.
      assertThat(app.terminate().withTimeout(Duration.ofSeconds(25)).awaitExit()).isEqualTo(143);

      assertThat(app.findLines("STORED"))
          .containsExactly(withAgent ? "STORED [1, 2, 3]" : "STORED [2, 1, 3]");
    }
  }
}
