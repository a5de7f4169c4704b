package io.inorder.tools.report;

import io.inorder.config.PipelineKeys;
import io.inorder.metrics.DisorderStats;
import io.inorder.metrics.HistorySample;
import io.inorder.tools.report.ReportData.WindowOption;
import io.inorder.tools.report.ReportData.WriterLoad;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Recommended configuration lines, each after a comment with its reason. They include the window
 * and the settings that differ from the defaults.
 *
 * @param maxWindowNanos the {@code max-window} in effect with these lines
 */
record Recommendation(List<String> lines, long maxWindowNanos) {

  static final long DEFAULT_MAX_WINDOW_NANOS = PipelineKeys.MAX_WINDOW.getDefaultValue().toNanos();

  /** Above this, the added latency costs more than writing a record late. */
  private static final long MAX_WINDOW_SECONDS = 60;

  /** Leaves each lane headroom for peaks and skewed keys. */
  private static final double UTILIZATION_PER_LANE = 0.5;

  private static final long MAX_LANE_COUNT = 256;

  /** A null {@code writer} means that batch boundaries are unknown too. */
  static Recommendation of(
      String pipeline, DisorderStats before, WindowTradeoff tradeoff, @Nullable WriterLoad writer) {
    String key = "pipeline." + pipeline + ".";
    if (before.getBehindMaxCount() == 0) {
      return ofSingleSetting("# Nothing was out of order.", key + "mode = observe");
    }
    if (writer != null && tradeoff.lateness().getMaxNanos() == 0) {
      return ofSingleSetting("# All disorder lay within single batches.", key + "mode = sort");
    }
    List<String> lines = new ArrayList<>();
    lines.add(key + "mode = order");
    lines.add("# Adapts to the observed lateness.");
    lines.add(key + "window = auto");
    WindowOption fixed = tradeoff.getRecommendedOption();
    lines.add(
        "# Or a fixed window, which leaves "
            + NumberFormats.formatPercent(fixed.lateFraction())
            + " late:");
    lines.add(
        "#" + key + "window = " + fixed.windowNanos() / WindowTradeoff.MILLISECOND_NANOS + "ms");
    long requiredWindowNanos = tradeoff.lateness().getPercentileNanos(99.9);
    long maxWindow = DEFAULT_MAX_WINDOW_NANOS;
    if (requiredWindowNanos > maxWindow) {
      long seconds =
          Math.min(MAX_WINDOW_SECONDS, (long) Math.ceil(1.5 * (double) requiredWindowNanos / 1e9));
      maxWindow = TimeUnit.SECONDS.toNanos(seconds);
      lines.add(
          "# One record in a thousand needs "
              + NumberFormats.formatDuration(requiredWindowNanos)
              + " or more.");
      lines.add(key + "max-window = " + seconds + "s");
    }
    long held =
        tradeoff.estimateHeldCount(Math.min(maxWindow, tradeoff.lateness().getMaxNanos() / 2 * 3));
    if (held > PipelineKeys.MAX_BUFFERED.getDefaultValue()) {
      lines.add("# Capacity for the maximum window at the peak rate.");
      lines.add(key + "max-buffered = " + Math.min(1_000_000_000, (held / 50_000 + 1) * 50_000));
    }
    if (writer != null && writer.peak() >= HistorySample.SATURATION_FRACTION) {
      long lanes = Math.min(MAX_LANE_COUNT, (long) Math.ceil(writer.peak() / UTILIZATION_PER_LANE));
      lines.add("# One writer may not keep up. To order within a key,");
      lines.add("# such as a device, fill in its path and use both lines.");
      lines.add("#" + key + "key = PATH");
      lines.add("#" + key + "lanes = " + lanes);
    }
    return new Recommendation(lines, maxWindow);
  }

  private static Recommendation ofSingleSetting(String reason, String setting) {
    return new Recommendation(List.of(reason, setting), DEFAULT_MAX_WINDOW_NANOS);
  }
}
