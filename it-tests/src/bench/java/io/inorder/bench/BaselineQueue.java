package io.inorder.bench;

import java.util.PriorityQueue;
import java.util.function.Consumer;

/** The baseline's buffer: a priority queue ordered by timestamp, then sequence number. */
public final class BaselineQueue<T> {
  private record Entry<T>(long timestamp, long sequence, T value) implements Comparable<Entry<T>> {
    @Override
    public int compareTo(Entry<T> other) {
      return timestamp == other.timestamp
          ? Long.compare(sequence, other.sequence)
          : Long.compare(timestamp, other.timestamp);
    }
  }

  private final PriorityQueue<Entry<T>> entries = new PriorityQueue<>();

  public void offer(long timestamp, long sequence, T value) {
    entries.add(new Entry<>(timestamp, sequence, value));
  }

  /**
   * Passes at most {@code maxCount} values up to {@code timestamp} to {@code consumer}, in order.
   */
  public void drain(long timestamp, int maxCount, Consumer<T> consumer) {
    for (int i = 0;
        i < maxCount && !entries.isEmpty() && entries.peek().timestamp <= timestamp;
        i++) {
      consumer.accept(entries.poll().value);
    }
  }

  public int size() {
    return entries.size();
  }
}
