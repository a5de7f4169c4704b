package io.inorder.delivery.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.order.InFlightSnapshot;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Simulates saturated workers that spread their batches over the streams of one pipeline. */
class SiblingStreamsTest {
  private static final long TICK_NANOS = 1_000_000;
  private static final long MAX_WINDOW_NANOS = 5_000_000_000L;
  private static final int TICK_COUNT = 10_000;

  private final Random random = new Random(1);
  private final SiblingStreams siblings = new SiblingStreams();
  private final Queue<Worker> idleWorkers = new ArrayDeque<>();
  private final List<Worker> busyWorkers = new ArrayList<>();
  private List<Stream> streams;
  private long nowNanos;
  private long batchCount;

  private record Result(int writeCount, long regressionCount) {}

  private final class Stream {

    final List<Long> written = new ArrayList<>();
    final TurnQueue queue =
        new TurnQueue(
            new CallWindow(Optional.empty(), MAX_WINDOW_NANOS),
            MAX_WINDOW_NANOS,
            (_, _) -> InFlightSnapshot.NONE,
            siblings,
            this::startWrite,
            0);

    private void startWrite(Turn turn) {
      siblings.recordStart(turn.caller, nowNanos);
      written.add(turn.minTimestamp);
    }
  }

  private final class Worker extends Caller {
    long timestamp;
    int remainingPartCount;
    Stream stream;
    Turn turn;

    /** Returns false once its batch is written. */
    boolean runTick() {
      if (turn != null && !turn.isWaiting()) {
        stream.queue.finish(turn, nowNanos);
        turn = null;
        return --remainingPartCount > 0;
      } else if (turn == null && random.nextBoolean()) {
        stream = streams.get(random.nextInt(streams.size()));
        turn = new Turn(new FakeCall(null, ++timestamp), null, this);

        stream.queue.add(turn, nowNanos, nowNanos);
        siblings.recordArrival(this, timestamp, /* scheduler= */ null, nowNanos);
      }
      return true;
    }
  }

  /** A window for each call would allow 80 calls in all. */
  @ParameterizedTest
  @CsvSource({"2, 4, 4, 1", "2, 4, 4, 3", "50, 4, 4, 1", "50, 4, 4, 3", "50, 20, 4, 1"})
  void callsWaitForOlderOnesAndNotForWindows(
      int streamCount, int workerCount, int connectionCount, int partsPerBatch) {
    Result unordered =
        new SiblingStreamsTest()
            .simulate(false, streamCount, workerCount, connectionCount, partsPerBatch);
    Result ordered = simulate(true, streamCount, workerCount, connectionCount, partsPerBatch);

    assertThat(ordered.writeCount).isGreaterThan(TICK_COUNT / 10);
    assertThat(ordered.regressionCount).isLessThan(unordered.regressionCount / 20);
  }

  @Test
  void callerThatReturnsAfterAPauseWaitsForTheOthers() {
    long discoveryNanos = CallWindow.INITIAL_NANOS;
    Caller first = new Caller();
    siblings.addStream(MAX_WINDOW_NANOS);
    for (Caller caller : List.of(first, new Caller())) {
      siblings.recordArrival(caller, 1, /* scheduler= */ null, 0);
      siblings.recordStart(caller, 0);
    }

    siblings.recordArrival(first, 3, /* scheduler= */ null, MAX_WINDOW_NANOS);

    assertThat(siblings.isOldest(3, false, discoveryNanos, MAX_WINDOW_NANOS)).isFalse();
    assertThat(siblings.isOldest(3, false, discoveryNanos, MAX_WINDOW_NANOS + discoveryNanos))
        .isTrue();
  }

  private Result simulate(
      boolean isOrdered, int streamCount, int workerCount, int connectionCount, int partsPerBatch) {
    streams = IntStream.range(0, streamCount).mapToObj(_ -> new Stream()).toList();
    if (!isOrdered) {
      streams.forEach(stream -> stream.queue.close());
    }
    IntStream.range(0, workerCount).forEach(_ -> idleWorkers.add(new Worker()));

    for (int tick = 0; tick < TICK_COUNT; tick++, nowNanos += TICK_NANOS) {
      while (busyWorkers.size() < connectionCount) {
        Worker worker = idleWorkers.remove();
        worker.timestamp = partsPerBatch * batchCount++;
        worker.remainingPartCount = partsPerBatch;
        busyWorkers.add(worker);
      }
      busyWorkers.removeIf(worker -> !worker.runTick() && idleWorkers.add(worker));
      streams.forEach(stream -> stream.queue.advance(nowNanos));
    }

    return new Result(
        streams.stream().mapToInt(stream -> stream.written.size()).sum(),
        streams.stream().mapToLong(stream -> countRegressions(stream.written)).sum());
  }

  private static long countRegressions(List<Long> timestamps) {
    return IntStream.range(1, timestamps.size())
        .filter(i -> timestamps.get(i) < timestamps.get(i - 1))
        .count();
  }
}
