package io.inorder.bench;

import io.inorder.sample.Reading;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;

/**
 * The hand-written baseline: callers add batches to a priority queue under one lock, and one thread
 * writes the records older than a fixed window. It has the agent's default capacity, and no
 * journal, late channel or metrics.
 */
public final class BaselineWriter<T> implements AutoCloseable {
  private static final int MAX_BUFFERED_COUNT = 100_000;
  private static final int BATCH_SIZE = 500;
  private static final long FLUSH_INTERVAL_MILLIS = 10;

  private final BaselineQueue<T> queue = new BaselineQueue<>();
  private final long windowMicros;
  private final ToLongFunction<T> timestampExtractor;
  private final ToLongFunction<T> sequenceExtractor;
  private final Thread flushThread;
  private boolean closed;

  public BaselineWriter(
      Duration window,
      ToLongFunction<T> timestampExtractor,
      ToLongFunction<T> sequenceExtractor,
      Consumer<List<T>> writer) {
    windowMicros = window.toNanos() / 1_000;
    this.timestampExtractor = timestampExtractor;
    this.sequenceExtractor = sequenceExtractor;
    flushThread =
        new Thread(() -> {
          for (List<T> batch = takeNextBatch(); !batch.isEmpty(); batch = takeNextBatch()) {
            writer.accept(batch);
          }
        });
    flushThread.start();
  }

  public synchronized void offer(List<T> batch) {
    while (queue.size() >= MAX_BUFFERED_COUNT) {
      awaitSignal();
    }
    for (T record : batch) {
      queue.offer(
          timestampExtractor.applyAsLong(record), sequenceExtractor.applyAsLong(record), record);
    }
    if (isNearlyFull()) {
      notifyAll();
    }
  }

  /** Writes the buffered records. */
  @Override
  public void close() {
    synchronized (this) {
      closed = true;
    }
    try {
      flushThread.join();
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  private synchronized List<T> takeNextBatch() {
    List<T> batch = new ArrayList<>(BATCH_SIZE);
    while (true) {
      long dueMicros =
          closed || isNearlyFull() ? Long.MAX_VALUE : Reading.currentTimeMicros() - windowMicros;
      queue.drain(dueMicros, BATCH_SIZE, batch::add);
      if (closed || !batch.isEmpty()) {
        notifyAll();
        return batch;
      }
      awaitSignal();
    }
  }

  private boolean isNearlyFull() {
    return queue.size() > MAX_BUFFERED_COUNT - MAX_BUFFERED_COUNT / 10;
  }

  @SuppressWarnings("WaitNotInLoop") // Both callers loop.
  private void awaitSignal() {
    try {
      wait(FLUSH_INTERVAL_MILLIS);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }
}
