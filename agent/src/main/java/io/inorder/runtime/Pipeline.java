package io.inorder.runtime;

import io.inorder.config.Mode;
import io.inorder.config.PipelineConfig;
import io.inorder.delivery.Clock;
import io.inorder.delivery.DeliveryStrategy;
import io.inorder.delivery.ReentrancyGuard;
import io.inorder.delivery.WriteCall;
import io.inorder.delivery.deferred.DeferrableCall;
import io.inorder.delivery.deferred.DeferredDelivery;
import io.inorder.delivery.deferred.SourceState;
import io.inorder.delivery.deferred.buffer.BufferSettings;
import io.inorder.delivery.deferred.buffer.DrainRequest;
import io.inorder.instrument.Interceptor;
import io.inorder.intercept.jdbc.JdbcWriterDelivery;
import io.inorder.intercept.method.MethodCallFactory;
import io.inorder.intercept.method.Route;
import io.inorder.intercept.method.TurnTakingStrategy;
import io.inorder.intercept.method.WriterInterceptors;
import io.inorder.intercept.method.eligibility.TransactionDetector;
import io.inorder.metrics.Gauges;
import io.inorder.metrics.PipelineStats;
import io.inorder.source.SourceCoordinator;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One configured pipeline, for the life of the JVM, and the only owner of its mode and settings. A
 * mode change selects another {@link DeliveryStrategy}; any other change waits until nothing is
 * buffered and replaces the {@link PipelineComponents}. Thread-safe.
 */
final class Pipeline implements Route.Provider {
  private static final Logger log = LoggerFactory.getLogger("inorder");

  /** A drain still ends when no write completes for {@link BufferSettings#STALL_TIMEOUT_NANOS}. */
  private static final Duration NO_TIMEOUT = Duration.ofNanos(Long.MAX_VALUE);

  /**
   * What is in effect. {@code route} is null without a writer, and {@code synchronous} unless it
   * orders the writer's calls.
   */
  private record State(
      PipelineComponents components,
      Mode mode,
      @Nullable Route route,
      @Nullable JdbcWriterDelivery synchronous) {}

  private final String name;
  private final AgentServices services;
  private final PipelineStats stats;
  private final ReentrancyGuard reentrancyGuard = new ReentrancyGuard();
  private final SourceState source = new SourceState();
  private final List<DrainRequest> activeDrains = new ArrayList<>();

  private volatile State state;

  /** Takes effect once nothing is buffered. */
  private volatile @Nullable PipelineConfig pendingConfig;

  private Mode requestedMode = Mode.OFF;
  private boolean applicationRunning;
  private boolean exiting;

  /** The mode is {@code off} until {@link #configure} or {@link #setMode}. */
  Pipeline(PipelineConfig config, AgentServices services, boolean applicationRunning) {
    this.name = config.getName();
    this.services = services;
    this.applicationRunning = applicationRunning;
    this.stats = new PipelineStats(name, this::readGauges);
    this.state =
        createState(
            new PipelineComponents(config, services, source, reentrancyGuard, stats), Mode.OFF);
  }

  private State createState(PipelineComponents components, Mode mode) {
    DeferredDelivery deferred = components.deferred;
    boolean defers = mode == Mode.ORDER && components.config.isDeferred();
    deferred.setAccepting(defers);
    components.tableStreams.setMode(mode);
    JdbcWriterDelivery synchronous = null;
    if (mode == Mode.ORDER && !defers) {
      services.monitorBackpressure();
      synchronous = new JdbcWriterDelivery(components.config, stats, components.upstream);
    }
    DeliveryStrategy<DeferrableCall> strategy =
        switch (mode) {
          case ORDER ->
              synchronous == null
                  ? deferred
                  : deferred.afterBacklog(new TurnTakingStrategy(synchronous, mode));
          case OBSERVE, SORT ->
              deferred.afterBacklog(new TurnTakingStrategy(components.observing, mode));
          case OFF -> deferred.afterBacklog(WriteCall::invoke);
        };
    MethodCallFactory calls = components.calls;
    return new State(
        components,
        mode,
        calls == null ? null : new Route(mode, calls, strategy, deferred),
        synchronous);
  }

