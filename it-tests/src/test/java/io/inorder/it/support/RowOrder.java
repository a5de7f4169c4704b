package io.inorder.it.support;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collection;
import java.util.stream.LongStream;

/** Disorder metrics of a sequence of rows, computed independently of the agent's code. */
public record RowOrder(long rowCount, long adjacentRegressions, long behindMaxCount) {

  /** Measures timestamps given in arrival order. */
  public static RowOrder of(long... timestamps) {
    long regressionCount = 0;
    long behindMaxCount = 0;
    long maximum = Long.MIN_VALUE;
    for (int i = 0; i < timestamps.length; i++) {
      if (i > 0 && timestamps[i] < timestamps[i - 1]) {
        regressionCount++;
      }
      if (timestamps[i] < maximum) {
        behindMaxCount++;
      }
      maximum = Math.max(maximum, timestamps[i]);
    }
    return new RowOrder(timestamps.length, regressionCount, behindMaxCount);
  }

  public static RowOrder of(Collection<Long> timestamps) {
    return of(timestamps.stream().mapToLong(Long::longValue).toArray());
  }

  /** Measures a query for one numeric column in arrival order. */
  public static RowOrder query(String url, String sql) throws SQLException {
    return of(queryColumn(url, sql));
  }

  /** Returns the first column of the result of {@code sql}. */
  public static long[] queryColumn(String url, String sql) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement()) {
      // PostgreSQL streams a result only inside a transaction.
      connection.setAutoCommit(false);
      statement.setFetchSize(10_000);
      LongStream.Builder values = LongStream.builder();
      try (ResultSet result = statement.executeQuery(sql)) {
        while (result.next()) {
          values.add(result.getLong(1));
        }
      }
      return values.build().toArray();
    }
  }

  public double getRegressionFraction() {
    return (double) adjacentRegressions / rowCount;
  }
}
