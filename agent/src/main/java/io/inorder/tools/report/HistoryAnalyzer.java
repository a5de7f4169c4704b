package io.inorder.tools.report;

import io.inorder.config.Mode;
import io.inorder.metrics.DisorderStats;
import io.inorder.metrics.DurationHistogram;
import io.inorder.metrics.HistoryBucket;
import io.inorder.metrics.HistorySample;
import io.inorder.metrics.HistoryStore;
import io.inorder.metrics.MetricsAccumulator;
import io.inorder.metrics.MetricsAccumulator.Count;
import io.inorder.tools.report.ReportData.Point;
import io.inorder.tools.report.ReportData.WindowOption;
import io.inorder.tools.report.ReportData.WriterLoad;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.ToDoubleFunction;

/** Aggregates the history buckets of one pipeline. */
public final class HistoryAnalyzer {
  /** Shorter samples, at a start, a stop or a mode change, would inflate the peak. */
  private static final long MIN_SAMPLE_MILLIS = 1_000;

  private record ModeSample(HistorySample sample, boolean ordering) {}

  /** Window statistics over buckets, weighted by record count. */
  private static final class WindowStats {
    private double weightedWindowNanos;
    private long recordCount;
    private long lateCount;
    private long peakHeld;

    void add(HistoryBucket bucket, long lateRecords) {
      long rows = bucket.metrics().getInputDisorder().getRowCount();
      weightedWindowNanos += (double) bucket.windowNanos() * (double) rows;
      recordCount += rows;
      lateCount += lateRecords;
      peakHeld = Math.max(peakHeld, bucket.peakHeld());
    }

    long getMeanWindowNanos() {
      return Math.round(weightedWindowNanos / (double) recordCount);
    }

    double getLateFraction() {
      return (double) lateCount / (double) recordCount;
    }
  }

  private final MetricsAccumulator total = new MetricsAccumulator();
  private final DisorderStats after = new DisorderStats(DurationHistogram.COARSE);
  private final WindowStats observed = new WindowStats();
  private final WindowStats ordered = new WindowStats();
  private final List<ModeSample> modeSamples = new ArrayList<>();

  private HistoryAnalyzer() {}

  /**
   * Returns a report for each pipeline with records after {@code since}, sorted by name. Throws if
   * there is none and one is {@code required}.
   */
  public static List<ReportData> analyzeHistory(
      Path directory, Instant since, boolean required, Consumer<String> progress)
      throws IOException {
    Map<String, HistoryAnalyzer> pipelines = new TreeMap<>();
    HistoryStore.Skipped skipped =
        new HistoryStore(directory)
            .read(
                since,
                bucket -> {
                  List<HistorySample> samples = bucket.samples();
                  if (!samples.isEmpty()
                      && getEndMillis(samples.getLast()) >= since.toEpochMilli()) {
                    pipelines
                        .computeIfAbsent(bucket.pipeline(), _ -> new HistoryAnalyzer())
                        .addBucket(bucket);
                  }
                  progress.accept("Read up to " + Instant.ofEpochMilli(bucket.startMillis()));
                });
    pipelines.values().removeIf(pipeline -> pipeline.total.getInputDisorder().getRowCount() == 0);
    List<String> notes = describeSkippedLines(skipped);
    if (pipelines.isEmpty() && required) {
      throw new IOException(
          "%s contains no history of written records%s. Run the application with mode = observe first. %s"
              .formatted(
                  directory.toAbsolutePath(),
                  since.equals(Instant.EPOCH) ? "" : " in that time",
                  String.join(" ", notes))
              .strip());
    }
    return pipelines.entrySet().stream()
        .map(pipeline -> pipeline.getValue().buildReport(pipeline.getKey(), notes))
        .toList();
  }

  private static List<String> describeSkippedLines(HistoryStore.Skipped skipped) {
    List<String> notes = new ArrayList<>();
    if (skipped.damaged() > 0) {
      notes.add("Damaged lines of history skipped: " + skipped.damaged() + ".");
    }
    if (skipped.otherVersion() > 0) {
      notes.add("History lines of a newer format version skipped: " + skipped.otherVersion() + ".");
    }
    return notes;
  }

