package io.inorder.delivery;

/** The source of time, which a simulation replaces. */
public interface Clock {
  Clock SYSTEM = new Clock() {};

  /** Returns monotonic time, with an arbitrary origin. */
  default long getNanos() {
    return System.nanoTime();
  }

  /** Returns epoch nanoseconds. */
  default long getWallNanos() {
    return System.currentTimeMillis() * 1_000_000;
  }
}
