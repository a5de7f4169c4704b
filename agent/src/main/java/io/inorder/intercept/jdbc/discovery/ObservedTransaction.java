package io.inorder.intercept.jdbc.discovery;

import io.inorder.metrics.ObservedInsert;
import io.inorder.metrics.ObservedInsert.Obstacle;
import java.util.concurrent.atomic.AtomicLong;

/** A transaction with a sampled insert. It counts as committed until it fails. Thread-safe. */
final class ObservedTransaction {
  private static final AtomicLong NEXT_ID = new AtomicLong();

  /** The table of its first insert. */
  final TableSampler table;

  private final long id = NEXT_ID.getAndIncrement();
  private final long threadId = Thread.currentThread().threadId();
  private final int streamId;
  private long endNanos;
  private long busyNanos;
  private Obstacle obstacle = Obstacle.NONE;
  private volatile boolean rolledBack;

  ObservedTransaction(TableSampler table, int streamId) {
    this.table = table;
    this.streamId = streamId;
  }

  /** Retains the first obstacle. */
  synchronized void addObstacle(Obstacle added) {
    obstacle = obstacle == Obstacle.NONE ? added : obstacle;
  }

  synchronized void addDriverCall(long callStartNanos, long callEndNanos) {
    endNanos = callEndNanos;
    busyNanos += callEndNanos - callStartNanos;
  }

  void markRolledBack() {
    rolledBack = true;
  }

  boolean isRolledBack() {
    return rolledBack;
  }

  synchronized ObservedInsert.Transaction takeSnapshot() {
    return new ObservedInsert.Transaction(id, streamId, threadId, endNanos, busyNanos, obstacle);
  }
}
