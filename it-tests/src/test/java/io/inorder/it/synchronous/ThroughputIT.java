package io.inorder.it.synchronous;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** An application that needs concurrent writer calls to keep up gets them. */
class ThroughputIT extends AbstractScenarioTest {
  /**
   * Produces 200 rows/s for 6 s. Sequential calls could write 50 rows/s, and 12 concurrent workers
   * 600.
   */
  abstract static class SlowWriter extends Scenario {
    private static final int ROW_COUNT = 1200;
    private static final int WORKER_COUNT = 12;
    private static final Row END_OF_INPUT = new Row(-1);

    /** Overflows after 2 s of sequential calls. */
    private final BlockingQueue<Row> queue = new ArrayBlockingQueue<>(300);

    void write(List<Row> rows) throws InterruptedException {
      Thread.sleep(20);
      storedRows.addAll(rows);
    }

    @Override
    final void run() throws Exception {
      Task workers =
          startThread(() ->
              runConcurrently(
                  WORKER_COUNT,
                  _ -> {
                    for (Row row = queue.take(); !row.equals(END_OF_INPUT); row = queue.take()) {
                      write(List.of(row));
                    }
                  }));
      int droppedCount = 0;
      for (int id = 0; id < ROW_COUNT; id++) {
        Row row = new Row(id, System.currentTimeMillis(), "");
        enqueue(row);
        droppedCount += queue.offer(row) ? 0 : 1;
        Thread.sleep(5);
      }
      for (int index = 0; index < WORKER_COUNT; index++) {
        queue.put(END_OF_INPUT);
      }
      workers.join();
      assertThat(droppedCount).as("rows dropped by the bounded queue").isZero();
      assertStoredOnce(ROW_COUNT);
    }
  }

  static final class BoundedQueueWithoutEnqueue extends SlowWriter {}

  @PipelineSettings(enqueue = true)
  static final class BoundedQueueWithEnqueue extends SlowWriter {}

  @ParameterizedTest(name = "{0}")
  @MethodSource("findScenarios")
  void countsAndLogsOverload(Class<? extends Scenario> scenario) {
    assertThat(readStatus(scenario).passedThrough().get("overloaded")).isPositive();
    assertThat(findLogLines(scenario, "WARN"))
        .filteredOn(line -> line.contains("overloaded"))
        .hasSize(1);
  }
}
