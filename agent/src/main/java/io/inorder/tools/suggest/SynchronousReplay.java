package io.inorder.tools.suggest;

import io.inorder.delivery.StreamKey;
import io.inorder.delivery.WriteCall;
import io.inorder.delivery.scheduler.SimulatedScheduler;
import io.inorder.delivery.scheduler.SimulatedScheduler.SimulatedCaller;
import io.inorder.delivery.scheduler.Turn;
import io.inorder.tools.suggest.QueueModel.Row;
import io.inorder.tools.suggest.QueueModel.Task;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.SequencedMap;
import java.util.SequencedSet;
import org.jspecify.annotations.Nullable;

/**
 * Replays one stream through the real scheduler of synchronous delivery. A waiting caller takes no
 * rows, so the observed calls cannot simply be repeated: workers take the rows of a {@link
 * QueueModel}, each into its observed batch if that has a worker, and otherwise into any batch that
 * is being filled. Without waiting, this reproduces the observed calls.
 */
final class SynchronousReplay {
  private record Event(long nanos, long index, Runnable action) {}

  private final QueueModel queue;
  private final ReplayMeter meter;
  private final SimulatedScheduler scheduler;
  private final boolean hasSharedLock;
  private final PriorityQueue<Event> events =
      new PriorityQueue<>(Comparator.comparingLong(Event::nanos).thenComparingLong(Event::index));
  private final Map<Long, Worker> workerByThread = new HashMap<>();
  private final SequencedSet<Worker> idleWorkers = new LinkedHashSet<>();
  private final SequencedMap<Task, Batch> fillingBatches = new LinkedHashMap<>();

  /** With a shared lock, its holder and then the batches that wait for it. */
  private final Deque<Batch> lockQueue = new ArrayDeque<>();

  private long nowNanos;
  private long eventCount;
  private long timerIndex;
  private int headIndex;
  private boolean isDequeueScheduled;

  private final class Worker {
    final SimulatedCaller caller = new SimulatedCaller(this::isAlive);
    int lastRowIndex;
    boolean busy;

    boolean isAlive() {
      return busy || headIndex <= lastRowIndex;
    }
  }

  private SynchronousReplay(
      QueueModel queue, long maxWindowNanos, boolean hasSharedLock, ReplayMeter meter) {
    this.queue = queue;
    this.meter = meter;
    this.hasSharedLock = hasSharedLock;
    nowNanos = queue.getEnqueueNanos(0);
    scheduler = new SimulatedScheduler(maxWindowNanos, this::startWrite, nowNanos);
    for (int i = 0; i < queue.rows.size(); i++) {
      workerByThread.computeIfAbsent(queue.rows.get(i).task().call.threadId(), _ -> new Worker())
              .lastRowIndex =
          i;
    }
  }

  /** Records every row of {@code calls} in {@code meter}. */
  static void replay(
      List<TracedCall> calls, long maxWindowNanos, boolean hasSharedLock, ReplayMeter meter) {
    var replay =
        new SynchronousReplay(
            new QueueModel(calls, maxWindowNanos), maxWindowNanos, hasSharedLock, meter);
    replay.dequeueRows();
    for (Event event; (event = replay.events.poll()) != null; ) {
      // The scheduler infers the order of events from their times, so no two may be equal.
      replay.nowNanos = Math.max(event.nanos, replay.nowNanos + 1);
      event.action.run();
    }
  }

  private void schedule(long delayNanos, Runnable action) {
    events.add(new Event(nowNanos + delayNanos, eventCount++, action));
  }

  private void dequeueRows() {
    while (headIndex < queue.rows.size() && !isDequeueScheduled) {
      long delayNanos = queue.getEnqueueNanos(headIndex) - nowNanos;
      if (delayNanos > 0) {
        isDequeueScheduled = true;
        schedule(
            delayNanos,
            () -> {
              isDequeueScheduled = false;
              dequeueRows();
            });
        return;
      }
      Row row = queue.rows.get(headIndex);
      Batch batch = findBatch(row.task());
      if (batch == null) {
        return;
      }
      batch.rows.add(row);
      Batch full = row.task().lastRowIndex == headIndex ? fillingBatches.remove(row.task()) : null;
      if (full != null) {
        schedule(full.task.processingNanos, () -> callDriver(full));
      }
      headIndex++;
    }
  }

