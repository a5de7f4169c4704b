package io.inorder.intercept.jdbc.dialect;

import io.inorder.intercept.jdbc.sql.Expression;
import io.inorder.intercept.jdbc.sql.RowTemplate;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * One inserted row: a template and the values of its parameters. It is never modified, and can be
 * stored, and written on another connection.
 *
 * @param parameters null where the application has set none
 */
@SuppressWarnings("ArrayRecordComponent") // Rows are compared by identity only.
public record Row(RowTemplate template, @Nullable Parameter[] parameters) implements Serializable {
  /** Returns the parameter of the expression at {@code index}, if it has one. */
  public @Nullable Parameter getParameter(int index) {
    int parameterIndex = template.expressions().get(index).parameterIndex();
    return parameterIndex < 0 ? null : parameters[parameterIndex];
  }

  /**
   * Returns the literal or the first parameter's value in the expression at {@code index}, so that
   * {@code to_timestamp(?)} has a value to order by.
   */
  public @Nullable Object getValue(int index) {
    if (index >= template.expressions().size()) {
      return null;
    }
    Expression expression = template.expressions().get(index);
    Parameter parameter = getParameter(index);
    return parameter == null ? expression.literal() : parameter.value();
  }

  /** Whether every parameter is set and can be bound again. */
  public boolean isSupported() {
    for (Parameter parameter : parameters) {
      if (parameter == null || !parameter.isSupported()) {
        return false;
      }
    }
    return true;
  }

  public long estimateBytes() {
    long byteCount = 64 + 3L * template.sql().length();
    for (Parameter parameter : parameters) {
      byteCount += parameter == null ? 0 : parameter.estimateBytes();
    }
    return byteCount;
  }
}
