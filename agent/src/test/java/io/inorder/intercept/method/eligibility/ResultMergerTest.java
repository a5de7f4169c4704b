package io.inorder.intercept.method.eligibility;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class ResultMergerTest {
  private static Object merge(Class<?> type, Object first, Object second) {
    var merger = new ResultMerger();
    merger.add(new int[] {2}, first);
    merger.add(new int[] {1, 0}, second);
    return merger.merge(type, 3);
  }

  @Test
  void restoresCallerOrderOfPerRecordResults() {
    assertThat(merge(long[].class, new long[] {7}, new long[] {8, 9}))
        .isEqualTo(new long[] {9, 8, 7});
    assertThat(merge(List.class, List.of("c"), List.of("b", "a")))
        .isEqualTo(List.of("a", "b", "c"));
  }

  @Test
  void sumsCounts() {
    assertThat(merge(int.class, 1, 2)).isEqualTo(3);
    assertThat(merge(long.class, 0L, 2L)).isEqualTo(2L);
  }

  @Test
  void doesNotSumIds() {
    assertThat(merge(long.class, 41L, 43L)).isEqualTo(43L);
  }

  @Test
  void returnsFailureOfAnyPart() {
    assertThat(merge(boolean.class, false, true)).isEqualTo(false);
    assertThat(merge(boolean.class, true, false)).isEqualTo(false);
    assertThat(merge(int.class, -1, 2)).isEqualTo(-1);
  }

  @Test
  void sumsCountsOfTwoPerUpdatedRow() {
    assertThat(merge(int.class, 2, 3)).isEqualTo(5);
    assertThat(merge(long.class, 1L, 4L)).isEqualTo(5L);
  }

  @Test
  void doesNotSumFirstIdsOfEmptyTable() {
    assertThat(merge(long.class, 1L, 3L)).isEqualTo(3L);
  }

  @Test
  void restoresCallerOrderOfBoxedResults() {
    assertThat(merge(Long[].class, new Long[] {7L}, new Long[] {8L, null}))
        .isEqualTo(new Long[] {null, 8L, 7L});
  }
}
