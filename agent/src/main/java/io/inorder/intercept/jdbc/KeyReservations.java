package io.inorder.intercept.jdbc;

import io.inorder.intercept.jdbc.dialect.Cancellation;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * The unique keys of one table that this JVM's unfinished transactions have inserted. It stands in
 * for the index entries that a captured row does not have yet, so that of two transactions with one
 * key, the second gets the error. Thread-safe.
 */
final class KeyReservations {
  private static final long WAIT_TIMEOUT_MILLIS = 5_000;
  private static final long POLL_INTERVAL_MILLIS = 50;
  private static final int MAX_KEYS_PER_OWNER = 100_000;

  private final Map<Object, Owner> ownerByKey = new ConcurrentHashMap<>();

  /** One transaction. */
  static final class Owner {
    private final CountDownLatch released = new CountDownLatch(1);
    private final List<Runnable> releaseActions = new ArrayList<>();
    private int keyCount;

    /** Whether the application was told of rows that the database does not lock yet. */
    private volatile boolean hasCapturedRows;

    void markCaptured() {
      hasCapturedRows = true;
    }

    private synchronized boolean tryAddKeys(int count, Runnable releaseAction) {
      if (keyCount + count > MAX_KEYS_PER_OWNER || released.getCount() == 0) {
        return false;
      }
      keyCount += count;
      releaseActions.add(releaseAction);
      return true;
    }

    synchronized void releaseKeys() {
      releaseActions.forEach(Runnable::run);
      releaseActions.clear();
      released.countDown();
    }

    private boolean awaitRelease() {
      try {
        for (long waited = 0;
            waited < WAIT_TIMEOUT_MILLIS && !Cancellation.isRequested();
            waited += POLL_INTERVAL_MILLIS) {
          if (released.await(POLL_INTERVAL_MILLIS, TimeUnit.MILLISECONDS)) {
            return true;
          }
        }
      } catch (InterruptedException _) {
        Thread.currentThread().interrupt();
      }
      return false;
    }
  }

  /**
   * Returns false if a key is already reserved, so that the database must decide.
   *
   * @param mayWait whether to wait, as the database would, for a transaction that captured a key
   */
  boolean reserveKeys(List<Object> keys, Owner owner, boolean mayWait) {
    if (!owner.tryAddKeys(keys.size(), () -> keys.forEach(key -> ownerByKey.remove(key, owner)))) {
      return false;
    }
    boolean isUnique = true;
    for (Object key : keys) {
      for (Owner other; (other = ownerByKey.putIfAbsent(key, owner)) != null; ) {
        isUnique = false;
        if (other.equals(owner) || !other.hasCapturedRows || !mayWait) {
          break;
        }
        mayWait = other.awaitRelease();
      }
    }
    return isUnique;
  }
}
