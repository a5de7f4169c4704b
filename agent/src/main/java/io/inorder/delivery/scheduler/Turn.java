package io.inorder.delivery.scheduler;

import static java.util.Objects.requireNonNull;

import io.inorder.delivery.WriteCall;
import io.inorder.order.SortKey;
import io.inorder.order.Watermark;
import java.util.List;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** One call's request to write, and then its right to. Guarded by its scheduler's lock. */
public final class Turn implements Comparable<Turn> {
  enum State {
    WAITING,
    /** The leader of its group is writing its records. */
    MERGED,
    RUNNING,
    FINISHED
  }

  record Completion(Future<?> future, @Nullable Caller origin, Runnable callback) {}

  final WriteCall call;
  final @Nullable Object mergeKey;
  final long laneMask;

  /** Null once the write no longer occupies a thread, and if it never does. */
  @Nullable Caller caller;

  /** Both are {@code Long.MIN_VALUE} for a call that cannot be ordered, which goes first. */
  long minTimestamp = Long.MAX_VALUE;

  long maxTimestamp = Long.MIN_VALUE;
  long arrivalIndex;
  long arrivalNanos;
  long startNanos;
  volatile State state = State.WAITING;
  @Nullable Admission admission;
  List<Turn> group = List.of();

  /** Runs outside the lock when a call without a {@link #caller} stops waiting. */
  @Nullable Runnable onAdmission;

  /** The turn that the same thread already held, and that lasts until this one is released. */
  @Nullable Turn parent;

  int holdCount = 1;

  /** The last sample of its thread's stack, and the number of equal samples before it. */
  int stackHash;

  int equalStackCount;
  long stackSampleNanos;

  /** The write's result, if the write continues after its call returns. */
  @Nullable Completion completion;

  private final long sequence;

  Turn(WriteCall call, @Nullable Object mergeKey, @Nullable Caller caller) {
    this.call = call;
    this.mergeKey = mergeKey;
    this.caller = caller;
    long[] timestamps = call.getTimestamps();
    for (long timestamp : timestamps) {
      if (timestamp != Watermark.UNREADABLE) {
        minTimestamp = Math.min(minTimestamp, timestamp);
        maxTimestamp = Math.max(maxTimestamp, timestamp);
      }
    }
    minTimestamp = Math.min(minTimestamp, maxTimestamp);
    this.sequence = call.getSequences()[0];
    int[] lanes = call.getLanes();
    long mask = lanes == null ? 1 : 0;
    for (int i = 0; lanes != null && i < lanes.length; i++) {
      mask |= 1L << (lanes[i] % Long.SIZE);
    }
    this.laneMask = mask;
  }

  public WriteCall getCall() {
    return call;
  }

  public boolean isWaiting() {
    return state == State.WAITING;
  }

  /** Whether another caller has written this call's records. Valid once the wait has ended. */
  public boolean isFinished() {
    return state == State.FINISHED;
  }

  /** Valid once the wait has ended. */
  public Admission getAdmission() {
    return requireNonNull(admission);
  }

  /** Returns the turns that this one writes, oldest first, or none if it writes only its own. */
  public List<Turn> getGroup() {
    return group;
  }

  public long getStartNanos() {
    return startNanos;
  }

  public long getWaitNanos() {
    return startNanos - arrivalNanos;
  }

  /** Returns the key up to which all records must have arrived for this call to be in order. */
  SortKey getRequiredKey() {
    return minTimestamp < maxTimestamp
        ? SortKey.after(minTimestamp)
        : new SortKey(minTimestamp, sequence);
  }

  @Override
  public int compareTo(Turn other) {
    if (minTimestamp != other.minTimestamp) {
      return Long.compare(minTimestamp, other.minTimestamp);
    }
    if (maxTimestamp != other.maxTimestamp) {
      return Long.compare(maxTimestamp, other.maxTimestamp);
    }
    return sequence != other.sequence
        ? Long.compare(sequence, other.sequence)
        : Long.compare(arrivalIndex, other.arrivalIndex);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other;
  }

  /** Much cheaper than a first identity hash. */
  @Override
  public int hashCode() {
    return (int) arrivalIndex;
  }
}
