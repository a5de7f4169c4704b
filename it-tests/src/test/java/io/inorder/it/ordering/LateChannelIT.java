package io.inorder.it.ordering;

import static io.inorder.metrics.Metric.LATE_RECORDS;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.ScriptedApp;
import io.inorder.it.support.ScriptedAppDriver;
import io.inorder.it.support.WriterCall;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Records older than the watermark, which the warm-up leaves 1 s before each scenario's epoch. */
class LateChannelIT {
  @TempDir Path directory;

  @Test
  void writesLateRecordsInOrderAfterLateInterval() {
    try (ScriptedAppDriver driver =
        ScriptedAppDriver.startAndWarmUp(directory, ScriptedAppDriver.WINDOW)) {
      driver.execute("[y@-1002, a@1, x@-1003]").awaitWritten(3);

      assertThat(driver.getWrittenNames()).containsExactly("a", "x", "y");
      assertThat(driver.getLateChannelNames()).containsExactly("x", "y");
      assertThat(driver.measureWriteDelayMillis("x")).isBetween(4_900L, 15_000L);
      assertThat(driver.finish().readStatus().get(LATE_RECORDS).longValue()).isEqualTo(2);
    }
  }

  @Test
  void writesLateRecordsAtLateBatchSizeAndAtExit() {
    try (ScriptedAppDriver driver =
        ScriptedAppDriver.startAndWarmUp(
            directory, ScriptedAppDriver.WINDOW, "late-interval = 10m")) {
      driver.execute(createLateBatch(0, 100), createLateBatch(100, 199), "[a@1]").awaitWrite("a");
      assertThat(driver.getLateChannelNames()).isEmpty();

      driver.execute(createLateBatch(199, 200)).awaitWritten(201);
      assertThat(driver.getLateChannelNames()).hasSize(200).isSorted();
      assertThat(driver.getCalls())
          .allSatisfy(call -> assertThat(call.names()).hasSizeLessThan(101));

      driver.beginScenario().execute("[y@-5001, x@-5002]");
      assertThat(driver.finish().getLateChannelNames()).containsExactly("x", "y");
    }
  }

  @Test
  void usesMainWriterWithoutLateWriter() {
    String config =
        ScriptedApp.createConfig(ScriptedAppDriver.WINDOW, "late-interval = 10m", "late-batch = 1")
            .replaceAll(".*late-writer.*", "");
    try (ScriptedAppDriver driver =
        new ScriptedAppDriver(ScriptedAppDriver.createJvm(directory).agent(config)).warmUp()) {
      driver.execute("[y@-1002, x@-1003]").awaitWritten(2);

      assertThat(driver.getLateChannelNames()).isEmpty();
      assertThat(driver.getCalls())
          .map(WriterCall::names)
          .containsExactly(List.of("x"), List.of("y"));
    }
  }

  /** Returns a batch with descending timestamps, whose names sort like their timestamps. */
  private static String createLateBatch(int from, int to) {
    return IntStream.range(from, to)
        .mapToObj(i -> "late%d@%d".formatted(999 - i, -1001 - i))
        .collect(joining(", ", "[", "]"));
  }
}
