package io.inorder.sequence;

import io.inorder.jvm.DaemonThreads;
import java.lang.ref.WeakReference;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ServiceConfigurationError;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Prefetches one range from the table on its own thread, so that {@link #getRange} never blocks on
 * the database. The start and end of an outage are logged.
 */
final class RangePrefetcher {
  private static final Logger LOG = LoggerFactory.getLogger("inorder");

  /**
   * Also limits how fast alternating between table and local numbers can run ahead of the clock.
   */
  private static final Duration RETRY_DELAY = Duration.ofSeconds(1);

  /**
   * An idle connection is closed, because it retains the class loader of the application's driver.
   */
  private static final long IDLE_TIMEOUT_MILLIS = 2_000;

  private final SequenceTable table;
  private final SequenceLayout layout;
  private final int chunkSize;

  private WeakReference<@Nullable ClassLoader> driverLoader = new WeakReference<>(null);
  private boolean started;
  private @Nullable Range prefetched;
  private long floor;
  private boolean failing;

  RangePrefetcher(SequenceTable table, SequenceLayout layout, int chunkSize) {
    this.table = table;
    this.layout = layout;
    this.chunkSize = chunkSize;
  }

  synchronized void setDriverLoader(ClassLoader loader) {
    if (failing || driverLoader.refersTo(null)) {
      driverLoader = new WeakReference<>(loader);
    }
    if (!started) {
      DaemonThreads.createThread("sequence", this::runFetchLoop).start();
      started = true;
    }
  }

  /** Returns the prefetched range, or null unless it has at least {@code minCount} numbers. */
  synchronized @Nullable Range getRange(int minCount) {
    Range range = prefetched;
    return range != null && range.size() >= minCount ? range : null;
  }

  /**
   * Makes later ranges start at or above {@code end}, whether the used numbers were local or not.
   */
  synchronized void markUsedUpTo(long end) {
    floor = Math.max(floor, end);
    if (prefetched != null && prefetched.first() < floor) {
      prefetched = null;
      notifyAll();
    }
  }

  private void runFetchLoop() {
    while (true) {
      if (!fetchRange()) {
        LockSupport.parkNanos(RETRY_DELAY.toNanos());
      }
    }
  }

  private boolean fetchRange() {
    try {
      if (!awaitDemand()) {
        table.disconnect();
        return true;
      }
      return reserveRange();
    } catch (InterruptedException _) {
      return false;
    } catch (SQLException | RuntimeException | LinkageError | ServiceConfigurationError e) {
      logFailure(e);
      return false;
    }
  }

  /** Returns whether a range is needed, or false after the idle timeout. */
  @SuppressWarnings("WaitNotInLoop") // The caller loops.
  private synchronized boolean awaitDemand() throws InterruptedException {
    if (prefetched != null) {
      wait(IDLE_TIMEOUT_MILLIS);
    }
    return prefetched == null;
  }

  private boolean reserveRange() throws SQLException {
    ClassLoader loader;
    long from;
    synchronized (this) {
      loader = driverLoader.get();
      from = layout.getTableFloor(floor);
    }
    if (loader == null) {
      return false;
    }
    Thread.currentThread().setContextClassLoader(loader);
    try {
      return offerRange(table.reserveRange(loader, from, chunkSize));
    } finally {
      Thread.currentThread().setContextClassLoader(null);
    }
  }

  private synchronized boolean offerRange(Range range) {
    if (failing) {
      failing = false;
      LOG.info("The sequence table is available again.");
    }
    if (!SequenceLayout.isTableNumber(range.first())
        || !SequenceLayout.isTableNumber(range.end() - 1)) {
      floor = Math.max(floor, range.end());
    } else if (range.first() >= floor) {
      prefetched = range;
    }
    return prefetched != null;
  }

  private synchronized void logFailure(Throwable cause) {
    if (failing) {
      return;
    }
    failing = true;
    // A driver's message may contain the URL, including a password.
    if (cause instanceof SequenceTable.NoDriverException) {
      LOG.warn(
          "No JDBC driver of the application accepts sequence.jdbc-url, so numbers are local."
              + " Correct the URL or add its driver to the application.");
    } else {
      LOG.warn(
          "The sequence table cannot be used ({}{}); using local numbers until it is available. Check sequence.jdbc-url, .user and .password, and the privileges on inorder_sequence.",
          cause.getClass().getName(),
          cause instanceof SQLException sql ? ", SQL state " + sql.getSQLState() : "");
    }
  }
}
