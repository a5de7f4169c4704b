package io.inorder.it.core;

import static java.util.Comparator.comparingLong;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.RowOrder;
import io.inorder.order.ReplaySimulation;
import io.inorder.order.Window;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Replays recorded out-of-order streams through the core with a simulated clock. */
@Tag("shared-data")
class RecordedStreamsIT {
  private static final long MAX_WINDOW_NANOS = SECONDS.toNanos(5);

  /** Mean size over d-1 to d-3 of a window that never shrinks. */
  private static final long GROW_ONLY_MEAN_WINDOW_NANOS =
      MILLISECONDS.toNanos(4_072 + 1_832 + 2_768) / 3;

  @ParameterizedTest(name = "{0} at {1} ms: at most {2} late")
  @CsvSource({
    "d-1, 250, 42", "d-1, 1000, 8", "d-1, 6000, 0",
    "d-2, 250, 38", "d-2, 1000, 19", "d-2, 6000, 0",
    "d-3, 250, 64", "d-3, 1000, 32", "d-3, 6000, 0"
  })
  void boundsLateCountWithFixedWindow(String name, long windowMillis, long maxLateCount)
      throws IOException {
    Window window = Window.fixed(MILLISECONDS.toNanos(windowMillis), MAX_WINDOW_NANOS);

    assertThat(replayStream(RecordedStream.readPhoneStream(name), window).lateCount())
        .isLessThanOrEqualTo(maxLateCount);
  }

  @Test
  void halvesGrowOnlyWindowWithFewLateRecords() throws IOException {
    long meanWindowNanos = 0;
    for (String name : List.of("d-1", "d-2", "d-3")) {
      RecordedStream stream = RecordedStream.readPhoneStream(name);
      ReplaySimulation replay =
          replayStream(stream, Window.auto(Window.INITIAL_WINDOW_NANOS, MAX_WINDOW_NANOS));
      System.out.printf(
          "%s with auto: %d late, mean window %d ms%n",
          name, replay.lateCount(), replay.meanWindowNanos() / 1_000_000);

      assertThat((double) replay.lateCount() / stream.timestamps.length).as(name).isLessThan(0.003);
      meanWindowNanos += replay.meanWindowNanos() / 3;
    }
    assertThat(meanWindowNanos).isLessThanOrEqualTo(GROW_ONLY_MEAN_WINDOW_NANOS / 2);
  }

  @Test
  void keepsSecondPrecisionTiesInArrivalOrder() throws IOException {
    Window window = Window.fixed(SECONDS.toNanos(3), MAX_WINDOW_NANOS);

    assertThat(replayStream(RecordedStream.readAccessLog(), window).lateCount()).isZero();
  }

  /** Checks that each row is written once, and that the main channel is a stable sort. */
  private static ReplaySimulation replayStream(RecordedStream stream, Window window) {
    List<Integer> inOrder = new ArrayList<>();
    List<Integer> late = new ArrayList<>();

    ReplaySimulation replay =
        ReplaySimulation.of(stream.timestamps, stream.arrivals, window, inOrder::add, late::add);

    assertThat(RowOrder.of(stream.timestamps).getRegressionFraction()).isGreaterThan(0.04);
    Comparator<Integer> byTime = comparingLong(row -> stream.timestamps[row]);
    assertThat(inOrder).isSortedAccordingTo(byTime.thenComparing(row -> row));
    assertThat(late).hasSize((int) replay.lateCount());
    assertThat(Stream.concat(inOrder.stream(), late.stream()).sorted().toList())
        .isEqualTo(IntStream.range(0, stream.timestamps.length).boxed().toList());
    return replay;
  }
}
