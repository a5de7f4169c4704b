package io.inorder.intercept.jdbc.discovery;

import io.inorder.delivery.deferred.journal.DataDirectory;
import io.inorder.instrument.Instrumenter;
import io.inorder.metrics.ObservationStore;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Observes all JDBC inserts from its construction until {@link #stop}, and saves the samples.
 * Thread-safe.
 */
public final class TableDiscovery {
  private static final long MAX_BUDGET_BYTES = 16 << 20;
  private static final int HEAP_DIVISOR = 50;
  private static final long MAX_SAVE_INTERVAL_NANOS = 15_000_000_000L;

  private record Save(long rowCount, long nanos) {}

  private final TableRegistry tables =
      new TableRegistry(
          Math.min(MAX_BUDGET_BYTES, Runtime.getRuntime().maxMemory() / HEAP_DIVISOR));
  private final InsertObserver observer;
  private final Map<TableSampler, Save> lastSaves = new HashMap<>();
  private final Runnable removeAdvice;

  public TableDiscovery(Instrumenter instrumenter, boolean applicationRunning) {
    observer = new InsertObserver(tables, applicationRunning);
    removeAdvice = instrumenter.observeJdbc(observer);
  }

  /** Must be called about once a second. {@code directory} is null while it is unavailable. */
  public synchronized void runPeriodicTasks(@Nullable DataDirectory directory) throws IOException {
    long nowNanos = System.nanoTime();
    tables.getTables().forEach(table -> table.advanceSegment(nowNanos));
    observer.runPeriodicTasks();
    for (TableSampler table : tables.getTables()) {
      Save last = lastSaves.get(table);
      // A save costs time in proportion to the sample, so the intervals grow with it.
      if (last == null
          || table.getSampledRowCount() >= 2 * last.rowCount
          || nowNanos - last.nanos >= MAX_SAVE_INTERVAL_NANOS) {
        saveIfChanged(table, directory);
      }
    }
  }

  /** Saves every table that has changed. */
  public synchronized void saveAll(@Nullable DataDirectory directory) throws IOException {
    for (TableSampler table : tables.getTables()) {
      saveIfChanged(table, directory);
    }
  }

  /** Restores the drivers' classes. */
  public void stop() {
    removeAdvice.run();
  }

  private void saveIfChanged(TableSampler table, @Nullable DataDirectory directory)
      throws IOException {
    long rowCount = table.getSampledRowCount();
    Save last = lastSaves.get(table);
    if (directory == null || rowCount == (last == null ? 0 : last.rowCount)) {
      return;
    }
    var store = new ObservationStore(directory.getPath());
    if (lastSaves.isEmpty()) {
      store.reset();
    }
    store.write(table.index, table.takeSnapshot());
    lastSaves.put(table, new Save(rowCount, System.nanoTime()));
  }
}
