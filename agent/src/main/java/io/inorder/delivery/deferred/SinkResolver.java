package io.inorder.delivery.deferred;

import io.inorder.delivery.StreamKey;
import io.inorder.delivery.deferred.buffer.BatchSink;
import io.inorder.delivery.deferred.journal.SerializedCall;
import org.jspecify.annotations.Nullable;

/**
 * Maps stored calls to sinks. A <i>tag</i> identifies a receiver on disk; 0 matches any.
 * Thread-safe.
 */
public interface SinkResolver {
  /** A tag that matches no receiver. */
  int UNKNOWN_TAG = -1;

  /**
   * A stored call's deserialized records, with the values that a {@link DeferrableCall} supplies.
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record RestoredCall(
      StreamKey streamKey,
      BatchSink sink,
      @Nullable Object[] records,
      int @Nullable [] lanes,
      byte @Nullable [] @Nullable [] ids) {}

  /** A stored call cannot be written in this run. The message contains no record data. */
  final class UnrecoverableCallException extends Exception {
    private static final long serialVersionUID = 1;

    public UnrecoverableCallException(@Nullable String message) {
      super(message, null, false, false);
    }
  }

  /** Returns null until {@link DeferrableCall#registerSink} has supplied a matching target. */
  @Nullable RestoredCall restoreCall(SerializedCall call, int tag)
      throws UnrecoverableCallException;

  /** Like {@link #restoreCall}, for a dead letter that the user has handed back. */
  default @Nullable RestoredCall restoreHandedBack(SerializedCall call)
      throws UnrecoverableCallException {
    return restoreCall(call, call.receiver());
  }

  /** Returns the tag to store with a call of that {@link StreamKey#receiver}. */
  default int getTag(int receiver) {
    return 0;
  }

  /** Whether a later run could not tell which receiver a stored call or id belongs to. */
  default boolean hasMultipleReceivers() {
    return false;
  }

  /**
   * Whether sinks are supplied by calls. If not, their supplier calls {@link
   * DeferredDelivery#recover}.
   */
  default boolean dependsOnCalls() {
    return true;
  }

  /** Returns a clause for log messages that says when stored calls have a sink. */
  default String describeRecoveryCondition() {
    return "the writer is called";
  }
}
