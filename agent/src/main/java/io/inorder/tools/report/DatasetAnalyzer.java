package io.inorder.tools.report;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.inorder.metrics.DisorderStats;
import io.inorder.metrics.DurationHistogram;
import io.inorder.order.ReplaySimulation;
import io.inorder.order.Watermark;
import io.inorder.order.Window;
import io.inorder.tools.measure.Measurement;
import io.inorder.tools.measure.TimestampDataset;
import io.inorder.tools.report.ReportData.Point;
import io.inorder.tools.report.ReportData.WindowOption;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Replays a dataset through the agent's ordering core, on a simulated clock. */
public final class DatasetAnalyzer {
  /** With fewer rows, the fraction of a point is too noisy to plot. */
  private static final int MIN_ROWS_PER_POINT = 100;

  /** Measures the disorder of a sequence of row indexes, in total and per fixed-size segment. */
  private static final class SegmentedDisorder implements IntConsumer {
    private final DisorderStats disorder = new DisorderStats(DurationHistogram.FINE);
    private final List<Double> fractions = new ArrayList<>();
    private final DisorderStats.Cursor cursor = new DisorderStats.Cursor();
    private final long[] timestamps;
    private final long[] segment;
    private int segmentSize;

    SegmentedDisorder(long[] timestamps, int length) {
      this.timestamps = timestamps;
      segment = new long[length];
    }

    @Override
    public void accept(int row) {
      segment[segmentSize++] = timestamps[row];
      if (segmentSize == segment.length
          || disorder.getRowCount() + segmentSize == timestamps.length) {
        long previousCount = disorder.getAdjacentRegressions();
        disorder.add(cursor, segment, 0, segmentSize);
        fractions.add((double) (disorder.getAdjacentRegressions() - previousCount) / segmentSize);
        segmentSize = 0;
      }
    }
  }

  private final long[] timestamps;
  private final long[] arrivals;
  private final int rowsPerPoint;

  private DatasetAnalyzer(long[] timestamps, long[] arrivals) {
    this.timestamps = timestamps;
    this.arrivals = arrivals;
    rowsPerPoint =
        Math.max(MIN_ROWS_PER_POINT, (timestamps.length - 1) / ReportData.MAX_POINT_COUNT + 1);
  }

  /** Analyzes {@code dataset}, and makes its arrivals monotonic in place. */
  public static ReportData analyzeDataset(String name, String column, TimestampDataset dataset) {
    if (Measurement.isNewestFirst(dataset.timestamps())) {
      throw new IllegalArgumentException(Measurement.Verdict.NEWEST_FIRST.getDescription());
    }
    List<String> notes = new ArrayList<>(dataset.notes());
    long[] arrivals = dataset.arrivals();
    if (arrivals == null) {
      arrivals = ArrivalTimes.estimateArrivals(dataset.timestamps());
      notes.add(
          "Arrival times are estimated from the timestamps, so windows are approximate. Specify a column"
              + " with --arrival, or run the agent with mode = observe.");
    }
    long raisedCount = ArrivalTimes.makeMonotonic(arrivals);
    if (raisedCount > 0) {
      notes.add(
          NumberFormats.formatCount(raisedCount)
              + " rows arrive before an earlier row, and were taken to arrive with it. Check that"
              + " the rows are listed in the order in which they were stored.");
    }
    return new DatasetAnalyzer(dataset.timestamps(), arrivals)
        .buildReport(name, "Column " + column, notes);
  }

  private ReportData buildReport(String name, String source, List<String> notes) {
    SegmentedDisorder before = new SegmentedDisorder(timestamps, rowsPerPoint);
    IntStream.range(0, timestamps.length).forEach(before);
    WindowTradeoff tradeoff =
        new WindowTradeoff(measureLateness(notes), ArrivalTimes.computePeakRate(arrivals));
    Recommendation recommendation = Recommendation.of("NAME", before.disorder, tradeoff, null);
    long maxWindowNanos = recommendation.maxWindowNanos();
    List<WindowOption> options =
        new ArrayList<>(
            tradeoff.getStandardOptions().parallelStream()
                .map(fixed -> replayWindow(fixed, maxWindowNanos))
                .toList());
    SegmentedDisorder after = new SegmentedDisorder(timestamps, rowsPerPoint);
    Window auto = Window.auto(Window.INITIAL_WINDOW_NANOS, maxWindowNanos);
    options.add(
        toWindowOption("auto", ReplaySimulation.of(timestamps, arrivals, auto, after, after)));
    return new ReportData(
        name,
        source,
        before.disorder,
        after.disorder,
        buildTimeline(before.fractions, after.fractions),
        tradeoff,
        options,
        null,
        recommendation,
        notes);
  }

  private DurationHistogram measureLateness(List<String> notes) {
    DurationHistogram histogram = new DurationHistogram(DurationHistogram.FINE);
    Watermark watermark = new Watermark(Window.fixed(0, Recommendation.DEFAULT_MAX_WINDOW_NANOS));
    long[] timestamp = new long[1];
    long[] sequence = new long[1];
    long[] lateness = new long[1];
    long futureRowCount = 0;
    for (int row = 0; row < timestamps.length; row++) {
      timestamp[0] = timestamps[row];
      sequence[0] = row;
      watermark.addArrivals(timestamp, sequence, lateness, arrivals[row], arrivals[row]);
      histogram.add(lateness[0], 1);
      if (!watermark.canOrder(timestamps[row], arrivals[row])) {
        futureRowCount++;
      }
    }
    if (futureRowCount > 0) {
      notes.add(
          "Rows dated too far ahead of their arrival for any window: "
              + NumberFormats.formatCount(futureRowCount)
              + ". They count as late in the table, but not in the curve.");
    }
    return histogram;
  }

  private WindowOption replayWindow(WindowOption fixed, long maxWindowNanos) {
    Window window = Window.fixed(fixed.windowNanos(), maxWindowNanos);
    return toWindowOption(fixed.name(), ReplaySimulation.of(timestamps, arrivals, window));
  }

  private WindowOption toWindowOption(String name, ReplaySimulation replay) {
    return new WindowOption(
        name,
        replay.meanWindowNanos(),
        (double) replay.lateCount() / timestamps.length,
        replay.maxHeldCount());
  }

  private List<Point> buildTimeline(List<Double> before, List<Double> after) {
    List<Point> points = new ArrayList<>();
    for (int i = 0; i < before.size(); i++) {
      int last = Math.min(timestamps.length, (i + 1) * rowsPerPoint) - 1;
      points.add(
          new Point(
              NANOSECONDS.toMillis(arrivals[i * rowsPerPoint]),
              NANOSECONDS.toMillis(arrivals[last]),
              before.get(i),
              after.get(i),
              Double.NaN));
    }
    return points;
  }
}
