package io.inorder.order;

/** Readable times for tests of the core, which counts in nanoseconds. */
final class TestDurations {
  private static final long EPOCH = 1_700_000_000_000_000_000L;

  private TestDurations() {}

  static long ms(long millis) {
    return millis * 1_000_000;
  }

  /** The timestamp so many milliseconds after the test's start. */
  static long at(long millis) {
    return EPOCH + ms(millis);
  }
}
