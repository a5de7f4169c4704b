package io.inorder.delivery.deferred;

import static java.util.Objects.requireNonNull;

import io.inorder.delivery.Clock;
import io.inorder.delivery.StreamKey;
import io.inorder.delivery.deferred.buffer.BatchSink;
import io.inorder.delivery.deferred.buffer.PendingCall;
import io.inorder.delivery.deferred.buffer.ReorderBuffer;
import io.inorder.delivery.deferred.buffer.StreamState;
import io.inorder.delivery.deferred.journal.SerializedValues;
import io.inorder.passthrough.PassThroughCause;
import io.inorder.passthrough.PassThroughException;
import io.inorder.passthrough.PassThroughReason;
import org.jspecify.annotations.Nullable;

/**
 * Admits calls to the buffer: registers a call, reserves capacity, journals it and inserts its
 * records. If a step throws, none of its records is buffered. Thread-safe.
 */
final class CallAdmitter {
  private static final PassThroughCause TOO_MANY_STREAMS =
      PassThroughReason.TOO_MANY_STREAMS.withDetail(
          "over a thousand receivers or sets of arguments have buffered records");
  private static final PassThroughCause WRITER_FAILING =
      PassThroughReason.WRITER_FAILING.withDetail("the writer is failing");
  private static final PassThroughCause STALLED =
      PassThroughReason.STALLED.withDetail(
          "the writer has made no progress for 30 s, or requires the caller's lock");

  private final ReorderBuffer buffer;
  private final BufferLock lock;
  private final LaneExecutor lanes;
  private final DurabilityManager durability;
  private final RecoveryManager recovery;
  private final DrainCoordinator drains;
  private final ProbeExecutor probes;
  private final CallerThreadWriter callerThread;
  private final Clock clock;

  /** The buffer's last progress when a wait for capacity last timed out. Guarded by the lock. */
  private @Nullable Long progressAtTimeoutNanos;

  CallAdmitter(
      ReorderBuffer buffer,
      BufferLock lock,
      LaneExecutor lanes,
      DurabilityManager durability,
      RecoveryManager recovery,
      DrainCoordinator drains,
      ProbeExecutor probes,
      CallerThreadWriter callerThread,
      Clock clock) {
    this.buffer = buffer;
    this.lock = lock;
    this.lanes = lanes;
    this.durability = durability;
    this.recovery = recovery;
    this.drains = drains;
    this.probes = probes;
    this.callerThread = callerThread;
    this.clock = clock;
  }

  Admission createAdmission(DeferrableCall call) {
    return new Admission(call);
  }

  /** The steps of one call, which {@link #run} executes in order on the calling thread. */
  final class Admission {
    private final DeferrableCall call;
    private @Nullable PendingCall pendingCall;
    private @Nullable StreamState stream;
    private @Nullable BatchSink sink;
    private @Nullable WriteProbe probe;
    private @Nullable RecordSnapshot snapshot;
    private JournalRequirement requirement = JournalRequirement.NONE;
    private boolean measured;

    private Admission(DeferrableCall call) {
      this.call = call;
    }

    @Nullable Object run() throws Throwable {
      try {
        return register() ? defer() : DeferredDelivery.NOT_ACCEPTING;
      } catch (PassThroughException e) {
        return passThrough(e.getPassThroughCause());
      }
    }

    private @Nullable Object defer() throws Throwable {
      boolean admitted = false;
      try {
        RecordSnapshot records = takeSnapshot();
        if (probe != null) {
          probe.prepare(records, requireNonNull(sink));
          WriteProbe.Failure failure = probes.runProbe(probe, call.getOwner(), getPendingCall());
          if (failure != null) {
            return failure.result();
          }
          if (getPendingCall().included.isEmpty()) {
            return call.acknowledge();
          }
        }
        call.beforeBuffering();
        if (!tryReserve()) {
          awaitCapacity();
        }
        persist();
        Object result = call.acknowledge();
        admitted = true;
        if (insertRecords()) {
          drains.awaitCall(getPendingCall());
        }
        return result;
      } finally {
        if (!admitted) {
          cancel();
        }
      }
    }

