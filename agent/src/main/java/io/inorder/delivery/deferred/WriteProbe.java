package io.inorder.delivery.deferred;

import io.inorder.delivery.WriteCall;
import io.inorder.delivery.deferred.buffer.BatchSink;
import io.inorder.passthrough.PassThroughCause;
import org.jspecify.annotations.Nullable;

/** One call's part in the observed writes that decide whether calls of its kind may be deferred. */
public interface WriteProbe {
  /** A {@code result} that reports a failed write, and that the caller must receive. */
  record Failure(@Nullable Object result) {}

  /** Calls with the same key, which is referenced weakly, share one decision. */
  Object getKey();

  /** Whether the decision has been made, by this call or another. */
  boolean isComplete();

  /** Called once, before the call waits, with the copies of its records and other arguments. */
  void prepare(RecordSnapshot snapshot, BatchSink sink);

  /** Returns why a write on this thread would differ from one on a lane, or null. */
  @Nullable PassThroughCause checkThread();

  /**
   * Writes the records at {@code indexes} under observation. If it returns, {@link
   * WriteCall#invoke} subsequently writes only those at {@code remainingIndexes}.
   *
   * @return null unless the writer's result reports a failure
   */
  @Nullable Failure write(int[] indexes, int[] remainingIndexes) throws Throwable;
}
