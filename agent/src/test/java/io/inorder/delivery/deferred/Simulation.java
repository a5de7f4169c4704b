package io.inorder.delivery.deferred;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.inorder.config.PipelineConfig;
import io.inorder.delivery.Clock;
import io.inorder.delivery.ReentrancyGuard;
import io.inorder.delivery.UpstreamTracker;
import io.inorder.delivery.deferred.buffer.BatchSelection;
import io.inorder.delivery.deferred.buffer.BufferSettings;
import io.inorder.delivery.deferred.buffer.WriteBatch;
import io.inorder.delivery.deferred.journal.DataDirectory;
import io.inorder.delivery.deferred.journal.DeadLetter;
import io.inorder.delivery.deferred.journal.DeadLetterStore;
import io.inorder.delivery.deferred.journal.Journal;
import io.inorder.metrics.PipelineStats;
import io.inorder.passthrough.PassThroughException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Runs a real {@link DeferredDelivery}, with real files, on one thread and a simulated clock. Each
 * step of a caller or a lane that ends by releasing the lock is a step here, so a seed selects one
 * interleaving.
 */
final class Simulation implements DeferredEnvironment, Clock, AutoCloseable {
  /** About 2 ms. */
  private static final long TICK_NANOS = 1 << 21;

  private static final long EPOCH_NANOS = 1_700_000_000_000_000_000L;
  private static final int MAX_CALLERS = 4;
  private static final int MAX_CALL_SIZE = 12;

  /** The kinds of event that have occurred, so that a test can check the coverage. */
  private final Set<String> events;

  private final Random random;
  private final DataDirectory directory;
  private final PipelineConfig config;
  private final BufferSettings settings;
  private final boolean tracksEnqueues;
  private final InvariantChecker checker;
  private final RowTarget target;

  private final List<Row> queue = new ArrayList<>();
  private final List<Caller> callers = new ArrayList<>();
  private final List<Runnable> pendingChecks = new ArrayList<>();
  private final Set<Row> poisonRows = new HashSet<>();
  private final Set<Row> journaledRows = new HashSet<>();

  private UpstreamTracker upstream;
  private DeferredDelivery delivery;
  private Lane[] lanes;
  private boolean trial;
  private boolean storeDown;
  private long nowNanos;
  private long nextId;
  private long expectedHeldCount;
  private long recoveredCount;

  private enum Stage {
    REGISTERED,
    WAITING,
    RESERVED,
    JOURNALED
  }

  private static final class Caller {
    List<Row> rows;
    CallAdmitter.Admission admission;
    Stage stage = Stage.REGISTERED;
  }

  private static final class Lane {
    BatchWriter.Attempt attempt;
    BatchWriter.Outcome outcome;
    boolean retrying;

    List<Row> listRows() {
      return Row.listRows(attempt.getBatch().getValues());
    }

    boolean mayBeTrial() {
      return retrying && listRows().size() == 1;
    }
  }

  Simulation(long seed, Path path, Set<String> events) throws IOException {
    this.events = events;
    random = new Random(seed);
    directory = DataDirectory.open(path);
    config =
        Row.createConfig(
            Map.of(
                "window",
                random.nextBoolean() ? (100 + random.nextInt(300)) + "ms" : "auto",
                "max-window",
                "1h",
                "max-buffered",
                random.nextBoolean() ? 5 + random.nextInt(40) : 100_000,
                "late-batch",
                1 + random.nextInt(20),
                "late-interval",
                "200ms",
                "key",
                "key",
                "lanes",
                1 + random.nextInt(3),
                "retry",
                random.nextBoolean()));
    settings = BufferSettings.of(config, 64 << 20, false);
    tracksEnqueues = random.nextBoolean();
    checker = new InvariantChecker(settings.windowNanos());
    target = new RowTarget(settings.laneCount(), this::storeRows);
    startProcess();
  }

  private void startProcess() {
    upstream = new UpstreamTracker(settings.maxWindowNanos(), settings.maxBytes(), false);
    delivery =
        new DeferredDelivery(
            config,
            settings,
            upstream,
            new SourceState(),
            target,
            new ReentrancyGuard(),
            new PipelineStats("p", () -> null),
            this);
    lanes = Stream.generate(Lane::new).limit(settings.laneCount()).toArray(Lane[]::new);
    callers.clear();
    delivery.setAccepting(true);
    // Recovers the journal.
    delivery.runPeriodicTasks();
    recoveredCount = journaledRows.size();
    expectedHeldCount = recoveredCount;
  }

