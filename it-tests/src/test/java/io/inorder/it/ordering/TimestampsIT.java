package io.inorder.it.ordering;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.ScriptedApp;
import io.inorder.it.support.ScriptedAppDriver;
import java.nio.file.Path;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Timestamps whose configured unit is wrong. */
class TimestampsIT {
  @TempDir Path directory;

  @Test
  void ordersSecondsDeclaredAsMilliseconds() {
    long second = Instant.now().getEpochSecond() - 60;
    String config = ScriptedApp.createConfig(ScriptedAppDriver.LONG_WINDOW, "timestamp-unit = ms");
    try (ScriptedAppDriver driver =
        new ScriptedAppDriver(ScriptedAppDriver.createJvm(directory).agent(config))) {
      driver.execute(
          "[w@=%d]".formatted(second),
          "[c@=%d, b@=%d]".formatted(second + 3, second + 2),
          "[a@=%d]".formatted(second + 1));

      assertThat(driver.finish().getMainChannelNames()).containsExactly("w", "a", "b", "c");
      assertThat(driver.app.findLines(" WARN "))
          .singleElement()
          .asString()
          .contains("set pipeline.events.timestamp-unit = s");
    }
  }
}
