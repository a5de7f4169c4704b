package io.inorder.metrics;

import static io.inorder.metrics.FakePipeline.MS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import org.junit.jupiter.api.Test;

class DurationHistogramTest {
  @Test
  void finePercentilesOfIntegerMillisecondsAreExact() {
    DurationHistogram distribution = createUniformHistogram(DurationHistogram.FINE);

    assertThat(distribution.getPercentileNanos(50)).isEqualTo(500 * MS);
    assertThat(distribution.getPercentileNanos(99)).isEqualTo(990 * MS);
    assertThat(distribution.countAbove(250 * MS)).isEqualTo(750);
  }

  @Test
  void coarseValuesAreWithinOnePercentAndTheMaximumIsExact() {
    DurationHistogram distribution = createUniformHistogram(DurationHistogram.COARSE);

    assertThat(distribution.getPercentileNanos(99)).isCloseTo(990 * MS, withinPercentage(1));
    assertThat(distribution.countAbove(250 * MS)).isCloseTo(750L, withinPercentage(1));
    assertThat(distribution.getMaxNanos()).isEqualTo(1000 * MS);
  }

  @Test
  void oneNanosecondCountsAsAboveZero() {
    DurationHistogram distribution = new DurationHistogram(DurationHistogram.COARSE);
    distribution.add(0, 3);
    distribution.add(1, 1);

    assertThat(distribution.getFractionAbove(0)).isEqualTo(0.25);
    assertThat(distribution.getPercentileNanos(50)).isZero();
  }

  @Test
  void anEmptyHistogramReturnsZero() {
    DurationHistogram distribution = new DurationHistogram(DurationHistogram.COARSE);

    assertThat(distribution.getPercentileNanos(99)).isZero();
    assertThat(distribution.getFractionAbove(0)).isZero();
  }

  private static DurationHistogram createUniformHistogram(int digits) {
    DurationHistogram distribution = new DurationHistogram(digits);
    for (long millis = 1; millis <= 1000; millis++) {
      distribution.add(millis * MS, 1);
    }
    return distribution;
  }
}
