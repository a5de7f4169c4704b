package io.inorder.it.support;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.delivery.deferred.journal.DataDirectory;
import io.inorder.delivery.deferred.journal.DeadLetterStore;
import io.inorder.delivery.deferred.journal.Journal;
import java.io.IOException;
import java.nio.file.Path;

/**
 * Runs of {@link ScriptedApp} that share a working directory and an epoch, to simulate restarts.
 */
public final class RestartableScriptedApp {
  public static final String PIPELINE = "events";
  public static final String WARM_UP = "[warm@0]";

  private static final long EPOCH_MILLIS = System.currentTimeMillis() - 60_000;

  private RestartableScriptedApp() {}

  /** The window is 300 ms unless {@code settings} contain another. */
  public static JvmBuilder createJvm(Path directory, String... settings) {
    String config = ScriptedApp.createConfig(settings);
    return JvmBuilder.main(directory, ScriptedApp.class)
        .property("script.epoch", EPOCH_MILLIS)
        .agent(config.contains(".window") ? config : config + "pipeline.events.window = 300ms\n");
  }

  /** Makes {@code calls}, halts the JVM, and checks that none was written. */
  public static void haltWithBufferedRecords(Path directory, String... calls) {
    RunningJvm crashed =
        createJvm(directory, "window = 10m", "max-window = 300ms")
            .args(WARM_UP)
            .args(calls)
            .args("halt")
            .run();
    assertThat(WriterCall.getWrittenNames(crashed.awaitSuccess())).containsExactly("warm");
  }

  public static DataDirectory inspectDataDirectory(Path directory) {
    return DataDirectory.openReadOnly(directory.resolve("inorder-data"));
  }

  public static long countUnwrittenRecords(Path directory, String pipeline) throws IOException {
    return Journal.countUnfinishedRecords(inspectDataDirectory(directory), pipeline);
  }

  public static DeadLetterStore openDeadLetters(Path directory, String pipeline) {
    return new DeadLetterStore(inspectDataDirectory(directory), pipeline);
  }
}
