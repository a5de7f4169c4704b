package io.inorder.source.kafka;

import io.inorder.source.ProgressTracker;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;

/**
 * The positions of one pipeline's partitions, across all consumers in the JVM. A position is a
 * timestamp. Thread-safe; time is an argument.
 *
 * <p><b>Source watermark.</b> Records wait for every partition that may still deliver older ones. A
 * <i>lagging</i> partition may deliver anything after its position. A <i>caught-up</i> one may
 * deliver anything after the maximum position at its last lag check. A <i>paused</i> one is
 * ignored.
 *
 * <p><b>Alignment.</b> Kafka returns a backlog in chunks of one partition, so low-rate partitions
 * advance faster than high-rate ones and the buffer would overflow. A partition that is ahead of
 * the slowest by its fraction of the buffer, or by a tenth of {@code max-window}, is paused until
 * that one has caught up (as in Flink's watermark alignment). After {@code max-window} it is
 * resumed for an exponentially growing interval, so that a stalled partition does not block the
 * others.
 *
 * <p>If payloads have no readable timestamp, positions are Kafka's timestamps, and the watermark is
 * the largest timestamp that had reached the writer before the first poll that read ahead.
 */
public final class PartitionWatermarks {
  private static final long UNKNOWN = Long.MIN_VALUE;
  private static final long UNBOUNDED = ProgressTracker.UNBOUNDED;

  /**
   * A partition or joining consumer is ignored after this many {@code max-window}s of inactivity.
   */
  private static final int IDLE_TIMEOUT_WINDOWS = 12;

  private static final int MAX_UNPAUSED_WINDOWS = 64;
  private static final int MAX_READ_AHEAD_COUNT = 1024;
  private static final long DISORDER_HALF_LIFE_NANOS = 30_000_000_000L;

  /** A partition's state at its consumer's last lag check. */
  public enum State {
    LAGGING,
    CAUGHT_UP,
    PAUSED
  }

  /** One poll's records that are newer than the slowest partition's position. */
  private record ReadAhead(
      long position, int recordCount, long polledNanos, long maxArrivedTimestamp) {}

  private final ProgressTracker progress;

  /** Weak, because a consumer may be dropped without being closed. */
  private final Set<ConsumerState> consumers = Collections.newSetFromMap(new WeakHashMap<>());

  private long maxWindowNanos;
  private int maxBuffered;

  private boolean written;
  private boolean prefetched;
  private boolean usesPayloadTime;
  private long disorderNanos;
  private long disorderUpdatedNanos;
  private long maxPosition = UNKNOWN;
  private long minLaggingPosition = UNBOUNDED;
  private boolean anyJoining;
  private int partitionCount;

  PartitionWatermarks(ProgressTracker progress) {
    this.progress = progress;
  }

  synchronized void setLimits(long maxWindowNanos, int maxBuffered) {
    this.maxWindowNanos = maxWindowNanos;
    this.maxBuffered = maxBuffered;
  }

  public synchronized ConsumerState registerConsumer() {
    ConsumerState consumer = new ConsumerState();
    consumers.add(consumer);
    return consumer;
  }

  public synchronized void unregisterConsumer(ConsumerState consumer) {
    consumers.remove(consumer);
  }

  /** Recomputes the source watermark. Register polled records as in flight before calling this. */
  synchronized void publishWatermark(long nowNanos) {
    maxPosition = UNKNOWN;
    minLaggingPosition = UNBOUNDED;
    anyJoining = false;
    partitionCount = 0;
    for (ConsumerState consumer : consumers) {
      consumer.accumulatePositions(nowNanos);
    }
    long watermark = usesPayloadTime ? minLaggingPosition : UNBOUNDED;
    for (ConsumerState consumer : consumers) {
      watermark = Math.min(watermark, consumer.computeWatermark(nowNanos));
    }
    if (minLaggingPosition == UNKNOWN) {
      watermark = UNKNOWN;
    } else if (usesPayloadTime && watermark != UNBOUNDED && hasWritten()) {
      // Before the first write the oldest record is known, so a margin would only delay that write.
      long marginNanos = disorderNanos + disorderNanos / 2;
      watermark = watermark < UNKNOWN + marginNanos ? UNKNOWN : watermark - marginNanos;
    }
    if (watermark == UNBOUNDED && prefetched && maxPosition != UNKNOWN && !hasWritten()) {
      // Tells the first call that all positions are known, so that it does not repeat the
      // prefetch's wait.
      watermark = maxPosition;
    }
    progress.setSourceWatermark(this, watermark);
  }

  /** Whether the pipeline has ever written an ordered record. */
  synchronized boolean hasWritten() {
    written = written || progress.getMaxWrittenTimestamp() != UNKNOWN;
    return written;
  }

