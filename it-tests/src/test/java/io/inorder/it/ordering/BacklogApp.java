package io.inorder.it.ordering;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Replays one-hour-old records, 10 ms apart, through four workers with random delays. Saves the
 * timestamps and batch sizes in write order.
 */
final class BacklogApp {
  static final int RECORD_COUNT = 90_000;
  static final int BATCH_SIZE = 200;
  private static final int WORKER_COUNT = 4;
  private static final int MAX_DELAY_MILLIS = 8;

  record Row(long time) {}

  private final BlockingQueue<Row> queue = new ArrayBlockingQueue<>(10 * BATCH_SIZE);
  private final AtomicInteger remainingBatchCount = new AtomicInteger(RECORD_COUNT / BATCH_SIZE);
  private final List<String> timestamps = new ArrayList<>();
  private final List<String> batchSizes = new ArrayList<>();

  public static void main(String[] arguments) throws Exception {
    BacklogApp app = new BacklogApp();
    List<Callable<Void>> tasks = new ArrayList<>(List.of(app::produceRows));
    for (int i = 0; i < WORKER_COUNT; i++) {
      Random random = new Random(i);
      tasks.add(() -> app.consumeBatches(random));
    }
    ExecutorService executor = Executors.newCachedThreadPool();
    for (var task : executor.invokeAll(tasks)) {
      task.get();
    }
    executor.shutdown();
    app.close();
  }

  void submit(Row row) throws InterruptedException {
    queue.put(row);
  }

  synchronized void write(List<Row> batch) {
    batch.forEach(row -> timestamps.add(Long.toString(row.time)));
    batchSizes.add(Integer.toString(batch.size()));
  }

  void close() throws IOException {
    Files.write(Path.of("times.txt"), timestamps);
    Files.write(Path.of("batch-sizes.txt"), batchSizes);
  }

  private Void produceRows() throws InterruptedException {
    long first = System.currentTimeMillis() - Duration.ofHours(1).toMillis();
    for (int i = 0; i < RECORD_COUNT; i++) {
      submit(new Row(first + 10L * i));
    }
    return null;
  }

  private Void consumeBatches(Random random) throws InterruptedException {
    while (remainingBatchCount.getAndDecrement() > 0) {
      List<Row> batch = new ArrayList<>();
      while (batch.size() < BATCH_SIZE) {
        batch.add(queue.take());
      }
      Thread.sleep(random.nextInt(MAX_DELAY_MILLIS));
      write(batch);
    }
    return null;
  }
}
