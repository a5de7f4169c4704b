package io.inorder.delivery;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Decides when, and on which thread, the records of a call are written. Thread-safe. */
public interface DeliveryStrategy<C extends WriteCall> {
  /** Returns the caller's result. What {@link WriteCall#invoke} throws propagates unwrapped. */
  @Nullable Object deliver(C call) throws Throwable;

  /** Writes the records of calls that have returned. Returns false after a failure or timeout. */
  default boolean drain(Duration timeout) {
    return true;
  }
}
