package io.inorder.bench;

import java.util.Arrays;
import java.util.Locale;
import java.util.function.DoubleBinaryOperator;
import java.util.stream.IntStream;

/** The values of one metric, one per round. */
public final class Samples {
  private final double[] values;

  public Samples(double... values) {
    if (values.length == 0) {
      throw new IllegalArgumentException("values is empty");
    }
    this.values = values.clone();
  }

  public double getMedian() {
    double[] sorted = Arrays.stream(values).sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }

  /** Returns the ratio for each round, which cancels noise common to both operands. */
  public Samples divideBy(Samples other) {
    return combine(other, (left, right) -> left / right);
  }

  public Samples minus(Samples other) {
    return combine(other, (left, right) -> left - right);
  }

  /** Formats the median, such as {@code 2.10}. */
  public String format(int decimals) {
    return formatNumber(getMedian(), decimals);
  }

  /** Formats the median, minimum and maximum, such as {@code 2.10 (1.95 to 2.31)}. */
  public String formatWithRange(int decimals) {
    var range = Arrays.stream(values).summaryStatistics();
    return "%s (%s to %s)"
        .formatted(
            format(decimals),
            formatNumber(range.getMin(), decimals),
            formatNumber(range.getMax(), decimals));
  }

  /** Formats the median and the interquartile range, for many short rounds with outliers. */
  public String formatWithQuartiles(int decimals) {
    double[] sorted = Arrays.stream(values).sorted().toArray();
    int quarter = sorted.length / 4;
    return new Samples(Arrays.copyOfRange(sorted, quarter, sorted.length - quarter))
        .formatWithRange(decimals);
  }

  public static String formatNumber(double value, int decimals) {
    return String.format(Locale.ROOT, "%,." + decimals + "f", value);
  }

  private Samples combine(Samples other, DoubleBinaryOperator operator) {
    return new Samples(
        IntStream.range(0, values.length)
            .mapToDouble(round -> operator.applyAsDouble(values[round], other.values[round]))
            .toArray());
  }
}
