package io.inorder.it.synchronous;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writers that depend on more of their batch argument than its elements. */
class BatchArgumentsIT extends AbstractScenarioTest {
  static final class WriterRemovesWrittenRows extends Scenario {
    void write(List<Row> rows) {
      rows.removeIf(row -> row.id() % 2 == 0 && storedRows.add(row));
    }

    @Override
    void run() {
      List<Row> batch = createRows(4, 3, 2, 1);
      write(batch);
      assertThat(getIds(batch)).containsExactly(3, 1);
    }
  }

  static final class WriterReplacesElements extends Scenario {
    void write(List<Row> rows) {
      rows.replaceAll(row -> new Row(row.id(), "saved"));
    }

    @Override
    void run() {
      List<Row> batch = createRows(3, 1, 2);
      write(batch);
      assertThat(batch)
          .containsExactly(new Row(3, "saved"), new Row(1, "saved"), new Row(2, "saved"));
    }
  }

  static final class WriterPollsQueueUntilFailure extends Scenario {
    void write(Queue<Row> rows) throws IOException {
      storedRows.add(rows.remove());
      throw new IOException("connection reset");
    }

    @Override
    void run() {
      Queue<Row> queue = new ArrayDeque<>(createRows(3, 1, 2));
      assertThatThrownBy(() -> write(queue)).hasMessage("connection reset");
      storedRows.addAll(queue);
      assertThat(getStoredIds()).containsExactlyInAnyOrder(1, 2, 3);
    }
  }

  @PipelineSettings(unsupportedShape = true)
  static final class ArrayWithOffsetAndLength extends Scenario {
    void write(Row[] buffer, int offset, int length) {
      storedRows.addAll(Arrays.asList(buffer).subList(offset, offset + length));
    }

    @Override
    void run() {
      write(createRows(9, 6, 5, 1).toArray(Row[]::new), 1, 2);
      assertThat(getStoredIds()).containsExactlyInAnyOrder(5, 6);
    }
  }

  static final class ListWithIndexRange extends Scenario {
    void write(List<Row> rows, int fromIndex, int toIndex) {
      storedRows.addAll(rows.subList(fromIndex, toIndex));
    }

    @Override
    void run() {
      write(createRows(9, 6, 5, 1), 0, 2);
      assertThat(getStoredIds()).containsExactlyInAnyOrder(9, 6);
    }
  }

  /** The writer changes its batch after the call has returned. */
  static final class AsynchronousWriterClearsBatch extends Scenario {
    private final CompletableFuture<Void> connected = new CompletableFuture<>();

    CompletableFuture<Void> write(List<Row> rows) {
      return connected.thenRun(() -> {
        storedRows.addAll(rows);
        rows.clear();
      });
    }

    @Override
    void run() {
      List<Row> buffer = createRows(2, 1);
      CompletableFuture<Void> result = write(buffer);
      connected.complete(null);
      result.join();
      assertThat(buffer).as("rows that the caller would write again").isEmpty();
    }
  }

  static final class ParallelLabelList extends Scenario {
    void write(List<Row> rows, List<String> labels) {
      IntStream.range(0, rows.size())
          .forEach(index -> storedRows.add(new Row(rows.get(index).id(), labels.get(index))));
    }

    @Override
    void run() {
      write(createRows(2, 1), List.of("two", "one"));
      assertThat(storedRows).containsExactlyInAnyOrder(new Row(1, "one"), new Row(2, "two"));
    }
  }

  static final class DowncastToListSubclass extends Scenario {
    @SuppressWarnings("serial")
    static final class TableBatch extends ArrayList<Row> {
      String table = "default";
    }

    void write(List<Row> rows) {
      String table = rows instanceof TableBatch batch ? batch.table : "default";
      rows.forEach(row -> storedRows.add(new Row(row.id(), table)));
    }

    @Override
    void run() {
      TableBatch batch = new TableBatch();
      batch.table = "audit";
      batch.addAll(createRows(2, 1));
      write(batch);
      assertThat(storedRows).map(Row::label).containsExactly("audit", "audit");
    }
  }

  static final class SingleUseIterable extends Scenario {
    void write(Iterable<Row> rows) {
      rows.forEach(storedRows::add);
    }

    @Override
    void run() {
      write(createRows(1));
      Iterator<Row> iterator = createRows(3, 2).iterator();
      write(() -> iterator);
      assertThat(getStoredIds()).containsExactlyInAnyOrder(1, 2, 3);
    }
  }

