package io.inorder.it.synchronous;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadFactory;
import java.util.stream.IntStream;

/**
 * A producer, a FIFO queue and a pool of workers. Batches do not overlap in time, and uneven delays
 * reorder them.
 */
abstract class QueueScenario extends Scenario {
  static final int BATCH_COUNT = 90;
  static final int BATCH_SIZE = 3;
  static final int WORKER_COUNT = 6;

  /** Passes {@code batch} to the writer, on a worker thread. */
  abstract void processBatch(List<Row> batch) throws Exception;

  ThreadFactory createThreadFactory() {
    return Thread.ofPlatform().daemon().factory();
  }

  @Override
  void run() throws Exception {
    List<Future<?>> results = new ArrayList<>();
    try (ExecutorService workers =
        Executors.newFixedThreadPool(WORKER_COUNT, createThreadFactory())) {
      for (int index = 0; index < BATCH_COUNT; index++) {
        List<Row> batch =
            IntStream.range(index * BATCH_SIZE, (index + 1) * BATCH_SIZE)
                .mapToObj(id -> new Row(id, System.currentTimeMillis(), ""))
                .toList();
        batch.forEach(this::enqueue);
        long delayMillis = index % 3 == 0 ? 35 : 0;
        results.add(
            workers.submit(() -> {
              Thread.sleep(delayMillis);
              processBatch(batch);
              return null;
            }));
        Thread.sleep(15);
      }
    }
    for (Future<?> result : results) {
      result.get();
    }
    assertStoredOnce(BATCH_COUNT * BATCH_SIZE);
  }
}
