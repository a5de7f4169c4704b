package io.inorder.bench.core;

import io.inorder.it.core.RecordedStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * One period of a periodic out-of-order stream, in arrival order. Times are in ticks of {@code
 * tickNanos}. The stream repeats every {@code periodTicks}, no delay exceeds {@code windowTicks},
 * and the row count is a multiple of {@code batchSize}.
 */
final class Trace {
  private static final long NANOS_PER_MILLI = 1_000_000;
  private static final long NANOS_PER_SECOND = 1_000 * NANOS_PER_MILLI;
  private static final int ROW_BITS = 21;

  final long[] timestamps;
  final long[] arrivals;
  final long tickNanos;
  final long periodTicks;
  final long windowTicks;
  final int batchSize;

  private Trace(
      long[] timestamps, long[] arrivals, long tickNanos, long periodTicks, int batchSize) {
    this.timestamps = timestamps;
    this.arrivals = arrivals;
    this.tickNanos = tickNanos;
    this.periodTicks = periodTicks;
    this.batchSize = batchSize;
    windowTicks =
        IntStream.range(0, arrivals.length)
                .mapToLong(row -> arrivals[row] - timestamps[row])
                .max()
                .orElseThrow()
            + 1;
  }

  /**
   * Lists recorded streams first, to fail early if missing; then {@code shape/bufferedCount/unit}.
   */
  static List<String> getNames() {
    List<String> names = new ArrayList<>(List.of("d-1", "d-2", "d-3", "access"));
    for (String shape : List.of("stragglers", "workers", "uniform")) {
      for (String size : List.of("/5000/ms", "/5000/us", "/500000/ms", "/500000/us")) {
        names.add(shape + size);
      }
    }
    return names;
  }

  static Trace load(String name) throws IOException {
    String[] parts = name.split("/", -1);
    if (parts.length == 3) {
      return generate(
          parts[0], Integer.parseInt(parts[1]), parts[2].equals("ms") ? NANOS_PER_MILLI : 1_000);
    }
    return name.equals("access")
        ? fromRecording(RecordedStream.readAccessLog(), NANOS_PER_SECOND)
        : fromRecording(RecordedStream.readPhoneStream(name), NANOS_PER_MILLI);
  }

  private static Trace fromRecording(RecordedStream stream, long tickNanos) {
    long start = stream.arrivals[0];
    long[] timestamps =
        Arrays.stream(stream.timestamps).map(t -> (t - start) / tickNanos).toArray();
    long[] arrivals = Arrays.stream(stream.arrivals).map(t -> (t - start) / tickNanos).toArray();
    return new Trace(timestamps, arrivals, tickNanos, arrivals[arrivals.length - 1] + 1, 25);
  }

  private static Trace generate(String shape, int bufferedCount, long tickNanos) {
    int rowCount = Math.max(50_000, 3 * bufferedCount);
    long stepNanos = NANOS_PER_SECOND / (bufferedCount > 26_000 ? 100_000 : 25_000);
    long periodNanos = rowCount * stepNanos;
    long[] delays = generateDelays(shape, rowCount, bufferedCount);
    long[] byArrival = new long[rowCount];
    Arrays.setAll(byArrival, row -> (row + delays[row]) % rowCount << ROW_BITS | row);
    Arrays.sort(byArrival);
    long[] timestamps = new long[rowCount];
    long[] arrivals = new long[rowCount];
    for (int i = 0; i < rowCount; i++) {
      long arrival = byArrival[i] >> ROW_BITS;
      long delay = delays[(int) (byArrival[i] - (arrival << ROW_BITS))];
      timestamps[i] = Math.floorDiv((arrival - delay) * stepNanos, tickNanos);
      arrivals[i] = arrival * stepNanos / tickNanos;
    }
    return new Trace(timestamps, arrivals, tickNanos, periodNanos / tickNanos, 500);
  }

  /**
   * Returns each row's delay in rows. The maximum minus the mean is about {@code bufferedCount}.
   */
  private static long[] generateDelays(String shape, int rowCount, int bufferedCount) {
    var random = new SplittableRandom(1);
    return IntStream.range(0, rowCount)
        .mapToLong(row ->
            switch (shape) {
              case "stragglers" -> random.nextInt(50) == 0 ? random.nextInt(bufferedCount) : 0;
              // Four workers take rows round-robin, lag unevenly, and write batches of 100.
              case "workers" -> row % 4 * (2L * bufferedCount / 3 + 1) + 400 - row % 400;
              case "uniform" -> random.nextInt(2 * bufferedCount);
              default -> throw new IllegalArgumentException("Unknown stream shape: " + shape);
            })
        .toArray();
  }
}