  synchronized void configure(PipelineConfig config, Mode mode) {
    if (!exiting) {
      pendingConfig = config.equalsIgnoringMode(state.components.config) ? null : config;
    }
    setMode(mode);
  }

  /** Does not block. Buffered records are written before any later call. */
  synchronized void setMode(Mode mode) {
    if (mode != requestedMode || !applicationRunning) {
      log.info("Pipeline {}: mode is {}", name, mode);
    }
    requestedMode = mode;
    applyChanges();
    applicationRunning = true;
  }

  @SuppressWarnings("ReferenceEquality") // Components are compared by identity.
  private synchronized void applyChanges() {
    PipelineComponents components = state.components;
    boolean wasOrdering = state.mode == Mode.ORDER;
    PipelineConfig config = pendingConfig;
    if (config != null) {
      wasOrdering = false;
      components.deferred.setAccepting(false);
      if (components.deferred.tryClose()) {
        long lastCallNumber = components.deferred.getLastCallNumber();
        components = new PipelineComponents(config, services, source, reentrancyGuard, stats);
        components.deferred.setLastCallNumber(lastCallNumber);
        activeDrains.forEach(components.deferred::startDrain);
        config = null;
        log.info("Pipeline {}: the new settings are in force", name);
      }
    }
    Mode mode = requestedMode == Mode.ORDER && config != null ? Mode.OBSERVE : requestedMode;
    if (mode == Mode.ORDER && !wasOrdering && applicationRunning) {
      // Records enqueued in another mode were not tracked.
      components.upstream.resetTracking(Clock.SYSTEM.getNanos());
      components.observing.getWindowNanos().ifPresent(components.deferred::setObservedWindow);
    }
    State previous = state;
    if (components != previous.components || mode != previous.mode) {
      state = createState(components, mode);
      if (components != previous.components) {
        previous.components.tableStreams.setMode(Mode.OFF);
        previous.components.closeConnections();
      }
      if (previous.synchronous != null) {
        previous.synchronous.close();
      }
    }
    pendingConfig = config;
  }

  Mode getMode() {
    return state.mode;
  }

  PipelineComponents getComponents() {
    return state.components;
  }

  PipelineStats getStats() {
    return stats;
  }

  SourceCoordinator getSourceCoordinator() {
    var coordinator = new PipelineSourceCoordinator(this, source);
    return new SourceCoordinator(coordinator, coordinator);
  }

  Interceptor createInterceptor(Method method, MethodHandle originalMethod) {
    return new WriterInterceptors(this, reentrancyGuard, this::onEnqueue, services)
        .createInterceptor(method, originalMethod);
  }

  @Override
  public boolean isBypassed() {
    State current = state;
    return current.route == null
        || (current.mode == Mode.OFF && current.components.deferred.isIdle());
  }

  @Override
  public @Nullable Route getRoute() {
    if (pendingConfig != null) {
      state.components.deferred.awaitBacklog();
      applyChanges();
    }
    return state.route;
  }

  void onEnqueue(Object[] args) {
    State current = state;
    if (current.mode == Mode.ORDER && current.components.enqueues != null) {
      current.components.enqueues.onEnqueue(args);
    }
  }

  /** Writes the buffered records, without waiting for any in flight. Returns false on failure. */
  boolean drain() {
    return state.components.deferred.drain(NO_TIMEOUT);
  }

  /**
   * A started drain, which survives a reload. Until it ends, a call is written before it returns.
   */
  final class DrainHandle {
    private final DrainRequest drain;

    private final boolean applicationCloses;

    private DrainHandle(DrainRequest drain, boolean applicationCloses) {
      this.drain = drain;
      this.applicationCloses = applicationCloses;
    }

