package io.inorder.intercept.jdbc.dialect;

import static java.util.stream.Collectors.joining;

import io.inorder.intercept.jdbc.sql.Expression;
import io.inorder.intercept.jdbc.sql.Identifier;
import io.inorder.intercept.jdbc.sql.TableName;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table and a column list, resolved against the catalog. Rows of one shape can share a statement.
 *
 * @param target the table and column list as SQL, in the application's spelling
 * @param columnNames the name of each item of a row
 * @param columns the column of each item of a row; empty if there is an obstacle
 * @param obstacle why such inserts must execute on their own connection, or null
 */
public record Shape(
    TableName tableName,
    Table table,
    String target,
    List<Identifier> columnNames,
    List<Column> columns,
    @Nullable String obstacle)
    implements Serializable {

  /** An empty {@code names} stands for all columns of the table. */
  public static Shape resolve(
      TableName tableName, List<Identifier> names, Table table, Dialect dialect) {
    String target =
        names.isEmpty()
            ? tableName.sql()
            : names.stream()
                .map(Identifier::sql)
                .collect(joining(", ", tableName.sql() + " (", ")"));
    List<Identifier> columnNames =
        names.isEmpty()
            ? table.columns().stream().map(column -> dialect.quoteName(column.name())).toList()
            : names;
    List<Column> columns = new ArrayList<>();
    for (Identifier name : columnNames) {
      List<Column> matches =
          table.columns().stream().filter(c -> dialect.matchesName(name, c.name())).toList();
      if (matches.size() == 1) {
        columns.add(matches.getFirst());
      }
    }
    String obstacle = table.obstacle();
    if (obstacle == null) {
      obstacle =
          new HashSet<>(columns).size() == columnNames.size()
              ? findUnsupportedDefault(table, columns)
              : "the insert names an unknown column";
    }
    return new Shape(
        tableName,
        table,
        target,
        columnNames,
        obstacle == null ? List.copyOf(columns) : List.of(),
        obstacle);
  }

  private static @Nullable String findUnsupportedDefault(Table table, List<Column> listed) {
    for (Column column : table.columns()) {
      if (!listed.contains(column) && !hasMergeableDefault(column)) {
        return "column "
            + column.name()
            + " has no default that is known to be session-independent";
      }
    }
    return null;
  }

  private static boolean hasMergeableDefault(Column column) {
    return column.defaultKind() != Column.Default.OTHER
        && (column.defaultKind() != Column.Default.NONE || column.isNullable());
  }

  /**
   * Whether {@code row} has the same effect in any statement of this shape.
   *
   * @param validator if not null, the row must also be certain to satisfy the column types
   */
  boolean acceptsRow(Row row, @Nullable ValueValidator validator) {
    List<Expression> expressions = row.template().expressions();
    if (expressions.size() != columns.size() || !row.isSupported()) {
      return false;
    }
    for (int i = 0; i < columns.size(); i++) {
      Column column = columns.get(i);
      Expression expression = expressions.get(i);
      boolean isAccepted =
          expression.kind() == Expression.Kind.DEFAULT
              ? hasMergeableDefault(column)
              : column.defaultKind() != Column.Default.IDENTITY_ALWAYS
                  && column.defaultKind() != Column.Default.COMPUTED
                  && (validator == null
                      || validator.accepts(column, expression, row.getParameter(i)));
      if (!isAccepted) {
        return false;
      }
    }
    return true;
  }
}
