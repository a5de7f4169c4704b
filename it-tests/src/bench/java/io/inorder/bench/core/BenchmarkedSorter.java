package io.inorder.bench.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;

/** Feeds a {@link Trace} to a sorting implementation in batches, on a simulated clock. */
abstract class BenchmarkedSorter implements AutoCloseable {
  static final String BUFFER = "buffer";
  static final String CORE = "core";
  static final String FLINK = "Flink";
  static final String BASELINE = "baseline";
  static final List<String> NAMES = List.of(BUFFER, CORE, FLINK, BASELINE);

  final Trace trace;
  private final Event[] events;
  private int nextIndex;
  private long offset;
  private long offeredCount;
  private long releasedCount;
  private boolean checking;
  private long lastTimestamp;
  private long lastSequence;

  BenchmarkedSorter(Trace trace) {
    this.trace = trace;
    events = new Event[trace.timestamps.length];
    Arrays.setAll(events, _ -> new Event());
    // The offset makes every timestamp positive.
    offset = trace.periodTicks + trace.windowTicks;
  }

  static BenchmarkedSorter create(String name, Trace trace) throws Exception {
    return switch (name) {
      case BUFFER -> new BufferSorter(trace);
      case CORE -> new CoreSorter(trace);
      case FLINK -> new FlinkSorter(trace);
      default -> new BaselineSorter(trace);
    };
  }

  /** Accepts the batch at {@code fromIndex}, and releases the rows due at {@code nowTicks}. */
  abstract void accept(Event[] events, int fromIndex, long nowTicks) throws Exception;

  final void feedRows(int rowCount) throws Exception {
    for (int fedCount = 0; fedCount < rowCount; fedCount += trace.batchSize) {
      int end = nextIndex + trace.batchSize;
      for (int row = nextIndex; row < end; row++) {
        events[row].timestamp = trace.timestamps[row] + offset;
        events[row].sequence = offeredCount + row - nextIndex;
      }
      offeredCount += trace.batchSize;
      accept(events, nextIndex, trace.arrivals[end - 1] + offset);
      nextIndex = end % events.length;
      offset += nextIndex == 0 ? trace.periodTicks : 0;
    }
  }

  /** Feeds one period of the trace, and asserts stable order and that no row is lost. */
  final void feedAndVerifyCycle() throws Exception {
    checking = true;
    lastTimestamp = Long.MIN_VALUE;
    feedRows(events.length);
    checking = false;
    long notYetDue =
        Arrays.stream(events)
            .filter(event ->
                event.timestamp > lastTimestamp
                    || (event.timestamp == lastTimestamp && event.sequence > lastSequence))
            .count();
    assertThat(getBufferedCount())
        .as("rows not released")
        .isEqualTo(notYetDue)
        .isLessThan(events.length / 2);
  }

  final long getBufferedCount() {
    return offeredCount - releasedCount;
  }

  final void release(Object row) {
    releasedCount++;
    if (checking) {
      Event event = (Event) row;
      if (event.timestamp < lastTimestamp
          || (event.timestamp == lastTimestamp && event.sequence <= lastSequence)) {
        throw new AssertionError(getClass().getSimpleName() + " released a row out of order");
      }
      lastTimestamp = event.timestamp;
      lastSequence = event.sequence;
    }
  }

  @Override
  public void close() {}
}
