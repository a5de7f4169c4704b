package io.inorder.metrics;

import io.inorder.config.Mode;

/**
 * A snapshot of a pipeline's gauges.
 *
 * @param mode the mode in effect on this instance
 * @param windowNanos the window in use; in observe mode, the one that {@code auto} would use
 */
public record Gauges(
    Mode mode,
    long windowNanos,
    long heldRecords,
    long watermarkLagNanos,
    long journalBytes,
    long deadLettersKept,
    long idsEvictedEarly) {

  /** Returns these gauges with the window and the records of calls that wait for their turn. */
  public Gauges withWaitingCalls(long waitWindowNanos, long waitingRecordCount) {
    return new Gauges(
        mode,
        waitWindowNanos,
        heldRecords + waitingRecordCount,
        watermarkLagNanos,
        journalBytes,
        deadLettersKept,
        idsEvictedEarly);
  }
}
