package io.inorder.intercept.jdbc.discovery;

import static io.inorder.order.Watermark.UNREADABLE;

import io.inorder.intercept.jdbc.sql.Expression;
import io.inorder.intercept.jdbc.sql.Insert;
import io.inorder.intercept.jdbc.sql.RowTemplate;
import java.util.List;

/** Maps the parameters and literals of one SQL text to its table's time columns. Thread-safe. */
final class InsertLayout {
  final TableSampler table;
  final Insert insert;

  /** For each parameter, whether its column is named like a time. */
  final boolean[] timeNameByParameter;

  /** Approximate, since it is not synchronized. */
  int prepareCount;

  private final TableSampler.ColumnName[] columns;

  InsertLayout(TableSampler table, Insert insert) {
    this.table = table;
    this.insert = insert;
    int columnCount = insert.rows().isEmpty() ? 0 : insert.rows().getFirst().expressions().size();
    columns = new TableSampler.ColumnName[columnCount];
    for (int i = 0; i < columnCount; i++) {
      columns[i] =
          table.getColumnName(
              i < insert.columns().size()
                  ? insert.columns().get(i).name()
                  : Integer.toString(i + 1));
    }
    timeNameByParameter = new boolean[insert.countParameters()];
    int offset = 0;
    for (RowTemplate row : insert.rows()) {
      for (int i = 0; i < Math.min(columnCount, row.expressions().size()); i++) {
        Expression expression = row.expressions().get(i);
        if (expression.kind() == Expression.Kind.PARAMETER) {
          timeNameByParameter[offset + expression.parameterIndex()] = columns[i].isTimeName;
        }
      }
      offset += row.parameterCount();
    }
  }

  /** Appends the rows of one execution, given the time in each of its parameters. */
  void addRows(long[] parameterTimes, RowTimes rows) {
    int offset = 0;
    for (RowTemplate row : insert.rows()) {
      if (!rows.addRow()) {
        return;
      }
      List<Expression> expressions = row.expressions();
      for (int i = 0; i < Math.min(columns.length, expressions.size()); i++) {
        Expression expression = expressions.get(i);
        int parameterIndex = offset + expression.parameterIndex();
        long nanos =
            expression.kind() == Expression.Kind.PARAMETER && parameterIndex < parameterTimes.length
                ? parameterTimes[parameterIndex]
                : TimeRecognizer.readTime(expression.literal(), columns[i].isTimeName);
        if (nanos != UNREADABLE) {
          rows.setTime(table.getTimeIndex(columns[i]), nanos);
        }
      }
      offset += row.parameterCount();
    }
  }
}
