package io.inorder.delivery.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.delivery.UpstreamTracker;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.stream.LongStream;

/**
 * Workers on a FIFO queue that write through a real {@link TurnQueue}, on a simulated clock. Each
 * grant is checked against a model: a list of the waiting calls, and a list of the running ones.
 */
final class SimulatedApplication {
  static final long MILLIS = 1_000_000;
  static final long MAX_WINDOW_NANOS = 5000 * MILLIS;
  private static final long EPOCH_NANOS = 1_700_000_000_000_000_000L;

  boolean ordered = true;
  boolean tracksEnqueues;
  boolean merges;

  /** Whether each two consecutive batches interleave their timestamps. */
  boolean overlaps;

  Optional<Duration> fixedWindow = Optional.empty();
  int workerCount = 4;
  int connectionCount = Integer.MAX_VALUE;
  int laneCount = 1;

  /** Whether the write of lane 0 takes ten times as long. */
  boolean hasSlowLane;

  int batchCount = 300;
  int hangingBatchIndex = -1;
  double dropFraction;
  long batchIntervalNanos = 40 * MILLIS;
  long maxProcessingNanos = 100 * MILLIS;
  long writeNanos = 2 * MILLIS;

  /** Added to the processing time of every third batch. */
  long periodicDelayNanos;

  final List<Long> storedTimestamps = new ArrayList<>();
  final Map<Admission, Integer> admissionCounts = new HashMap<>();
  final Map<Long, Long> maxWaitByLaneMask = new HashMap<>();
  int expectedRecordCount;
  long maxWaitNanos;
  long maxLatencyNanos;
  long lastLatencyNanos;

  private record Event(long nanos, long index, Runnable action) {}

  private final Random random;
  private final PriorityQueue<Event> events =
      new PriorityQueue<>(Comparator.comparingLong(Event::nanos).thenComparingLong(Event::index));
  private final Deque<FakeCall> batches = new ArrayDeque<>();
  private final Deque<Worker> idleWorkers = new ArrayDeque<>();
  private final Deque<Runnable> connectionWaiters = new ArrayDeque<>();
  private final Map<FakeCall, Worker> workerByCall = new HashMap<>();
  private final List<Turn> waitingTurns = new ArrayList<>();
  private final List<Turn> runningTurns = new ArrayList<>();
  private final UpstreamTracker upstream = new UpstreamTracker(0, MAX_WINDOW_NANOS, 1 << 24, false);
  private TurnQueue queue;

  private FakeCall hangingCall;
  private long nowNanos;
  private long eventCount;
  private long dispatchCount;
  private long timerIndex;
  private long sequence;

  private static final class Worker extends Caller {
    boolean processing;
    private int stackSampleCount;

    @Override
    boolean isAlive() {
      return true;
    }

    @Override
    boolean isActive() {
      return processing;
    }

    @Override
    int hashStack() {
      return stackSampleCount++;
    }

    @Override
    void unpark() {}
  }

  SimulatedApplication(long seed) {
    random = new Random(seed);
  }

  SimulatedApplication run() {
    var window = new CallWindow(fixedWindow, MAX_WINDOW_NANOS);
    queue =
        new TurnQueue(
            window,
            MAX_WINDOW_NANOS,
            upstream::takeSnapshot,
            new SiblingStreams(),
            this::checkAndStart,
            0);

    for (int i = 0; i < workerCount; i++) {
      idleWorkers.add(new Worker());
    }
    for (int i = 0; i < batchCount; i++) {
      int index = i;
      schedule((overlaps ? i / 2 * 2 : i) * batchIntervalNanos, () -> enqueueBatch(index));
    }
    for (Event event; (event = events.poll()) != null; ) {
      nowNanos = event.nanos;
      event.action.run();
    }
    assertThat(storedTimestamps).as("stored records").hasSize(expectedRecordCount);
    return this;
  }

  long countRegressions() {
    return LongStream.range(1, storedTimestamps.size())
        .filter(i -> storedTimestamps.get((int) i) < storedTimestamps.get((int) i - 1))
        .count();
  }

  private void schedule(long delayNanos, Runnable action) {
    events.add(new Event(nowNanos + delayNanos, eventCount++, action));
  }

