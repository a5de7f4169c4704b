package io.inorder.metrics;

import static io.inorder.log.CapturedLog.captureLines;
import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.config.Mode;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PipelineMetricsCollectorTest {
  private final FakePipeline pipeline = new FakePipeline("orders", FakePipeline.START);

  @Test
  void bucketsEndAtEachFiveMinutesOfTheClock() {
    List<HistoryBucket> buckets =
        new FakePipeline("orders", FakePipeline.START.plusSeconds(240)).run(400, 10).finish();

    assertThat(buckets)
        .extracting(b -> b.metrics().getInputDisorder().getRowCount())
        .containsExactly(240L, 1200L, 160L);
    assertThat(buckets.get(1).startMillis()).isEqualTo(FakePipeline.START.toEpochMilli() + 300_000);
    assertThat(buckets.get(1).samples()).hasSize(60);
  }

  @Test
  void idleTimeLeavesNoBucket() {
    IntStream.range(0, 700).forEach(second -> pipeline.tick());

    assertThat(pipeline.finish()).isEmpty();
  }

  @Test
  void theSecondOfASwitchDoesNotCountAgainstOrdering() {
    List<HistoryBucket> buckets =
        pipeline
            .run(10, 1)
            .setMode(Mode.ORDER)
            .run(10, 1)
            .setMode(Mode.OBSERVE)
            .run(10, 1)
            .finish();

    assertThat(buckets)
        .extracting(HistoryBucket::mode)
        .containsExactly(Mode.OBSERVE, Mode.ORDER, Mode.OBSERVE);
    assertThat(buckets)
        .extracting(b -> b.metrics().getOutputDisorder().getBehindMaxCount())
        .containsExactly(10L, 0L, 10L);
    assertThat(buckets)
        .extracting(b -> b.metrics().getInputDisorder().getRowCount())
        .containsExactly(44L, 36L, 40L);
  }

  @Test
  void anOutlierMaximumExpiresAfterAMinute() {
    DisorderStats.Cursor stream = new DisorderStats.Cursor();
    pipeline.stats.recordInput(stream, new long[] {Long.MAX_VALUE / 2}, 1);
    for (long second = 0; second < 200; second++) {
      pipeline.stats.recordInput(stream, new long[] {second}, 1);
      pipeline.tick();
    }

    assertThat(pipeline.collector.getStatus().get(Metric.BEHIND_MAX_IN).longValue())
        .isBetween(60L, 62L);
  }

  @Test
  void observeWarnsOnceThatOneWriterWouldBeSaturated() {
    assertThat(captureLines(() -> pipeline.run(60, 1500)))
        .singleElement()
        .asString()
        .contains("WARN", "150% busy", "drops when full may drop", "pipeline.orders.lanes");
  }

  @Test
  void aSlowStartOrALightLoadIsNoCauseForAWarning() {
    assertThat(captureLines(() -> pipeline.run(5, 1500).run(60, 500))).isEmpty();
  }

  @Test
  void nothingIsLostWhenManyThreadsCountWhileItCollects() throws InterruptedException {
    List<Thread> threads =
        IntStream.range(0, 4)
            .mapToObj(i ->
                new Thread(
                    () -> IntStream.range(0, 50_000).forEach(n -> pipeline.stats.countLate(1))))
            .toList();
    threads.forEach(Thread::start);
    for (Thread thread : threads) {
      while (thread.isAlive()) {
        pipeline.tick();
        thread.join(1);
      }
    }

    assertThat(pipeline.tick().collector.getStatus().get(Metric.LATE_RECORDS)).isEqualTo(200_000L);
  }
}
