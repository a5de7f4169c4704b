package io.inorder.it.ordering;

import static io.inorder.metrics.Metric.RELEASED_EARLY_RECORDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.ScriptedAppDriver;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Writes 40 records through a buffer with a capacity of 10. */
class BackPressureIT {
  private static final String MAX_BUFFERED_SETTING = "max-buffered = 10";
  private static final String[] TWENTY_REVERSED_PAIRS =
      IntStream.range(0, 20)
          .map(i -> 10 + 2 * i)
          .mapToObj(n -> "[r%d@%d, r%d@%d]".formatted(n + 1, n + 1, n, n))
          .toArray(String[]::new);

  @TempDir Path directory;

  @Test
  void blocksCallersWhileWriterIsSlow() {
    try (ScriptedAppDriver driver =
        ScriptedAppDriver.startAndWarmUp(
            directory, ScriptedAppDriver.WINDOW, MAX_BUFFERED_SETTING)) {
      driver.execute("slow a 1500", "[a@0]", "sleep 400").execute(TWENTY_REVERSED_PAIRS).finish();

      long acceptedPairCount =
          driver.app.getLines().stream()
              .takeWhile(line -> !line.matches("WRITE .* a(,.*)?"))
              .filter(line -> line.startsWith("DONE [r"))
              .count();
      assertThat(acceptedPairCount).isLessThanOrEqualTo(6);
      assertThat(driver.getMainChannelNames()).hasSize(41).isSorted();
    }
  }

  @Test
  void releasesOldestRecordsEarlyWhenNoneIsDue() {
    try (ScriptedAppDriver driver =
        ScriptedAppDriver.startAndWarmUp(
            directory, ScriptedAppDriver.LONG_WINDOW, MAX_BUFFERED_SETTING)) {
      driver.execute(TWENTY_REVERSED_PAIRS).awaitWritten(28);

      assertThat(driver.finish().getMainChannelNames()).hasSize(40).isSorted();
      assertThat(driver.readStatus().get(RELEASED_EARLY_RECORDS).longValue()).isBetween(28L, 40L);
      assertThat(driver.readStatus().passedThrough()).isEmpty();
    }
  }
}
