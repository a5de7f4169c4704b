package io.inorder.intercept.jdbc.sql;

import java.util.List;

/**
 * An {@code INSERT}, {@code REPLACE} or {@code MERGE INTO} statement.
 *
 * @param columns empty if the statement lists none
 * @param rows empty if the statement has no {@code VALUES} clause; equal neighbours are one object
 * @param isPlain whether it is an {@code INSERT ... VALUES} with no other clause and no expression
 *     of kind {@link Expression.Kind#OTHER}
 */
public record Insert(
    TableName table, List<Identifier> columns, List<RowTemplate> rows, boolean isPlain) {
  public int countParameters() {
    int count = 0;
    for (RowTemplate row : rows) {
      count += row.parameterCount();
    }
    return count;
  }
}
