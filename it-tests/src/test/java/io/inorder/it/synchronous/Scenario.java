package io.inorder.it.synchronous;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.Polling;
import io.inorder.it.support.RowOrder;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;

/**
 * A small application with a method {@code write} and its own assertions. It must pass with and
 * without the agent.
 */
@PipelineSettings
abstract class Scenario {
  static final String AGENT_PROPERTY = "scenario.agent";
  static final boolean WITH_AGENT = Boolean.getBoolean(AGENT_PROPERTY);

  /** Detects deadlocks, and scenarios in which many calls wait for the whole max-window. */
  private static final Duration TIMEOUT = Duration.ofSeconds(60);

  private static final long START_MILLIS = System.currentTimeMillis() - 60_000;

  /** The rows that the writer stored, in write order. */
  final List<Row> storedRows = Collections.synchronizedList(new ArrayList<>());

  record Row(int id, long time, String label) {
    Row(int id, String label) {
      this(id, START_MILLIS + id, label);
    }

    Row(int id) {
      this(id, "");
    }
  }

  interface Action {
    void run() throws Exception;
  }

  interface IndexedAction {
    void run(int index) throws Exception;
  }

  abstract void run() throws Exception;

  final void runWithTimeout() throws InterruptedException, ExecutionException {
    try {
      startThread(this::run).result().get(TIMEOUT.toSeconds(), SECONDS);
    } catch (TimeoutException e) {
      Thread.getAllStackTraces()
          .forEach((thread, frames) -> System.out.println(thread + " " + Arrays.toString(frames)));
      throw new AssertionError(
          "Timed out after " + TIMEOUT + " with " + storedRows.size() + " rows stored", e);
    }
  }

  /** The target of the {@code enqueue} key. */
  final void enqueue(Row row) {}

  /** Returns a mutable batch whose timestamps increase with {@code ids}. */
  static List<Row> createRows(int... ids) {
    return new ArrayList<>(IntStream.of(ids).mapToObj(Row::new).toList());
  }

  static List<Integer> getIds(Collection<Row> rows) {
    return List.copyOf(rows).stream().map(Row::id).toList();
  }

  final List<Integer> getStoredIds() {
    return getIds(storedRows);
  }

  final RowOrder measureStoredOrder() {
    return RowOrder.of(List.copyOf(storedRows).stream().map(Row::time).toList());
  }

  final void assertStoredOnce(int rowCount) {
    assertThat(getStoredIds()).hasSize(rowCount).doesNotHaveDuplicates();
  }

  /** Asserts that the stored rows are in timestamp order with the agent, and not without it. */
  final void assertOrderedOnlyWithAgent() {
    assertThat(measureStoredOrder().behindMaxCount() == 0)
        .as("timestamp order of %s", getStoredIds())
        .isEqualTo(WITH_AGENT);
  }

  static void awaitCollection(List<? extends WeakReference<?>> references) {
    Polling.await("garbage collection")
        .pollInterval(Duration.ofMillis(500))
        .until(() -> {
          System.gc();
          return references.stream().allMatch(reference -> reference.refersTo(null));
        });
  }

  /** A running action; {@link #join} rethrows its failure. */
  record Task(Thread thread, Future<?> result) {
    void join() throws InterruptedException, ExecutionException {
      result.get();
    }

    /** Waits until the thread is blocked or has terminated. */
    void awaitIdle() {
      Polling.await("an idle thread").until(() -> thread.getState() != Thread.State.RUNNABLE);
    }
  }

  static Task startThread(Action action) {
    return startThread(Thread.ofPlatform().daemon(), action);
  }

  static Task startThread(Thread.Builder builder, Action action) {
    FutureTask<Void> result =
        new FutureTask<>(() -> {
          action.run();
          return null;
        });
    return new Task(builder.start(result), result);
  }

  static void joinAll(List<Task> tasks) throws InterruptedException, ExecutionException {
    for (Task task : tasks) {
      task.join();
    }
  }

  static void runConcurrently(int threadCount, IndexedAction action)
      throws InterruptedException, ExecutionException {
    joinAll(
        IntStream.range(0, threadCount)
            .mapToObj(index -> startThread(() -> action.run(index)))
            .toList());
  }
}
