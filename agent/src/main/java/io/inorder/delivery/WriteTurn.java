package io.inorder.delivery;

import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** A call's right to write on its caller's behalf, until it is released. Thread-safe. */
public interface WriteTurn {
  /**
   * Ends the turn. Only the first call has an effect.
   *
   * @param written whether the records are stored, and so count toward the written order
   */
  void release(boolean written);

  /**
   * Keeps the turn while the write continues without the calling thread.
   *
   * @param completion if not null, is polled while other calls wait, and releases the turn once
   *     done
   */
  default void detach(@Nullable Future<?> completion) {}

  /** Called on the acquiring thread when its method has returned or thrown, before any release. */
  default void onCallExit() {}

  /** Ends the turn without an outcome, because the call's records will take another turn. */
  default void withdraw() {}

  /** Ends the wait of a {@linkplain CallerThreadDelivery#submit submitted} turn. */
  default void cancelWait() {}

  /** Invokes {@code call}, and releases the turn when it returns or throws. */
  default @Nullable Object invokeAndRelease(Invocation call) throws Throwable {
    boolean written = false;
    try {
      Object result = call.invoke();
      written = true;
      return result;
    } finally {
      release(written);
    }
  }
}
