package io.inorder.it.durability;

import static io.inorder.it.support.WriterCall.getWrittenNames;
import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.RunningJvm;
import io.inorder.it.support.StatusReader;
import io.inorder.metrics.Metric;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Execution(ExecutionMode.CONCURRENT)
class OverloadIT {
  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(strings = {"overloadMainChannel", "overloadLateChannel"})
  void appliesBackPressureWithinSmallHeap(String scenario) {
    RunningJvm app =
        DurabilityScenarios.createJvm(directory, scenario, "window = 300ms")
            .heap("64m")
            .options("-XX:+ExitOnOutOfMemoryError")
            .run()
            .awaitSuccess();

    int acceptedWhileBlocked = Integer.parseInt(app.awaitLine("STOPPED").split(" ", 2)[1]);
    assertThat(acceptedWhileBlocked).isBetween(1000, 10_000);
    assertThat(app.awaitLine("COUNTED"))
        .isEqualTo("COUNTED %d records in %1$d writes", DurabilityScenarios.LOAD_RECORD_COUNT);
  }

  @Test
  void excludesBackPressureTimeFromWindow() {
    RunningJvm app =
        DurabilityScenarios.createJvm(
                directory, "fillBufferDuringSlowWrite", "window = 1s", "max-buffered = 3")
            .run()
            .awaitSuccess();

    assertThat(app.getOutput()).containsSubsequence(" slow\n", "RETURNED");
    assertThat(getWrittenNames(app)).containsExactly("warm", "slow", "a", "b", "c", "d", "e");
    assertThat(StatusReader.readStatus(directory, "rows").get(Metric.LATE_RECORDS).longValue())
        .isEqualTo(0);
  }

  @Test
  void avoidsDeadlockWhenCallerHoldsWritersMonitor() {
    RunningJvm app =
        DurabilityScenarios.createJvm(
                directory, "writeHoldingMonitor", "window = 300ms", "max-buffered = 4")
            .run()
            .awaitSuccess();

    assertThat(getWrittenNames(app)).startsWith("warm", "probe").hasSize(22);
    assertThat(getWrittenNames(app).subList(2, 22)).map(Integer::valueOf).isSorted();
    assertThat(StatusReader.readStatus(directory, "rows").passedThrough())
        .doesNotContainKey("stalled");
  }

  @Test
  void boundsHeapOverMillionKeysAndIds() {
    RunningJvm app =
        DurabilityScenarios.createJvm(
                directory,
                "writeDistinctKeys",
                "window = 50ms",
                "key = name",
                "lanes = 2",
                "id = name")
            .heap("64m")
            .run()
            .awaitSuccess();

    List<Long> heap = LoadApp.getHeapSamples(app);
    assertThat(heap).hasSize(4);
    assertThat(heap.get(3) - heap.get(1)).as("growth in %s", heap).isLessThan(1 << 20);
    assertThat(app.awaitLine("COUNTED"))
        .isEqualTo("COUNTED %d records in %1$d writes", DurabilityScenarios.KEY_COUNT);
    assertThat(StatusReader.readStatus(directory, "rows").get(Metric.IDS_EVICTED_EARLY).longValue())
        .isPositive();
  }
}
