package io.inorder.bench.core;

import io.inorder.bench.BaselineQueue;
import java.util.function.Consumer;

/** The baseline's priority queue, without its lock and flush thread. */
final class BaselineSorter extends BenchmarkedSorter {
  private final BaselineQueue<Object> queue = new BaselineQueue<>();
  private final Consumer<Object> writer = this::release;

  BaselineSorter(Trace trace) {
    super(trace);
  }

  @Override
  void accept(Event[] events, int fromIndex, long nowTicks) {
    for (int row = fromIndex; row < fromIndex + trace.batchSize; row++) {
      Event event = events[row];
      queue.offer(event.timestamp, event.sequence, event);
    }
    queue.drain(nowTicks - trace.windowTicks, Integer.MAX_VALUE, writer);
  }
}
