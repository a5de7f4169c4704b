package io.inorder.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.order.Watermark;
import java.util.Random;
import org.junit.jupiter.api.Test;

class DisorderStatsTest {
  private final DisorderStats disorder = new DisorderStats(DurationHistogram.FINE);
  private final DisorderStats.Cursor cursor = new DisorderStats.Cursor();

  @Test
  void tiesAreInOrder() {
    addTimestamps(5, 5, 5, 6, 6);

    assertThat(disorder.getRowCount()).isEqualTo(5);
    assertThat(disorder.getBehindMaxCount()).isZero();
  }

  @Test
  void aRunBehindOneRowIsOneAdjacentRegression() {
    addTimestamps(9, 1, 2, 3, 10);

    assertThat(disorder.getAdjacentRegressions()).isEqualTo(1);
    assertThat(disorder.getBehindMaxCount()).isEqualTo(3);
    assertThat(disorder.getRegressions().getMaxNanos()).isEqualTo(8);
  }

  @Test
  void unreadableTimestampsAreSkipped() {
    addTimestamps(1, Watermark.UNREADABLE, 2);

    assertThat(disorder.getRowCount()).isEqualTo(2);
    assertThat(disorder.getBehindMaxCount()).isZero();
  }

  @Test
  void sequencesAreIndependent() {
    addTimestamps(100, 101);
    disorder.add(new DisorderStats.Cursor(), new long[] {1, 2}, 0, 2);

    assertThat(disorder.getBehindMaxCount()).isZero();
  }

  @Test
  void anOverflowingRegressionSaturates() {
    addTimestamps(Long.MAX_VALUE, -Long.MAX_VALUE);

    assertThat(disorder.getRegressions().getMaxNanos()).isEqualTo(Long.MAX_VALUE);
    assertThat(disorder.getRegressions().getPercentileNanos(99)).isEqualTo(Long.MAX_VALUE);
  }

  @Test
  void agreesWithTheDefinitionsHoweverTheRowsAreBatched() {
    for (int seed = 0; seed < 100; seed++) {
      Random random = new Random(seed);
      long[] timestamps = new long[200];
      long adjacent = 0;
      long behind = 0;
      long maxRegression = 0;
      for (int i = 0; i < timestamps.length; i++) {
        timestamps[i] = (i / 4 + random.nextInt(6)) * FakePipeline.MS;
        long regression = 0;
        for (int earlier = 0; earlier < i; earlier++) {
          regression = Math.max(regression, timestamps[earlier] - timestamps[i]);
        }
        adjacent += i > 0 && timestamps[i] < timestamps[i - 1] ? 1 : 0;
        behind += regression > 0 ? 1 : 0;
        maxRegression = Math.max(maxRegression, regression);
      }
      DisorderStats actual = new DisorderStats(DurationHistogram.COARSE);
      DisorderStats.Cursor stream = new DisorderStats.Cursor();
      for (int from = 0; from < timestamps.length; ) {
        int to = Math.min(timestamps.length, from + random.nextInt(20));
        actual.add(stream, timestamps, from, to);
        from = to;
      }

      assertThat(
              new long[] {
                actual.getAdjacentRegressions(),
                actual.getBehindMaxCount(),
                actual.getRegressions().getMaxNanos()
              })
          .as("seed %d", seed)
          .containsExactly(adjacent, behind, maxRegression);
    }
  }

  private void addTimestamps(long... timestamps) {
    disorder.add(cursor, timestamps, 0, timestamps.length);
  }
}
