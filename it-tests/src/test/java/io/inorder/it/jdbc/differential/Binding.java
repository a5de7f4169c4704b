package io.inorder.it.jdbc.differential;

import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;

/**
 * One setter for one column, with values for it.
 *
 * @param placeholder the parameter's SQL, such as {@code ?} or a cast of it
 * @param values values that the column accepts
 * @param edgeValues values that some database rejects, rounds or converts
 */
record Binding<T>(
    ValueColumn column,
    String setterName,
    String placeholder,
    Setter<T> setter,
    List<T> values,
    List<T> edgeValues) {

  @FunctionalInterface
  interface Setter<T> {
    void set(PreparedStatement statement, int index, T value) throws SQLException;
  }

  String getLabel() {
    return column + " " + setterName;
  }

  /** Returns the same setter and values for a column of another type. */
  Binding<T> withColumn(ValueColumn other) {
    return new Binding<>(other, setterName + " for " + column, "?", setter, values, edgeValues);
  }

  Binding<T> withPlaceholder(String sql) {
    return new Binding<>(column, setterName + " in " + sql, sql, setter, values, edgeValues);
  }

  /** An index that is not negative selects a value, cyclically; -1 is the first edge value. */
  void bindValue(PreparedStatement statement, int parameterIndex, int valueIndex)
      throws SQLException {
    T value = valueIndex < 0 ? edgeValues.get(~valueIndex) : values.get(valueIndex % values.size());
    setter.set(statement, parameterIndex, value);
  }
}
