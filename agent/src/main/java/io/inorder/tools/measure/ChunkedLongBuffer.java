package io.inorder.tools.measure;

import java.util.ArrayDeque;
import java.util.Deque;

/** The last {@code limit} values of a sequence. It grows by chunks, so growing copies nothing. */
final class ChunkedLongBuffer {
  private static final int CHUNK_SIZE = 1 << 14;

  private final int limit;
  private final Deque<long[]> fullChunks = new ArrayDeque<>();
  private long[] currentChunk = new long[CHUNK_SIZE];
  private int currentSize;

  ChunkedLongBuffer(int limit) {
    this.limit = limit;
  }

  void add(long value) {
    if (currentSize == CHUNK_SIZE) {
      fullChunks.addLast(currentChunk);
      currentChunk =
          (fullChunks.size() - 1L) * CHUNK_SIZE >= limit
              ? fullChunks.removeFirst()
              : new long[CHUNK_SIZE];
      currentSize = 0;
    }
    currentChunk[currentSize++] = value;
  }

  /** Returns the value added last, or {@code Long.MIN_VALUE} if there is none. */
  long getLast() {
    return currentSize == 0 ? Long.MIN_VALUE : currentChunk[currentSize - 1];
  }

  ChunkedLongBuffer copy() {
    ChunkedLongBuffer copy = new ChunkedLongBuffer(limit);
    fullChunks.forEach(chunk -> copy.fullChunks.add(chunk.clone()));
    copy.currentChunk = currentChunk.clone();
    copy.currentSize = currentSize;
    return copy;
  }

  /** Returns the values, and releases the chunks. Call it once. */
  long[] drain() {
    long[] values =
        new long[(int) Math.min(limit, (long) fullChunks.size() * CHUNK_SIZE + currentSize)];
    int remainingCount = values.length;
    long[] chunk = currentChunk;
    for (int length = currentSize; remainingCount > 0 && chunk != null; length = CHUNK_SIZE) {
      int count = Math.min(remainingCount, length);
      remainingCount -= count;
      System.arraycopy(chunk, length - count, values, remainingCount, count);
      chunk = fullChunks.pollLast();
    }
    return values;
  }
}
