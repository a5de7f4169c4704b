package io.inorder.it.ordering;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.ScriptedApp;
import io.inorder.it.support.ScriptedAppDriver;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Steps a JVM's wall clock with libfaketime, while its monotonic clock is unaffected. */
@Tag("faketime")
class ClockStepIT {
  private static final long WINDOW_MILLIS = 500;
  private static final int BATCH_SIZE = 20;
  private static final int MAX_ROUNDS = 100;

  @TempDir Path directory;

  @Test
  void keepsOrderAcrossForwardAndBackwardClockSteps() throws IOException {
    setClock("+0");
    String config =
        ScriptedApp.createConfig(
            "window = " + WINDOW_MILLIS + "ms", "max-window = 1s", "late-batch = 1");
    JvmBuilder jvm =
        ScriptedAppDriver.createJvm(directory)
            .agent(config)
            .env("LD_PRELOAD", "/usr/$LIB/faketime/libfaketimeMT.so.1")
            .env("FAKETIME_TIMESTAMP_FILE", directory.resolve("offset").toString())
            .env("FAKETIME_NO_CACHE", "1")
            .env("FAKETIME_DONT_FAKE_MONOTONIC", "1")
            .env("FAKETIME_FORCE_MONOTONIC_FIX", "0");
    try (ScriptedAppDriver driver = new ScriptedAppDriver(jvm).warmUp()) {
      assertWindowElapsesAcrossStep("+1h", driver);
      assertThat(countRoundsUntilOrdered(driver)).isZero();

      assertWindowElapsesAcrossStep("+0", driver);
      assertThat(countRoundsUntilOrdered(driver)).as("rounds with late records").isPositive();
      assertThat(driver.app.findLines(" WARN ")).hasSize(1);
    }
  }

  private void assertWindowElapsesAcrossStep(String offset, ScriptedAppDriver driver)
      throws IOException {
    driver.beginScenario().execute("[a@now]");
    setClock(offset);

    assertThat(driver.measureWriteDelayMillis("a")).isBetween(WINDOW_MILLIS - 10, 10_000L);
    assertThat(driver.getMainChannelNames()).containsExactly("a");
  }

  /** Writes reversed batches with current timestamps until one has no late record. */
  private static int countRoundsUntilOrdered(ScriptedAppDriver driver) {
    String reversed =
        IntStream.range(0, BATCH_SIZE)
            .mapToObj(i -> "%02d@now-%d".formatted(BATCH_SIZE - i, 5 * i))
            .collect(joining(", ", "[", "]"));
    for (int round = 0; round < MAX_ROUNDS; round++) {
      driver.beginScenario().execute("sleep " + 5 * BATCH_SIZE, reversed).awaitWritten(BATCH_SIZE);
      if (driver.getLateChannelNames().isEmpty()) {
        assertThat(driver.getMainChannelNames()).hasSize(BATCH_SIZE).isSorted();
        return round;
      }
    }
    throw new AssertionError("Records are still late:\n" + driver.app.getStderr());
  }

  private void setClock(String offset) throws IOException {
    Path temporaryFile = Files.writeString(directory.resolve("offset.new"), offset);
    Files.move(temporaryFile, directory.resolve("offset"), ATOMIC_MOVE);
  }
}
