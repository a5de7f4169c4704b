package io.inorder.it.durability;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.RunningJvm;
import io.inorder.it.support.SoakSamples;
import io.inorder.it.support.StatusReader;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("long")
class SoakIT {
  private static final int ROWS_PER_SECOND = 26_000;
  private static final Duration DURATION = Duration.ofMinutes(10);
  private static final long MEBIBYTE = 1 << 20;

  @Test
  void boundsHeapAndDiskUsage(@TempDir Path directory) throws Exception {
    try (RunningJvm app =
        LoadApp.createJvm(directory, ROWS_PER_SECOND, "pipeline.rows.id = id")
            .heap("256m")
            .fullSpeed()
            .start()) {
      app.awaitLine("ACK");
      SoakSamples samples = SoakSamples.collect(app, directory, DURATION);

      long rowCount = (long) app.findLines("ACK").size() * LoadApp.BATCH_SIZE;
      assertThat(rowCount).isGreaterThan(ROWS_PER_SECOND * DURATION.toSeconds() * 99 / 100);
      assertThat(LoadApp.parseNumbers("WRITTEN ", app)).containsExactly(rowCount);
      assertThat(StatusReader.readStatus(directory, LoadApp.PIPELINE).passedThrough()).isEmpty();
      // Each third has 5 million rows, so a leak of 2 bytes per row would exceed these margins.
      samples.assertFlat(rowCount, 8 * MEBIBYTE);
    }
  }
}