    /** Blocks the release of newer records. Returns false if calls are not accepted. */
    boolean register() throws PassThroughException {
      durability.checkReceivers();
      durability.checkSource();
      StreamKey key = call.prepare();
      durability.checkUsable();
      recovery.resubmitIfWaiting();
      byte[] @Nullable [] ids = durability.addScope(call.readIds(), key);
      var created =
          new PendingCall(call.getTimestamps(), call.getSequences(), call.getLanes(), ids);
      pendingCall = created;
      probe = call.createProbe();
      long nowNanos = clock.getNanos();
      long wallNanos = clock.getWallNanos();
      lock.lock();
      try {
        if (!buffer.isAccepting()) {
          return false;
        }
        lanes.startLanes();
        measured = true;
        stream = buffer.recordArrival(key, call, nowNanos, wallNanos);
        if (stream == null) {
          throw new PassThroughException(TOO_MANY_STREAMS);
        }
        if (stream.circuitBreaker.isOpen(nowNanos)) {
          throw new PassThroughException(WRITER_FAILING);
        }
        if (lock.isStalledOrPastDeadline(nowNanos)) {
          throw new PassThroughException(STALLED);
        }
        buffer.registerCall(stream, created, nowNanos, wallNanos);
        sink = stream.getSink();
        if (probe != null) {
          buffer.pauseWindows(created, nowNanos);
        }
        return true;
      } finally {
        lock.unlock();
      }
    }

    RecordSnapshot takeSnapshot() throws PassThroughException {
      sink = call.getSink(sink);
      requirement = durability.getJournalRequirement();
      snapshot = call.takeSnapshot(requirement);
      return snapshot;
    }

    /** Returns false if the buffer is full, and then queues the call for {@link #pollCapacity}. */
    boolean tryReserve() throws PassThroughException {
      lock.lock();
      try {
        if (buffer.tryReserve(getPendingCall(), requireNonNull(snapshot).bytes())) {
          return true;
        }
        if (progressAtTimeoutNanos != null
            && progressAtTimeoutNanos == buffer.getLastProgressNanos()) {
          throw new PassThroughException(STALLED);
        }
        buffer.waitForCapacity(getPendingCall(), clock.getNanos());
        lock.signalAll();
        return false;
      } finally {
        lock.unlock();
      }
    }

    /**
     * Returns whether the wait is over: capacity is reserved or the circuit is open. Needs the
     * lock.
     */
    boolean pollCapacity() {
      return isCircuitOpen() || buffer.retryReservation(getPendingCall(), clock.getNanos());
    }

    void checkCircuit() throws PassThroughException {
      if (isCircuitOpen()) {
        throw new PassThroughException(WRITER_FAILING);
      }
    }

    private boolean isCircuitOpen() {
      return getPendingCall().getStream().circuitBreaker.isOpen(clock.getNanos());
    }

    private void awaitCapacity() throws PassThroughException {
      lock.lock();
      try {
        BufferLock.Outcome outcome = lanes.waitUntil(this::pollCapacity, getPendingCall());
        checkCircuit();
        if (outcome == BufferLock.Outcome.STALLED) {
          progressAtTimeoutNanos = buffer.getLastProgressNanos();
          throw new PassThroughException(STALLED);
        }
        if (outcome == BufferLock.Outcome.DEADLOCKED && !buffer.tryOvercommit(getPendingCall())) {
          throw new PassThroughException(STALLED);
        }
      } finally {
        lock.unlock();
      }
    }

    void persist() throws PassThroughException {
      SerializedValues encoded = requireNonNull(snapshot).encoded();
      if (requirement != JournalRequirement.NONE && encoded != null) {
        durability.appendCall(getPendingCall(), encoded, requireNonNull(sink));
      }
      durability.dropDuplicates(getPendingCall());
    }

    /** Returns whether a drain is active, so that the caller must wait for the write. */
    boolean insertRecords() {
      long nowNanos = clock.getNanos();
      lock.lock();
      try {
        boolean wasIdle = buffer.getHeldCount() == 0;
        buffer.admitCall(
            getPendingCall(),
            requireNonNull(snapshot).records(),
            requireNonNull(sink),
            /* recovered= */ false,
            nowNanos);
        boolean draining = buffer.isDraining(getPendingCall().getStream());
        // A signal is expensive, and a lane polls anyway while records are buffered.
        if (wasIdle || draining || buffer.isUnderPressure()) {
          lock.signalAll();
        }
        return draining;
      } finally {
        lock.unlock();
      }
    }

    void cancel() {
      durability.markFinished(getPendingCall().journalEntry, getPendingCall().included);
      lock.updateAndSignal(() -> buffer.cancelCall(getPendingCall(), clock.getNanos()));
    }

    @Nullable Object passThrough(PassThroughCause cause) throws Throwable {
      call.onPassThrough(cause);
      if (!measured) {
        StreamKey key = call.getStreamKey();
        stream =
            lock.callLocked(
                () -> buffer.recordArrival(key, call, clock.getNanos(), clock.getWallNanos()));
      }
      return callerThread.passThrough(call, cause.reason(), stream, pendingCall);
    }

    private PendingCall getPendingCall() {
      return requireNonNull(pendingCall);
    }
  }
}
