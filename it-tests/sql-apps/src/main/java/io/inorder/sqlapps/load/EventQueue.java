package io.inorder.sqlapps.load;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A FIFO queue and its producer, which starts at the first dequeue so that a client's startup
 * creates no backlog.
 */
public final class EventQueue implements AutoCloseable {
  private static final Event END = new Event(-1, Instant.EPOCH);

  private final BlockingQueue<Event> events = new LinkedBlockingQueue<>();
  private final CountDownLatch firstDequeue = new CountDownLatch(1);
  private final Lock batchLock = new ReentrantLock();
  private final Load load;
  private final Random lookupRandom;
  private final Thread producer;

  /** Writes one batch on a worker thread. */
  public interface BatchHandler {
    void handleBatch(List<Event> batch) throws Exception;
  }

  public EventQueue(Load load) {
    this.load = load;
    lookupRandom = new Random(load.seed);
    producer = Thread.ofPlatform().name("producer").start(this::produceEvents);
  }

  public int getWorkerCount() {
    return load.workerCount;
  }

  public int getMaxBatchSize() {
    return load.maxBatchSize;
  }

  /** Blocks for the next event. Returns null at the end of the stream. */
  public @Nullable Event takeEvent() throws InterruptedException {
    return pollEvent(Long.MAX_VALUE);
  }

  /** Passes all events to {@code handler} on the worker threads, and throws its first failure. */
  public void consumeBatches(BatchHandler handler) throws Exception {
    Callable<Boolean> worker =
        () -> {
          for (List<Event> batch = takeBatch(); !batch.isEmpty(); batch = takeBatch()) {
            simulateLookup();
            handler.handleBatch(batch);
          }
          return true;
        };
    // A pooled thread would outlive its worker, and the last batches would wait for it.
    try (var executor = Executors.newThreadPerTaskExecutor(Thread::new)) {
      for (Future<Boolean> result :
          executor.invokeAll(Collections.nCopies(load.workerCount, worker))) {
        result.get();
      }
    }
  }

  /** Delays the calling worker, as a remote call would. */
  public void simulateLookup() {
    LockSupport.parkNanos(sampleNanos(lookupRandom, load.maxLookupMillis));
  }

  @Override
  public void close() {
    producer.interrupt();
  }

  private void submit(Event event) {
    events.add(event);
  }

  private void produceEvents() {
    Random random = new Random(load.seed);
    try {
      firstDequeue.await();
      long startNanos = System.nanoTime();
      for (long eventId = 0; eventId < load.rowCount; eventId++) {
        long dueNanos = startNanos + TimeUnit.SECONDS.toNanos(eventId) / load.rowsPerSecond;
        TimeUnit.NANOSECONDS.sleep(dueNanos - System.nanoTime());
        long lateNanos =
            random.nextDouble() < load.lateFraction ? sampleNanos(random, load.maxLateMillis) : 0;
        submit(
            new Event(eventId, Instant.now().minusNanos(lateNanos).truncatedTo(ChronoUnit.MICROS)));
      }
      events.add(END);
    } catch (InterruptedException _) {
      // The client has failed, so nothing consumes the remaining events.
    }
  }

  private List<Event> takeBatch() throws InterruptedException {
    if (!load.consecutive) {
      return fillBatch();
    }
    batchLock.lock();
    try {
      return fillBatch();
    } finally {
      batchLock.unlock();
    }
  }

  /**
   * Concurrent calls receive events alternately. Returns an empty batch at the end of the stream.
   */
  private List<Event> fillBatch() throws InterruptedException {
    List<Event> batch = new ArrayList<>();
    Event event = takeEvent();
    long deadlineNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(load.lingerMillis);
    while (event != null) {
      batch.add(event);
      // A table's first single-row inserts are not merged, so one would interleave with a batch.
      long timeoutNanos = batch.size() == 1 ? Long.MAX_VALUE : deadlineNanos - System.nanoTime();
      event = batch.size() < load.maxBatchSize ? pollEvent(timeoutNanos) : null;
    }
    return batch;
  }

  private @Nullable Event pollEvent(long timeoutNanos) throws InterruptedException {
    firstDequeue.countDown();
    Event event = events.poll(timeoutNanos, TimeUnit.NANOSECONDS);
    if (END.equals(event)) {
      events.add(END);
      return null;
    }
    return event;
  }

  private static long sampleNanos(Random random, int maxMillis) {
    return random.nextLong(TimeUnit.MILLISECONDS.toNanos(maxMillis) + 1);
  }
}
