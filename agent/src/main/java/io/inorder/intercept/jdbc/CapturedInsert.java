package io.inorder.intercept.jdbc;

import io.inorder.intercept.jdbc.dialect.Dialect;
import io.inorder.intercept.jdbc.dialect.Parameter;
import io.inorder.intercept.jdbc.dialect.PreparedRow;
import io.inorder.intercept.jdbc.sql.ParsedSql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;

/**
 * One execution of an insert that the server has not seen.
 *
 * @param entries what the application executed; all have the same SQL
 * @param rows in the application's order, parallel to {@code keys}
 * @param byteCount reserved in the {@link CaptureBudget}
 */
record CapturedInsert(
    Route route,
    ShapeState shape,
    List<BoundSql> entries,
    boolean isBatch,
    List<PreparedRow> rows,
    RowKeys keys,
    long byteCount) {

  CapturedInsert {
    shape.getFlushHistory().onCaptured();
  }

  static RowKeys concatenateKeys(List<CapturedInsert> inserts) {
    return inserts.size() == 1
        ? inserts.getFirst().keys
        : RowKeys.concatenate(inserts.stream().map(CapturedInsert::keys).toList());
  }

  ParsedSql getSql() {
    return entries.getFirst().sql();
  }

  void releaseBudget() {
    CaptureBudget.release(byteCount);
    shape.getFlushHistory().onCaptureEnded();
  }

  /** Repeats the application's own execution, with the same effects and errors. */
  void replay(Dialect dialect, Connection connection) throws SQLException {
    try (PreparedStatement statement =
        connection.prepareStatement(entries.getFirst().sql().text())) {
      for (BoundSql entry : entries) {
        int index = 1;
        for (Parameter parameter : entry.parameters()) {
          dialect.bindParameter(statement, index++, Objects.requireNonNull(parameter));
        }
        if (isBatch) {
          statement.addBatch();
        }
      }
      if (isBatch) {
        statement.executeBatch();
      } else {
        statement.executeUpdate();
      }
    }
  }
}
