package io.inorder.intercept.method.eligibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.intercept.method.eligibility.ReturnValuePolicy.Outcome;
import io.inorder.passthrough.PassThroughException;
import io.inorder.record.TestConfigs;
import org.junit.jupiter.api.Test;

class ReturnValuePolicyTest {
  private static ReturnValuePolicy createPolicy(Class<?> returnType) throws PassThroughException {
    return new ReturnValuePolicy(
        returnType, TestConfigs.createConfig("time"), ClassLoader.getSystemClassLoader());
  }

  @Test
  void acceptsCountsOfRewrittenBatchedInserts() throws PassThroughException {
    ReturnValuePolicy policy = createPolicy(int[].class);

    assertThat(policy.acceptProbeResult(new int[] {-2, -2, -2, -2, 1}, 5)).isTrue();
    assertThat(policy.createReturnValue(2)).isEqualTo(new int[] {-2, -2});
  }

  @Test
  void acceptsBoxedCounts() throws PassThroughException {
    ReturnValuePolicy longs = createPolicy(Long[].class);
    ReturnValuePolicy ints = createPolicy(Integer[].class);

    assertThat(longs.acceptProbeResult(new Long[] {1L, 1L}, 2)).isTrue();
    assertThat(ints.acceptProbeResult(new Integer[] {1, 1}, 2)).isTrue();
    assertThat(longs.createReturnValue(3)).isEqualTo(new Long[] {1L, 1L, 1L});
    assertThat(ints.createReturnValue(3)).isEqualTo(new Integer[] {1, 1, 1});
  }

  @Test
  void rejectsArraysWithOtherValuesOrLength() throws PassThroughException {
    ReturnValuePolicy policy = createPolicy(Long[].class);

    assertThat(
            new Object[] {
              new Long[] {1L, 2L},
              new Long[] {1L, 0L},
              new Long[] {1L, null},
              new Long[] {1L},
              new Long[] {1L, 1L, 1L},
              null
            })
        .noneMatch(result -> policy.acceptProbeResult(result, 2));
  }

  @Test
  void classifiesBoxedCounts() throws PassThroughException {
    ReturnValuePolicy policy = createPolicy(Integer[].class);

    assertThat(policy.classifyResult(new Integer[] {2, -2, 1}, 3)).isEqualTo(Outcome.WRITTEN);
    assertThat(policy.classifyResult(new Integer[] {1, 0, 1}, 3)).isEqualTo(Outcome.PARTIAL);
    assertThat(policy.classifyResult(new Integer[] {1, null, 1}, 3)).isEqualTo(Outcome.PARTIAL);
    assertThat(policy.classifyResult(new Integer[] {1, 1}, 3)).isEqualTo(Outcome.PARTIAL);
    assertThat(policy.classifyResult(new Integer[] {0, -3, 1}, 3)).isEqualTo(Outcome.FAILED);
  }
}
