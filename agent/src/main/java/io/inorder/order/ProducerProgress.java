package io.inorder.order;

/**
 * The timestamp that all enqueueing threads have reached. While a fixed set of threads each enqueue
 * in timestamp order, nothing older can follow it. Not thread-safe.
 */
final class ProducerProgress {
  private static final int MAX_PRODUCER_COUNT = 16;

  /** The producers count as known once no new one has appeared for this long. */
  static final long DISCOVERY_NANOS = 5_000_000_000L;

  private final long[] threadIds = new long[MAX_PRODUCER_COUNT];
  private final long[] timestamps = new long[MAX_PRODUCER_COUNT];
  private int producerCount;
  private int knownProducerCount;
  private long lastDiscoveryNanos;

  /** Set for good by too many producers, or by one that enqueues out of order. */
  private boolean unpredictable;

  void addEnqueue(long threadId, long timestamp) {
    if (unpredictable) {
      return;
    }
    for (int i = 0; i < producerCount; i++) {
      if (threadIds[i] == threadId) {
        unpredictable = timestamp < timestamps[i];
        timestamps[i] = timestamp;
        return;
      }
    }
    unpredictable = producerCount == MAX_PRODUCER_COUNT;
    if (!unpredictable) {
      threadIds[producerCount] = threadId;
      timestamps[producerCount++] = timestamp;
    }
  }

  /** Returns {@link SortKey#START} unless the producers are known and predictable. */
  SortKey getReachedKey(long nowNanos) {
    if (knownProducerCount != producerCount) {
      knownProducerCount = producerCount;
      lastDiscoveryNanos = nowNanos;
    }
    if (unpredictable || producerCount == 0 || nowNanos - lastDiscoveryNanos < DISCOVERY_NANOS) {
      return SortKey.START;
    }
    long reached = Long.MAX_VALUE;
    for (int i = 0; i < producerCount; i++) {
      reached = Math.min(reached, timestamps[i]);
    }
    return SortKey.after(reached);
  }
}