  /** Lets timestamps restart at an older value. {@link #hasWritten} keeps its result. */
  synchronized void restartOrder() {
    hasWritten();
    progress.resetWatermarks();
  }

  /**
   * Tracks the maximum regression within a partition, such as from clock skew between producers.
   */
  private void updateDisorder(long previousPosition, long[] timestamps, int count, long nowNanos) {
    if (nowNanos - disorderUpdatedNanos > DISORDER_HALF_LIFE_NANOS) {
      disorderNanos /= 2;
      disorderUpdatedNanos = nowNanos;
    }
    long maxTimestamp = previousPosition;
    for (int i = 0; i < count; i++) {
      if (timestamps[i] >= maxTimestamp) {
        maxTimestamp = timestamps[i];
      } else if (maxTimestamp - timestamps[i] > disorderNanos
          && maxTimestamp - timestamps[i] <= maxWindowNanos) {
        disorderNanos = maxTimestamp - timestamps[i];
        disorderUpdatedNanos = nowNanos;
      }
    }
  }

  private boolean isIdle(long lastActiveNanos, long nowNanos) {
    return (nowNanos - lastActiveNanos) / IDLE_TIMEOUT_WINDOWS > maxWindowNanos;
  }

  /** The median keeps one outlier timestamp from moving a position. */
  private static long computeMedian(long a, long b, long c) {
    return Math.max(Math.min(a, b), Math.min(Math.max(a, b), c));
  }

  /** One consumer's partitions. Changes take effect with {@link #publishWatermark}. */
  public final class ConsumerState {
    private final Map<Object, Partition> partitions = new HashMap<>();
    private boolean joining;
    private long joiningSinceNanos;
    private boolean allCaughtUp;
    private long completeUpTo = UNKNOWN;
    private long maxPositionAtLastUpdate = UNKNOWN;

    private ConsumerState() {}

    /** While a consumer awaits its assignment, any timestamp may arrive. */
    public void setJoining(boolean waiting, long nowNanos) {
      synchronized (PartitionWatermarks.this) {
        if (waiting && !joining) {
          joiningSinceNanos = nowNanos;
        }
        joining = waiting;
      }
    }

    public void setAssignment(Set<?> assignment, long nowNanos) {
      synchronized (PartitionWatermarks.this) {
        partitions.keySet().retainAll(assignment);
        for (Object key : assignment) {
          partitions.computeIfAbsent(key, _ -> new Partition(nowNanos));
        }
      }
    }

    public void resetPartition(Object key, long nowNanos) {
      synchronized (PartitionWatermarks.this) {
        partitions.replace(key, new Partition(nowNanos));
      }
    }

    /**
     * Whether the partition has been neither polled nor caught up since its assignment or last
     * seek.
     */
    public boolean isUnread(Object key) {
      synchronized (PartitionWatermarks.this) {
        Partition partition = partitions.get(key);
        return partition != null && partition.unread;
      }
    }

    /** Sets the position to the minimum payload timestamp of the partition's next records. */
    public void setStartPosition(Object key, long timestamp) {
      synchronized (PartitionWatermarks.this) {
        Partition partition = partitions.get(key);
        if (partition != null) {
          usesPayloadTime = true;
          prefetched = true;
          partition.state = State.LAGGING;
          partition.position = timestamp;
        }
      }
    }

    /**
     * Advances the position by {@code count} timestamps (at least 1), of the payloads or else of
     * Kafka.
     */
    public void recordPoll(
        Object key, long[] timestamps, int count, boolean fromPayload, long nowNanos) {
      long maxArrivedTimestamp = fromPayload ? UNKNOWN : progress.getMaxArrivedTimestamp();
      synchronized (PartitionWatermarks.this) {
        Partition partition = partitions.get(key);
        if (partition == null) {
          return;
        }
        partition.unread = false;
        partition.lastActiveNanos = nowNanos;
        partition.lastPollNanos = nowNanos;
        usesPayloadTime |= fromPayload;
        if (fromPayload == usesPayloadTime) {
          updateDisorder(partition.position, timestamps, count, nowNanos);
          partition.position =
              computeMedian(timestamps[0], timestamps[count / 2], timestamps[count - 1]);
          partition.addReadAhead(
              new ReadAhead(partition.position, count, nowNanos, maxArrivedTimestamp));
        }
      }
    }

