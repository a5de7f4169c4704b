package io.inorder.delivery.deferred.buffer;

import io.inorder.delivery.UpstreamTracker;
import io.inorder.delivery.deferred.journal.Checkpoint;
import java.util.Arrays;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Read-only queries on the progress of a {@link ReorderBuffer}, guarded by the same lock. */
public final class WriteProgress {
  private final StreamRegistry streams;
  private final UpstreamTracker upstream;
  private final BatchScheduler scheduler;

  WriteProgress(StreamRegistry streams, UpstreamTracker upstream, BatchScheduler scheduler) {
    this.streams = streams;
    this.upstream = upstream;
    this.scheduler = scheduler;
  }

  /**
   * Whether each stream of {@code drain} has finished up to {@code callNumber} or keeps failing.
   */
  public boolean isDrained(DrainRequest drain, long callNumber, long nowNanos) {
    return streams.active.stream()
        .noneMatch(stream ->
            drain.coversStream(stream)
                && !stream.circuitBreaker.hasExhaustedDrainAttempts(nowNanos)
                && stream.hasUnfinishedCallUpTo(callNumber));
  }

  /** Whether each lane is empty except for one record that awaits a trial write. */
  public boolean hasOnlyRepeatedlyFailingRecords() {
    for (StreamState stream : streams.active) {
      for (LaneState lane : stream.lanes) {
        boolean idle =
            lane.retries.isEmpty()
                ? lane.activeBatch == null
                : lane.retries.hasOnlyRepeatedlyFailingRecord();
        if (!idle || !lane.lateRecords.isEmpty() || lane.sequencer.size() > 0) {
          return false;
        }
      }
      if (!stream.registeredCalls.isEmpty()) {
        return false;
      }
    }
    return true;
  }

  /** Whether all calls up to {@code callNumber} in the streams of {@code drain} are finished. */
  public boolean isWrittenThrough(DrainRequest drain, long callNumber) {
    return streams.active.stream()
        .noneMatch(
            stream -> drain.coversStream(stream) && stream.hasUnfinishedCallUpTo(callNumber));
  }

  /** Whether {@code call} is finished, its stream keeps failing, or the drain has ended. */
  public boolean isDrained(PendingCall call, long nowNanos) {
    StreamState stream = call.getStream();
    return call.isFinished()
        || stream.circuitBreaker.hasExhaustedDrainAttempts(nowNanos)
        || !scheduler.isDraining(stream);
  }

  /**
   * Whether each call up to {@code callNumber} is finished or, if {@code journalSuffices}, durable.
   */
  public boolean isSafeThrough(long callNumber, boolean journalSuffices) {
    for (StreamState stream : streams.active) {
      for (PendingCall call : stream.unfinishedCalls) {
        if (call.number > callNumber) {
          break;
        }
        if (!journalSuffices || !call.isDurable()) {
          return false;
        }
      }
    }
    return true;
  }

  /** Returns the sink of an active batch whose owner matches {@code owners}, or null. */
  public @Nullable BatchSink findActiveSink(Predicate<Object> owners) {
    for (StreamState stream : streams.active) {
      for (LaneState lane : stream.lanes) {
        if (lane.activeBatch != null && owners.test(lane.activeBatch.sink().getOwner())) {
          return lane.activeBatch.sink();
        }
      }
    }
    return null;
  }

  public long getMaxWrittenTimestamp() {
    return streams.getAll().stream()
        .mapToLong(StreamState::getMaxWrittenTimestamp)
        .reduce(streams.restoredFloor, Math::max);
  }

  /** Returns the largest span, in any stream, from its oldest buffered record to its newest. */
  public long getLagNanos() {
    long lag = 0;
    for (StreamState stream : streams.active) {
      long oldest = stream.getOldestTimestamp();
      if (oldest != Long.MIN_VALUE && oldest < stream.maxTimestamp) {
        lag = Math.max(lag, stream.maxTimestamp - oldest);
      }
    }
    return lag;
  }

  /** The checkpoint's watermark is the minimum over all lanes. */
  public Checkpoint createCheckpoint() {
    long floor =
        streams.getAll().stream()
            .flatMap(stream -> Arrays.stream(stream.lanes))
            .mapToLong(lane -> lane.committedFloor)
            .min()
            .orElse(streams.restoredFloor);
    return new Checkpoint(floor, streams.window.getLearnedNanos(), upstream.hasSeenDrops());
  }
}
