package io.inorder.intercept.method.eligibility;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class BoundArgumentDetectorTest {
  private final BoundArgumentDetector detector = new BoundArgumentDetector();

  @Test
  void detectsBoundArgumentOfSizeOne() {
    assertThat(detector.check(List.of(1), 1, /* regrouped= */ true)).isNotNull();
    assertThat(detector.check(List.of(List.of("label")), 1, /* regrouped= */ true)).isNotNull();
  }

  @Test
  void acceptsArgumentAfterOneSizeMismatch() {
    assertThat(detector.check(List.of(3), 2, /* regrouped= */ true)).isNull();
    assertThat(detector.check(List.of(3), 3, /* regrouped= */ true)).isNull();
  }

  @Test
  void acceptsCountButNotParallelListWhenOnlySorting() {
    assertThat(detector.check(List.of(2), 2, /* regrouped= */ false)).isNull();
    assertThat(detector.check(List.of(List.of("a", "b")), 2, /* regrouped= */ false)).isNotNull();
  }
}
