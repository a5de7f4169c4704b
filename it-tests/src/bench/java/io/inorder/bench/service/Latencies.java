package io.inorder.bench.service;

import static io.inorder.bench.service.TimedService.ARRIVAL_COLUMN;
import static io.inorder.bench.service.TimedService.COLUMN_COUNT;
import static io.inorder.bench.service.TimedService.RELEASE_COLUMN;
import static io.inorder.bench.service.TimedService.TIMESTAMP_COLUMN;
import static java.util.Comparator.comparingLong;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.HdrHistogram.Histogram;

/**
 * Latencies of one run, from a row's timestamp to the start of its write, in microseconds.
 *
 * @param unordered if each row were written on arrival at the writer
 * @param inorder as measured with the agent
 * @param optimal if each row were written as soon as all older rows had arrived
 * @param baseline with the minimum fixed window that leaves no row late, and no flush interval
 */
record Latencies(Histogram unordered, Histogram inorder, Histogram optimal, Histogram baseline) {

  /** Loads the file of {@link TimedService}, skipping the first {@code warmUpRows} rows. */
  static Latencies load(Path file, int warmUpRows) throws IOException {
    LongBuffer times = ByteBuffer.wrap(Files.readAllBytes(file)).asLongBuffer();
    int[] rows =
        IntStream.range(warmUpRows, times.limit() / COLUMN_COUNT)
            .mapToObj(row -> row * COLUMN_COUNT)
            .sorted(comparingLong(row -> times.get(row + TIMESTAMP_COLUMN)))
            .mapToInt(row -> row)
            .toArray();
    var latencies =
        new Latencies(createHistogram(), createHistogram(), createHistogram(), createHistogram());
    long maxArrivalMicros = 0;
    long windowMicros = 0;
    for (int row : rows) {
      long timestampMicros = times.get(row + TIMESTAMP_COLUMN);
      long arrivalMicros = times.get(row + ARRIVAL_COLUMN);
      windowMicros = Math.max(windowMicros, maxArrivalMicros - timestampMicros);
      maxArrivalMicros = Math.max(maxArrivalMicros, arrivalMicros);
      latencies.unordered.recordValue(arrivalMicros - timestampMicros);
      latencies.inorder.recordValue(times.get(row + RELEASE_COLUMN) - timestampMicros);
      latencies.optimal.recordValue(maxArrivalMicros - timestampMicros);
    }
    for (int row : rows) {
      latencies.baseline.recordValue(
          Math.max(
              windowMicros, times.get(row + ARRIVAL_COLUMN) - times.get(row + TIMESTAMP_COLUMN)));
    }
    return latencies;
  }

  static double getPercentileMillis(Histogram micros, double percentile) {
    return micros.getValueAtPercentile(percentile) / 1e3;
  }

  /**
   * Returns the milliseconds by which {@code ordered} exceeds {@link #unordered} at {@code
   * percentile}.
   */
  double getAddedMillis(Histogram ordered, double percentile) {
    return getPercentileMillis(ordered, percentile) - getPercentileMillis(unordered, percentile);
  }

  private static Histogram createHistogram() {
    return new Histogram(3);
  }
}