  void runSteps(int stepCount) throws Throwable {
    for (int step = 0; step < stepCount; step++) {
      int choice = random.nextInt(1000);
      if (choice < 200) {
        enqueueRows();
      } else if (choice < 300) {
        startCall();
      } else if (choice < 550 && !callers.isEmpty()) {
        stepCaller(callers.get(random.nextInt(callers.size())));
      } else if (choice < 850) {
        stepLane(random.nextInt(lanes.length));
      } else if (choice < 980) {
        nowNanos += TICK_NANOS * (1 + random.nextInt(random.nextInt(10) == 0 ? 200 : 10));
      } else if (choice < 988) {
        storeDown = !storeDown && random.nextInt(3) == 0;
      } else if (choice < 993) {
        delivery.runPeriodicTasks();
      } else if (choice < 998) {
        setAccepting(!delivery.buffer.isAccepting() || random.nextBoolean());
      } else {
        crashProcess();
      }
      checkState();
    }
    runUntilEmpty();
  }

  private void runPendingChecks() {
    pendingChecks.forEach(Runnable::run);
    pendingChecks.clear();
  }

  private void checkState() {
    runPendingChecks();
    long heldCount = delivery.buffer.getHeldCount();
    assertThat(heldCount).as("buffered records").isEqualTo(expectedHeldCount);
    assertThat(heldCount - recoveredCount)
        .as("buffered records, against the capacity and its overcommitment")
        .isLessThanOrEqualTo(2L * settings.maxRecords() + 2 * MAX_CALL_SIZE);
    assertThat(checker.getUnwritten().size())
        .as("unwritten records")
        .isLessThanOrEqualTo((int) heldCount);
  }

  /** With the store available and time advancing, every record must be written. */
  private void runUntilEmpty() throws Throwable {
    storeDown = false;
    for (int round = 0; !delivery.buffer.isEmpty(); round++) {
      assertThat(round).as("rounds until the buffer is empty").isLessThan(20_000);
      for (Caller caller : List.copyOf(callers)) {
        stepCaller(caller);
      }
      for (int i = 0; i < lanes.length; i++) {
        stepLane(i);
      }
      if (round % 20 == 19) {
        // Only a successful pass-through call identifies a single remaining record as poison.
        delivery.buffer.getStream(RowTarget.STREAM_KEY).recordSynchronousWrite(true, nowNanos);
      }
      nowNanos += 500 * TICK_NANOS;
      checkState();
    }
    assertThat(checker.getUnwritten()).isEmpty();
    Set<Row> deadLetterRows = new HashSet<>();
    for (DeadLetterStore.DeadLetterFile file : new DeadLetterStore(directory, "p").listFiles()) {
      DeadLetter letter = file.read();
      Object[] records = Row.decodeRows(letter.call().records());
      Arrays.stream(letter.indexes()).forEach(i -> deadLetterRows.add((Row) records[i]));
    }
    assertThat(deadLetterRows).isEqualTo(checker.deadLetters);
    assertThat(delivery.tryClose()).isTrue();
    assertThat(Journal.countUnfinishedRecords(directory, "p")).isZero();
  }

  private void enqueueRows() {
    for (int i = random.nextInt(6); i >= 0; i--) {
      // Coarse timestamps produce ties.
      var row =
          new Row(nextId++, getWallNanos() - TICK_NANOS * random.nextInt(8), random.nextInt(5));
      queue.add(row);
      if (random.nextInt(400) == 0) {
        poisonRows.add(row);
      }
      if (tracksEnqueues) {
        upstream.recordEnqueue(
            row.time(),
            target.takeSequence(),
            System.identityHashCode(row),
            nowNanos,
            getWallNanos());
      }
    }
  }

  private void startCall() throws Throwable {
    if (queue.isEmpty() || callers.size() == MAX_CALLERS || !delivery.buffer.isAccepting()) {
      return;
    }
    // Usually starts near the head of the queue. The skipped rows arrive much later.
    int fromIndex =
        random.nextInt(3) == 0 ? random.nextInt(queue.size()) : Math.min(2, queue.size() - 1);
    fromIndex = random.nextInt(12) == 0 ? 0 : fromIndex;
    List<Row> dequeued =
        queue.subList(
            fromIndex, Math.min(queue.size(), fromIndex + 1 + random.nextInt(MAX_CALL_SIZE)));
    var caller = new Caller();
    caller.rows = new ArrayList<>(dequeued);
    dequeued.clear();
    Collections.shuffle(caller.rows, random);
    caller.admission =
        delivery.admitter.createAdmission(
            target.createCall(caller.rows, this::checkStoreAvailable));
    checker.recordArrival(caller.rows, nowNanos);
    try {
      assertThat(caller.admission.register()).isTrue();
      caller.admission.takeSnapshot();
      callers.add(caller);
    } catch (PassThroughException e) {
      passThrough(caller, e);
    }
  }

