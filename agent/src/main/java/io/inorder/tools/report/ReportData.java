package io.inorder.tools.report;

import io.inorder.metrics.DisorderStats;
import io.inorder.metrics.DurationHistogram;
import io.inorder.tools.measure.Measurement.Verdict;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The content of the report for one pipeline or dataset.
 *
 * @param source a description of the data source
 * @param after the disorder with ordering enabled; null if it never was
 * @param timeline at least one point
 * @param windowOptions fixed windows, then {@code auto} and the measured one, where known
 * @param writer null for a dataset, which has no write durations
 */
public record ReportData(
    String name,
    String source,
    DisorderStats before,
    @Nullable DisorderStats after,
    List<Point> timeline,
    WindowTradeoff tradeoff,
    List<WindowOption> windowOptions,
    @Nullable WriterLoad writer,
    Recommendation recommendation,
    List<String> notes) {

  /** A timeline has at most this many points. */
  static final int MAX_POINT_COUNT = 120;

  /** An interval of the timeline. Each fraction is NaN if it is unknown. */
  record Point(long startMillis, long endMillis, double before, double after, double utilization) {}

  /** A window with its fraction of late records and its peak count of held records. */
  record WindowOption(String name, long windowNanos, double lateFraction, long heldCount) {}

  /** The utilization that a single writer would have. */
  record WriterLoad(double mean, double peak) {}

  DurationHistogram getLateness() {
    return tradeoff.lateness();
  }

  Verdict getVerdict() {
    return Verdict.of(before);
  }
}
