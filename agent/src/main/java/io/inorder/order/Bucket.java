package io.inorder.order;

import java.util.ArrayDeque;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Unsorted records in arrival order, at 12 bytes each: a reference, and timestamp and sequence
 * packed into one long as offsets from the bucket's base, so that they sort as one key. If an
 * offset overflows its bits, both values are stored in {@code unpackedKeys}.
 */
final class Bucket {
  private static final int CHUNK_BITS = 6;
  private static final int CHUNK_SIZE = 1 << CHUNK_BITS;

  /** Leaves 39 bits for the timestamp: nine minutes. */
  private static final int SEQUENCE_BITS = 24;

  private static final long SEQUENCE_RANGE = 1L << SEQUENCE_BITS;
  private static final long UNPACKED = -1;
  private static final long[] NO_UNPACKED_KEYS = {};

  private final Pool pool;
  private Chunk[] chunks = new Chunk[8];

  // Caches the last chunk's arrays, which saves one load per add.
  private long[] lastPacked;
  private @Nullable Object[] lastRecords;
  private int size;
  private long baseTimestamp;
  private long baseSequence;
  private boolean allPacked;

  private Bucket(Pool pool) {
    this.pool = pool;
    chunks[0] = pool.acquireChunk();
    lastPacked = chunks[0].packed;
    lastRecords = chunks[0].records;
  }

  int size() {
    return size;
  }

  /** Requires {@code timestamp >= baseTimestamp}. */
  void add(long timestamp, long sequence, @Nullable Object record) {
    int slot = size & (CHUNK_SIZE - 1);
    if (slot == 0 && size > 0) {
      addChunk();
    }
    long timestampOffset = timestamp - baseTimestamp;
    long sequenceOffset = sequence - baseSequence;
    long packed = timestampOffset << SEQUENCE_BITS | sequenceOffset;
    if ((timestampOffset >>> (Long.SIZE - 1 - SEQUENCE_BITS) | sequenceOffset >>> SEQUENCE_BITS)
        != 0) {
      chunks[size >>> CHUNK_BITS].storeUnpacked(slot, timestamp, sequence);
      packed = UNPACKED;
      allPacked = false;
    }
    size++;
    lastPacked[slot] = packed;
    lastRecords[slot] = record;
  }

  /** Appends the records to {@code run} in order, and returns the bucket to its pool. */
  void sortInto(SortedRun run, Sorter sorter) {
    run.ensureCapacity(size);
    int[] order = allPacked ? sortPacked(run, sorter) : sortUnpacked(run, sorter);
    Chunk[] chunks = this.chunks;
    @Nullable Object[] values = run.values;
    for (int i = 0, count = size, tail = run.tail; i < count; i++) {
      values[tail + i] = chunks[order[i] >>> CHUNK_BITS].records[order[i] & (CHUNK_SIZE - 1)];
    }
    run.tail += size;
    recycle();
  }

  private int[] sortPacked(SortedRun run, Sorter sorter) {
    long[] keys = sorter.getKeyBuffer(size);
    for (int first = 0; first < size; first += CHUNK_SIZE) {
      long[] packed = chunks[first >>> CHUNK_BITS].packed;
      System.arraycopy(packed, 0, keys, first, Math.min(CHUNK_SIZE, size - first));
    }
    int[] order = sorter.sortKeys(size);
    for (int i = 0; i < size; i++) {
      run.timestamps[run.tail + i] = unpackTimestamp(keys[i]);
      run.sequences[run.tail + i] = unpackSequence(keys[i]);
    }
    return order;
  }

