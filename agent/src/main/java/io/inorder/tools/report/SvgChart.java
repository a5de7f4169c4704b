package io.inorder.tools.report;

import java.util.function.DoubleFunction;

/** One SVG chart. Coordinates are fractions from the bottom left corner; styles are CSS classes. */
final class SvgChart {
  private static final double LEFT_MARGIN = 54;
  private static final double TOP_MARGIN = 16;
  private static final double BOTTOM_MARGIN = 26;
  private static final double RIGHT_MARGIN = 54;

  private final HtmlBuilder svg = new HtmlBuilder();
  private final int width;
  private final int height;

  SvgChart(int width, int height) {
    this.width = width;
    this.height = height;
  }

  void addLeftAxis(AxisScale scale, DoubleFunction<String> label) {
    for (double tick : scale.ticks()) {
      double yFraction = scale.toAxisFraction(tick);
      addLine("grid", new double[] {0, 1}, new double[] {yFraction, yFraction});
      addText("end", toPixelX(0) - 7, toPixelY(yFraction) + 4, label.apply(tick));
    }
  }

  void addRightAxis(AxisScale scale, DoubleFunction<String> label) {
    for (double tick : scale.ticks()) {
      addText(
          "start", toPixelX(1) + 7, toPixelY(scale.toAxisFraction(tick)) + 4, label.apply(tick));
    }
  }

  void addBottomLabel(double xFraction, String label) {
    addText("middle", toPixelX(xFraction), toPixelY(0) + 19, label);
  }

  /** A point that is NaN breaks the line. */
  void addLine(String style, double[] xFraction, double[] yFraction) {
    HtmlBuilder path = new HtmlBuilder();
    for (int i = 0; i < xFraction.length; i++) {
      if (!Double.isNaN(yFraction[i])) {
        path.add(
            i == 0 || Double.isNaN(yFraction[i - 1]) ? "M%s %s" : "L%s %s",
            toPixelX(xFraction[i]),
            toPixelY(yFraction[i]));
      }
    }
    svg.add("<path class='%s' d='%s'/>", style, path);
  }

  void addBar(String style, double from, double to, double yFraction, String tooltip) {
    double gap = Math.min(2, (toPixelX(to) - toPixelX(from)) / 6);
    svg.add(
        "<rect class='%s' x='%s' y='%s' width='%s' height='%s'><title>%s</title></rect>",
        style,
        toPixelX(from) + gap / 2,
        toPixelY(yFraction),
        toPixelX(to) - toPixelX(from) - gap,
        toPixelY(0) - toPixelY(yFraction),
        tooltip);
  }

  void addPoint(String style, double xFraction, double yFraction, String tooltip) {
    svg.add(
        "<circle class='%s' cx='%s' cy='%s' r='4.5'><title>%s</title></circle>",
        style, toPixelX(xFraction), toPixelY(yFraction), tooltip);
  }

  HtmlBuilder renderSvg(String description) {
    return new HtmlBuilder()
        .add(
            "<svg viewBox='0 0 %s %s' role='img' aria-label='%s'>%s</svg>",
            width, height, description, svg);
  }

  private void addText(String anchor, double x, double y, String text) {
    svg.add("<text text-anchor='%s' x='%s' y='%s'>%s</text>", anchor, x, y, text);
  }

  private double toPixelX(double xFraction) {
    return LEFT_MARGIN + xFraction * (width - LEFT_MARGIN - RIGHT_MARGIN);
  }

  private double toPixelY(double yFraction) {
    return height - BOTTOM_MARGIN - yFraction * (height - TOP_MARGIN - BOTTOM_MARGIN);
  }
}
