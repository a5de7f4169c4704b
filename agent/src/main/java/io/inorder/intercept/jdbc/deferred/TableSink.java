package io.inorder.intercept.jdbc.deferred;

import static java.util.Objects.requireNonNull;

import io.inorder.delivery.StreamKey;
import io.inorder.delivery.deferred.buffer.BatchSink;
import io.inorder.delivery.deferred.buffer.CommitTracker;
import io.inorder.delivery.deferred.buffer.WriteFailure;
import io.inorder.delivery.deferred.journal.SerializedValues;
import io.inorder.intercept.jdbc.dialect.Shape;
import io.inorder.intercept.jdbc.dialect.ValuesWriter;
import io.inorder.intercept.jdbc.sql.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes the batches of one table, each in one transaction of the agent's. Before it repeats a
 * batch whose commit was not confirmed, it asks the database for the outcome. Thread-safe.
 */
final class TableSink implements BatchSink {
  private static final Logger log = LoggerFactory.getLogger("inorder");
  private static final long NOT_REFUSED = Long.MIN_VALUE;

  /** Below the timeout of a statement that waits for the rows. */
  private static final long REFUSAL_TIMEOUT_NANOS = 20_000_000_000L;

  final TableAddress address;
  final StreamKey streamKey;
  final TableName tableName;
  final @Nullable TableName lateTableName;
  final TableDependencies dependencies;
  final DeferralSuspension suspension;
  final Set<String> deferredColumnLists = ConcurrentHashMap.newKeySet();
  private final SerializedValues context;
  private final AtomicLong refusedSinceNanos = new AtomicLong(NOT_REFUSED);

  TableSink(
      String pipelineName,
      TableAddress address,
      TableName tableName,
      @Nullable TableName lateTableName,
      ConnectionPool pool) {
    this.address = address;
    this.streamKey = address.createStreamKey();
    this.context = address.encode();
    this.tableName = tableName;
    this.lateTableName = lateTableName;
    this.dependencies = pool.dependencies;
    this.suspension = new DeferralSuspension(pipelineName, tableName.sql());
  }

  @Override
  public @Nullable WriteFailure write(
      @Nullable Object[] records, boolean late, CommitTracker commits) {
    List<BufferedRow> rows = BufferedRow.castAll(records);
    ConnectionPool pool = rows.getFirst().layout().pool();
    var attempt = new Attempt(pool, rows, late ? lateTableName : null, commits);
    try {
      String previousId = commits.getPreviousTransactionId();
      Backend.Outcome outcome =
          previousId == null ? Backend.Outcome.ABORTED : pool.backend.readOutcome(pool, previousId);
      if (outcome == Backend.Outcome.IN_PROGRESS) {
        return createFailure(
            "an interrupted commit is still in progress", WriteFailure.Kind.UNAVAILABLE);
      } else if (outcome != Backend.Outcome.COMMITTED) {
        attempt.writeRows(/* mayBeStored= */ outcome == Backend.Outcome.UNKNOWN);
      }
      refusedSinceNanos.set(NOT_REFUSED);
      return null;
    } catch (SQLException failure) {
      String cause = SqlFailures.describe(failure);
      WriteFailure.Kind kind =
          attempt.isInserting ? SqlFailures.classify(failure) : WriteFailure.Kind.UNAVAILABLE;
      if (kind == WriteFailure.Kind.UNKNOWN) {
        return createRefusal(
            cause, SqlFailures.isTableInaccessible(failure) ? WriteFailure.Kind.UNAVAILABLE : kind);
      }
      refusedSinceNanos.set(NOT_REFUSED);
      return createFailure(cause, kind);
    } catch (RuntimeException | Error failure) {
      String cause = failure.getClass().getName();
      return attempt.isInserting && failure instanceof RuntimeException
          ? createRefusal(cause, WriteFailure.Kind.UNKNOWN)
          : createFailure(cause, WriteFailure.Kind.UNAVAILABLE);
    }
  }

  /**
   * An available database has failed the batch. If that persists, the batch must not block readers
   * for good.
   */
  private WriteFailure createRefusal(String cause, WriteFailure.Kind kind) {
    long nowNanos = System.nanoTime();
    refusedSinceNanos.compareAndSet(NOT_REFUSED, nowNanos);
    long sinceNanos = refusedSinceNanos.get();
    WriteFailure failure = createFailure(cause, kind);
    return sinceNanos != NOT_REFUSED && nowNanos - sinceNanos >= REFUSAL_TIMEOUT_NANOS
        ? new WriteFailure(failure.cause(), /* retryable= */ false)
        : failure;
  }