  private void stepCaller(Caller caller) throws Throwable {
    CallAdmitter.Admission admission = caller.admission;
    try {
      switch (caller.stage) {
        case REGISTERED -> caller.stage = admission.tryReserve() ? Stage.RESERVED : Stage.WAITING;
        case WAITING -> {
          events.add("waited for capacity");
          if (admission.pollCapacity()) {
            admission.checkCircuit();
            caller.stage = Stage.RESERVED;
          }
        }
        case RESERVED -> {
          admission.persist();
          journaledRows.addAll(caller.rows);
          caller.stage = Stage.JOURNALED;
        }
        case JOURNALED -> {
          admission.insertRecords();
          expectedHeldCount += caller.rows.size();
          checker.acknowledged.addAll(caller.rows);
          callers.remove(caller);
        }
      }
    } catch (PassThroughException e) {
      admission.cancel();
      callers.remove(caller);
      passThrough(caller, e);
    }
  }

  private void passThrough(Caller caller, PassThroughException exception) throws Throwable {
    events.add(exception.getPassThroughCause().reason().getLabel());
    if (storeDown) {
      assertThatThrownBy(() -> caller.admission.passThrough(exception.getPassThroughCause()))
          .hasMessage("store is down");
    } else {
      caller.admission.passThrough(exception.getPassThroughCause());
    }
  }

  private void stepLane(int laneIndex) {
    Lane lane = lanes[laneIndex];
    if (lane.attempt == null) {
      BatchSelection selection =
          delivery.buffer.selectBatch(laneIndex, laneIndex + 1, _ -> true, nowNanos);
      if (selection != null) {
        lane.attempt = delivery.batchWriter.startAttempt(selection);
        recordForcedRelease(lane.attempt.getBatch());
      }
    } else if (lane.outcome == null) {
      trial = lane.mayBeTrial();
      lane.outcome = lane.attempt.execute();
      events.add(lane.outcome.name());
      if (lane.outcome != BatchWriter.Outcome.RETRY) {
        lane.listRows().forEach(journaledRows::remove);
      }
      if (lane.outcome == BatchWriter.Outcome.DEAD_LETTER) {
        checker.deadLetters.addAll(lane.listRows());
      }
    } else {
      lane.attempt.finish();
      boolean retries = lane.outcome == BatchWriter.Outcome.RETRY;
      expectedHeldCount -= retries ? 0 : lane.listRows().size();
      lane.retrying = retries || lane.mayBeTrial();
      lane.attempt = null;
      lane.outcome = null;
    }
  }

  private void recordForcedRelease(WriteBatch batch) {
    if (batch.early()) {
      events.add("released early");
    }
    if (batch.early() || !delivery.buffer.isAccepting()) {
      checker.recordForcedRelease(Arrays.stream(batch.getTimestamps()).max().orElseThrow());
    }
  }

  private void checkStoreAvailable() {
    if (storeDown) {
      throw new IllegalStateException("store is down");
    }
  }

  private void storeRows(List<Row> rows, boolean late) {
    checkStoreAvailable();
    if (rows.stream().anyMatch(poisonRows::contains)) {
      throw new IllegalArgumentException("poison record");
    }
    events.add(late ? "late" : "in order");
    // Checked after the step, so that a failed assertion is not handled as a failed write.
    boolean wasTrial = trial;
    pendingChecks.add(() -> checker.checkWrite(rows, late, wasTrial));
  }

  private void setAccepting(boolean accepting) {
    delivery.setAccepting(accepting);
    if (!accepting) {
      events.add("switched off");
      // A failed batch can retain records that were taken during the drain for much longer.
      checker.recordForcedRelease(getWallNanos());
    }
  }

  /** A lane's batch may be in the store and not yet marked in the journal. */
  private void crashProcess() throws IOException {
    events.add("crashed");
    List<Row> beingWritten = new ArrayList<>();
    for (Lane lane : lanes) {
      if (lane.attempt != null && lane.outcome == null && random.nextBoolean()) {
        trial = lane.mayBeTrial();
        target.write(lane.listRows().toArray(), lane.attempt.getBatch().late(), lane.attempt);
        beingWritten.addAll(lane.listRows());
      }
    }
    runPendingChecks();
    delivery.durability.getJournal().closeWithoutFlush();
    startProcess();
    checker.recordCrash(beingWritten);
  }

  @Override
  public DataDirectory getDirectory() {
    return directory;
  }

  @Override
  public Clock getClock() {
    return this;
  }

  /** {@link #stepLane} replaces the lane threads. */
  @Override
  public void startThread(String name, Runnable task) {}

  @Override
  public long getNanos() {
    return nowNanos;
  }

  @Override
  public long getWallNanos() {
    return EPOCH_NANOS + nowNanos;
  }

  @Override
  public void close() throws IOException {
    delivery.durability.close();
    directory.close();
  }
}
