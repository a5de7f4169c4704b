package io.inorder.intercept.jdbc;

import io.inorder.delivery.Invocation;
import io.inorder.delivery.synchronous.MergeableCall;
import io.inorder.intercept.jdbc.deferred.DeferredConnection;
import io.inorder.intercept.jdbc.dialect.Dialect;
import io.inorder.intercept.jdbc.dialect.PreparedRow;
import io.inorder.intercept.jdbc.dialect.Session;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A transaction of captured inserts, at its commit. Its rows are written in bulk, by its own thread
 * or by a group's leader. If that certainly stored nothing, the application's statements execute
 * for real, so that every error is the driver's own.
 */
final class CapturedCall extends RowsCall implements MergeableCall {
  /** The outcome of a call whose rows were not stored. It never reaches the application. */
  @SuppressWarnings("StaticAssignmentOfThrowable") // It has no stack trace.
  static final Throwable NOT_WRITTEN = new NotWrittenException();

  /** What {@link #deliver} returns if the rows were written in bulk. */
  static final Object WRITTEN_IN_BULK = new Object();

  private final Dialect dialect;
  private final Connection connection;
  private final boolean autoCommit;
  private final List<CapturedInsert> inserts;
  private final Invocation realExecution;

  /** In the application's order, parallel to {@link #inputKeys}. */
  private final List<PreparedRow> inputRows;

  private final RowKeys inputKeys;

  /** Indexes into {@link #inputRows} in write order; null if the two are the same. */
  private final int @Nullable [] sortedIndexes;

  private volatile @Nullable Throwable failure = NOT_WRITTEN;

  /** {@code realExecution} executes the inserts as the application would have, and commits. */
  CapturedCall(
      Dialect dialect,
      Connection connection,
      boolean autoCommit,
      List<CapturedInsert> inserts,
      Invocation realExecution) {
    Route route = inserts.getFirst().route();
    RowKeys keys = CapturedInsert.concatenateKeys(inserts);
    int[] indexes = keys.findSortedIndexes();
    super(
        route.streamKey(),
        indexes == null ? keys : keys.selectRows(indexes),
        route.getInputTimestamps(keys));
    this.dialect = dialect;
    this.connection = connection;
    this.autoCommit = autoCommit;
    this.inserts = inserts;
    this.realExecution = realExecution;
    this.inputKeys = keys;
    this.sortedIndexes = indexes;
    this.inputRows =
        inserts.size() == 1
            ? inserts.getFirst().rows()
            : inserts.stream().flatMap(insert -> insert.rows().stream()).toList();
  }

  /** Returns {@link #WRITTEN_IN_BULK}, or the result of the real execution. */
  @SuppressWarnings("ReferenceEquality") // Both are sentinels.
  @Nullable Object deliver(GeneratedKeyGuard keyGuard, DeferredConnection deferral)
      throws Throwable {
    CapturedInsert first = inserts.getFirst();
    Route route = first.route();
    Session session = first.shape().getSession();
    boolean canDefer = deferral.canDefer(route.pipelineName(), session, first.shape().shape);
    if (inputRows.size() == 1
        && first.shape().mayHaveKeyRead()
        // A real execution would overtake deferred rows, and a batch is not followed by a read of
        // its key.
        && !(canDefer && (first.isBatch() || deferral.hasDeferredShape()))) {
      awaitDeferredRows(deferral);
      return route
          .acquireTurn(inputKeys, /* inTransaction= */ false)
          .invokeAndRelease(realExecution);
    }
    try {
      Object result =
          canDefer
              ? deferral.deliverRows(
                  route.pipelineName(),
                  session,
                  inputRows,
                  inputKeys.timestamps(),
                  WRITTEN_IN_BULK,
                  this::invoke)
              : DeferredConnection.NOT_DEFERRED;
      if (result == DeferredConnection.NOT_DEFERRED) {
        awaitDeferredRows(deferral);
        result = route.delivery().deliver(this);
      }
      if (result == WRITTEN_IN_BULK) {
        inserts.forEach(insert -> keyGuard.onWrittenInBulk(insert.shape()));
      }
      return result;
    } catch (NotWrittenException _) {
      RowsCall retry = new RowsCall(getStreamKey(), inputKeys, Route.NO_TIMESTAMPS);
      return route.delivery().acquire(retry, null).invokeAndRelease(realExecution);
    }
  }

  private void awaitDeferredRows(DeferredConnection deferral) throws SQLException {
    if (deferral.getBarrier().isActive()) {
      deferral
          .getBarrier()
          .beforeStatement(connection, inserts.getFirst().getSql(), /* inTransaction= */ false);
    }
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // NOT_WRITTEN is a sentinel.
  public @Nullable Object invoke() throws Throwable {
    boolean needsBulkWrite =
        sortedIndexes != null
            || (inputRows.size() > 1 && !inserts.getLast().shape().mayHaveKeyRead());
    if (needsBulkWrite && !isCancelled()) {
      writeGroup(List.of(this));
    }
    return failure == NOT_WRITTEN ? realExecution.invoke() : getOutcome();
  }

  @Override
  public Object getMergeKey() {
    return inserts.getFirst().shape().getSessionKey();
  }

  @Override
  public void writeGroup(List<MergeableCall> calls) {
    List<CapturedCall> group = new ArrayList<>(calls.size());
    calls.forEach(call -> group.add((CapturedCall) call));
    new GroupWriter(dialect, connection, autoCommit).writeGroup(this, group);
  }

  @Override
  public Object getOutcome() throws Throwable {
    Throwable thrown = failure;
    if (thrown != null) {
      throw thrown;
    }
    return WRITTEN_IN_BULK;
  }

  /** Null means that the rows are committed. */
  void setFailure(@Nullable Throwable failure) {
    this.failure = failure;
  }

  /** Returns the rows in the order of {@link #getKeys}. */
  List<PreparedRow> getSortedRows() {
    return sortedIndexes == null ? inputRows : selectRows(inputRows, sortedIndexes);
  }

  static List<PreparedRow> selectRows(List<PreparedRow> rows, int[] indexes) {
    List<PreparedRow> selected = new ArrayList<>(indexes.length);
    for (int index : indexes) {
      selected.add(rows.get(index));
    }
    return selected;
  }

  /** Makes the next insert read the catalog again. */
  void invalidateShapes() {
    inserts.forEach(insert -> insert.shape().invalidate());
  }

  private static final class NotWrittenException extends Exception {
    private static final long serialVersionUID = 1;

    NotWrittenException() {
      super(null, null, /* enableSuppression= */ false, /* writableStackTrace= */ false);
    }
  }
}
