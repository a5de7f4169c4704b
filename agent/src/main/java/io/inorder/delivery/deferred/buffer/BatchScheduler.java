package io.inorder.delivery.deferred.buffer;

import io.inorder.delivery.UpstreamTracker;
import io.inorder.order.InFlightSnapshot;
import io.inorder.order.SortKey;
import io.inorder.order.Window;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Selects the next batch from the due records, subject to the stream's {@link BatchingPolicy}. */
final class BatchScheduler {
  /** A probe's wait under {@code window = auto} if no older record is known to be in flight. */
  private static final long AUTO_PROBE_WAIT_NANOS = 500_000_000;

  private final BufferSettings settings;
  private final StreamRegistry streams;
  private final UpstreamTracker upstream;
  private final List<DrainRequest> drains = new ArrayList<>();
  private boolean inFlightWaitTimedOut;

  BatchScheduler(BufferSettings settings, StreamRegistry streams, UpstreamTracker upstream) {
    this.settings = settings;
    this.streams = streams;
    this.upstream = upstream;
  }

  /** The time and the buffer's load at one selection. */
  record SchedulingContext(
      long nowNanos,
      long windowNanos,
      boolean underPressure,
      boolean overcommitted,
      long heldCount) {}

  void addDrain(DrainRequest drain) {
    drains.add(drain);
  }

  void removeDrain(DrainRequest drain) {
    drains.remove(drain);
  }

  boolean isDraining(StreamState stream) {
    for (int i = 0; i < drains.size(); i++) {
      if (drains.get(i).coversStream(stream)) {
        return true;
      }
    }
    return false;
  }

  /** Selects from the first lane in {@code [fromLane, toLane)} with a batch for an allowed sink. */
  @Nullable BatchSelection selectBatch(
      int fromLane, int toLane, Predicate<BatchSink> allowed, SchedulingContext context) {
    InFlightSnapshot inFlight = null;
    for (int remaining = streams.active.size(); remaining > 0; remaining--) {
      StreamState stream = streams.rotateActive();
      boolean draining = isDraining(stream);
      if (stream.sink == null
          || !stream.circuitBreaker.allowsAttempt(draining, context.nowNanos)
          || !allowed.test(stream.sink)) {
        continue;
      }
      if (inFlight == null) {
        inFlight =
            upstream.takeSnapshot(
                stream.watermark.getOverdueKey(context.windowNanos), context.nowNanos);
      }
      SortKey due = getDueKey(stream, inFlight, context);
      for (int laneIndex = fromLane; laneIndex < toLane; laneIndex++) {
        LaneState lane = stream.lanes[laneIndex];
        BatchSelection selection =
            lane.activeBatch == null
                ? selectFromLane(lane, due, inFlight, draining, context)
                : null;
        if (selection != null) {
          return selection;
        }
      }
    }
    return null;
  }

  /**
   * Returns the key up to which a probe can write the oldest registered {@code call} and overtake
   * no record, or null if it must wait. A whole call could overlap an older or a later one.
   *
   * @param canWait false if the caller holds a lock that excludes all other callers
   */
  @Nullable SortKey getProbeLimit(
      PendingCall call, long waitedNanos, boolean canWait, long nowNanos) {
    StreamState stream = call.getStream();
    SortKey first = call.pinnedKey;
    SortKey limit = stream.getPinnedKey(call);
    if (!stream.circuitBreaker.isFailing()) {
      // Recovered records are written first.
      if (stream.hasActiveBatch() || stream.getOldestTimestamp() < first.timestamp()) {
        stream.forcedKey = stream.forcedKey.max(first);
        return null;
      }
      limit = limit.min(SortKey.before(stream.getOldestTimestamp()));
    }
    if (isDraining(stream)) {
      return limit;
    }
    InFlightSnapshot inFlight = upstream.takeSnapshot(SortKey.START, nowNanos);
    SortKey sourceLimit = upstream.getSourceLimit();
    limit = limit.min(inFlight.arrivedThrough()).min(sourceLimit);
    // A source watermark proves that no older record will arrive.
    if (!sourceLimit.equals(SortKey.END) && limit.covers(first.timestamp(), first.sequence())) {
      return first;
    }
    Window window = streams.window;
    if (waitedNanos >= Math.min(window.getLengthNanos(), window.getMaxNanos())) {
      return limit;
    }
    if (window.isFixed() || waitedNanos < AUTO_PROBE_WAIT_NANOS) {
      limit = limit.min(inFlight.complete() ? inFlight.enqueuedThrough() : SortKey.START);
    }
    boolean isDue = !window.isFixed() && limit.covers(first.timestamp(), first.sequence());
    return isDue || !canWait ? limit : null;
  }

