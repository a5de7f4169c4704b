package io.inorder.intercept.jdbc;

import java.lang.reflect.Method;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** One overload of the methods that execute a statement. */
record ExecuteMethod(Class<?> returnType, int parameterCount) {
  ExecuteMethod(Method method) {
    this(method.getReturnType(), method.getParameterCount());
  }

  boolean isBatch() {
    return returnType.isArray();
  }

  /** Whether the SQL is the first argument. */
  boolean hasSql() {
    return parameterCount > 0;
  }

  /** Whether the result of executing {@code entries}, if they are plain inserts, is predictable. */
  boolean isCapturable(Statement statement, StatementState state, List<BoundSql> entries) {
    if (ResultSet.class.isAssignableFrom(returnType) || parameterCount > 1) {
      return false;
    } else if (hasSql()) {
      return !(statement instanceof PreparedStatement);
    }
    // Drivers differ in the counts of a batch of multi-row or plain statements.
    return !isBatch() || entries.stream().allMatch(entry -> isPreparedSingleRow(entry, state));
  }

  @SuppressWarnings("ReferenceEquality") // An entry with its own SQL has its own object.
  private static boolean isPreparedSingleRow(BoundSql entry, StatementState state) {
    return entry.sql() == state.sql
        && Objects.requireNonNull(entry.sql().insert()).rows().size() == 1;
  }

  Object toResult(int updateCount) {
    if (returnType == boolean.class) {
      return false;
    }
    return returnType == long.class ? (Object) (long) updateCount : (Object) updateCount;
  }

  Object toBatchResult(int[] counts) {
    return returnType == long[].class ? Arrays.stream(counts).asLongStream().toArray() : counts;
  }
}
