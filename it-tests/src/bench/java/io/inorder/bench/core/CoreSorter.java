package io.inorder.bench.core;

import io.inorder.order.InFlightSnapshot;
import io.inorder.order.SortKey;
import io.inorder.order.Watermark;
import io.inorder.order.Window;
import java.util.concurrent.TimeUnit;

/** The buffer with the agent's watermark, including lateness measurement and window estimation. */
final class CoreSorter extends BufferSorter {
  private final Watermark watermark;
  private final long[] timestamps = new long[trace.batchSize];
  private final long[] sequences = new long[trace.batchSize];
  private final long[] lateness = new long[trace.batchSize];

  CoreSorter(Trace trace) {
    super(trace);
    Window window = Window.fixed(trace.windowTicks * trace.tickNanos, TimeUnit.SECONDS.toNanos(5));
    watermark = new Watermark(window);
  }

  @Override
  SortKey getWatermark(Event[] events, int fromIndex, long nowTicks) {
    for (int i = 0; i < timestamps.length; i++) {
      timestamps[i] = events[fromIndex + i].timestamp * trace.tickNanos;
      sequences[i] = events[fromIndex + i].sequence;
    }
    long nanos = nowTicks * trace.tickNanos;
    watermark.addArrivals(timestamps, sequences, lateness, nanos, nanos);
    return watermark.getDueKey(InFlightSnapshot.NONE, nanos);
  }
}
