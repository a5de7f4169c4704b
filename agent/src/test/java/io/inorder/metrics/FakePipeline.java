package io.inorder.metrics;

import io.inorder.config.Mode;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Simulates a pipeline that reports to a {@link PipelineMetricsCollector}, on a fake clock. */
public final class FakePipeline {
  public static final Instant START = Instant.parse("2026-03-02T10:00:00Z");
  public static final long MS = 1_000_000;

  public final PipelineStats stats;
  final List<HistoryBucket> buckets = new ArrayList<>();
  final PipelineMetricsCollector collector;
  private final DisorderStats.Cursor in = new DisorderStats.Cursor();
  private final DisorderStats.Cursor out = new DisorderStats.Cursor();
  private Mode mode = Mode.OBSERVE;
  private long nowMillis;

  public FakePipeline(String name, Instant start) {
    nowMillis = start.toEpochMilli();
    stats = new PipelineStats(name, () -> new Gauges(mode, 300 * MS, 7, 20 * MS, 4096, 2, 0));
    collector = new PipelineMetricsCollector(stats, buckets::add, nowMillis, nowMillis * MS);
  }

  public FakePipeline setMode(Mode next) {
    mode = next;
    return this;
  }

  /**
   * Reports four records a second, of which one regresses by 200 ms and has a lateness of 120 ms.
   */
  public FakePipeline run(int seconds, long writerMillisEachSecond) {
    for (int second = 0; second < seconds; second++) {
      long now = nowMillis * MS;
      long[] batch = {now, now + 300 * MS, now + 100 * MS, now + 400 * MS};
      stats.recordInput(in, batch, 4);
      stats.recordLateness(new long[] {0, 0, 120 * MS, 0}, 4);
      if (mode == Mode.ORDER) {
        Arrays.sort(batch);
        stats.recordHoldTime(300 * MS, 4);
      }
      stats.recordOutput(out, batch, 4);
      stats.recordWriterCall(TimeUnit.MILLISECONDS.toNanos(writerMillisEachSecond), 4);
      tick();
    }
    return this;
  }

  public FakePipeline tick() {
    nowMillis += 1000;
    collector.readGauges();
    collector.collect(nowMillis, nowMillis * MS);
    return this;
  }

  List<HistoryBucket> finish() {
    collector.finish(nowMillis, nowMillis * MS);
    return buckets;
  }

  /** Finishes the run and appends its buckets to the history in {@code dir}. */
  public void save(Path dir) throws IOException {
    for (HistoryBucket bucket : finish()) {
      new HistoryStore(dir).append(bucket);
    }
  }
}