  /** Equal rows are distinct elements of an identity set. */
  @PipelineSettings(unsupportedShape = true)
  static final class IdentitySet extends Scenario {
    void write(Set<Row> rows) {
      storedRows.addAll(rows);
    }

    @Override
    void run() {
      Set<Row> batch = Collections.newSetFromMap(new IdentityHashMap<>());
      batch.addAll(createRows(IntStream.range(0, 40).map(index -> index / 2).toArray()));
      write(batch);
      assertThat(storedRows).hasSize(40);
    }
  }

  /** The application finds a batch's callback by the identity of the list. */
  static final class BatchAsIdentityKey extends Scenario {
    private final IdentityHashMap<List<Row>, Runnable> callbacks = new IdentityHashMap<>();

    void write(List<Row> rows) {
      callbacks.remove(rows).run();
    }

    @Override
    void run() {
      List<Row> batch = createRows(2, 1);
      callbacks.put(batch, () -> storedRows.addAll(batch));
      write(batch);
      assertStoredOnce(2);
    }
  }

  /** Another thread appends to the queue that the writer drains. */
  @PipelineSettings(unsupportedShape = true)
  static final class ConcurrentlyFilledQueue extends Scenario {
    private static final int ROW_COUNT = 5000;

    void write(Queue<Row> rows) {
      for (Row row = rows.poll(); row != null; row = rows.poll()) {
        storedRows.add(row);
      }
    }

    @Override
    void run() throws Exception {
      Queue<Row> queue = new ConcurrentLinkedQueue<>(createRows(1, 0));
      write(queue);
      Task producer =
          startThread(
              () -> IntStream.range(2, ROW_COUNT).forEach(id -> queue.add(new Row(id ^ 1))));
      while (!producer.result().isDone()) {
        write(queue);
      }
      write(queue);
      assertStoredOnce(ROW_COUNT);
    }
  }

  static final class NullsAndUnreadableTimestamps extends Scenario {
    private final List<Event> received = new ArrayList<>();

    record Event(String text) {
      long getTime() {
        return Long.parseLong(text);
      }
    }

    boolean write(List<Event> events) {
      return events != null && received.addAll(events);
    }

    @Override
    void run() {
      List<Event> batch =
          Arrays.asList(
              new Event("1700000000002"), null, new Event("invalid"), new Event("1700000000001"));
      assertThat(write(null)).isFalse();
      assertThat(write(List.of())).isFalse();
      assertThat(write(batch)).isTrue();
      assertThat(received).containsExactlyInAnyOrderElementsOf(batch);
    }
  }

  /** Neither the receiver, the other arguments nor the records may be compared or printed. */
  @PipelineSettings(writerClass = ThrowingObjectMethods.Opaque.class)
  static final class ThrowingObjectMethods extends Scenario {
    record Opaque(long time, AtomicInteger objectMethodCallCount) {
      int write(Opaque session, List<Opaque> records) {
        return records.size();
      }

      @Override
      public boolean equals(Object other) {
        throw createFailure();
      }

      @Override
      public int hashCode() {
        throw createFailure();
      }

      private IllegalStateException createFailure() {
        objectMethodCallCount.incrementAndGet();
        return new IllegalStateException("lazy proxy is not initialized");
      }
    }

    @Override
    void run() {
      AtomicInteger callCount = new AtomicInteger();
      Opaque older = new Opaque(System.currentTimeMillis() - 10, callCount);
      Opaque newer = new Opaque(System.currentTimeMillis(), callCount);
      assertThat(older.write(newer, List.of(newer, older))).isEqualTo(2);
      assertThat(callCount).hasValue(0);
    }
  }

  @PipelineSettings(enqueue = true, writerClass = NothingRetainedAfterCall.Dao.class)
  static final class NothingRetainedAfterCall extends Scenario {
    static final class Dao {
      void write(Object session, List<Row> rows) {}
    }

    private List<WeakReference<Object>> writeOnce() {
      Dao dao = new Dao();
      Object session = new Object();
      List<Row> rows = createRows(2, 1);
      rows.forEach(this::enqueue);
      dao.write(session, rows);
      return Stream.of(dao, session, rows, rows.getFirst()).map(WeakReference::new).toList();
    }

    @Override
    void run() {
      awaitCollection(writeOnce());
    }
  }
}
