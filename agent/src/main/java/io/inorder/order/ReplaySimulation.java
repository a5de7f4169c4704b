package io.inorder.order;

import java.util.function.IntConsumer;

/**
 * The outcome of running a recorded stream through the ordering core on a simulated clock, with no
 * knowledge of records in flight and a writer that takes no time.
 *
 * @param lateCount records that took the late channel
 * @param meanWindowNanos the effective window, averaged over arrivals
 * @param maxHeldCount the maximum number of buffered records
 */
public record ReplaySimulation(long lateCount, long meanWindowNanos, int maxHeldCount) {
  public static ReplaySimulation of(long[] timestamps, long[] arrivals, Window window) {
    return of(timestamps, arrivals, window, row -> {}, row -> {});
  }

  /**
   * Rows come in arrival order, with both times in epoch nanoseconds. Each row's index goes to one
   * of the two consumers, as it is written.
   */
  public static ReplaySimulation of(
      long[] timestamps,
      long[] arrivals,
      Window window,
      IntConsumer inOrder,
      IntConsumer lateRows) {
    var sequencer = new Sequencer<Integer>(Long.MIN_VALUE);
    var watermark = new Watermark(window, sequencer::getFloor);
    Integer[] batch = new Integer[256];
    long[] timestamp = new long[1];
    long[] sequence = new long[1];
    long[] lateness = new long[1];
    long nowNanos = Long.MIN_VALUE;
    long lateCount = 0;
    double windowSumNanos = 0;
    int maxHeldCount = 0;
    for (int row = 0; row < timestamps.length; row++) {
      nowNanos = Math.max(nowNanos, arrivals[row]);
      // A record that is due at exactly nowNanos still waits for this arrival.
      releaseDue(
          sequencer, watermark.getDueKey(InFlightSnapshot.NONE, nowNanos - 1), batch, inOrder);
      timestamp[0] = timestamps[row];
      sequence[0] = row;
      if (watermark.addArrivals(timestamp, sequence, lateness, nowNanos, nowNanos)) {
        sequencer.restart();
      }
      if (!watermark.canOrder(timestamps[row], nowNanos)
          || !sequencer.offer(timestamps[row], row, row)) {
        lateCount++;
        lateRows.accept(row);
      }
      windowSumNanos += (double) window.getLengthNanos();
      maxHeldCount = Math.max(maxHeldCount, sequencer.size());
    }
    releaseDue(sequencer, SortKey.END, batch, inOrder);
    return new ReplaySimulation(
        lateCount, (long) (windowSumNanos / Math.max(1, timestamps.length)), maxHeldCount);
  }

  private static void releaseDue(
      Sequencer<Integer> sequencer, SortKey due, Integer[] batch, IntConsumer written) {
    for (int count; (count = sequencer.countDue(due, batch.length)) > 0; ) {
      sequencer.takeFirst(count, batch);
      for (int i = 0; i < count; i++) {
        written.accept(batch[i]);
      }
    }
  }
}
