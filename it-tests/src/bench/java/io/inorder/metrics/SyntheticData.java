package io.inorder.metrics;

import io.inorder.config.Mode;
import io.inorder.metrics.ObservedInsert.Obstacle;
import io.inorder.metrics.ObservedInsert.Transaction;
import io.inorder.metrics.TableObservation.Column;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Writes data directories for the commands' benchmark, with the agent's own writers. */
public final class SyntheticData {
  private static final long START_NANOS = 1_738_155_845_000_000_000L;
  private static final long BUCKET_MILLIS = 300_000;
  private static final long SAMPLE_MILLIS = 5_000;

  private SyntheticData() {}

  /** Writes the 13 days up to now for pipelines that were never idle. */
  public static void writeHistory(Path directory, int pipelineCount) throws IOException {
    var random = new Random(1);
    var metrics = new MetricsAccumulator();
    long[] timestamps = new long[20_000];
    for (int i = 0; i < timestamps.length; i++) {
      long delayNanos = (long) (4e7 * random.nextExponential());
      timestamps[i] = START_NANOS + i * 1_000_000L - delayNanos;
      metrics.getLateness().add(delayNanos, 1);
      metrics.getHoldTime().add(delayNanos, 1);
    }
    metrics.getInputDisorder().add(new DisorderStats.Cursor(), timestamps, 0, timestamps.length);
    metrics.getOutputDisorder().add(metrics.getInputDisorder());
    var store = new HistoryStore(Files.createDirectory(directory));
    long nowMillis = System.currentTimeMillis();
    for (long start = nowMillis - Duration.ofDays(13).toMillis();
        start < nowMillis;
        start += BUCKET_MILLIS) {
      List<HistorySample> samples = new ArrayList<>();
      for (long millis = start; millis < start + BUCKET_MILLIS; millis += SAMPLE_MILLIS) {
        samples.add(
            new HistorySample(
                millis,
                SAMPLE_MILLIS,
                333,
                random.nextInt(100),
                333,
                0,
                random.nextInt(900_000_000)));
      }
      for (int pipeline = 0; pipeline < pipelineCount; pipeline++) {
        store.append(
            new HistoryBucket(
                "p" + pipeline, Mode.OBSERVE, start, 200_000_000, 10, metrics, samples));
      }
    }
  }

  /** Writes tables that each got 1,000 single-row inserts, out of order, from 16 threads. */
  public static void writeObservations(Path directory, int tableCount) throws IOException {
    var random = new Random(1);
    var store = new ObservationStore(Files.createDirectory(directory));
    store.reset();
    for (int table = 0; table < tableCount; table++) {
      List<ObservedInsert> trace = new ArrayList<>();
      for (int row = 0; row < 1_000; row++) {
        long nanos = START_NANOS + row * 1_000_000L;
        trace.add(
            new ObservedInsert(
                new Transaction(row, 0, row % 16, nanos + 200_000, 200_000, Obstacle.NONE),
                nanos,
                new long[][] {{nanos - random.nextInt(10_000_000)}}));
      }
      Column column =
          new Column("created_at", 0, 0, 0, 0).add(TableObservation.measureDisorder(trace, 0));
      store.write(
          table, new TableObservation("t" + table, trace.size(), "", List.of(column), trace));
    }
  }
}
