package io.inorder.intercept.method.eligibility;

import io.inorder.instrument.ProbeListener;
import io.inorder.passthrough.PassThroughCause;
import io.inorder.passthrough.PassThroughReason;
import io.inorder.record.ObjectGraph;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture.AsynchronousCompletionTask;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * Observes one real call on the caller's thread to determine whether such calls can be made later
 * on another thread. It observes only the code path of that call.
 */
public final class Probe implements ProbeListener {
  private static final int MAX_VISITED_OBJECTS = 5000;

  private final Set<Object> recordSet = ObjectGraph.newIdentitySet();
  private final IdentityHashMap<Object, ThreadLocalReadSite> readSites = new IdentityHashMap<>();
  private final Set<Connection> usedConnections = ObjectGraph.newIdentitySet();
  private final Set<String> ignoredReaders;
  private boolean hasUnexecutedBatch;
  private boolean hasUncommittedStatement;
  private @Nullable Object task;
  private long waitCountAtSubmit;
  private long parkCount;

  Probe(@Nullable Object[] records, Set<String> ignoredReaders) {
    this.ignoredReaders = ignoredReaders;
    recordSet.addAll(Arrays.asList(records));
  }

  @Override
  public void onContextRead(Object variable) {
    readSites.computeIfAbsent(variable, ThreadLocalReadSite::of);
  }

  @Override
  public void onAddBatch() {
    hasUnexecutedBatch = true;
  }

  @Override
  public void onStatementExecute(Object statement) {
    hasUnexecutedBatch = false;
    try {
      Connection connection = ((Statement) statement).getConnection();
      usedConnections.add(connection);
      hasUncommittedStatement |= !connection.getAutoCommit();
    } catch (SQLException _) {
      // The statement will throw too, and the probe of a failed call is discarded.
    }
  }

  @Override
  public void onCommit(Object connection) {
    hasUncommittedStatement = false;
  }

  @Override
  public void onTaskSubmit(Object submitted) {
    // Prefer the task to the thread that a pool starts for it.
    if ((task == null || !(submitted instanceof Thread)) && referencesRecords(submitted)) {
      task =
          submitted instanceof AsynchronousCompletionTask ? findResultFuture(submitted) : submitted;
      waitCountAtSubmit = getWaitCount();
    }
  }

  private static Object findResultFuture(Object stage) {
    return ObjectGraph.readReferences(stage).stream()
        .filter(Future.class::isInstance)
        .findFirst()
        .orElse(stage);
  }

  private static boolean isCompleted(Object task) {
    return task instanceof Future<?> future
        ? future.isDone()
        : task instanceof Thread thread && !thread.isAlive();
  }

  /**
   * Returns a cause if another thread still has the records. Call right after the writer returns.
   */
  public @Nullable PassThroughCause checkAsyncSubmission() {
    if (task != null && getWaitCount() == waitCountAtSubmit && !isCompleted(task)) {
      return PassThroughReason.ASYNCHRONOUS.withDetail(
          "the writer returns while another thread still has its records");
    }
    return null;
  }

  /**
   * Returns a cause if the writer did not commit. Registers the state that later calls must check.
   */
  @Nullable PassThroughCause evaluate(
      ThreadLocalDetector threadLocalDetector,
      ThreadLocalPropagator propagator,
      TransactionDetector transactionDetector) {
    // A closed connection is a pool's wrapper, and other code may borrow the connection it wraps.
    if (usedConnections.stream().noneMatch(TransactionDetector::isClosed)) {
      usedConnections.forEach(connection ->
          transactionDetector.watch(connection, !TransactionDetector.isInTransaction(connection)));
    }
    if (hasUnexecutedBatch) {
      return PassThroughReason.SESSION.withDetail(
          "the writer calls addBatch without executing the batch");
    }
    if (hasUncommittedStatement) {
      return PassThroughReason.SESSION.withDetail(
          "the writer executes statements without committing them");
    }
    readSites.forEach((variable, readSite) -> {
      if (!propagator.contains(variable) && !readSite.matchesAny(ignoredReaders)) {
        threadLocalDetector.watch(variable, readSite.toCause());
      }
    });
    return null;
  }

  private boolean referencesRecords(Object submitted) {
    List<Object> reachable = new ArrayList<>();
    ObjectGraph.traverseBreadthFirst(
        List.of(submitted),
        Integer.MAX_VALUE,
        MAX_VISITED_OBJECTS,
        node -> {
          reachable.add(node.value());
          return getChildren(node.value());
        });
    return reachable.stream().anyMatch(recordSet::contains);
  }

  private static List<@Nullable Object> getChildren(Object value) {
    if (value instanceof Object[] array) {
      return Arrays.asList(Arrays.copyOf(array, Math.min(array.length, 4), Object[].class));
    }
    return ObjectGraph.isScalar(value)
            || value instanceof ClassLoader
            || value instanceof ThreadGroup
        ? List.of()
        : ObjectGraph.readReferences(value);
  }

  @Override
  public void onPark() {
    parkCount++;
  }

  /** {@code ThreadMXBean} omits virtual threads. */
  private long getWaitCount() {
    ThreadInfo info =
        ManagementFactory.getThreadMXBean().getThreadInfo(Thread.currentThread().threadId());
    return info == null ? parkCount : info.getWaitedCount();
  }
}