  private void addBucket(HistoryBucket bucket) {
    MetricsAccumulator metrics = bucket.metrics();
    total.add(metrics);
    boolean ordering = bucket.mode() == Mode.ORDER || bucket.mode() == Mode.SORT;
    if (ordering) {
      after.add(metrics.getOutputDisorder());
    }
    if (bucket.mode() == Mode.ORDER) {
      ordered.add(bucket, metrics.get(Count.LATE));
    } else if (bucket.mode() == Mode.OBSERVE) {
      observed.add(bucket, metrics.getLateness().countAbove(bucket.windowNanos()));
    }
    bucket.samples().forEach(sample -> modeSamples.add(new ModeSample(sample, ordering)));
  }

  private ReportData buildReport(String name, List<String> historyNotes) {
    modeSamples.sort(Comparator.comparingLong(modeSample -> modeSample.sample.startMillis()));
    WindowTradeoff tradeoff =
        new WindowTradeoff(
            total.getLateness(),
            computePeak(sample ->
                1e3 * (double) sample.rowsIn() / (double) Math.max(1, sample.durationMillis())));
    WriterLoad writer =
        new WriterLoad(
            toPoint(modeSamples).utilization(), computePeak(HistorySample::getBusyFraction));
    List<String> notes = new ArrayList<>(historyNotes);
    List<WindowOption> options = new ArrayList<>(tradeoff.getStandardOptions());
    if (observed.recordCount > 0) {
      options.add(
          new WindowOption(
              "auto",
              observed.getMeanWindowNanos(),
              observed.getLateFraction(),
              tradeoff.estimateHeldCount(observed.getMeanWindowNanos())));
      notes.add(
          "The row for auto is estimated from its window at the end of each five minutes. With"
              + " enqueue set, auto waits only while an older record is in the queue.");
    }
    if (ordered.recordCount > 0) {
      options.add(
          new WindowOption(
              "as run", ordered.getMeanWindowNanos(), ordered.getLateFraction(), ordered.peakHeld));
    }
    total
        .getPassedThrough()
        .forEach((reason, calls) ->
            notes.add(
                NumberFormats.formatCount(calls)
                    + " calls went straight through: "
                    + reason
                    + "."));
    return new ReportData(
        name,
        "The agent's history",
        total.getInputDisorder(),
        after.getRowCount() == 0 ? null : after,
        buildTimeline(),
        tradeoff,
        options,
        writer,
        Recommendation.of(name, total.getInputDisorder(), tradeoff, writer),
        notes);
  }

  /** Returns the 99th percentile of {@code metric}, which excludes cold starts and rare stalls. */
  private double computePeak(ToDoubleFunction<HistorySample> metric) {
    boolean hasComplete =
        modeSamples.stream().anyMatch(s -> s.sample.durationMillis() >= MIN_SAMPLE_MILLIS);
    double[] sorted =
        modeSamples.stream()
            .map(ModeSample::sample)
            .filter(sample -> !hasComplete || sample.durationMillis() >= MIN_SAMPLE_MILLIS)
            .mapToDouble(metric)
            .toArray();
    Arrays.sort(sorted);
    return sorted[(int) (0.99 * (sorted.length - 1))];
  }

  private List<Point> buildTimeline() {
    int samplesPerPoint = (modeSamples.size() - 1) / ReportData.MAX_POINT_COUNT + 1;
    List<Point> points = new ArrayList<>();
    for (int from = 0; from < modeSamples.size(); from += samplesPerPoint) {
      points.add(
          toPoint(modeSamples.subList(from, Math.min(modeSamples.size(), from + samplesPerPoint))));
    }
    return points;
  }

  private static Point toPoint(List<ModeSample> modeSamples) {
    long rowsIn = 0;
    long regressionsIn = 0;
    long rowsOrdered = 0;
    long regressionsOrdered = 0;
    double writerNanos = 0;
    long durationMillis = 0;
    for (ModeSample modeSample : modeSamples) {
      HistorySample sample = modeSample.sample;
      rowsIn += sample.rowsIn();
      regressionsIn += sample.regressionsIn();
      rowsOrdered += modeSample.ordering ? sample.rowsOut() : 0;
      regressionsOrdered += modeSample.ordering ? sample.regressionsOut() : 0;
      writerNanos += (double) sample.writerNanos();
      durationMillis += sample.durationMillis();
    }
    return new Point(
        modeSamples.getFirst().sample.startMillis(),
        getEndMillis(modeSamples.getLast().sample),
        (double) regressionsIn / (double) rowsIn,
        (double) regressionsOrdered / (double) rowsOrdered,
        writerNanos / 1e6 / (double) Math.max(1, durationMillis));
  }

  private static long getEndMillis(HistorySample sample) {
    return sample.startMillis() + sample.durationMillis();
  }
}
