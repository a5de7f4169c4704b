package io.inorder.order;

/**
 * Buffers records until they are taken in order, and rejects any that is older than one already
 * taken. A tie with the last one taken is in order. Not thread-safe.
 */
public final class Sequencer<T> {
  private OrderedBuffer<T> held = new OrderedBuffer<>();

  /** The records buffered before {@link #restart}. All are due, and are taken first. */
  private OrderedBuffer<T> previousEpoch = new OrderedBuffer<>();

  private long floor;

  public Sequencer(long floor) {
    this.floor = floor;
  }

  /** Returns false, without buffering the record, if it is late. */
  public boolean offer(long timestamp, long sequence, T record) {
    // After raiseFloor an older record may still be held, which a late one would overtake.
    if (timestamp < floor && (held.isEmpty() || timestamp < held.getFirstTimestamp())) {
      return false;
    }
    held.add(timestamp, sequence, record);
    return true;
  }

  public int size() {
    return held.size() + previousEpoch.size();
  }

  /** Returns the number of records up to {@code watermark}, at most {@code limit}. */
  public int countDue(SortKey watermark, int limit) {
    return previousEpoch.isEmpty()
        ? held.countUpTo(watermark, limit)
        : Math.min(limit, previousEpoch.size());
  }

  /** Removes the first {@code count} records: at least one, and at most {@link #countDue}. */
  public void takeFirst(int count, T[] destination) {
    if (previousEpoch.isEmpty()) {
      raiseFloor(held.takeFirst(count, destination));
    } else {
      previousEpoch.takeFirst(count, destination);
    }
  }

  /** Makes records older than {@code timestamp} late from now on. */
  public void raiseFloor(long timestamp) {
    floor = Math.max(floor, timestamp);
  }

  /** The timestamp below which a record is late. */
  public long getFloor() {
    return floor;
  }

  /** The oldest timestamp held, or {@code Long.MAX_VALUE}. */
  public long getOldestTimestamp() {
    if (!previousEpoch.isEmpty()) {
      return Long.MIN_VALUE;
    }
    return held.isEmpty() ? Long.MAX_VALUE : held.getFirstTimestamp();
  }

  /**
   * Resets the floor. If {@code previousEpoch} is not empty yet, later records merge with the
   * current ones.
   */
  public void restart() {
    if (previousEpoch.isEmpty()) {
      OrderedBuffer<T> empty = previousEpoch;
      previousEpoch = held;
      held = empty;
    }
    floor = Long.MIN_VALUE;
  }
}
