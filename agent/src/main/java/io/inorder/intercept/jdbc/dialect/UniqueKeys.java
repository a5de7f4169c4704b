package io.inorder.intercept.jdbc.dialect;

import static java.util.stream.Collectors.joining;

import io.inorder.intercept.jdbc.sql.Expression;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.StringJoiner;

/** The unique keys that the rows of one shape could violate. */
public final class UniqueKeys {
  private static final int MAX_LOOKUP_ROW_COUNT = 512;

  private final Shape shape;

  /** For each key, the indexes of its columns within a row. */
  private final List<int[]> keys = new ArrayList<>();

  private final boolean isComplete;

  public UniqueKeys(Shape shape) {
    this.shape = shape;
    boolean complete = !shape.table().hasUncheckedConstraints();
    for (List<String> key : shape.table().uniqueKeys()) {
      List<Column> columns =
          shape.table().columns().stream().filter(column -> key.contains(column.name())).toList();
      List<Column> omitted = columns.stream().filter(c -> !shape.columns().contains(c)).toList();
      if (omitted.isEmpty() && !columns.isEmpty()) {
        keys.add(columns.stream().mapToInt(shape.columns()::indexOf).toArray());
      } else {
        complete &= omitted.stream().anyMatch(column -> column.defaultKind().isUnique());
      }
    }
    isComplete = complete;
  }

  public boolean isEmpty() {
    return keys.isEmpty();
  }

  /**
   * Returns a value for each key of each row. Values that the database considers equal are equal as
   * far as can be known without its collations.
   */
  public List<Object> extractValues(List<Row> rows) {
    List<Object> values = new ArrayList<>(keys.size() * rows.size());
    for (int[] key : keys) {
      for (Row row : rows) {
        if (hasValues(row, key)) {
          Object[] parts = new Object[2 * key.length];
          for (int i = 0; i < key.length; i++) {
            parts[2 * i] = shape.columns().get(key[i]).name();
            parts[2 * i + 1] = normalizeValue(Objects.requireNonNull(row.getValue(key[i])));
          }
          values.add(Arrays.asList(parts));
        }
      }
    }
    return values;
  }

  /** A null conflicts with nothing. */
  private static boolean hasValues(Row row, int[] key) {
    for (int index : key) {
      if (row.getValue(index) == null) {
        return false;
      }
    }
    return true;
  }

  private static Object normalizeValue(Object value) {
    return switch (value) {
      case Long _, Integer _, Short _, Byte _ -> ((Number) value).longValue();
      case BigDecimal number -> normalizeDecimal(number);
      case byte[] bytes -> ByteBuffer.wrap(bytes);
      default -> value.toString().stripTrailing().toLowerCase(Locale.ROOT);
    };
  }

  private static Object normalizeDecimal(BigDecimal number) {
    BigDecimal stripped = number.stripTrailingZeros();
    return stripped.scale() <= 0 ? (Object) stripped.longValue() : stripped;
  }

  /** Whether {@link #existsAny} and the column types cover every constraint on {@code rows}. */
  public boolean canCheck(List<Row> rows) {
    for (int[] key : keys) {
      for (int index : key) {
        boolean hasUniqueDefault = shape.columns().get(index).defaultKind().isUnique();
        for (Row row : rows) {
          Expression.Kind kind = row.template().expressions().get(index).kind();
          if (kind == Expression.Kind.CURRENT_TIME
              || (kind == Expression.Kind.DEFAULT && !hasUniqueDefault)) {
            return false;
          }
        }
      }
    }
    return isComplete;
  }

  /** Whether the table has a row with a key of one of {@code rows}. */
  public boolean existsAny(Dialect dialect, Connection connection, List<Row> rows)
      throws SQLException {
    for (int[] key : keys) {
      List<Row> keyed = rows.stream().filter(row -> hasValues(row, key)).toList();
      for (int start = 0; start < keyed.size(); start += MAX_LOOKUP_ROW_COUNT) {
        int end = Math.min(keyed.size(), start + MAX_LOOKUP_ROW_COUNT);
        if (existsKey(dialect, connection, key, keyed.subList(start, end))) {
          return true;
        }
      }
    }
    return false;
  }

  private boolean existsKey(Dialect dialect, Connection connection, int[] key, List<Row> rows)
      throws SQLException {
    // Repeating a row up to a power of two bounds the number of distinct SQL texts.
    List<Row> padded = new ArrayList<>(rows);
    while (Integer.bitCount(padded.size()) > 1) {
      padded.add(rows.getLast());
    }
    String columns =
        Arrays.stream(key).mapToObj(i -> shape.columnNames().get(i).sql()).collect(joining(","));
    StringJoiner sql =
        new StringJoiner(
            "),(",
            "SELECT 1 FROM " + shape.tableName().sql() + " WHERE (" + columns + ") IN ((",
            ")) LIMIT 1");
    for (Row row : padded) {
      List<Expression> expressions = row.template().expressions();
      sql.add(Arrays.stream(key).mapToObj(i -> expressions.get(i).sql()).collect(joining(",")));
    }
    try (PreparedStatement statement = connection.prepareStatement(sql.toString())) {
      int parameterIndex = 1;
      for (Row row : padded) {
        for (int index : key) {
          Parameter parameter = row.getParameter(index);
          if (parameter != null) {
            dialect.bindParameter(statement, parameterIndex++, parameter);
          }
        }
      }
      try (ResultSet result = statement.executeQuery()) {
        return result.next();
      }
    }
  }
}