  private int[] sortUnpacked(SortedRun run, Sorter sorter) {
    if (pool.timestamps.length < size) {
      pool.timestamps = new long[size + size / 8];
      pool.sequences = new long[pool.timestamps.length];
    }
    for (int i = 0; i < size; i++) {
      Chunk chunk = chunks[i >>> CHUNK_BITS];
      int slot = i & (CHUNK_SIZE - 1);
      long packed = chunk.packed[slot];
      pool.timestamps[i] =
          packed == UNPACKED ? chunk.unpackedKeys[2 * slot] : unpackTimestamp(packed);
      pool.sequences[i] =
          packed == UNPACKED ? chunk.unpackedKeys[2 * slot + 1] : unpackSequence(packed);
    }
    int[] order = sorter.sort(pool.timestamps, pool.sequences, size);
    for (int i = 0; i < size; i++) {
      run.timestamps[run.tail + i] = pool.timestamps[order[i]];
      run.sequences[run.tail + i] = pool.sequences[order[i]];
    }
    return order;
  }

  private long unpackTimestamp(long packed) {
    return baseTimestamp + (packed >>> SEQUENCE_BITS);
  }

  private long unpackSequence(long packed) {
    return baseSequence + (packed & (SEQUENCE_RANGE - 1));
  }

  private void addChunk() {
    int index = size >>> CHUNK_BITS;
    if (index == chunks.length) {
      chunks = Arrays.copyOf(chunks, index * 2);
    }
    chunks[index] = pool.acquireChunk();
    setLastChunk(chunks[index]);
  }

  private void setLastChunk(Chunk chunk) {
    lastPacked = chunk.packed;
    lastRecords = chunk.records;
  }

  private void recycle() {
    int usedChunkCount = (size + CHUNK_SIZE - 1) >>> CHUNK_BITS;
    for (int i = 0; i < usedChunkCount; i++) {
      SortedRun.clear(chunks[i].records, 0, CHUNK_SIZE);
      if (i > 0) {
        Pool.addToPool(pool.chunks, chunks[i], Pool.MAX_POOLED_CHUNKS);
      }
    }
    Arrays.fill(chunks, 1, usedChunkCount, null);
    setLastChunk(chunks[0]);
    size = 0;
    Pool.addToPool(pool.buckets, this, Pool.MAX_POOLED_BUCKETS);
  }

  private static final class Chunk {
    final long[] packed = new long[CHUNK_SIZE];
    final @Nullable Object[] records = new Object[CHUNK_SIZE];
    long[] unpackedKeys = NO_UNPACKED_KEYS;

    void storeUnpacked(int slot, long fullTimestamp, long fullSequence) {
      if (unpackedKeys.length == 0) {
        unpackedKeys = new long[2 * CHUNK_SIZE];
      }
      unpackedKeys[2 * slot] = fullTimestamp;
      unpackedKeys[2 * slot + 1] = fullSequence;
    }
  }

  /**
   * Free lists, so that a warm buffer does not allocate; bounded, so that a burst retains little.
   */
  static final class Pool {
    private static final int MAX_POOLED_CHUNKS = 512;
    private static final int MAX_POOLED_BUCKETS = 64;

    private final ArrayDeque<Chunk> chunks = new ArrayDeque<>(0);
    private final ArrayDeque<Bucket> buckets = new ArrayDeque<>(0);
    private long[] timestamps = {};
    private long[] sequences = {};

    /** Returns an empty bucket with this base key. */
    Bucket acquireBucket(long timestamp, long sequence) {
      Bucket pooled = buckets.pollLast();
      Bucket bucket = pooled == null ? new Bucket(this) : pooled;
      bucket.baseTimestamp = timestamp;
      // Sequence offsets may be negative. Clamping prevents overflow of the range.
      long middle =
          Math.min(
              Math.max(sequence, Long.MIN_VALUE + SEQUENCE_RANGE), Long.MAX_VALUE - SEQUENCE_RANGE);
      bucket.baseSequence = middle - SEQUENCE_RANGE / 2;
      bucket.allPacked = true;
      return bucket;
    }

    private Chunk acquireChunk() {
      Chunk pooled = chunks.pollLast();
      return pooled == null ? new Chunk() : pooled;
    }

    private static <T> void addToPool(ArrayDeque<T> freeList, T pooled, int limit) {
      if (freeList.size() < limit) {
        freeList.addLast(pooled);
      }
    }
  }
}
