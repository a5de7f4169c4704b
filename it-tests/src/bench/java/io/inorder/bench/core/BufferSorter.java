package io.inorder.bench.core;

import io.inorder.order.Sequencer;
import io.inorder.order.SortKey;

/** The agent's buffer with a given watermark, like Flink's operator and the baseline. */
class BufferSorter extends BenchmarkedSorter {
  private final Sequencer<Object> sequencer = new Sequencer<>(Long.MIN_VALUE);
  private final Object[] dueRows = new Object[trace.batchSize];

  BufferSorter(Trace trace) {
    super(trace);
  }

  SortKey getWatermark(Event[] events, int fromIndex, long nowTicks) {
    return SortKey.after((nowTicks - trace.windowTicks) * trace.tickNanos);
  }

  @Override
  final void accept(Event[] events, int fromIndex, long nowTicks) {
    SortKey upTo = getWatermark(events, fromIndex, nowTicks);
    for (int row = fromIndex; row < fromIndex + trace.batchSize; row++) {
      Event event = events[row];
      sequencer.offer(event.timestamp * trace.tickNanos, event.sequence, event);
    }
    for (int count; (count = sequencer.countDue(upTo, dueRows.length)) > 0; ) {
      sequencer.takeFirst(count, dueRows);
      for (int i = 0; i < count; i++) {
        release(dueRows[i]);
      }
    }
  }
}
