package io.inorder.order;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Sorted entries in parallel arrays, live in {@code [head, tail)}: taken from the head, added near
 * the tail. Its users read the columns directly, since they are the hot path.
 */
final class SortedRun {
  private static final int INITIAL_CAPACITY = 16;
  private static final int LINEAR_SEARCH_LENGTH = 8;
  private static final @Nullable Object[] NULLS = new Object[256];

  long[] timestamps = new long[INITIAL_CAPACITY];
  long[] sequences = new long[INITIAL_CAPACITY];
  @Nullable Object[] values = new Object[INITIAL_CAPACITY];
  int head;
  int tail;

  int size() {
    return tail - head;
  }

  int findFirstAfter(long timestamp, long sequence) {
    return SortKey.findFirstAfter(timestamps, sequences, head, tail, timestamp, sequence);
  }

  /** Inserts an entry after any equal ones, and returns the number of entries moved. */
  int insert(long timestamp, long sequence, @Nullable Object value) {
    ensureCapacity(1);
    // Most entries belong near the tail, where a linear search is faster than a binary one.
    if (size() <= LINEAR_SEARCH_LENGTH
        || !isAfter(tail - LINEAR_SEARCH_LENGTH, timestamp, sequence)) {
      int position = tail;
      for (; position > head && isAfter(position - 1, timestamp, sequence); position--) {
        set(position, timestamps[position - 1], sequences[position - 1], values[position - 1]);
      }
      set(position, timestamp, sequence, value);
      return tail++ - position;
    }
    int position = findFirstAfter(timestamp, sequence);
    if (head > 0 && position - head < tail - position) {
      move(head, head - 1, position - head);
      set(position - 1, timestamp, sequence, value);
      return position - head--;
    }
    move(position, position + 1, tail - position);
    set(position, timestamp, sequence, value);
    return tail++ - position;
  }

  boolean isAfter(int index, long timestamp, long sequence) {
    return SortKey.precedes(timestamp, sequence, timestamps[index], sequences[index]);
  }

  void set(int index, long timestamp, long sequence, @Nullable Object value) {
    timestamps[index] = timestamp;
    sequences[index] = sequence;
    values[index] = value;
  }

  /** Inserts {@code count} uninitialized entries at the head. */
  void prepend(int count) {
    ensureCapacity(count);
    move(head, head + count, size());
    tail += count;
  }

  void removeFirst(int count) {
    if (count == 1) {
      values[head] = null;
    } else {
      clear(values, head, head + count);
    }
    head += count;
    if (head == tail) {
      head = 0;
      tail = 0;
    }
  }

  void removeFrom(int index) {
    clear(values, index, tail);
    tail = index;
  }

  /** Ensures capacity for {@code count} more entries at the tail. Invalidates indexes. */
  void ensureCapacity(int count) {
    if (tail + count > values.length) {
      compact(count);
    }
  }

  /** A bulk copy of nulls runs the GC write barrier once; a fill runs it per element. */
  static void clear(@Nullable Object[] values, int from, int to) {
    for (int position = from; position < to; position += NULLS.length) {
      System.arraycopy(NULLS, 0, values, position, Math.min(NULLS.length, to - position));
    }
  }

  private void compact(int count) {
    int size = size();
    move(head, 0, size);
    clear(values, size, tail);
    head = 0;
    tail = size;
    // Free capacity of half the size amortizes the next compaction.
    int needed = size + count + size / 2;
    if (needed > values.length) {
      resize(needed + needed / 8);
    }
  }

  /** Releases all unused capacity. Invalidates indexes. */
  void trim() {
    compact(0);
    resize(Math.max(INITIAL_CAPACITY, tail));
  }

  private void resize(int capacity) {
    timestamps = Arrays.copyOf(timestamps, capacity);
    sequences = Arrays.copyOf(sequences, capacity);
    values = Arrays.copyOf(values, capacity);
  }

  private void move(int from, int to, int count) {
    System.arraycopy(timestamps, from, timestamps, to, count);
    System.arraycopy(sequences, from, sequences, to, count);
    System.arraycopy(values, from, values, to, count);
  }
}
