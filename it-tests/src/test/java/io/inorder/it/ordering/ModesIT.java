package io.inorder.it.ordering;

import static io.inorder.metrics.Metric.BEHIND_MAX_IN;
import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.ScriptedApp;
import io.inorder.it.support.ScriptedAppDriver;
import io.inorder.it.support.WriterCall;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Modes switched by editing the file under a running application. */
class ModesIT {
  @TempDir Path directory;

  @Test
  void switchesBetweenOffAndOrderWithoutLeakingThreads() {
    try (ScriptedAppDriver driver =
        ScriptedAppDriver.startAndWarmUp(directory, ScriptedAppDriver.LONG_WINDOW)) {
      List<String> initialThreads = listAgentThreads(driver.execute("[u@0]", "close"));
      for (int round = 0; round < 3; round++) {
        driver.beginScenario().execute("[b@2, a@1]");
        assertThat(driver.getWrittenNames()).isEmpty();

        switchMode("off", driver);
        assertThat(driver.awaitWritten(2).execute("[c@9]").getWrittenNames())
            .containsExactly("a", "b", "c");
        assertThat(driver.awaitWrite("c").thread()).isEqualTo("main");

        switchMode("order", driver);
        driver.execute("[e@12, d@11]", "close");
        assertThat(driver.getMainChannelNames()).containsExactly("a", "b", "c", "d", "e");
      }
      List<String> threads = listAgentThreads(driver.execute("[z@20]"));
      assertThat(threads).doesNotHaveDuplicates().hasSizeBetween(1, initialThreads.size());
    }
  }

  @Test
  void switchesBetweenObserveSortAndOrder() {
    try (ScriptedAppDriver driver =
        new ScriptedAppDriver(
            ScriptedAppDriver.createJvm(directory).agent(createConfig("observe")))) {
      assertThat(driver.execute("[c@3, b@2]", "[a@1]").getWrittenNames())
          .containsExactly("c", "b", "a");
      driver.awaitStatus(status -> status.get(BEHIND_MAX_IN).longValue() == 2);

      switchMode("sort", driver.beginScenario());
      assertThat(driver.execute("[c@3, b@2]", "[a@1]").getWrittenNames())
          .containsExactly("b", "c", "a");
      assertThat(driver.getCalls()).map(WriterCall::thread).containsOnly("main");

      switchMode("order", driver.beginScenario());
      driver.warmUp().execute("[c@3, b@2]", "[a@1]");
      assertThat(driver.getWrittenNames()).isEmpty();

      switchMode("observe", driver);
      assertThat(driver.awaitWritten(3).getMainChannelNames()).containsExactly("a", "b", "c");
    }
  }

  private static void switchMode(String mode, ScriptedAppDriver driver) {
    driver.replaceConfig(createConfig(mode));
    driver.awaitMode(mode);
  }

  private static String createConfig(String mode) {
    return ScriptedApp.createConfig(ScriptedAppDriver.LONG_WINDOW)
        .replace("mode = order", "mode = " + mode);
  }

  private static List<String> listAgentThreads(ScriptedAppDriver driver) {
    int earlierLineCount = driver.app.findLines("THREAD inorder-").size();
    return driver.execute("threads").app.findLines("THREAD inorder-").stream()
        .skip(earlierLineCount)
        .toList();
  }
}
