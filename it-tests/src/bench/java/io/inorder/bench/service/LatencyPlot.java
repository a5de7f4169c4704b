package io.inorder.bench.service;

import java.util.List;
import java.util.Locale;
import org.HdrHistogram.Histogram;

/** Renders latency by percentile as SVG, with a logarithmic percentile axis. */
final class LatencyPlot {
  private static final int LEFT = 64;
  private static final int TOP = 48;
  private static final int WIDTH = 500;
  private static final int HEIGHT = 280;
  private static final int NINES = 3;
  private static final int POINTS = 150;
  private static final int GRID_MILLIS = 100;

  private record Line(String name, String color, String dashes, Histogram micros) {}

  private final StringBuilder svg = new StringBuilder();
  private final List<Line> lines;
  private final double maxMillis;

  private LatencyPlot(Latencies run) {
    lines =
        List.of(
            new Line("baseline, smallest safe window", "#d55e00", "none", run.baseline()),
            new Line("inorder, window = auto", "#0072b2", "none", run.inorder()),
            new Line("optimal sorter", "#009e73", "6 4", run.optimal()),
            new Line("no ordering", "#666666", "none", run.unordered()));
    double top =
        lines.stream().mapToDouble(line -> getLatencyMillis(line, NINES)).max().orElseThrow();
    maxMillis = (Math.floor(top / GRID_MILLIS) + 1) * GRID_MILLIS;
  }

  static String of(Latencies run) {
    return new LatencyPlot(run).renderSvg();
  }

  private String renderSvg() {
    appendLine("<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 810 370'");
    appendLine("  font-family='sans-serif' font-size='13'>");
    appendLine("<rect width='810' height='370' fill='white'/>");
    appendLine(
        "<text x='%d' y='26' font-size='15'>From timestamp to write, by percentile</text>", LEFT);
    for (int millis = 0; millis <= maxMillis; millis += GRID_MILLIS) {
      appendLine("<path d='M%d %.1fh%d' stroke='#ddd'/>", LEFT, toY(millis), WIDTH);
      appendLine(
          "<text x='%d' y='%.1f' text-anchor='end'>%d ms</text>",
          LEFT - 6, toY(millis) + 4, millis);
    }
    for (String percentile : List.of("0", "50", "90", "99", "99.9")) {
      double x = toX(-Math.log10(1 - Double.parseDouble(percentile) / 100));
      appendLine("<path d='M%.1f %dv%d' stroke='#ddd'/>", x, TOP, HEIGHT);
      appendLine(
          "<text x='%.1f' y='%d' text-anchor='middle'>P%s</text>",
          x, TOP + HEIGHT + 20, percentile);
    }
    lines.forEach(this::drawLine);
    appendLine("</svg>");
    return svg.toString();
  }

  private void drawLine(Line line) {
    int legend = TOP + 10 + 24 * lines.indexOf(line);
    appendLine("<text x='%d' y='%d'>%s</text>", LEFT + WIDTH + 42, legend + 4, line.name);
    appendLine("<path fill='none' stroke='%s' stroke-dasharray='%s'", line.color, line.dashes);
    svg.append(
        String.format(Locale.ROOT, "  stroke-width='2' d='M%d %dh24M", LEFT + WIDTH + 12, legend));
    for (int point = 0; point <= POINTS; point++) {
      double nines = (double) NINES * point / POINTS;
      svg.append(
          String.format(Locale.ROOT, " %.0f,%.0f", toX(nines), toY(getLatencyMillis(line, nines))));
    }
    appendLine("'/>");
  }

  private static double getLatencyMillis(Line line, double nines) {
    return Latencies.getPercentileMillis(line.micros, 100 - 100 * Math.pow(10, -nines));
  }

  private static double toX(double nines) {
    return LEFT + WIDTH * nines / NINES;
  }

  private double toY(double millis) {
    return TOP + HEIGHT * (1 - millis / maxMillis);
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path.
  private void appendLine(String format, Object... values) {
    svg.append(String.format(Locale.ROOT, format, values)).append('\n');
  }
}
