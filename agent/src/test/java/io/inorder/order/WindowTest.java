package io.inorder.order;

import static io.inorder.order.TestDurations.ms;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class WindowTest {
  private final Window window = Window.auto(ms(1_000), ms(5_000));
  private long now;

  @Test
  void growsAtOnceToCoverADelayWithAMargin() {
    addSample(window, ms(2_000), 0);
    assertThat(window.getLengthNanos()).isEqualTo(ms(3_000));
  }

  @Test
  void neverExceedsMaxWindow() {
    addSample(window, ms(4_900), 0);
    assertThat(window.getLengthNanos()).isEqualTo(ms(5_000));
    assertThat(Window.auto(Window.INITIAL_WINDOW_NANOS, ms(10)).getLengthNanos()).isEqualTo(ms(10));
  }

  @Test
  void ignoresADelayThatNoPermittedWindowWouldCover() {
    window.addLatenessSamples(new long[] {ms(60_000), ms(800)}, 2, 0);
    assertThat(window.getLengthNanos()).isEqualTo(ms(1_200));
  }

  @Test
  void decaysSlowlyToRecentDelays() {
    addSamplesOverTime(window, 20, ms(100));
    assertThat(window.getLengthNanos()).isBetween(ms(500), ms(700));
    addSamplesOverTime(window, 120, ms(100));
    assertThat(window.getLengthNanos()).isEqualTo(ms(150));
    addSamplesOverTime(window, 120, 0);
    assertThat(window.getLengthNanos()).isEqualTo(ms(50));
  }

  @Test
  void doesNotDecayWithoutSamples() {
    for (int hour = 0; hour < 10; hour++) {
      addSample(window, 0, ms(3_600_000L * hour));
    }
    assertThat(window.getLengthNanos()).isEqualTo(ms(1_000));
  }

  @Test
  void aFixedWindowStaysButStillLearns() {
    Window fixed = Window.fixed(ms(300), ms(5_000));
    addSamplesOverTime(fixed, 1, ms(3_000));
    assertThat(fixed.getLengthNanos()).isEqualTo(ms(300));
    assertThat(fixed.getLearnedNanos()).isEqualTo(ms(4_500));
  }

  private static void addSample(Window learning, long lateness, long time) {
    learning.addLatenessSamples(new long[] {lateness}, 1, time);
  }

  private void addSamplesOverTime(Window learning, int seconds, long lateness) {
    for (long end = now + ms(1_000L * seconds); now < end; now += ms(10)) {
      addSample(learning, lateness, now);
    }
  }
}