  private WriteFailure createFailure(String cause, WriteFailure.Kind kind) {
    return new WriteFailure(
        "the insert into " + tableName.sql() + " failed (" + cause + ")",
        /* retryable= */ true,
        kind);
  }

  private final class Attempt {
    private final ConnectionPool pool;
    private final List<BufferedRow> rows;
    private final @Nullable TableName otherTable;
    private final CommitTracker commits;

    /** Only a failure in this state can be caused by a row. */
    private boolean isInserting;

    Attempt(
        ConnectionPool pool,
        List<BufferedRow> rows,
        @Nullable TableName otherTable,
        CommitTracker commits) {
      this.pool = pool;
      this.rows = rows;
      this.otherTable = otherTable;
      this.commits = commits;
    }

    void writeRows(boolean mayBeStored) throws SQLException {
      if (mayBeStored) {
        log.warn(
            "The outcome of a commit of {} rows into {} is unknown; they are inserted again, unless a unique key shows them to be stored",
            rows.size(),
            tableName.sql());
      }
      boolean isEncoded =
          otherTable == null && rows.stream().anyMatch(row -> row.encoded() != null);
      try {
        commitRows(connection -> insertRuns(connection, isEncoded));
      } catch (SQLException failure) {
        if (!isInserting || SqlFailures.classify(failure) == WriteFailure.Kind.UNAVAILABLE) {
          throw failure;
        } else if (mayBeStored && pool.backend.isRecoverableDuplicate(failure)) {
          commitRows(this::insertMissingRows);
        } else if (isEncoded) {
          // The bulk format depends on the column types, which may have changed.
          commitRows(connection -> insertRuns(connection, /* usesEncoding= */ false));
        } else {
          throw failure;
        }
      }
    }

    private void commitRows(ConnectionPool.Task<?> inserter) throws SQLException {
      isInserting = false;
      pool.runTransaction(connection -> {
        String transactionId = pool.backend.beginTransaction(connection, pool);
        isInserting = true;
        inserter.run(connection);
        isInserting = false;
        commits.recordTransactionId(transactionId);
        return transactionId;
      });
    }

    /** Sends each run of rows of one shape in the bulk format, if they all have one. */
    private int insertRuns(Connection connection, boolean usesEncoding) throws SQLException {
      for (int start = 0, end; start < rows.size(); start = end) {
        Shape shape = rows.get(start).layout().shape();
        List<byte[]> encoded = new ArrayList<>();
        for (end = start;
            end < rows.size() && Objects.equals(rows.get(end).layout().shape(), shape);
            end++) {
          byte[] bytes = rows.get(end).encoded();
          if (usesEncoding && bytes != null) {
            encoded.add(bytes);
          }
        }
        if (encoded.size() == end - start && pool.dialect.prefersEncoding(encoded.size())) {
          pool.dialect.writeEncodedRows(connection, shape, encoded, /* limitsLockWait= */ false);
        } else {
          bindRows(connection, rows.subList(start, end));
        }
      }
      return rows.size();
    }

    /**
     * These rows had no duplicate key before their first commit, so a duplicate now is the row
     * itself.
     */
    private int insertMissingRows(Connection connection) throws SQLException {
      int insertedCount = 0;
      for (BufferedRow row : rows) {
        try {
          bindRows(connection, List.of(row));
          insertedCount++;
        } catch (SQLException failure) {
          if (!pool.backend.isRecoverableDuplicate(failure)) {
            throw failure;
          }
        }
      }
      return insertedCount;
    }

    /** {@code run} has one shape. */
    private void bindRows(Connection connection, List<BufferedRow> run) throws SQLException {
      Shape own = run.getFirst().layout().shape();
      Shape shape =
          otherTable == null ? own : RowLayout.createUnresolvedShape(otherTable, own.columnNames());
      ValuesWriter.insertRows(
          pool.dialect,
          connection,
          shape,
          run.stream().map(BufferedRow::decodeRow).toList(),
          /* limitsLockWait= */ false);
    }
  }

  /** Rows of different sessions need different connections. */
  @Override
  public int countFitting(@Nullable Object[] records) {
    ConnectionPool pool = getPool(records[0]);
    int count = 1;
    while (count < records.length && getPool(records[count]).equals(pool)) {
      count++;
    }
    return count;
  }

  private static ConnectionPool getPool(@Nullable Object record) {
    return ((BufferedRow) requireNonNull(record)).layout().pool();
  }

  @Override
  public SerializedValues encode(@Nullable Object[] records) {
    return new SerializedValues(RowCodec.concatenateRows(BufferedRow.castAll(records)));
  }

  @Override
  public SerializedValues getContext() {
    return context;
  }

  @Override
  public Object getOwner() {
    return this;
  }

  @Override
  public boolean hasLateTarget() {
    return lateTableName != null;
  }
}
