package io.inorder.delivery;

import io.inorder.config.PipelineConfig;
import io.inorder.config.PipelineKeys;
import io.inorder.metrics.DisorderStats;
import io.inorder.metrics.PipelineStats;
import io.inorder.order.Watermark;
import io.inorder.order.Window;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Measures a stream's disorder across all receivers and arguments: in the order in which calls
 * arrive, and in the order in which their writes complete. Thread-safe.
 */
public final class StreamMeter {
  private final PipelineStats stats;
  private final Window window;
  private final Watermark watermark;
  private final DisorderStats.Cursor inputOrder = new DisorderStats.Cursor();
  private final List<DisorderStats.Cursor> outputOrderByLane = new ArrayList<>();

  public StreamMeter(PipelineConfig config, PipelineStats stats) {
    this(
        Window.auto(Window.INITIAL_WINDOW_NANOS, config.get(PipelineKeys.MAX_WINDOW).toNanos()),
        stats);
  }

  /** {@code window} learns from this stream's lateness. */
  public StreamMeter(Window window, PipelineStats stats) {
    this.stats = stats;
    this.window = window;
    this.watermark = new Watermark(window);
  }

  public synchronized void recordArrival(WriteCall call) {
    long[] timestamps = call.getInputTimestamps();
    if (timestamps.length == 0) {
      return;
    }
    long[] latenessNanos = new long[timestamps.length];
    // Lateness does not depend on the sequences, so their order need not match.
    watermark.addArrivals(
        timestamps,
        call.getSequences(),
        latenessNanos,
        Clock.SYSTEM.getNanos(),
        Clock.SYSTEM.getWallNanos());
    stats.recordInput(inputOrder, timestamps, timestamps.length);
    stats.recordLateness(latenessNanos, timestamps.length);
  }

  /**
   * Records a successful write, and returns the number of adjacent regressions that it added.
   *
   * @param lanes each record's lane, within which its order is measured; null for a single lane
   */
  public synchronized int recordWrite(
      long[] timestamps, int @Nullable [] lanes, long durationNanos) {
    stats.recordWriterCall(durationNanos, timestamps.length);
    if (lanes == null) {
      return recordOutput(0, timestamps);
    }
    int regressionCount = 0;
    for (int lane : IntStream.of(lanes).distinct().toArray()) {
      regressionCount +=
          recordOutput(
              lane,
              IntStream.range(0, lanes.length)
                  .filter(i -> lanes[i] == lane)
                  .mapToLong(i -> timestamps[i])
                  .toArray());
    }
    return regressionCount;
  }

  public synchronized long getWindowNanos() {
    return window.getLengthNanos();
  }

  private int recordOutput(int lane, long[] timestamps) {
    while (outputOrderByLane.size() <= lane) {
      outputOrderByLane.add(new DisorderStats.Cursor());
    }
    return stats.recordOutput(outputOrderByLane.get(lane), timestamps, timestamps.length);
  }
}
