package io.inorder.sequence;

import java.util.function.LongSupplier;

/**
 * Partitions the non-negative longs so that table and local numbers are disjoint, and both increase
 * with the clock.
 *
 * <pre>
 * table:  | seconds since 2025 (31 bits) | 0 | counter (31 bits)                  |
 * local:  | seconds since 2025 (31 bits) | 1 | node (15 bits) | counter (16 bits) |
 * </pre>
 *
 * A generator that exhausts its range of one second continues in that of the next.
 */
final class SequenceLayout {
  static final int NODE_COUNT = 1 << 15;

  private static final long EPOCH_SECOND = 1_735_689_600L;
  private static final long NUMBERS_PER_SECOND = 1L << 32;
  private static final long LOCAL_BIT = NUMBERS_PER_SECOND / 2;
  private static final long NUMBERS_PER_NODE = LOCAL_BIT / NODE_COUNT;

  private final int node;
  private final LongSupplier epochMillis;

  SequenceLayout(int node, LongSupplier epochMillis) {
    this.node = node;
    this.epochMillis = epochMillis;
  }

  /**
   * Returns local numbers from {@code floor}: at least {@code minCount}, and {@code preferredCount}
   * if they fit.
   */
  Range allocateLocalRange(long floor, int minCount, int preferredCount) {
    // A range larger than NUMBERS_PER_NODE overlaps other nodes' numbers, never the table's.
    long offset = LOCAL_BIT + Math.min(node * NUMBERS_PER_NODE, LOCAL_BIT - minCount);
    long capacity = Math.max(NUMBERS_PER_NODE, minCount);
    for (long second = Math.max(getSecondStart(floor), getCurrentSecondStart());
        ;
        second += NUMBERS_PER_SECOND) {
      long first = Math.max(floor, second + offset);
      long end = Math.min(second + offset + capacity, first + Math.max(minCount, preferredCount));
      if (end - first >= minCount) {
        return new Range(first, end);
      }
    }
  }

  /** Returns the lowest table number that is below neither {@code floor} nor the current second. */
  long getTableFloor(long floor) {
    return Math.max(
        getCurrentSecondStart(),
        isTableNumber(floor) ? floor : getSecondStart(floor) + NUMBERS_PER_SECOND);
  }

  static boolean isTableNumber(long number) {
    return (number & LOCAL_BIT) == 0;
  }

  private long getCurrentSecondStart() {
    return Math.floorMod(Math.max(0, epochMillis.getAsLong() / 1000 - EPOCH_SECOND), LOCAL_BIT)
        * NUMBERS_PER_SECOND;
  }

  private static long getSecondStart(long number) {
    return number & -NUMBERS_PER_SECOND;
  }
}
