package io.inorder.order;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * A stable priority queue on (timestamp, sequence). Any long is a valid key. Does not allocate once
 * warm. Not thread-safe.
 *
 * <p>A calendar queue whose bucket boundaries come from the data, so that its cost is independent
 * of timestamp resolution and gaps:
 *
 * <ul>
 *   <li>The <i>front</i> holds the oldest records, sorted.
 *   <li><i>Buckets</i> cover adjacent key ranges after it and are unsorted, so adding is an append.
 *       A new maximum key starts a bucket once {@link #BUCKET_SIZE} records were added since the
 *       last one, which keeps bucket sizes near that value for any lateness.
 *   <li>A bucket is sorted once, when the front needs its records.
 *   <li>If insertions into the front become expensive, most of it is <i>spilled</i> into buckets.
 * </ul>
 *
 * </ul>
 */
public final class OrderedBuffer<T extends @Nullable Object> {
  /** Just under six chunks. */
  private static final int BUCKET_SIZE = 360;

  /** More buckets cause cache misses on add. */
  private static final int MAX_BUCKET_COUNT = 512;

  /** Insertion moves per front record that trigger a spill. */
  private static final int SPILL_AFTER_MOVES = 64;

  /** Minimum number of records sorted after a burst before its arrays are trimmed. */
  private static final int MIN_RECORDS_PER_TRIM = 100 * BUCKET_SIZE;

  private final SortedRun front = new SortedRun();

  /** The buckets, each keyed by the lowest key that it covers. */
  private final SortedRun buckets = new SortedRun();

  private final Bucket.Pool pool = new Bucket.Pool();
  private Sorter sorter = new Sorter();
  private long newestTimestamp = Long.MIN_VALUE;
  private long newestSequence = Long.MIN_VALUE;
  private int lastBucketIndex;
  private long addedCount;
  private long addedCountAtLastBucket;
  private long moveCount;
  private int size;
  private long sortedCount;
  private int maxFrontSize;
  private int maxRecentFrontSize;

  public int size() {
    return size;
  }

  public boolean isEmpty() {
    return size == 0;
  }

  public void add(long timestamp, long sequence, T record) {
    addedCount++;
    if (size++ == 0 || SortKey.precedes(newestTimestamp, newestSequence, timestamp, sequence)) {
      addNewest(timestamp, sequence, record);
    } else if (buckets.size() == 0 || buckets.isAfter(buckets.head, timestamp, sequence)) {
      moveCount += front.insert(timestamp, sequence, record);
      if (moveCount > (long) SPILL_AFTER_MOVES * front.size() && front.size() > 2 * BUCKET_SIZE) {
        spillFront();
      }
    } else {
      getBucket(findBucketIndex(timestamp, sequence)).add(timestamp, sequence, record);
    }
  }

  private void addNewest(long timestamp, long sequence, T record) {
    newestTimestamp = timestamp;
    newestSequence = sequence;
    boolean onlyFront = buckets.size() == 0;
    if (onlyFront && front.size() < BUCKET_SIZE) {
      front.ensureCapacity(1);
      front.set(front.tail++, timestamp, sequence, record);
      return;
    }
    if (onlyFront
        || addedCount - addedCountAtLastBucket >= Math.max(BUCKET_SIZE, size / MAX_BUCKET_COUNT)) {
      addedCountAtLastBucket = addedCount;
      buckets.insert(timestamp, sequence, pool.acquireBucket(timestamp, sequence));
    }
    getBucket(buckets.tail - 1).add(timestamp, sequence, record);
  }

  /** Adjacent records usually share a bucket, so {@code lastBucketIndex} is tried first. */
  private int findBucketIndex(long timestamp, long sequence) {
    int index = lastBucketIndex;
    long[] starts = buckets.timestamps;
    if (index < buckets.head
        || index >= buckets.tail
        || !SortKey.isBetween(
            timestamp,
            starts[index],
            index + 1 < buckets.tail ? starts[index + 1] : Long.MAX_VALUE)) {
      index = buckets.findFirstAfter(timestamp, sequence) - 1;
      lastBucketIndex = index;
    }
    return index;
  }

  private Bucket getBucket(int index) {
    return (Bucket) requireNonNull(buckets.values[index]);
  }

  /** The oldest record's timestamp. The buffer must not be empty. */
  public long getFirstTimestamp() {
    sortFirst(1);
    return front.timestamps[front.head];
  }

  /** The oldest record's sequence. The buffer must not be empty. */
  public long getFirstSequence() {
    sortFirst(1);
    return front.sequences[front.head];
  }

  public void removeFirst() {
    sortFirst(1);
    front.removeFirst(1);
    size--;
  }

  /** Returns the number of records up to {@code upTo}, at most {@code limit}. */
  public int countUpTo(SortKey upTo, int limit) {
    while (front.size() < limit
        && buckets.size() > 0
        && !buckets.isAfter(buckets.head, upTo.timestamp(), upTo.sequence())) {
      sortNextBucket();
    }
    int from = front.head;
    int to = from + Math.min(limit, front.size());
    if (from == to || front.isAfter(from, upTo.timestamp(), upTo.sequence())) {
      return 0;
    }
    return SortKey.findFirstAfter(
            front.timestamps, front.sequences, from + 1, to, upTo.timestamp(), upTo.sequence())
        - from;
  }

  /** Moves the {@code count} oldest records (one or more) out; returns the last one's timestamp. */
  public long takeFirst(int count, T[] destination) {
    sortFirst(count);
    System.arraycopy(front.values, front.head, destination, 0, count);
    long last = front.timestamps[front.head + count - 1];
    front.removeFirst(count);
    size -= count;
    return last;
  }

  private void sortFirst(int count) {
    while (front.size() < count) {
      sortNextBucket();
    }
  }

  private void sortNextBucket() {
    Bucket bucket = getBucket(buckets.head);
    buckets.removeFirst(1);
    sortedCount += bucket.size();
    bucket.sortInto(front, sorter);
    moveCount = 0;
    trimAfterBurst();
  }

  /** Releases the capacity that a past burst needed. */
  private void trimAfterBurst() {
    maxRecentFrontSize = Math.max(maxRecentFrontSize, front.size());
    boolean isBurst = maxRecentFrontSize >= maxFrontSize / 2;
    if (!isBurst && sortedCount < Math.max(maxFrontSize, MIN_RECORDS_PER_TRIM)) {
      return;
    }
    if (isBurst) {
      maxFrontSize = Math.max(maxFrontSize, maxRecentFrontSize);
    } else {
      sorter = new Sorter();
      front.trim();
      maxFrontSize = maxRecentFrontSize;
    }
    maxRecentFrontSize = 0;
    sortedCount = 0;
  }

  private void spillFront() {
    int from = front.head + BUCKET_SIZE;
    int count = (front.tail - from) / BUCKET_SIZE;
    buckets.prepend(count);
    for (int b = 0; b < count; b++) {
      int first = from + b * BUCKET_SIZE;
      int end = b == count - 1 ? front.tail : first + BUCKET_SIZE;
      Bucket bucket = pool.acquireBucket(front.timestamps[first], front.sequences[first]);
      buckets.set(buckets.head + b, front.timestamps[first], front.sequences[first], bucket);
      for (int i = first; i < end; i++) {
        bucket.add(front.timestamps[i], front.sequences[i], front.values[i]);
      }
    }
    front.removeFrom(from);
    moveCount = 0;
  }
}
