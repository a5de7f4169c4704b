package io.inorder.intercept.jdbc.dialect;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.StringJoiner;

/** Writes rows with multi-row {@code INSERT} statements. Every value is bound. */
public final class ValuesWriter {
  private static final int MAX_ROW_COUNT = 512;
  private static final int MAX_PARAMETER_COUNT = 30_000;

  /** Below the smallest default of MySQL's {@code max_allowed_packet}. */
  private static final int MAX_STATEMENT_BYTES = 1 << 20;

  /** Larger statements have a power of two rows, which bounds the number of distinct SQL texts. */
  private static final int MAX_EXACT_ROW_COUNT = 32;

  private ValuesWriter() {}

  /** Returns false if a statement had a warning, or did not store all of its rows. */
  public static boolean insertRows(
      Dialect dialect,
      Connection connection,
      Shape shape,
      List<PreparedRow> rows,
      boolean limitsLockWait)
      throws SQLException {
    boolean isClean = true;
    for (int start = 0; start < rows.size(); ) {
      List<PreparedRow> chunk = rows.subList(start, start + chooseRowCount(rows, start));
      StringJoiner sql = new StringJoiner(",", "INSERT INTO " + shape.target() + " VALUES ", "");
      chunk.forEach(row -> sql.add(row.row().template().sql()));
      try (PreparedStatement statement =
          dialect.prepareWrite(connection, sql.toString(), limitsLockWait)) {
        int index = 1;
        for (PreparedRow row : chunk) {
          index = dialect.bindRow(statement, index, row.row());
        }
        statement.execute();
        if (statement.getUpdateCount() == 0) {
          statement.getMoreResults();
        }
        int count = statement.getUpdateCount();
        isClean &= count == chunk.size() && statement.getWarnings() == null;
      }
      start += chunk.size();
    }
    return isClean;
  }

  private static int chooseRowCount(List<PreparedRow> rows, int start) {
    int count = 0;
    long parameterCount = 0;
    long byteCount = 0;
    for (PreparedRow row : rows.subList(start, Math.min(rows.size(), start + MAX_ROW_COUNT))) {
      parameterCount += row.row().parameters().length;
      byteCount += row.row().estimateBytes();
      if (count > 0 && (parameterCount > MAX_PARAMETER_COUNT || byteCount > MAX_STATEMENT_BYTES)) {
        break;
      }
      count++;
    }
    return count <= MAX_EXACT_ROW_COUNT ? count : Integer.highestOneBit(count);
  }
}
