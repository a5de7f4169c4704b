package io.inorder.delivery.deferred.buffer;

import static java.util.Objects.requireNonNull;

import io.inorder.delivery.StreamKey;
import io.inorder.delivery.UpstreamTracker;
import io.inorder.delivery.WriteCall;
import io.inorder.delivery.deferred.journal.Checkpoint;
import io.inorder.metrics.PipelineStats;
import io.inorder.order.SortKey;
import io.inorder.order.Watermark;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Holds a pipeline's records between their call and their write. Each stream's records leave in
 * (timestamp, sequence) order, one batch per lane at a time; a record older than one already taken
 * is late. {@link PendingCall} lists a call's states. Not thread-safe, except for {@link #isEmpty},
 * {@link #isAccepting} and {@link #getMaxArrivedTimestamp}.
 */
public final class ReorderBuffer {
  private final OrderingDiagnostics diagnostics;
  private final BufferSettings settings;
  private final UpstreamTracker upstream;
  private final PipelineStats stats;
  private final StreamRegistry streams;
  private final BatchScheduler scheduler;
  private final CapacityLimiter capacity;
  private final PausableClock windowClock = new PausableClock();

  private long lastCallNumber;
  private long heldCount;
  private int activeBatchCount;
  private long lastProgressNanos;
  private long stallStartNanos;
  private boolean closed;
  private boolean windowObserved;
  private volatile boolean accepting;
  private volatile boolean empty = true;
  private volatile long maxArrivedTimestamp = Long.MIN_VALUE;

  public ReorderBuffer(
      String pipelineName, BufferSettings settings, UpstreamTracker upstream, PipelineStats stats) {
    this.diagnostics = new OrderingDiagnostics(pipelineName, stats);
    this.settings = settings;
    this.upstream = upstream;
    this.stats = stats;
    this.streams = new StreamRegistry(settings);
    this.scheduler = new BatchScheduler(settings, streams, upstream);
    this.capacity = new CapacityLimiter(settings);
    scheduler.addDrain(DrainRequest.IMMEDIATE);
  }

  /** While {@code accepting} is false, as it is initially, all buffered records are due. */
  public void setAccepting(boolean accepting) {
    if (accepting && !this.accepting) {
      scheduler.removeDrain(DrainRequest.IMMEDIATE);
    } else if (!accepting && this.accepting) {
      scheduler.addDrain(DrainRequest.IMMEDIATE);
    }
    this.accepting = accepting;
  }

  public boolean isAccepting() {
    return accepting;
  }

  public void restoreCheckpoint(Checkpoint checkpoint) {
    streams.restoredFloor = checkpoint.watermarkNanos();
    upstream.restoreDropsSeen(checkpoint.dropsSeen());
    if (streams.getAll().isEmpty() && !windowObserved) {
      streams.window = settings.createWindow(checkpoint.windowNanos());
    }
  }

  /** Adopts the window that was learned in another mode, unless records are buffered. */
  public void setObservedWindow(long learnedNanos) {
    if (empty) {
      windowObserved = true;
      streams.window = settings.createWindow(learnedNanos);
      streams.getAll().forEach(stream -> stream.resetWatermark(streams.window));
    }
  }

  /**
   * Measures a call and updates the watermark, whether or not the call will be deferred.
   *
   * @return null if {@code MAX_STREAM_COUNT} other streams are active
   */
  public @Nullable StreamState recordArrival(
      StreamKey key, WriteCall call, long nowNanos, long wallNanos) {
    long[] timestamps = call.getTimestamps();
    upstream.recordArrival(call.getRecords(), timestamps, call.getSequences(), wallNanos);
    StreamState stream = streams.getOrCreate(key);
    if (stream == null) {
      return null;
    }
    long windowNanos = windowClock.getNanos(nowNanos);
    long[] latenessNanos = new long[timestamps.length];
    if (stream.watermark.addArrivals(
        timestamps, call.getSequences(), latenessNanos, windowNanos, wallNanos)) {
      stream.resetOrder();
      upstream.resetTracking(nowNanos);
      diagnostics.reportWatermarkReset();
    }
    long maxOrderable = stream.watermark.getMaxOrderable(wallNanos);
    long maxTimestamp = stream.maxTimestamp;
    for (long timestamp : timestamps) {
      maxTimestamp = timestamp <= maxOrderable ? Math.max(maxTimestamp, timestamp) : maxTimestamp;
    }
    stream.maxTimestamp = maxTimestamp;
    if (stream.maxTimestamp > maxArrivedTimestamp) {
      maxArrivedTimestamp = stream.maxTimestamp;
    }
    if (heldCount == 0) {
      // No lane takes snapshots now, and only a snapshot evicts arrived records.
      upstream.takeSnapshot(stream.watermark.getOverdueKey(windowNanos), nowNanos);
    }
    stats.recordInput(stream.cursors.arrivals(), timestamps, timestamps.length);
    stats.recordLateness(latenessNanos, timestamps.length);
    return stream;
  }

  /**
   * Returns the stream for recovered records, which are not measured, or null if too many exist.
   */
  public @Nullable StreamState getStream(StreamKey key) {
    return streams.getOrCreate(key);
  }

  /** Must directly follow the call that returned {@code stream}, which could be evicted. */
  public void registerCall(StreamState stream, PendingCall call, long nowNanos, long wallNanos) {
    diagnostics.recordCall(stream.key, stream.lanes.length == 0);
    stream.createLanes(settings.laneCount(), streams.restoredFloor);
    call.assignStream(stream, ++lastCallNumber);
    call.registeredNanos = nowNanos;
    call.wallNanos = wallNanos;
    if (stream.unfinishedCalls.isEmpty()) {
      streams.active.add(stream);
      empty = false;
      for (LaneState lane : stream.lanes) {
        lane.lastServedNanos = nowNanos;
      }
    }
    stream.unfinishedCalls.add(call);
    stream.registeredCalls.add(call);
    stream.pinOldestRecord(call, wallNanos);
  }

  /** Pauses the window clock until {@code call} is admitted or cancelled. */
  public void pauseWindows(PendingCall call, long nowNanos) {
    windowClock.setWaiting(call, true, nowNanos);
  }

  /**
   * Returns the records that the caller of a registered {@code call} may now write in a probe, or
   * null if it must wait. See {@link BatchScheduler#getProbeLimit}.
   */
  public @Nullable BitSet selectProbeRecords(
      PendingCall call, long waitedNanos, boolean canWait, long nowNanos, long wallNanos) {
    StreamState stream = call.getStream();
    if (canWait && !stream.getPinnedKey(null).equals(call.pinnedKey)) {
      return null;
    }
    if (call.pinnedKey.equals(SortKey.END)) {
      return (BitSet) call.included.clone(); // All are late.
    }
    SortKey limit = scheduler.getProbeLimit(call, waitedNanos, canWait, nowNanos);
    if (limit == null) {
      return null;
    }
    SortKey last =
        limit.min(SortKey.after(stream.watermark.getClockNanos(wallNanos))).max(call.pinnedKey);
    // With a source, a key's next record must not overtake its late record.
    return call.included.stream()
        .filter(i ->
            stream.isInOrder(call, i, wallNanos)
                || (settings.hasSource()
                    && stream.watermark.canOrder(call.timestamps[i], wallNanos)))
        .filter(i -> last.covers(call.timestamps[i], call.sequences[i]))
        .collect(BitSet::new, BitSet::set, BitSet::or);
  }

  /** Removes a call that is registered and not admitted. */
  public void cancelCall(PendingCall call, long nowNanos) {
    if (call.getStream().registeredCalls.remove(call)) {
      windowClock.setWaiting(call, false, nowNanos);
      capacity.cancelReservation(call);
      finishCall(call);
    }
  }

  /**
   * Reserves capacity for a call of that many {@code bytes}. Returns false if the buffer is full.
   */
  public boolean tryReserve(PendingCall call, long bytes) {
    capacity.assignWeight(call, bytes);
    boolean fits = capacity.hasCapacityFor(call);
    if (fits) {
      capacity.reserveCapacity(call);
    }
    return fits;
  }

  /** Until {@code call} is admitted or cancelled, pauses the window clock and applies pressure. */
  public void waitForCapacity(PendingCall call, long nowNanos) {
    capacity.addWaitingCall(call);
    pauseWindows(call, nowNanos);
  }

  public boolean retryReservation(PendingCall call, long nowNanos) {
    if (capacity.hasCapacityFor(call)) {
      capacity.reserveCapacity(call);
      return true;
    }
    return requiresOvercommit(call, nowNanos) && tryOvercommit(call);
  }

  /** Returns the oldest waiting call for which {@link #retryReservation} would succeed, or null. */
  public @Nullable PendingCall findReservableCall(long nowNanos) {
    PendingCall next = capacity.findNextWaitingCall();
    return next != null && (capacity.hasCapacityFor(next) || requiresOvercommit(next, nowNanos))
        ? next
        : null;
  }

  /** Reserves beyond the capacity, up to a limit, for a call that would otherwise wait forever. */
  public boolean tryOvercommit(PendingCall call) {
    if (capacity.isOvercommitted()) {
      return false;
    }
    capacity.reserveCapacity(call);
    return true;
  }

  /** Whether all releasable records sort after the oldest record of {@code call}. */
  private boolean requiresOvercommit(PendingCall call, long nowNanos) {
    if (activeBatchCount > 0
        || heldCount == 0
        || !call.getStream().getPinnedKey(null).equals(call.pinnedKey)) {
      return false;
    }
    var context = createContext(nowNanos);
    for (StreamState stream : streams.active) {
      for (LaneState lane : stream.lanes) {
        if (!lane.lateRecords.isEmpty()
            || !lane.retries.isEmpty()
            || scheduler.countReleasableEarly(lane, context) > 0) {
          return false;
        }
      }
    }
    return true;
  }

  /**
   * Inserts the included records of a registered call.
   *
   * @param recovered whether they come from the journal or a dead letter, and so are due at once
   */
  public void admitCall(
      PendingCall call,
      @Nullable Object[] records,
      BatchSink sink,
      boolean recovered,
      long nowNanos) {
    StreamState stream = call.getStream();
    try {
      insertRecords(call, records, recovered, nowNanos);
    } finally {
      // Even after an OutOfMemoryError, or the registered call would block its stream forever.
      heldCount += call.unfinishedCount;
      call.admittedNanos = nowNanos;
      stream.sink = sink;
      stream.registeredCalls.remove(call);
      stream.batching.recordCall(call.size(), stream.unfinishedCalls.size(), sink, nowNanos);
      windowClock.setWaiting(call, false, nowNanos);
      capacity.commitReservation(call);
      if (call.unfinishedCount == 0) {
        finishCall(call);
      }
    }
  }

  private void insertRecords(
      PendingCall call, @Nullable Object[] records, boolean recovered, long nowNanos) {
    StreamState stream = call.getStream();
    int lateCount = 0;
    int unreadableCount = 0;

    boolean includesAll = call.included.cardinality() == records.length;
    long maxOrderable = stream.watermark.getMaxOrderable(call.wallNanos);
    for (int i = 0; i < records.length; i++) {
      if (!includesAll && !call.included.get(i)) {
        continue;
      }
      long timestamp = call.timestamps[i];
      LaneState lane = stream.lanes[call.getLane(i)];
      boolean orderable = timestamp != Watermark.UNREADABLE && timestamp <= maxOrderable;
      var record = new BufferedRecord(records[i], call, i);
      boolean inOrder = lane.addRecord(record, timestamp, call.sequences[i], orderable, nowNanos);
      call.unfinishedCount++;
      lateCount += inOrder ? 0 : 1;
      if (recovered && inOrder) {
        stream.forcedKey = stream.forcedKey.max(SortKey.after(timestamp));
      } else if (recovered) {
        lane.markLateRecordsDue();
      } else if (timestamp == Watermark.UNREADABLE) {
        unreadableCount++;
      } else if (!inOrder) {
        diagnostics.reportLateRecord(/* aheadOfClock= */ !orderable);
      }
    }
    if (lateCount > 0) {
      stats.countLate(lateCount);
      stats.countUnreadable(unreadableCount);
    }
  }

  /** Sets the weight of a recovered call, which is admitted without a reservation. */
  public void assignWeight(PendingCall call, long bytes) {
    capacity.assignWeight(call, bytes);
  }

  /** Selects a batch in {@code [fromLane, toLane)}. It is valid until the buffer next changes. */
  public @Nullable BatchSelection selectBatch(
      int fromLane, int toLane, Predicate<BatchSink> allowed, long nowNanos) {
    return heldCount == 0 || closed
        ? null
        : scheduler.selectBatch(fromLane, toLane, allowed, createContext(nowNanos));
  }

  private BatchScheduler.SchedulingContext createContext(long nowNanos) {
    return new BatchScheduler.SchedulingContext(
        nowNanos,
        windowClock.getNanos(nowNanos),
        capacity.isUnderPressure(),
        capacity.isOvercommitted(),
        heldCount);
  }

  public WriteBatch takeBatch(BatchSelection selection, long nowNanos) {
    LaneState lane = selection.lane();
    RetryQueue<BufferedRecord> retries = lane.retries;
    List<BufferedRecord> records =
        selection.count() == 0 ? List.of() : lane.takeRecords(selection.count(), selection.late());
    boolean late = selection.late();
    if (!retries.isEmpty()) {
      if (!records.isEmpty()) {
        retries.add(new RetryQueue.Batch<>(records, late));
      }
      RetryQueue.Batch<BufferedRecord> retry = retries.getNextBatch();
      records = retry.records();
      late = retry.late();
    }
    boolean lastAttempt = !settings.retry() || retries.isLastAttempt();
    var batch =
        new WriteBatch(lane, selection.getSink(), records, late, selection.early(), lastAttempt);
    stallStartNanos = activeBatchCount++ == 0 ? nowNanos : stallStartNanos;
    lane.activeBatch = batch;
    lane.lastServedNanos = nowNanos;
    lane.stream.batching.spendCredit();
    return batch;
  }

  /** Limits an active batch to {@code count} records. The remainder becomes the next batch. */
  public WriteBatch truncateBatch(WriteBatch batch, int count) {
    LaneState lane = batch.lane();
    lane.retainForRetry(batch);
    lane.retries.splitHead(count);
    WriteBatch shorter = batch.truncate(count);
    lane.activeBatch = shorter;
    return shorter;
  }

  /**
   * Removes the records of {@code batch}, which are dead letters unless {@code written}.
   *
   * @param indexesByCall see {@link WriteBatch#groupByCall}, which is too slow to run under the
   *     lock
   */
  public void completeBatch(
      WriteBatch batch, Map<PendingCall, BitSet> indexesByCall, boolean written, long nowNanos) {
    LaneState lane = batch.lane();
    lane.activeBatch = null;
    activeBatchCount--;
    lastProgressNanos = nowNanos;
    stallStartNanos = nowNanos;
    if (!lane.retries.isEmpty()) {
      lane.retries.completeAttempt(written);
    }
    if (written || settings.retry()) {
      lane.stream.circuitBreaker.recordSuccess();
    } else {
      lane.stream.circuitBreaker.recordFailure(nowNanos);
    }
    lane.commitFloorIfIdle();
    heldCount -= batch.records().size();
    indexesByCall.forEach((call, indexes) -> {
      int count = indexes.cardinality();
      stats.recordHoldTime(lane.lastServedNanos - call.admittedNanos, count);
      capacity.releaseCapacity(call, count);
      call.unfinishedCount -= count;
      if (call.unfinishedCount == 0) {
        finishCall(call);
      }
    });
  }

  /** Queues a failed {@code batch} for a retry. */
  public void failBatch(WriteBatch batch, WriteFailure.Kind kind, long nowNanos) {
    LaneState lane = batch.lane();
    lane.activeBatch = null;
    activeBatchCount--;
    lane.retainForRetry(batch);
    lane.retries.failAttempt(kind, nowNanos);
    if (kind != WriteFailure.Kind.REJECTED) {
      lane.stream.circuitBreaker.recordFailure(nowNanos);
    }
  }

  private void finishCall(PendingCall call) {
    StreamState stream = call.getStream();
    stream.unfinishedCalls.remove(call);
    if (call.finishCallback != null) {
      call.finishCallback.run();
    }
    if (stream.unfinishedCalls.isEmpty()) {
      stream.sink = null;
      stream.forcedKey = SortKey.START;
      stream.batching.resetDebt();
      streams.active.removeLastOccurrence(stream);
      empty = streams.active.isEmpty();
    }
  }

  /**
   * Returns a barrier behind the current calls of the stream {@code key}, or null if it has none.
   */
  public @Nullable ReadBarrier createReadBarrier(StreamKey key, long nowNanos) {
    StreamState stream = findActiveStream(key);
    return stream == null
        ? null
        : new ReadBarrier(stream, lastCallNumber, nowNanos + settings.maxWindowNanos());
  }

  public @Nullable StreamState findActiveStream(StreamKey key) {
    return streams.findActive(key);
  }

  /** Returns the streams of {@code receiver} that have unfinished calls. */
  public List<StreamState> getActiveStreams(int receiver) {
    return streams.active.stream().filter(stream -> stream.key.receiver() == receiver).toList();
  }

  public boolean isUnderPressure() {
    return capacity.isUnderPressure();
  }

  /** Whether the buffer is closed, or no active write has ended for {@code STALL_TIMEOUT_NANOS}. */
  public boolean isStalled(long nowNanos) {
    return closed
        || (activeBatchCount > 0
            && nowNanos - stallStartNanos >= BufferSettings.STALL_TIMEOUT_NANOS);
  }

  /** Returns the time of the last {@link #completeBatch}. */
  public long getLastProgressNanos() {
    return lastProgressNanos;
  }

  public void startDrain(DrainRequest drain) {
    scheduler.addDrain(drain);
  }

  public void endDrain(DrainRequest drain) {
    scheduler.removeDrain(drain);
  }

  public boolean isDraining(StreamState stream) {
    return scheduler.isDraining(stream);
  }

  public long getLastCallNumber() {
    return lastCallNumber;
  }

  /** Continues the numbering of a previous buffer. Must precede the first {@link #registerCall}. */
  public void setLastCallNumber(long callNumber) {
    lastCallNumber = callNumber;
  }

  /** Lets timestamps restart at an older value without being late. */
  public void resetWatermarks(long nowNanos) {
    streams.restoredFloor = Long.MIN_VALUE;
    maxArrivedTimestamp = Long.MIN_VALUE;
    upstream.resetTracking(nowNanos);
    for (StreamState stream : streams.getAll()) {
      stream.resetWatermark(streams.window);
      stream.resetOrder();
    }
  }

  /** Closes the buffer before the JVM exits, and returns all unfinished records. */
  public List<WriteBatch> removeAllUnwritten() {
    closed = true;
    List<WriteBatch> all = new ArrayList<>();
    for (StreamState stream : streams.active) {
      for (LaneState lane : stream.lanes) {
        List<BufferedRecord> records = lane.removeAllUnwritten();
        if (!records.isEmpty()) {
          all.add(new WriteBatch(lane, requireNonNull(stream.sink), records, false, false, true));
        }
      }
    }
    return all;
  }

  public WriteProgress getProgress() {
    return new WriteProgress(streams, upstream, scheduler);
  }

  /** Whether no call is registered or buffered. */
  public boolean isEmpty() {
    return empty;
  }

  public long getHeldCount() {
    return heldCount;
  }

  public long getWindowNanos() {
    return streams.window.getLengthNanos();
  }

  public long getMaxArrivedTimestamp() {
    return maxArrivedTimestamp;
  }
}
