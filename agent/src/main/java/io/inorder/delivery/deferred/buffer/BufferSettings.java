package io.inorder.delivery.deferred.buffer;

import io.inorder.config.PipelineConfig;
import io.inorder.config.PipelineKeys;
import io.inorder.order.Window;
import java.time.Duration;

/**
 * The settings of one {@link ReorderBuffer}. {@code windowNanos}, {@code maxBatchSize} and {@code
 * flushIntervalNanos} may be {@link #AUTO}.
 *
 * @param hasSource whether a message source supplies the records
 */
public record BufferSettings(
    long windowNanos,
    long maxWindowNanos,
    int maxRecords,
    long maxBytes,
    int maxBatchSize,
    long flushIntervalNanos,
    long lateIntervalNanos,
    int lateBatchSize,
    int laneCount,
    boolean retry,
    boolean hasSource) {
  public static final int AUTO = -1;

  /** The timeout of any wait during which no write completes. */
  public static final long STALL_TIMEOUT_NANOS = 30_000_000_000L;

  /** Each bulk write of SQL rows has a fixed cost of up to three disk flushes. */
  private static final int TABLE_BATCH_SIZE = 10_000;

  private static final long TABLE_FLUSH_INTERVAL_NANOS = 50_000_000;

  public static BufferSettings of(PipelineConfig config, long maxBytes, boolean hasSource) {
    // A table is written in the agent's own transactions, which can have any size and be repeated.
    boolean hasTables = !config.get(PipelineKeys.TABLE).isEmpty();
    return new BufferSettings(
        config.get(PipelineKeys.WINDOW).map(Duration::toNanos).orElse((long) AUTO),
        config.get(PipelineKeys.MAX_WINDOW).toNanos(),
        config.get(PipelineKeys.MAX_BUFFERED),
        maxBytes,
        config.get(PipelineKeys.MAX_BATCH).orElse(hasTables ? TABLE_BATCH_SIZE : AUTO),
        config
            .get(PipelineKeys.FLUSH_INTERVAL)
            .map(Duration::toNanos)
            .orElse(hasTables ? TABLE_FLUSH_INTERVAL_NANOS : AUTO),
        config.get(PipelineKeys.LATE_INTERVAL).toNanos(),
        config.get(PipelineKeys.LATE_BATCH),
        config.get(PipelineKeys.LANES),
        hasTables || config.get(PipelineKeys.RETRY),
        hasSource);
  }

  public Window createWindow(long learnedNanos) {
    return windowNanos == AUTO
        ? Window.auto(learnedNanos, maxWindowNanos)
        : Window.fixed(windowNanos, maxWindowNanos);
  }
}
