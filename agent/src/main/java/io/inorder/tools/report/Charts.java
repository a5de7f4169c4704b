package io.inorder.tools.report;

import static io.inorder.tools.report.NumberFormats.formatCount;
import static io.inorder.tools.report.NumberFormats.formatDuration;
import static io.inorder.tools.report.NumberFormats.formatPercent;

import io.inorder.metrics.DisorderStats;
import io.inorder.metrics.DurationHistogram;
import io.inorder.metrics.HistorySample;
import io.inorder.tools.report.ReportData.Point;
import io.inorder.tools.report.ReportData.WindowOption;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** The charts of a report. */
final class Charts {
  private static final int FULL_WIDTH = 1060;
  private static final int HALF_WIDTH = 505;
  private static final int BARS_PER_DECADE = 6;
  private static final int TIME_LABEL_COUNT = 6;

  private Charts() {}

  /**
   * Bars are translucent where ordering was enabled, since that disorder never reached the store.
   */
  static HtmlBuilder renderDisorder(List<Point> points, boolean replayed) {
    SvgChart chart = new SvgChart(FULL_WIDTH, 190);
    double maxFraction = Math.max(findMax(points, Point::before), findMax(points, Point::after));
    AxisScale fractions =
        AxisScale.createLinear(
            Math.max(maxFraction, 2 * DisorderStats.SIGNIFICANT_DISORDER_FRACTION), 4);
    Function<Point, String> style =
        point -> replayed || Double.isNaN(point.after()) ? "before" : "before repaired";
    addBars(chart, points, fractions, style, Point::before);
    int endpointCount = 2 * points.size();
    chart.addLine(
        "after",
        IntStream.range(0, endpointCount)
            .mapToDouble(i -> (double) (i + i % 2) / endpointCount)
            .toArray(),
        IntStream.range(0, endpointCount)
            .mapToDouble(i -> fractions.toAxisFraction(points.get(i / 2).after()))
            .toArray());
    addThresholdLine(chart, fractions.toAxisFraction(DisorderStats.SIGNIFICANT_DISORDER_FRACTION));
    return chart.renderSvg("Share of adjacent regressions over time, before and after ordering");
  }

  static HtmlBuilder renderUtilization(List<Point> points) {
    SvgChart chart = new SvgChart(FULL_WIDTH, 130);
    AxisScale fractions =
        AxisScale.createLinear(Math.max(1, findMax(points, Point::utilization)), 4);
    addBars(chart, points, fractions, _ -> "plain", Point::utilization);
    addThresholdLine(chart, fractions.toAxisFraction(HistorySample.SATURATION_FRACTION));
    return chart.renderSvg("Utilization of a single writer over time");
  }

  /** The first and last bars also include the lateness below and above the axis range. */
  static HtmlBuilder renderLateness(WindowTradeoff tradeoff) {
    SvgChart chart = new SvgChart(HALF_WIDTH, 220);
    AxisScale windows = addWindowAxis(chart, tradeoff.computePoints());
    DurationHistogram lateness = tradeoff.lateness();
    int barCount = BARS_PER_DECADE * (windows.ticks().size() - 1);
    long[] edges = new long[barCount + 1];
    double[] fractions = new double[barCount];
    double maxFraction = 0.001;
    for (int i = 0; i < barCount; i++) {
      edges[i + 1] = Math.round(windows.min() * Math.pow(10, (i + 1.0) / BARS_PER_DECADE));
      double fractionAbove = i + 1 == barCount ? 0 : lateness.getFractionAbove(edges[i + 1]);
      fractions[i] = lateness.getFractionAbove(edges[i]) - fractionAbove;
      maxFraction = Math.max(maxFraction, fractions[i]);
    }
    AxisScale scale = AxisScale.createLinear(maxFraction, 4);
    chart.addLeftAxis(scale, NumberFormats::formatPercent);
    for (int i = 0; i < barCount; i++) {
      chart.addBar(
          "plain",
          (double) i / barCount,
          (i + 1.0) / barCount,
          fractions[i] > 0 ? Math.max(0.008, scale.toAxisFraction(fractions[i])) : 0,
          formatDuration(edges[i])
              + " to "
              + formatDuration(edges[i + 1])
              + ": "
              + formatPercent(fractions[i]));
    }
    return chart.renderSvg("Distribution of lateness");
  }

