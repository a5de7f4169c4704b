package io.inorder.delivery.deferred;

import io.inorder.delivery.deferred.journal.DeadLetterStore;
import io.inorder.passthrough.PassThroughCause;
import io.inorder.passthrough.PassThroughException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * What is known about a pipeline's message source. It outlives the {@link DeferredDelivery}, which
 * a reload replaces. Thread-safe.
 *
 * <p>The <i>commit barrier</i> is the first call with records that are in neither the store nor a
 * persistent journal. A source must not acknowledge beyond it. It is cleared only when all such
 * dead letters are written or deleted, because one that fails again returns under a later call
 * number.
 */
public final class SourceState {
  private static final long NO_BARRIER = Long.MAX_VALUE;

  private final Deque<Path> deadLetterFiles = new ArrayDeque<>();
  private volatile long barrierCallNumber = NO_BARRIER;
  private int unstoredCount;

  @SuppressWarnings("ThreadLocalUsage") // One per pipeline.
  private final ThreadLocal<@Nullable Boolean> polling = new ThreadLocal<>();

  private volatile boolean commitsDeferred;
  private volatile @Nullable PassThroughCause passThroughCause;

  /** Declares that the source can redeliver the records that the current thread writes. */
  public void markPollingThread() {
    polling.set(true);
  }

  boolean isPollingThread() {
    return polling.get() != null;
  }

  /** Sets whether the source acknowledges a message only after its records are written. */
  public void setCommitsDeferred(boolean deferred) {
    commitsDeferred = deferred;
  }

  boolean areCommitsDeferred() {
    return commitsDeferred;
  }

  /** Passes all later calls through. */
  public void disableDeferral(PassThroughCause cause) {
    passThroughCause = cause;
  }

  void checkDeferrable() throws PassThroughException {
    PassThroughException.throwIfPresent(passThroughCause);
  }

  /** Whether a dead letter prevents further acknowledgments. */
  public boolean isBlocked() {
    return barrierCallNumber != NO_BARRIER;
  }

  boolean isBeforeCommitBarrier(long callNumber) {
    return callNumber < barrierCallNumber;
  }

  /** The barrier is permanent unless {@link #addDeadLetter} follows. */
  synchronized void setCommitBarrier(long callNumber) {
    barrierCallNumber = Math.min(barrierCallNumber, callNumber);
    unstoredCount++;
  }

  synchronized void addDeadLetter(Path file) {
    deadLetterFiles.add(file);
    unstoredCount--;
  }

  synchronized void updateCommitBarrier(DeadLetterStore store) {
    while (!deadLetterFiles.isEmpty() && !store.contains(deadLetterFiles.element())) {
      deadLetterFiles.remove();
    }
    if (deadLetterFiles.isEmpty() && unstoredCount == 0) {
      barrierCallNumber = NO_BARRIER;
    }
  }
}
