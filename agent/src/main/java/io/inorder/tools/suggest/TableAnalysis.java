package io.inorder.tools.suggest;

import io.inorder.metrics.DisorderStats;
import io.inorder.metrics.ObservedInsert.Obstacle;
import io.inorder.metrics.TableObservation;
import io.inorder.metrics.TableObservation.Column;
import io.inorder.tools.scan.Log4jAppender;
import org.jspecify.annotations.Nullable;

/**
 * One observed table, and what ordering it would achieve. Disorder is judged by the rows behind a
 * newer one, since overlapping batches have few adjacent regressions.
 *
 * @param column the best column to order by; null if none holds an event time
 * @param replay null if {@code column} is in order
 */
public record TableAnalysis(
    TableObservation observation, @Nullable Column column, @Nullable Replay replay) {
  private static final double MAX_REMAINING_RATIO = 0.9;
  private static final long MAX_HARMLESS_DELAY_NANOS = 1_000_000;

  /**
   * The predictions for one column.
   *
   * @param observedFraction of the replayed rows that were behind a newer one
   * @param deferred null if most transactions cannot be captured
   * @param obstacle the one that most transactions have
   */
  public record Replay(
      double observedFraction,
      Prediction synchronous,
      @Nullable Prediction deferred,
      Obstacle obstacle) {
    /** Whether {@code deferred} would remove most of a significant remainder. */
    public boolean favorsDeferred() {
      return deferred != null
          && synchronous.behindMaxFraction() > DisorderStats.SIGNIFICANT_DISORDER_FRACTION
          && deferred.behindMaxFraction() < synchronous.behindMaxFraction() / 2;
    }

    boolean isRepairable() {
      return isImprovedBy(synchronous) || (deferred != null && isImprovedBy(deferred));
    }

    /** Whether callers would wait and the order would not improve. */
    public boolean isSynchronousHarmful() {
      return !isImprovedBy(synchronous)
          && synchronous.medianDelayNanos() > MAX_HARMLESS_DELAY_NANOS;
    }

    private boolean isImprovedBy(Prediction prediction) {
      return prediction.behindMaxFraction() < MAX_REMAINING_RATIO * observedFraction;
    }
  }

  /** Whether a caller would hold a lock of the other callers while it waits for its turn. */
  public static boolean waitsUnderLock(TableObservation observation) {
    return !observation.sharedLockClass().isEmpty()
        && !Log4jAppender.isLockClass(observation.sharedLockClass());
  }

  /** Whether some delivery would improve the order. */
  public boolean isProposed() {
    return replay != null && replay.isRepairable();
  }

  public double getBehindMaxFraction() {
    return column == null ? 0 : column.getBehindMaxFraction();
  }
}