  private SortKey getDueKey(
      StreamState stream, InFlightSnapshot inFlight, SchedulingContext context) {
    SortKey due = stream.watermark.getDueKey(inFlight, context.windowNanos);
    SortKey sourceLimit = upstream.getSourceLimit();
    if (!sourceLimit.equals(SortKey.END)) {
      due = due.min(sourceLimit.max(stream.watermark.getOverdueKey(context.windowNanos)));
    }
    for (int i = 0; i < drains.size(); i++) {
      if (drains.get(i).coversStream(stream)) {
        due = due.max(drains.get(i).getDueKey(inFlight, context.nowNanos));
      }
    }
    return due.max(stream.forcedKey).min(stream.getPinnedKey(null));
  }

  private @Nullable BatchSelection selectFromLane(
      LaneState lane,
      SortKey due,
      InFlightSnapshot inFlight,
      boolean draining,
      SchedulingContext context) {
    if (!lane.retries.isEmpty() && !lane.retries.isReady(context.nowNanos)) {
      return null;
    }
    int maxCount = lane.stream.batching.getMaxBatchSize();
    int count = lane.sequencer.countDue(due, maxCount);
    // In a drain, late records are written after the ordered ones.
    boolean lastOfDrain = draining && lane.sequencer.size() == 0;
    // With a source, a key's next record must not overtake its late record.
    if (context.underPressure || lastOfDrain || (settings.hasSource() && count > 0)) {
      lane.markLateRecordsDue();
    }
    int lateCount = lane.countDueLateRecords(settings, context.nowNanos);
    if (!lane.retries.isEmpty()) {
      return !lane.retries.needsLaterRecords()
          ? new BatchSelection(lane, 0, false, false)
          : new BatchSelection(lane, count > 0 ? count : lateCount, count == 0, false);
    }
    if (lateCount > 0) {
      return new BatchSelection(lane, lateCount, true, false);
    }
    int earlyCount =
        context.underPressure && count < maxCount ? countReleasableEarly(lane, context) : 0;
    if (earlyCount > count) {
      earlyCount = Math.min(earlyCount, countBeforeInFlight(lane, inFlight, context.nowNanos));
    }
    if (earlyCount > count) {
      return new BatchSelection(lane, earlyCount, false, true);
    }
    if (count == 0) {
      if (draining) {
        forceReleaseAfterTimeout(lane, context.nowNanos);
      }
      return null;
    }
    if (lane.dueSinceNanos == LaneState.UNSET) {
      lane.dueSinceNanos = context.nowNanos;
    }
    boolean isReady =
        count == maxCount
            || draining
            || context.underPressure
            || lane.sequencer.countDue(lane.stream.forcedKey, 1) > 0
            || lane.stream.batching.allowsPartialBatch(
                count == lane.sequencer.size(), context.nowNanos - lane.dueSinceNanos);
    return isReady ? new BatchSelection(lane, count, false, false) : null;
  }

  /**
   * Returns how many records of {@code lane} sort before the oldest in-flight record. After one
   * timeout the limit is disabled, because a blocked caller may own that record.
   */
  private int countBeforeInFlight(LaneState lane, InFlightSnapshot inFlight, long nowNanos) {
    if (inFlightWaitTimedOut || inFlight.dropsSeen() || settings.hasSource()) {
      return Integer.MAX_VALUE;
    }
    int clearCount =
        lane.sequencer.countDue(inFlight.arrivedThrough(), lane.stream.batching.getMaxBatchSize());
    if (clearCount == 0 && lane.blockedSinceNanos == LaneState.UNSET) {
      lane.blockedSinceNanos = nowNanos;
    } else if (clearCount == 0) {
      Window window = streams.window;
      inFlightWaitTimedOut =
          nowNanos - lane.blockedSinceNanos
              >= Math.min(window.getLengthNanos(), window.getMaxNanos());
    }
    return clearCount;
  }

  private void forceReleaseAfterTimeout(LaneState lane, long nowNanos) {
    if (lane.sequencer.size() == 0 || lane.blockedSinceNanos == LaneState.UNSET) {
      lane.blockedSinceNanos = lane.sequencer.size() == 0 ? LaneState.UNSET : nowNanos;
      return;
    }
    for (DrainRequest drain : drains) {
      if (drain.coversStream(lane.stream)
          && drain.checkTimeout(nowNanos - lane.blockedSinceNanos)) {
        lane.stream.forcedKey = SortKey.after(lane.stream.maxTimestamp);
        lane.blockedSinceNanos = nowNanos;
      }
    }
  }

  /**
   * Returns 0 for a lane with under half the mean load that was served within {@code max-window}.
   */
  int countReleasableEarly(LaneState lane, SchedulingContext context) {
    long laneCount = (long) streams.active.size() * settings.laneCount();
    if (2 * laneCount * lane.sequencer.size() < context.heldCount
        && context.nowNanos - lane.lastServedNanos < settings.maxWindowNanos()) {
      return 0;
    }
    SortKey maxKey = context.overcommitted ? SortKey.END : lane.stream.getPinnedKey(null);
    return lane.sequencer.countDue(maxKey, lane.stream.batching.getMaxBatchSize());
  }
}
