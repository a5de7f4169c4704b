package io.inorder.tools.report;

import java.util.ArrayList;
import java.util.List;

/** The range and tick values of a chart axis. */
record AxisScale(double min, double max, boolean logarithmic, List<Double> ticks) {
  private static final double[] ROUND_STEPS = {1, 2, 2.5, 5, 10};

  /** Returns a scale from zero to a round value of at least {@code maxValue}. */
  static AxisScale createLinear(double maxValue, int stepCount) {
    double minStep = maxValue / stepCount;
    double decade = Math.pow(10, Math.floor(Math.log10(minStep)));
    int stepIndex = 0;
    while (stepIndex < ROUND_STEPS.length - 1 && ROUND_STEPS[stepIndex] * decade < minStep) {
      stepIndex++;
    }
    List<Double> ticks = new ArrayList<>();
    for (int i = 0; i <= stepCount; i++) {
      ticks.add(i * ROUND_STEPS[stepIndex] * decade);
    }
    return new AxisScale(0, ticks.get(stepCount), false, ticks);
  }

  /** Returns a scale from {@code min} to {@code max}, which must be powers of ten. */
  static AxisScale createLogarithmic(double min, double max) {
    List<Double> ticks = new ArrayList<>();
    for (long power = Math.round(Math.log10(min)); power <= Math.round(Math.log10(max)); power++) {
      ticks.add(Math.pow(10, (double) power));
    }
    return new AxisScale(min, max, true, ticks);
  }

  /** Maps {@code value}, clamped to the range, to a position from 0 to 1. */
  double toAxisFraction(double value) {
    double clamped = Math.clamp(value, min, max);
    return logarithmic
        ? Math.log(clamped / min) / Math.log(max / min)
        : (clamped - min) / (max - min);
  }
}
