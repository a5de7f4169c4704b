package io.inorder.intercept.jdbc;

import io.inorder.intercept.jdbc.dialect.Dialect;
import io.inorder.intercept.jdbc.dialect.PreparedRow;
import io.inorder.jvm.BestEffort;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Writes the rows of several calls in one transaction, on the leader's connection.
 *
 * <p>The transaction is always explicit, so that a failure before the commit has certainly stored
 * nothing. Those calls keep the outcome {@link CapturedCall#NOT_WRITTEN}. If the commit itself
 * fails, its outcome is unknown: every call gets that exception, and none is repeated.
 */
final class GroupWriter {
  /** The SQLSTATE classes of data exceptions and constraint violations. */
  private static final Set<String> ROW_ERROR_CLASSES = Set.of("22", "23", "44");

  private static final int MYSQL_CHECK_VIOLATION = 3819;

  private final Dialect dialect;
  private final Connection connection;
  private final boolean autoCommit;

  GroupWriter(Dialect dialect, Connection connection, boolean autoCommit) {
    this.dialect = dialect;
    this.connection = connection;
    this.autoCommit = autoCommit;
  }

  /** Stores the outcome of each of {@code calls}. Does not throw. */
  void writeGroup(CapturedCall leader, List<CapturedCall> calls) {
    // An interrupt closes a virtual thread's socket, and H2's file.
    boolean interrupted = Thread.interrupted();
    try {
      try {
        // Under auto-commit the caller's statement is executing, and only the driver's can be
        // cancelled.
        commitCalls(calls, /* limitsLockWait= */ calls.size() > 1 || autoCommit);
      } catch (SQLException failure) {
        leader.invalidateShapes();
        if (calls.size() == 1 || !isRowError(failure)) {
          throw failure;
        }
        rollBack();
        commitCalls(findValidCalls(calls), /* limitsLockWait= */ true);
      }
    } catch (SQLException | RuntimeException | Error failure) {
      if (!(failure instanceof SQLException)) {
        BestEffort.logFailure("write a group of inserts", failure);
      }
      if (!recoverConnection() && failure instanceof SQLException) {
        // Its real execution would only report that the connection is closed.
        leader.setFailure(failure);
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private static boolean isRowError(SQLException failure) {
    String state = failure.getSQLState();
    if (state == null) {
      return !(failure instanceof SQLTimeoutException);
    }
    return (state.length() == 5 && ROW_ERROR_CLASSES.contains(state.substring(0, 2)))
        || failure.getErrorCode() == MYSQL_CHECK_VIOLATION;
  }

  /** Throws only if nothing is stored, and then leaves the transaction open. */
  private void commitCalls(List<CapturedCall> calls, boolean limitsLockWait) throws SQLException {
    if (calls.isEmpty()) {
      return;
    }
    List<PreparedRow> rows = mergeRows(calls);
    begin();
    // One caller's lock wait must not delay the others, one of which may hold that lock.
    dialect.writeRows(connection, rows, limitsLockWait);
    Throwable commitFailure = null;
    try {
      if (autoCommit) {
        dialect.endTransaction(connection, /* commit= */ true);
      } else {
        connection.commit();
      }
    } catch (SQLException | RuntimeException | Error failure) {
      commitFailure = failure;
    }
    for (CapturedCall call : calls) {
      call.setFailure(commitFailure);
    }
    if (commitFailure != null) {
      recoverConnection();
    }
  }

  private static List<PreparedRow> mergeRows(List<CapturedCall> calls) {
    if (calls.size() == 1) {
      return calls.getFirst().getSortedRows();
    }
    List<PreparedRow> rows = new ArrayList<>();
    List<RowKeys> keys = new ArrayList<>(calls.size());
    for (CapturedCall call : calls) {
      rows.addAll(call.getSortedRows());
      keys.add(call.getKeys());
    }
    int[] indexes = RowKeys.concatenate(keys).findSortedIndexes();
    return indexes == null ? rows : CapturedCall.selectRows(rows, indexes);
  }

  /** Tries each call in a transaction that is rolled back. */
  private List<CapturedCall> findValidCalls(List<CapturedCall> calls) throws SQLException {
    List<CapturedCall> valid = new ArrayList<>();
    begin();
    for (CapturedCall call : calls) {
      Dialect.executeCommand(connection, "SAVEPOINT inorder_call");
      try {
        dialect.writeRows(connection, call.getSortedRows(), /* limitsLockWait= */ true);
        valid.add(call);
      } catch (SQLException failure) {
        if (!isRowError(failure)) {
          throw failure;
        }
        Dialect.executeCommand(connection, "ROLLBACK TO SAVEPOINT inorder_call");
      }
    }
    rollBack();
    return valid;
  }

  private void begin() throws SQLException {
    if (autoCommit) {
      dialect.beginTransaction(connection);
    }
  }

  private void rollBack() throws SQLException {
    if (autoCommit) {
      dialect.endTransaction(connection, /* commit= */ false);
    } else {
      connection.rollback();
    }
  }

  /** Rolls back, or else closes the connection, so that nothing can commit the group's rows. */
  private boolean recoverConnection() {
    try {
      rollBack();
      return true;
    } catch (SQLException | RuntimeException | Error _) {
      BestEffort.run("close a broken connection", connection::close);
      return false;
    }
  }
}
