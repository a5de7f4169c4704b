package io.inorder.it.ordering;

import static io.inorder.metrics.Metric.UNREADABLE_RECORDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.ScriptedAppDriver;
import io.inorder.it.support.WriterCall;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Edge cases of reordering, run in one JVM with a window of 300 ms. */
class WindowIT {
  private static final String NEXT_YEAR = "[x@now+" + Duration.ofDays(365).toMillis() + "]";

  /** Allows for a loaded machine, and is less than max-window. */
  private static final long TOLERANCE_MILLIS = 30_000;

  private static ScriptedAppDriver driver;

  @BeforeAll
  static void startApplication(@TempDir Path directory) {
    driver =
        ScriptedAppDriver.startAndWarmUp(
            directory,
            ScriptedAppDriver.WINDOW,
            "flush-interval = 100ms",
            "late-interval = 100ms",
            "max-window = 1m");
  }

  @AfterAll
  static void stopApplication() {
    driver.close();
  }

  @BeforeEach
  void beginScenario() {
    driver.beginScenario();
  }

  @Test
  void writesInCallOrderWithoutAgent(@TempDir Path directory) {
    try (ScriptedAppDriver baseline =
        new ScriptedAppDriver(ScriptedAppDriver.createJvm(directory))) {
      assertThat(baseline.execute("[c@3, b@2]", "[a@1]").getWrittenNames())
          .containsExactly("c", "b", "a");
    }
  }

  @Test
  void releasesBufferedRecordsWhenIdle() {
    driver.execute("[b@2, a@1]").awaitWritten(2);

    assertThat(driver.getMainChannelNames()).containsExactly("a", "b");
    assertThat(driver.measureWriteDelayMillis("b")).isBetween(290L, 300 + 100 + TOLERANCE_MILLIS);
  }

  @Test
  void routesFutureOutlierToLateChannel() {
    driver.execute("[a@0]", NEXT_YEAR).awaitWrite("x");
    driver.execute("[c@2, b@1]").awaitWritten(4);

    assertThat(driver.getMainChannelNames()).containsExactly("a", "b", "c");
    assertThat(driver.getLateChannelNames()).containsExactly("x");
  }

  @Test
  void routesLeadingFutureOutlierToLateChannel() {
    driver.execute(NEXT_YEAR, "sleep 400", "[a@0]", "[c@2, b@1]").awaitWritten(4);

    assertThat(driver.getMainChannelNames()).containsExactly("a", "b", "c");
    assertThat(driver.getLateChannelNames()).containsExactly("x");
  }

  @Test
  void writesAllTiedRecords() {
    driver.execute("[a@5, b@5]", "[c@5, c@5]").awaitWritten(4);

    assertThat(driver.getMainChannelNames()).containsExactly("a", "b", "c", "c");
  }

  @Test
  void treatsTieWithWatermarkAsOnTime() {
    driver.execute("[a@5]").awaitWritten(1).execute("[b@5]").awaitWritten(2);

    assertThat(driver.getMainChannelNames()).containsExactly("a", "b");
  }

  @Test
  void startsNextWriteAfterSlowWriteEnds() {
    driver.execute("slow first 500", "[first@0]", "sleep 200", "[second@1]");

    WriterCall first = driver.awaitWrite("first");
    WriterCall second = driver.awaitWrite("second");
    assertThat(driver.getMainChannelNames()).containsExactly("first", "second");
    // On a loaded machine, both records may be in one call.
    if (!first.equals(second)) {
      assertThat(second.startNanos()).isGreaterThanOrEqualTo(first.endNanos());
    }
  }

  @Test
  void countsUnreadableTimestampsAndRoutesThemToLateChannel() {
    driver.execute("[b@2, null, x@null, y@throw, a@1]").awaitWritten(5);

    assertThat(driver.getMainChannelNames()).containsExactly("a", "b");
    assertThat(driver.getLateChannelNames()).containsExactly("null", "x", "y");
    driver.awaitStatus(status -> status.get(UNREADABLE_RECORDS).longValue() == 3);
  }

  @Test
  void limitsBatchSizeToLargestApplicationBatch() {
    driver.execute("[e@5, d@4, c@3, b@2, a@1]", "[j@10, i@9, h@8, g@7, f@6]").awaitWritten(10);

    assertThat(String.join("", driver.getMainChannelNames())).isEqualTo("abcdefghij");
    assertThat(driver.getCalls()).allSatisfy(call -> assertThat(call.names()).hasSizeLessThan(6));
  }
}
