package io.inorder.clients;

import static java.util.concurrent.CompletableFuture.runAsync;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Function;

/** A FIFO queue whose workers take consecutive records, so that their batches do not overlap. */
public final class BatchQueue<T> {
  private static final int MAX_BATCH_SIZE = 50;

  private final Queue<T> records = new ArrayDeque<>();
  private boolean closed;

  private BatchQueue() {}

  /** Writes the workload, converted by {@code converter}, on one thread per batch writer. */
  public static <T> void runWorkload(
      Function<Event, T> converter, List<Consumer<List<T>>> batchWriters) {
    BatchQueue<T> queue = new BatchQueue<>();
    try (var executor = Executors.newFixedThreadPool(batchWriters.size())) {
      List<CompletableFuture<Void>> workers =
          batchWriters.stream()
              .map(writer -> runAsync(() -> queue.writeBatches(writer), executor))
              .toList();
      Workload.produceEvents(event -> queue.submit(converter.apply(event)));
      queue.markClosed();
      workers.forEach(CompletableFuture::join);
    }
  }

  private synchronized void submit(T record) {
    records.add(record);
    notifyAll();
  }

  private synchronized void markClosed() {
    closed = true;
    notifyAll();
  }

  private void writeBatches(Consumer<List<T>> batchWriter) {
    for (List<T> batch = takeBatch(); !batch.isEmpty(); batch = takeBatch()) {
      Workload.simulateLookup();
      batchWriter.accept(batch);
    }
  }

  /** Returns an empty batch only when the queue is closed and empty. */
  private synchronized List<T> takeBatch() {
    while (records.isEmpty() && !closed) {
      try {
        wait();
      } catch (InterruptedException e) {
        throw new IllegalStateException(e);
      }
    }
    List<T> batch = new ArrayList<>();
    while (!records.isEmpty() && batch.size() < MAX_BATCH_SIZE) {
      batch.add(records.remove());
    }
    return batch;
  }
}
