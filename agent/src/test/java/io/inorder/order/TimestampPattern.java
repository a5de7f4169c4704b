package io.inorder.order;

import java.util.Random;

/** Kinds of timestamp stream, each hard for a different part of the buffer. */
enum TimestampPattern {
  MILLISECONDS((row, random) -> jittered(row, random) / 1_000_000 * 1_000_000),
  MICROSECONDS((row, random) -> jittered(row, random) / 1_000 * 1_000),
  NANOSECONDS(TimestampPattern::jittered),
  SECONDS((row, random) -> jittered(row, random) / 1_000_000_000 * 1_000_000_000),
  IN_ORDER((row, random) -> row),
  REVERSED((row, random) -> -row),
  LATE_OUTLIERS((row, random) -> row - (random.nextInt(50) == 0 ? random.nextInt(3_000) : 0)),
  NEARLY_SORTED((row, random) -> row + random.nextInt(8)),
  HUGE_GAPS((row, random) -> (row / 100 + random.nextInt(5)) * (1L << 50) + random.nextInt(100)),
  ONE_FAR_AHEAD((row, random) -> row == 500 ? Long.MAX_VALUE : jittered(row, random)),
  POWERS_OF_TWO((row, random) -> (random.nextBoolean() ? 1L : -1L) << random.nextInt(63)),
  EXTREMES((row, random) -> Long.MAX_VALUE + random.nextInt(-3, 5)),
  ANY((row, random) -> random.nextLong()),
  ALL_EQUAL((row, random) -> 7);

  interface Source {
    long at(int row, Random random);
  }

  @SuppressWarnings("ImmutableEnumChecker") // The sources keep no state.
  final Source source;

  TimestampPattern(Source source) {
    this.source = source;
  }

  /** 10,000 rows a second, each up to 300 ms off. */
  private static long jittered(int row, Random random) {
    return 1_700_000_000_000_000_000L + row * 100_000L + random.nextInt(300_000_000);
  }
}
