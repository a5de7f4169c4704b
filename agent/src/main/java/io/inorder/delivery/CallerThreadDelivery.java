package io.inorder.delivery;

import org.jspecify.annotations.Nullable;

/** A strategy in which the application's own code makes each write, within a {@link WriteTurn}. */
public interface CallerThreadDelivery extends DeliveryStrategy<WriteCall> {
  /**
   * Blocks until {@code call} may write. Reentrant on a thread.
   *
   * @param monitor null, or an object that other callers may have to lock, such as the receiver
   */
  WriteTurn acquire(WriteCall call, @Nullable Object monitor);

  /**
   * Never blocks. {@code onStart} runs once {@code call} may write: before this returns, or later
   * on any thread.
   */
  WriteTurn submit(WriteCall call, Runnable onStart);

  @Override
  default @Nullable Object deliver(WriteCall call) throws Throwable {
    return acquire(call, null).invokeAndRelease(call::invoke);
  }
}
