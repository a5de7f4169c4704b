package io.inorder.shop;

import static java.util.concurrent.TimeUnit.MINUTES;

import jakarta.annotation.PostConstruct;
import jakarta.annotation.PreDestroy;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.springframework.stereotype.Component;

/**
 * Stores the queue's orders on four concurrent threads. On shutdown they drain the queue, and the
 * number of orders whose write returned is printed.
 */
@Component
class OrderWorkers {
  private static final int THREAD_COUNT = 4;
  private static final int MAX_DELAY_MILLIS = 40;

  private final OrderQueue queue;
  private final Consumer<List<Order>> batchWriter;
  private final ExecutorService executor = Executors.newFixedThreadPool(THREAD_COUNT);
  private final AtomicLong storedCount = new AtomicLong();
  private volatile boolean stopping;

  OrderWorkers(OrderQueue queue, Consumer<List<Order>> batchWriter) {
    this.queue = queue;
    this.batchWriter = batchWriter;
  }

  @PostConstruct
  void start() {
    for (int i = 0; i < THREAD_COUNT; i++) {
      executor.execute(this::writeBatches);
    }
  }

  @PreDestroy
  void stop() throws InterruptedException {
    stopping = true;
    executor.shutdown();
    executor.awaitTermination(1, MINUTES);
    System.out.println("stored " + storedCount);
  }

  private void writeBatches() {
    try {
      while (!stopping || !queue.isEmpty()) {
        List<Order> batch = queue.pollBatch();
        if (!batch.isEmpty()) {
          Thread.sleep(ThreadLocalRandom.current().nextInt(MAX_DELAY_MILLIS));
          batchWriter.accept(batch);
          storedCount.addAndGet(batch.size());
        }
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }
}
