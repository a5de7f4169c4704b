package io.inorder.bench.endtoend;

import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Calls a trivial writer from one thread, or from {@code -Dcallers} virtual threads that all wait
 * at once. Prints the CPU time per call, and the number of rows behind a newer one.
 */
final class TurnApp {
  private static final int ROUND_COUNT = 12;
  private static final int CALLS_PER_ROUND = 200_000;
  private static final int CONTENDED_CALLS_PER_ROUND = 20_000;

  record Event(long nanos) {}

  private final AtomicLong maxNanos = new AtomicLong();
  private final AtomicLong regressionCount = new AtomicLong();
  private final AtomicLong rowCount = new AtomicLong();
  private long nextNanos = (System.currentTimeMillis() - 3_600_000) * 1_000_000;
  private long enqueuedCount;

  public static void main(String[] arguments) throws InterruptedException {
    var app = new TurnApp();
    int callerCount = Integer.getInteger("callers", 1);
    double nanosPerCall = Double.MAX_VALUE;
    for (int round = 0; round < ROUND_COUNT; round++) {
      nanosPerCall =
          Math.min(
              nanosPerCall,
              callerCount == 1
                  ? app.callAlone(Integer.getInteger("batch", 1))
                  : app.callConcurrently(callerCount));
    }
    System.out.println(
        "timing "
            + nanosPerCall
            + " "
            + (app.enqueuedCount - app.rowCount.get())
            + " "
            + app.regressionCount);
  }

  Event enqueue(Event event) {
    enqueuedCount++;
    return event;
  }

  void write(List<Event> events) {
    if (maxNanos.getAndAccumulate(events.getLast().nanos, Math::max) > events.getFirst().nanos) {
      regressionCount.incrementAndGet();
    }
    rowCount.addAndGet(events.size());
  }

  private List<Event> createBatch(int size) {
    List<Event> batch = new ArrayList<>(size);
    for (int i = 0; i < size; i++) {
      batch.add(enqueue(new Event(nextNanos += 100)));
    }
    return batch;
  }

  private double callAlone(int batchSize) {
    int callCount = Math.max(CALLS_PER_ROUND / batchSize, 5_000);
    long startNanos = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    for (int i = 0; i < callCount; i++) {
      write(createBatch(batchSize));
    }
    return (double) (ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - startNanos)
        / callCount;
  }

  /** The oldest call starts last, so that all others are waiting for it. */
  private double callConcurrently(int callerCount) throws InterruptedException {
    long startNanos = getProcessCpuNanos();
    for (int calls = 0; calls < CONTENDED_CALLS_PER_ROUND; calls += callerCount) {
      List<Event> oldest = createBatch(1);
      List<List<Event>> batches = new ArrayList<>();
      for (int i = 1; i < callerCount; i++) {
        batches.add(createBatch(1));
      }
      Collections.shuffle(batches, new Random(calls));
      var started = new CountDownLatch(batches.size());
      try (var executor = Executors.newVirtualThreadPerTaskExecutor()) {
        for (List<Event> batch : batches) {
          executor.execute(() -> {
            started.countDown();
            write(batch);
          });
        }
        started.await();
        executor.execute(() -> write(oldest));
      }
    }
    return (double) (getProcessCpuNanos() - startNanos) / CONTENDED_CALLS_PER_ROUND;
  }

  private static long getProcessCpuNanos() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
  }
}