    /** Applies a lag check. A partition that is missing from {@code states} counts as lagging. */
    public void updateStates(Map<?, State> states, long nowNanos) {
      synchronized (PartitionWatermarks.this) {
        allCaughtUp = true;
        partitions.forEach((key, partition) -> {
          partition.state = states.getOrDefault(key, State.LAGGING);
          allCaughtUp &= partition.state != State.LAGGING;
          partition.unread &= partition.state != State.CAUGHT_UP;
          if (partition.state != State.LAGGING) {
            partition.lastActiveNanos = nowNanos;
          }
        });
        // A fetch response that shows no lag may be as old as the previous lag check.
        if (allCaughtUp) {
          completeUpTo = maxPositionAtLastUpdate;
        }
        maxPositionAtLastUpdate = maxPosition;
      }
    }

    /** Returns the partitions to pause during the next poll. */
    public Set<Object> findPartitionsToPause(long nowNanos) {
      synchronized (PartitionWatermarks.this) {
        Set<Object> toPause = new HashSet<>();
        partitions.forEach((key, partition) -> {
          if (partition.shouldPause(nowNanos)) {
            toPause.add(key);
          }
        });
        return toPause;
      }
    }

    private void accumulatePositions(long nowNanos) {
      if (joining && !isIdle(joiningSinceNanos, nowNanos)) {
        anyJoining = true;
        minLaggingPosition = UNKNOWN;
      }
      partitionCount += partitions.size();
      for (Partition partition : partitions.values()) {
        maxPosition = Math.max(maxPosition, partition.position);
        if (partition.state == State.LAGGING && !isIdle(partition.lastActiveNanos, nowNanos)) {
          minLaggingPosition = Math.min(minLaggingPosition, partition.position);
        }
      }
    }

    private long computeWatermark(long nowNanos) {
      long watermark = UNBOUNDED;
      for (Partition partition : partitions.values()) {
        partition.removeReadAheadsUpTo(minLaggingPosition);
        long reached = Math.max(partition.position, completeUpTo);
        if (!usesPayloadTime && !partition.readAheads.isEmpty()) {
          watermark = Math.min(watermark, partition.readAheads.element().maxArrivedTimestamp);
        } else if (usesPayloadTime && reached < maxPosition && mayHaveMore(partition, nowNanos)) {
          watermark = Math.min(watermark, reached);
        }
      }
      return watermark;
    }

    /**
     * While another partition lags, only a recent poll distinguishes an active partition from an
     * idle one.
     */
    private boolean mayHaveMore(Partition partition, long nowNanos) {
      return partition.state == State.CAUGHT_UP
          && !isIdle(partition.lastActiveNanos, nowNanos)
          && (allCaughtUp
              || (partition.position != UNKNOWN
                  && nowNanos - partition.lastPollNanos < maxWindowNanos / 5));
    }
  }

  private final class Partition {
    private final Deque<ReadAhead> readAheads = new ArrayDeque<>();
    private State state = State.LAGGING;
    private boolean unread = true;
    private long position = UNKNOWN;
    private long lastActiveNanos;
    private long lastPollNanos;
    private long readAheadRecordCount;
    private boolean waiting;
    private long pausedSinceNanos;
    private int unpausedWindowCount = 1;

    Partition(long nowNanos) {
      lastActiveNanos = nowNanos;
    }

    void addReadAhead(ReadAhead readAhead) {
      if (readAheads.size() < MAX_READ_AHEAD_COUNT) {
        readAheads.add(readAhead);
        readAheadRecordCount += readAhead.recordCount;
      }
    }

    void removeReadAheadsUpTo(long reached) {
      while (!readAheads.isEmpty()
          && (readAheads.element().position <= reached || position <= reached)) {
        readAheadRecordCount -= readAheads.remove().recordCount;
      }
    }

    boolean shouldPause(long nowNanos) {
      // Records polled while another consumer joins would be drained early by the rebalance.
      boolean ahead =
          anyJoining || (position > minLaggingPosition && exceedsReadAheadLimit(nowNanos));
      if (state == State.PAUSED || !ahead) {
        waiting = false;
        unpausedWindowCount = 1;
        return false;
      }
      if (!waiting) {
        waiting = true;
        pausedSinceNanos = nowNanos;
      } else if ((nowNanos - pausedSinceNanos) / (1 + unpausedWindowCount) > maxWindowNanos) {
        pausedSinceNanos = nowNanos;
        unpausedWindowCount = Math.min(MAX_UNPAUSED_WINDOWS, 2 * unpausedWindowCount);
      }
      return nowNanos - pausedSinceNanos <= maxWindowNanos;
    }

    private boolean exceedsReadAheadLimit(long nowNanos) {
      return minLaggingPosition == UNKNOWN
          || (!readAheads.isEmpty()
              && (readAheadRecordCount * partitionCount > maxBuffered / 4
                  || nowNanos - readAheads.element().polledNanos > maxWindowNanos / 10));
    }
  }
}
