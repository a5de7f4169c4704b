package io.inorder.sample;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;

/** The bounded queue between producers and workers. {@link #submit} blocks while it is full. */
public final class ReadingQueue {
  private static final int CAPACITY = 10_000;

  private final BlockingQueue<Reading> readings = new ArrayBlockingQueue<>(CAPACITY);

  public void submit(Reading reading) throws InterruptedException {
    readings.put(reading);
  }

  /**
   * Collects up to {@code maxBatchSize} readings within {@code linger}. The result may be empty.
   */
  List<Reading> pollBatch(int maxBatchSize, Duration linger) throws InterruptedException {
    List<Reading> batch = new ArrayList<>();
    long deadlineNanos = System.nanoTime() + linger.toNanos();
    do {
      Reading next = readings.poll(deadlineNanos - System.nanoTime(), NANOSECONDS);
      if (next != null) {
        batch.add(next);
        readings.drainTo(batch, maxBatchSize - batch.size());
      }
    } while (batch.size() < maxBatchSize && deadlineNanos - System.nanoTime() > 0);
    return batch;
  }

  boolean isEmpty() {
    return readings.isEmpty();
  }
}