  private void enqueueBatch(int index) {
    long first = EPOCH_NANOS + nowNanos - 100 + (overlaps ? index % 2 : 0);
    var call =
        new FakeCall(
            new int[] {index % laneCount, index % laneCount, index % laneCount},
            first,
            first + 10,
            first + 20);
    if (tracksEnqueues) {
      for (long timestamp : call.getTimestamps()) {
        upstream.recordEnqueue(timestamp, sequence++, 0, nowNanos, EPOCH_NANOS + nowNanos);
      }
    }
    if (random.nextDouble() >= dropFraction) {
      hangingCall = index == hangingBatchIndex ? call : hangingCall;
      expectedRecordCount += call.getTimestamps().length;
      batches.add(call);
      dispatchBatches();
    }
  }

  private void dispatchBatches() {
    while (!batches.isEmpty() && !idleWorkers.isEmpty()) {
      Worker worker = idleWorkers.remove();
      FakeCall call = batches.remove();
      workerByCall.put(call, worker);
      worker.processing = true;
      schedule(
          random.nextLong(maxProcessingNanos) + (dispatchCount++ % 3 == 0 ? periodicDelayNanos : 0),
          () -> {
            worker.processing = false;
            connectionWaiters.add(() -> callWriter(call, worker));
            dispatchConnections();
          });
    }
  }

  private void dispatchConnections() {
    while (connectionCount > 0 && !connectionWaiters.isEmpty()) {
      connectionCount--;
      schedule(MILLIS / 10, connectionWaiters.remove());
    }
  }

  private void callWriter(FakeCall call, Worker worker) {
    if (!ordered) {
      schedule(writeNanos, () -> storeBatches(List.of(call)));
      return;
    }
    upstream.recordArrival(
        call.getRecords(), call.getTimestamps(), call.getSequences(), EPOCH_NANOS + nowNanos);
    var turn = new Turn(call, merges ? "table" : null, worker);
    queue.add(turn, nowNanos, EPOCH_NANOS + nowNanos);
    waitingTurns.add(turn);
    advanceQueue();
  }

  private void advanceQueue() {
    long index = ++timerIndex;
    long delayNanos = queue.advance(nowNanos);
    assertThat(delayNanos == TurnQueue.NO_TIMER)
        .as("no timer is set")
        .isEqualTo(waitingTurns.isEmpty());
    if (delayNanos != TurnQueue.NO_TIMER) {
      schedule(
          delayNanos,
          () -> {
            if (index == timerIndex) {
              advanceQueue();
            }
          });
    }
  }

  private void checkAndStart(Turn leader) {
    List<Turn> members = leader.getGroup().isEmpty() ? List.of(leader) : leader.getGroup();
    admissionCounts.merge(leader.getAdmission(), 1, Integer::sum);
    if (!leader.getAdmission().isBypass()) {
      waitingTurns.sort(Comparator.comparingLong(turn -> turn.getCall().getTimestamps()[0]));
      for (Turn member : members) {
        assertThat(waitingTurns.subList(0, waitingTurns.indexOf(member)))
            .as("no older call of its lane is left waiting")
            .allMatch(older -> older.laneMask != member.laneMask || members.contains(older));
        assertThat(runningTurns)
            .as("one call runs in a lane, unless it has stalled")
            .allMatch(other ->
                other.laneMask != member.laneMask
                    || nowNanos - other.startNanos >= MAX_WINDOW_NANOS);
      }
      runningTurns.addAll(members);
    }
    waitingTurns.removeAll(members);
    members.forEach(member -> maxWaitNanos = Math.max(maxWaitNanos, member.getWaitNanos()));
    maxWaitByLaneMask.merge(leader.laneMask, leader.getWaitNanos(), Math::max);
    List<FakeCall> calls = members.stream().map(member -> (FakeCall) member.getCall()).toList();
    schedule(
        calls.getFirst().equals(hangingCall)
            ? 20 * MAX_WINDOW_NANOS
            : hasSlowLane && leader.laneMask == 1 ? 10 * writeNanos : writeNanos,
        () -> {
          runningTurns.removeAll(members);
          queue.finish(leader, nowNanos);
          storeBatches(calls);
          advanceQueue();
        });
  }

  private void storeBatches(List<FakeCall> calls) {
    calls.stream()
        .flatMapToLong(call -> Arrays.stream(call.getTimestamps()))
        .sorted()
        .forEach(storedTimestamps::add);
    for (FakeCall call : calls) {
      if (!call.equals(hangingCall)) {
        lastLatencyNanos = EPOCH_NANOS + nowNanos - call.getTimestamps()[0];
        maxLatencyNanos = Math.max(maxLatencyNanos, lastLatencyNanos);
      }
      idleWorkers.add(workerByCall.remove(call));
      connectionCount++;
    }
    dispatchConnections();
    dispatchBatches();
  }
}
