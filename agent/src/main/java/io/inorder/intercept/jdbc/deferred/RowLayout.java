package io.inorder.intercept.jdbc.deferred;

import static java.util.stream.Collectors.joining;

import io.inorder.intercept.jdbc.dialect.Shape;
import io.inorder.intercept.jdbc.dialect.Table;
import io.inorder.intercept.jdbc.sql.Identifier;
import io.inorder.intercept.jdbc.sql.TableName;
import java.util.List;

/**
 * The columns of some rows, and the connections that may write them.
 *
 * @param columnList the names of {@code shape} as SQL
 */
record RowLayout(TableSink sink, ConnectionPool pool, Shape shape, String columnList) {
  RowLayout(TableSink sink, ConnectionPool pool, Shape shape) {
    this(sink, pool, shape, joinNames(shape.columnNames()));
  }

  /** Returns a shape that suffices to bind rows, without the table's definition. */
  static Shape createUnresolvedShape(TableName table, List<Identifier> columns) {
    return new Shape(
        table,
        Table.createUnknown("", ""),
        table.sql() + " (" + joinNames(columns) + ")",
        columns,
        List.of(),
        null);
  }

  private static String joinNames(List<Identifier> names) {
    return names.stream().map(Identifier::sql).collect(joining(", "));
  }
}
