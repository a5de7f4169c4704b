package io.inorder.sample;

import static java.util.Comparator.comparingLong;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class DisorderStatsTest {
  @Test
  void countsDuplicatesRegressionsAndShift() throws SQLException {
    long[] ids = {1, 2, 1L << 40, 2, 1L << 40, 7};
    long[] timestamps = {10, 40, 20, 30, 40, 5};

    assertThat(measureDisorder(ids, timestamps)).isEqualTo(new DisorderStats(6, 2, 2, 3, 5));
  }

  @Test
  void maxShiftEqualsThatOfStableSort() throws SQLException {
    for (int seed = 0; seed < 200; seed++) {
      Random random = new Random(seed);
      int spread = 1 + random.nextInt(50);
      long[] timestamps =
          LongStream.range(0, 300).map(i -> i / 3 + random.nextInt(spread)).toArray();
      List<Integer> sorted =
          IntStream.range(0, 300).boxed().sorted(comparingLong(row -> timestamps[row])).toList();
      int expected = IntStream.range(0, 300).map(i -> Math.abs(sorted.get(i) - i)).max().orElse(0);

      assertThat(measureDisorder(LongStream.range(0, 300).toArray(), timestamps).maxShift())
          .as("seed %d", seed)
          .isEqualTo(expected);
    }
  }

  private static DisorderStats measureDisorder(long[] ids, long[] timestamps) throws SQLException {
    return DisorderStats.of(visitor ->
        IntStream.range(0, ids.length).forEach(i -> visitor.visit(ids[i], timestamps[i])));
  }
}
