package io.inorder.sqlapps.load;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * Reads a table incrementally with {@code id > last}, and so misses a row that commits after one
 * with a higher id.
 */
public final class Poller implements AutoCloseable {
  private static final Duration INTERVAL = Duration.ofMillis(8);

  private final List<Event> events = new ArrayList<>();
  private final EventTable table;
  private final ScheduledExecutorService executor = Executors.newSingleThreadScheduledExecutor();
  private final Future<?> task;
  private long lastId;

  public Poller(EventTable table) {
    this.table = table;
    task =
        executor.scheduleWithFixedDelay(
            this::pollRows, 0, INTERVAL.toNanos(), TimeUnit.NANOSECONDS);
  }

  /** Returns the events read. Call it after {@link #close}. */
  public List<Event> getEvents() {
    return events;
  }

  /** Stops the periodic polls, then polls once more. */
  @Override
  public void close() {
    executor.close();
    if (task.state() == Future.State.FAILED) {
      throw new IllegalStateException("A poll failed", task.exceptionNow());
    }
    pollRows();
  }

  private void pollRows() {
    for (EventTable.Row row : table.findRowsAfter(lastId)) {
      events.add(row.event());
      lastId = row.id();
    }
  }
}
