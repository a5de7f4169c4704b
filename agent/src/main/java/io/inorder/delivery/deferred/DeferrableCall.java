package io.inorder.delivery.deferred;

import io.inorder.delivery.StreamKey;
import io.inorder.delivery.WriteCall;
import io.inorder.delivery.deferred.buffer.BatchSink;
import io.inorder.passthrough.PassThroughCause;
import io.inorder.passthrough.PassThroughException;
import org.jspecify.annotations.Nullable;

/**
 * A call whose records can be buffered. {@link DeferredDelivery} calls the methods from {@link
 * #prepare} to {@link #acknowledge} in declaration order. After a {@link PassThroughException} it
 * calls {@link #onPassThrough} and {@link #invoke} instead.
 */
public interface DeferrableCall extends WriteCall {
  /**
   * Checks eligibility, calls {@link #registerSink}, and returns the key of the buffered stream.
   */
  StreamKey prepare() throws PassThroughException;

  /** Returns each record's id, with null for a record without one, or null without {@code id}. */
  default byte @Nullable [] @Nullable [] readIds() throws PassThroughException {
    return null;
  }

  /** Returns null unless a write on the caller's thread must be observed before any is deferred. */
  default @Nullable WriteProbe createProbe() {
    return null;
  }

  /** Returns the sink, which may be {@code streamSink}, the sink of the stream's previous call. */
  BatchSink getSink(@Nullable BatchSink streamSink) throws PassThroughException;

  RecordSnapshot takeSnapshot(JournalRequirement requirement) throws PassThroughException;

  /** Runs the last checks before the records are journaled. */
  default void beforeBuffering() throws PassThroughException {}

  /** Marks the records as buffered, so that the caller never writes them. Returns its result. */
  @Nullable Object acknowledge();

  /** Makes this call's target known to the {@link SinkResolver}, if the call is eligible. */
  void registerSink() throws PassThroughException;

  /** Counts and logs that this call is not deferred. */
  void onPassThrough(PassThroughCause cause);

  /** Returns the {@link BatchSink#getOwner} of this call's sink. */
  Object getOwner();

  /** Whether the caller and a lane may use the owner concurrently. */
  boolean isOwnerThreadSafe();

  /** Whether a {@code result} of {@link #invoke} reports a failed write. */
  default boolean isFailure(@Nullable Object result) {
    return false;
  }
}
