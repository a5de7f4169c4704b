package io.inorder.intercept.jdbc;

import java.util.concurrent.atomic.AtomicLong;

/** Bounds the estimated size of all captured rows in the JVM. Thread-safe. */
final class CaptureBudget {
  static final long MAX_BYTES = Runtime.getRuntime().maxMemory() / 10;

  private static final AtomicLong USED_BYTES = new AtomicLong();

  private CaptureBudget() {}

  static boolean tryReserve(long byteCount) {
    if (USED_BYTES.addAndGet(byteCount) > MAX_BYTES) {
      release(byteCount);
      return false;
    }
    return true;
  }

  static void release(long byteCount) {
    USED_BYTES.addAndGet(-byteCount);
  }
}
