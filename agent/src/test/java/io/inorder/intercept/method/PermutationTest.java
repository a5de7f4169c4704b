package io.inorder.intercept.method;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class PermutationTest {
  /** The caller's batch is c, a, b, d, and the writer's is a, b, c, d. */
  private final Permutation permutation =
      new Permutation(new int[] {1, 2, 0, 3}, new Object[] {"c", "a", "b", "d"});

  @Test
  void restoresOneValueForEachRecord() {
    assertThat(permutation.restoreResult(new long[] {10, 20, 30, 40}))
        .isEqualTo(new long[] {30, 10, 20, 40});
    assertThat(permutation.restoreResult(List.of("A", "B", "C", "D")))
        .isEqualTo(List.of("C", "A", "B", "D"));
  }

  @Test
  void restoresSubsetOfRecords() {
    assertThat(permutation.restoreResult(List.of("a", "c"))).isEqualTo(List.of("c", "a"));
  }

  @Test
  void restoresIndexesOfRejectedRecords() {
    assertThat(permutation.restoreResult(new int[] {0, 2})).isEqualTo(new int[] {0, 1});
  }

  @Test
  void keepsResultsThatDoNotDependOnOrder() {
    int[] chunkCounts = {2, 2};
    List<String> warnings = List.of("slow");

    assertThat(permutation.restoreResult(chunkCounts)).isSameAs(chunkCounts);
    assertThat(permutation.restoreResult(warnings)).isSameAs(warnings);
    assertThat(permutation.restoreResult(4)).isEqualTo(4);
  }

  @Test
  void mapsChangesOfBatchToCallersOrder() {
    assertThat(permutation.restoreChangedBatch(new Object[] {"a", "b", "c", "d"})).isNull();
    assertThat(permutation.restoreChangedBatch(new Object[] {})).isEmpty();
    assertThat(permutation.restoreChangedBatch(new Object[] {"b", "c"})).containsExactly("c", "b");
    assertThat(permutation.restoreChangedBatch(new Object[] {"A", "b", null, "d"}))
        .containsExactly(null, "A", "b", "d");
  }

  @Test
  void keepsOrderThatWriterGaveBatch() {
    assertThat(permutation.restoreChangedBatch(new Object[] {"d", "c", "b", "a"}))
        .containsExactly("d", "c", "b", "a");
  }
}