    void await() {
      State current = state;
      current.components.deferred.awaitDrain(drain, NO_TIMEOUT);
      if (applicationCloses && current.synchronous != null) {
        current.synchronous.drain(NO_TIMEOUT);
        current.components.tableStreams.drain(NO_TIMEOUT);
      }
    }

    void end() {
      synchronized (Pipeline.this) {
        activeDrains.remove(drain);
        state.components.deferred.endDrain(drain);
      }
    }
  }

  /**
   * Starts a drain of the streams that use {@code closing}, or of all streams if it is null.
   *
   * @param awaitsInFlight whether older records in the application's queue are briefly awaited
   * @return null if no stream is affected, or the current thread is inside the writer
   */
  @Nullable DrainHandle startDrain(@Nullable Object closing, boolean awaitsInFlight) {
    MethodCallFactory calls = state.components.calls;
    boolean drainsTables = closing == null && state.components.tables != null;
    if ((calls == null && !drainsTables) || reentrancyGuard.isEntered()) {
      return null;
    }
    Integer receiver =
        closing == null || calls == null
            ? Integer.valueOf(DrainRequest.ALL_RECEIVERS)
            : calls.getResourceWatcher().findAffectedReceiver(closing);
    if (receiver == null) {
      return null;
    }
    var drain = new DrainRequest(receiver, awaitsInFlight, Clock.SYSTEM.getNanos());
    synchronized (this) {
      activeDrains.add(drain);
      state.components.deferred.startDrain(drain);
    }
    return new DrainHandle(drain, awaitsInFlight);
  }

  /**
   * Drains before a caller opens a transaction on the writer's connection, which could roll back.
   */
  void beforeAutoCommitChange(Object connection, boolean autoCommit) {
    MethodCallFactory calls = state.components.calls;
    if (calls == null || reentrancyGuard.isEntered()) {
      return;
    }
    for (TransactionDetector detector :
        calls.getResourceWatcher().findDetectors(connection, autoCommit)) {
      // Drains first, because a thread with an open transaction cannot write for other callers.
      DrainHandle drain = autoCommit ? null : startDrain(null, /* awaitsInFlight= */ false);
      if (drain != null) {
        drain.await();
      }
      detector.onAutoCommitChange(connection, autoCommit);
      if (drain != null) {
        drain.await();
        drain.end();
      }
    }
  }

  /** Starts the final drain. No wait continues past {@code deadlineNanos}. */
  @Nullable DrainHandle startExit(long deadlineNanos) {
    synchronized (this) {
      exiting = true;
      state.components.deferred.startExit(deadlineNanos);
    }
    return startDrain(null, /* awaitsInFlight= */ true);
  }

  /** Must follow the wait for the drain of {@link #startExit}. */
  void finishExit() {
    PipelineComponents components = state.components;
    if (components.hasDestination()) {
      components.deferred.finishExit();
      components.closeConnections();
    }
  }

  /** Must be called about once a second. */
  void runPeriodicTasks() {
    if (pendingConfig != null) {
      applyChanges();
    }
    State current = state;
    if (current.components.hasDestination()) {
      current.components.deferred.runPeriodicTasks();
      current.components.warmUpCodecOnce();
    }
  }

  Gauges readGauges() {
    State current = state;
    if (current.route == null) {
      Gauges streams = current.components.tableStreams.readGauges();
      boolean defers = current.components.deferred.isAccepting();
      Gauges buffered = current.components.deferred.readGauges(current.mode, OptionalLong.empty());
      return defers
          ? buffered
          : buffered.withWaitingCalls(streams.windowNanos(), streams.heldRecords());
    }
    OptionalLong windowNanos =
        current.mode == Mode.ORDER
            ? OptionalLong.empty()
            : current.components.observing.getWindowNanos();
    Gauges gauges = current.components.deferred.readGauges(current.mode, windowNanos);
    return current.synchronous == null
        ? gauges
        : gauges.withWaitingCalls(
            current.synchronous.getDelivery().getWindowNanos(),
            current.synchronous.getDelivery().getWaitingRecordCount());
  }
}