  static HtmlBuilder renderTradeoff(WindowTradeoff tradeoff, List<WindowOption> options) {
    SvgChart chart = new SvgChart(HALF_WIDTH, 220);
    List<WindowOption> points = tradeoff.computePoints();
    AxisScale windows = addWindowAxis(chart, points);
    AxisScale late = AxisScale.createLogarithmic(1e-4, 1);
    AxisScale held = AxisScale.createLinear((double) Math.max(40, points.getLast().heldCount()), 4);
    chart.addLeftAxis(late, fraction -> (fraction > 1.5e-4 ? "" : "≤") + formatPercent(fraction));
    chart.addRightAxis(held, records -> formatCount(Math.round(records)));
    double[] xFractions = toAxisFractions(points, windows, WindowOption::windowNanos);
    chart.addLine("held", xFractions, toAxisFractions(points, held, WindowOption::heldCount));
    chart.addLine("late", xFractions, toAxisFractions(points, late, WindowOption::lateFraction));
    for (WindowOption option : options) {
      chart.addPoint(
          option.name().startsWith("P99") ? "fixed" : "auto",
          windows.toAxisFraction((double) option.windowNanos()),
          late.toAxisFraction(option.lateFraction()),
          "%s: %s, %s late"
              .formatted(
                  option.name(),
                  formatDuration(option.windowNanos()),
                  formatPercent(option.lateFraction())));
    }
    return chart.renderSvg("Share late and records held, by window");
  }

  static String formatTime(long epochMillis, String pattern) {
    return DateTimeFormatter.ofPattern(pattern, Locale.US)
        .format(Instant.ofEpochMilli(epochMillis).atOffset(ZoneOffset.UTC));
  }

  private static AxisScale addWindowAxis(SvgChart chart, List<WindowOption> points) {
    AxisScale scale =
        AxisScale.createLogarithmic(
            (double) points.getFirst().windowNanos(), (double) points.getLast().windowNanos());
    scale
        .ticks()
        .forEach(tick ->
            chart.addBottomLabel(scale.toAxisFraction(tick), formatDuration(Math.round(tick))));
    return scale;
  }

  /** Draws the points contiguously, omitting intervals without writes. */
  private static void addBars(
      SvgChart chart,
      List<Point> points,
      AxisScale scale,
      Function<Point, String> style,
      ToDoubleFunction<Point> fraction) {
    chart.addLeftAxis(scale, NumberFormats::formatPercent);
    int size = points.size();
    long end = points.get(size - 1).endMillis();
    boolean showDate = end - points.getFirst().startMillis() > TimeUnit.HOURS.toMillis(12);
    String pattern = showDate ? "MMM d HH:mm" : "HH:mm:ss";
    int labelCount = Math.min(TIME_LABEL_COUNT, size);
    for (int label = 0; label < labelCount; label++) {
      int i = label * size / labelCount;
      chart.addBottomLabel((double) i / size, formatTime(points.get(i).startMillis(), pattern));
    }
    chart.addBottomLabel(1, formatTime(end, pattern));
    for (int i = 0; i < size; i++) {
      double value = fraction.applyAsDouble(points.get(i));
      if (!Double.isNaN(value)) {
        String tooltip =
            formatTime(points.get(i).startMillis(), pattern) + ": " + formatPercent(value);
        double from = (double) i / size;
        chart.addBar(
            style.apply(points.get(i)),
            from,
            from + 1.0 / size,
            scale.toAxisFraction(value),
            tooltip);
      }
    }
  }

  private static void addThresholdLine(SvgChart chart, double yFraction) {
    chart.addLine("limit", new double[] {0, 1}, new double[] {yFraction, yFraction});
  }

  private static double findMax(List<Point> points, ToDoubleFunction<Point> fraction) {
    return points.stream().mapToDouble(fraction).filter(Double::isFinite).max().orElse(0);
  }

  private static double[] toAxisFractions(
      List<WindowOption> points, AxisScale scale, ToDoubleFunction<WindowOption> value) {
    return points.stream().mapToDouble(value).map(scale::toAxisFraction).toArray();
  }
}