  /** Returns null if no worker can take a row now. */
  private @Nullable Batch findBatch(Task task) {
    Batch own = fillingBatches.get(task);
    if (own != null) {
      return own;
    }
    Worker worker = takeIdleWorker(task.call.threadId());
    if (worker != null) {
      var started = new Batch(task, worker);
      fillingBatches.put(task, started);
      return started;
    }
    Map.Entry<Task, Batch> other = fillingBatches.pollFirstEntry();
    if (other == null) {
      return null;
    }
    fillingBatches.putLast(other.getKey(), other.getValue());
    return other.getValue();
  }

  private @Nullable Worker takeIdleWorker(long preferredThreadId) {
    Worker worker = workerByThread.get(preferredThreadId);
    while (worker == null || worker.busy || !worker.isAlive()) {
      if (idleWorkers.isEmpty()) {
        return null;
      }
      worker = idleWorkers.removeFirst();
    }
    idleWorkers.remove(worker);
    worker.busy = true;
    return worker;
  }

  private void callDriver(Batch batch) {
    if (hasSharedLock) {
      lockQueue.add(batch);
    }
    if (lockQueue.size() <= 1) {
      submit(batch);
      advanceScheduler();
    }
  }

  private void submit(Batch batch) {
    batch.timestamps = batch.rows.stream().mapToLong(Row::timestamp).toArray();
    scheduler.submit(batch, batch.task.call.mergeable(), batch.worker.caller, nowNanos);
  }

  private void advanceScheduler() {
    long index = ++timerIndex;
    scheduler
        .advance(nowNanos)
        .ifPresent(delayNanos ->
            schedule(
                delayNanos,
                () -> {
                  if (index == timerIndex) {
                    advanceScheduler();
                  }
                }));
  }

  /** A group is assumed to take as long as its slowest member did. */
  private void startWrite(Turn leader) {
    List<Batch> batches =
        (leader.getGroup().isEmpty() ? List.of(leader) : leader.getGroup())
            .stream().map(turn -> (Batch) turn.getCall()).toList();
    long durationNanos =
        batches.stream().mapToLong(batch -> batch.task.call.getDurationNanos()).max().orElseThrow();
    List<Row> rows = new ArrayList<>();
    batches.forEach(batch -> rows.addAll(batch.rows));
    if (batches.getFirst().task.call.mergeable()) {
      rows.sort(Comparator.comparingLong(Row::timestamp));
    }
    rows.forEach(row ->
        meter.recordWrite(row.timestamp(), nowNanos + durationNanos - row.task().call.endNanos()));
    schedule(durationNanos, () -> finishWrite(leader, batches));
  }

  private void finishWrite(Turn leader, List<Batch> batches) {
    scheduler.finish(leader, nowNanos);
    for (Batch batch : batches) {
      batch.worker.busy = false;
      idleWorkers.add(batch.worker);
    }
    if (lockQueue.poll() != null && !lockQueue.isEmpty()) {
      submit(lockQueue.getFirst());
    }
    dequeueRows();
    advanceScheduler();
  }

  private static final class Batch implements WriteCall {
    private static final StreamKey STREAM_KEY = new StreamKey("", 0, null);

    final Task task;
    final Worker worker;
    final List<Row> rows = new ArrayList<>();
    long[] timestamps = {};

    Batch(Task task, Worker worker) {
      this.task = task;
      this.worker = worker;
    }

    @Override
    public StreamKey getStreamKey() {
      return STREAM_KEY;
    }

    @Override
    public @Nullable Object[] getRecords() {
      return rows.toArray();
    }

    @Override
    public long[] getTimestamps() {
      return timestamps;
    }

    @Override
    public long[] getSequences() {
      return new long[timestamps.length];
    }

    @Override
    public @Nullable Object invoke() {
      throw new UnsupportedOperationException("A replay executes no write");
    }
  }
}
