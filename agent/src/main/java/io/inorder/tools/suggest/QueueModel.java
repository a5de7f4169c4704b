package io.inorder.tools.suggest;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Reconstructs the FIFO queue from which the observed threads are assumed to take their rows. A
 * thread cannot take a row before the previous one that it took, so a row's position in the queue
 * is the maximum timestamp that its thread has had so far. Disorder within a thread thus stays in
 * the queue, and disorder between threads does not.
 */
final class QueueModel {
  /** One observed transaction, as work to repeat. */
  static final class Task {
    final TracedCall call;

    /** The index in {@link QueueModel#rows} of its last row. */
    int lastRowIndex;

    /** From having its last row and being idle to calling the driver. */
    long processingNanos;

    private Task(TracedCall call) {
      this.call = call;
    }
  }

  record Row(long timestamp, long position, Task task) {}

  /** In queue order. */
  final List<Row> rows = new ArrayList<>();

  /** The shortest observed time from a row's position to the driver; large for historical rows. */
  private long clockOffsetNanos = Long.MAX_VALUE;

  /** A timestamp more than {@code maxWindowNanos} ahead of the clock does not move the position. */
  QueueModel(List<TracedCall> calls, long maxWindowNanos) {
    Map<Long, Long> positionByThread = new HashMap<>();
    List<Task> tasks = calls.stream().map(Task::new).toList();
    for (Task task : tasks) {
      TracedCall call = task.call;
      long position = positionByThread.getOrDefault(call.threadId(), 0L);
      for (long timestamp : call.timestamps()) {
        if (timestamp <= call.arrivalNanos() + maxWindowNanos) {
          position = Math.max(position, timestamp);
        }
        rows.add(new Row(timestamp, position, task));
      }
      positionByThread.put(call.threadId(), position);
      clockOffsetNanos = Math.min(clockOffsetNanos, call.arrivalNanos() - position);
    }
    rows.sort(Comparator.comparingLong(Row::position));
    for (int i = 0; i < rows.size(); i++) {
      rows.get(i).task.lastRowIndex = i;
    }
    Map<Long, Long> idleSinceByThread = new HashMap<>();
    for (Task task : tasks) {
      TracedCall call = task.call;
      long readyNanos =
          Math.max(
              getEnqueueNanos(task.lastRowIndex),
              idleSinceByThread.getOrDefault(call.threadId(), Long.MIN_VALUE));
      task.processingNanos = Math.max(0, call.arrivalNanos() - readyNanos);
      idleSinceByThread.put(call.threadId(), call.endNanos());
    }
  }

  long getEnqueueNanos(int rowIndex) {
    return rows.get(rowIndex).position + clockOffsetNanos;
  }
}
