package io.inorder.order;

import java.util.Arrays;

/**
 * A stable sort by (timestamp, sequence) in linear time, reusing its arrays. Not thread-safe.
 *
 * <p>It sorts by one key at a time. A counting pass distributes the keys by their actual range over
 * about as many bins as there are keys, and insertion sort finishes. If that exceeds its move
 * budget, large bins are first distributed recursively.
 */
public final class Sorter {
  private static final int MAX_BIN_SIZE = 8;

  /** An unsorted suffix up to this length needs insertion sort only. */
  private static final int MAX_INSERTED_SUFFIX = 12;

  /** This many moves are cheaper than a distribution pass. */
  private static final int MIN_MOVE_BUDGET = 32;

  private long[] keys = {};
  private int[] order = {};
  private long[] scratchKeys = {};
  private int[] scratchOrder = {};
  private int[] bins = {};

  /** Returns the indexes below {@code count} in order. The array is valid until the next call. */
  public int[] sort(long[] timestamps, long[] sequences, int count) {
    System.arraycopy(sequences, 0, getKeyBuffer(count), 0, count);
    sortKeys(count);
    for (int i = 0; i < count; i++) {
      keys[i] = timestamps[order[i]];
    }
    sortByKeys(count);
    return order;
  }

  /** The array to fill before {@link #sortKeys}, which sorts it in place. */
  long[] getKeyBuffer(int count) {
    if (keys.length < count) {
      int capacity = count + count / 8;
      keys = new long[capacity];
      order = new int[capacity];
      scratchKeys = new long[capacity];
      scratchOrder = new int[capacity];
    }
    return keys;
  }

  /** Returns the index that each key had before. */
  int[] sortKeys(int count) {
    int[] order = this.order;
    for (int i = 0; i < count; i++) {
      order[i] = i;
    }
    sortByKeys(count);
    return order;
  }

  private void sortByKeys(int count) {
    if (count - findFirstDescent(1, count) > MAX_INSERTED_SUFFIX) {
      distributeKeys(0, count, 0);
      if (tryInsertionSort(count, MAX_BIN_SIZE / 2)) {
        return;
      }
      distributeRecursively(0, count, 0);
    }
    tryInsertionSort(count, MAX_INSERTED_SUFFIX);
  }

  /** Insertion sort that returns false once it averages more than {@code maxMovesPerKey}. */
  private boolean tryInsertionSort(int count, int maxMovesPerKey) {
    long[] keys = this.keys;
    int[] order = this.order;
    long moveCount = 0;
    for (int i = findFirstDescent(1, count); i < count; i = findFirstDescent(i + 1, count)) {
      long key = keys[i];
      int entry = order[i];
      int position = i;
      do {
        keys[position] = keys[position - 1];
        order[position] = order[position - 1];
        position--;
      } while (position > 0 && key < keys[position - 1]);
      keys[position] = key;
      order[position] = entry;
      moveCount += i - position;
      if (moveCount > MIN_MOVE_BUDGET + (long) maxMovesPerKey * i) {
        return false;
      }
    }
    return true;
  }

  private int findFirstDescent(int from, int to) {
    long[] keys = this.keys;
    for (int i = from; i < to; i++) {
      if (keys[i] < keys[i - 1]) {
        return i;
      }
    }
    return to;
  }

  /** Each level of the recursion keeps its counters in {@code bins} from {@code firstBin} on. */
  private void distributeRecursively(int from, int to, int firstBin) {
    int endBin = distributeKeys(from, to, firstBin);
    for (int bin = firstBin, start = from; bin < endBin; start = bins[bin++]) {
      if (bins[bin] - start > MAX_BIN_SIZE && findFirstDescent(start + 1, bins[bin]) < bins[bin]) {
        distributeRecursively(start, bins[bin], endBin);
      }
    }
  }

  /** Leaves the end of each bin in {@code bins}, and returns the index after the last bin. */
  private int distributeKeys(int from, int to, int firstBin) {
    long[] keys = this.keys;
    long min = Long.MAX_VALUE;
    long max = Long.MIN_VALUE;
    for (int i = from; i < to; i++) {
      min = Math.min(min, keys[i]);
      max = Math.max(max, keys[i]);
    }
    int shift =
        Math.max(0, Long.numberOfLeadingZeros(to - from) - Long.numberOfLeadingZeros(max - min));
    int endBin = firstBin + (int) ((max - min) >>> shift) + 1;
    if (bins.length < endBin) {
      bins = Arrays.copyOf(bins, endBin + endBin / 8);
    }
    int[] counters = bins;
    Arrays.fill(counters, firstBin, endBin, 0);
    for (int i = from; i < to; i++) {
      counters[firstBin + (int) ((keys[i] - min) >>> shift)]++;
    }
    for (int bin = firstBin, start = from; bin < endBin; bin++) {
      int count = counters[bin];
      counters[bin] = start;
      start += count;
    }
    for (int i = from; i < to; i++) {
      int targetIndex = counters[firstBin + (int) ((keys[i] - min) >>> shift)]++;
      scratchKeys[targetIndex] = keys[i];
      scratchOrder[targetIndex] = order[i];
    }
    System.arraycopy(scratchKeys, from, keys, from, to - from);
    System.arraycopy(scratchOrder, from, order, from, to - from);
    return endBin;
  }
}
