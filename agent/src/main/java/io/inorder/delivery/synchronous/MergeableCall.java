package io.inorder.delivery.synchronous;

import io.inorder.delivery.WriteCall;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A call whose records another waiting caller can write together with its own. A call that is alone
 * in its turn, or has none, is {@linkplain #invoke invoked} instead.
 */
public interface MergeableCall extends WriteCall {
  /** Returns a value that is equal for calls that may be written together. */
  Object getMergeKey();

  /**
   * Writes the records of {@code calls} in timestamp order, on this call's thread, and stores each
   * call's outcome. The list includes this call, and is sorted by oldest record. Must not throw.
   */
  void writeGroup(List<MergeableCall> calls);

  /** Returns or throws what {@link #writeGroup} stored. May be called repeatedly, on any thread. */
  @Nullable Object getOutcome() throws Throwable;
}
