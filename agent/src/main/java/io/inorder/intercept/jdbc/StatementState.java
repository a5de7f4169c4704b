package io.inorder.intercept.jdbc;

import io.inorder.intercept.jdbc.dialect.Parameter;
import io.inorder.intercept.jdbc.dialect.Setter;
import io.inorder.intercept.jdbc.sql.ParsedSql;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * A copy of what the application has set on one statement. The driver receives every call too, so
 * the statement can always be executed for real. Not thread-safe, like the statement.
 */
final class StatementState {
  final ConnectionState connection;

  /** Null for a plain statement. */
  final @Nullable ParsedSql sql;

  private final boolean requestsKeys;
  private final int schemaSelectionCount;

  /** Null while parameters are not recorded. */
  private @Nullable Parameter @Nullable [] parameters;

  private List<BoundSql> batch = new ArrayList<>();
  private long batchBytes;
  private int unrecordedCount;

  /** False if the driver's batch may differ from {@link #batch}. */
  private boolean isBatchKnown = true;

  /** The mutable values that the driver refers to, each with its copy. */
  private @Nullable IdentityHashMap<Object, Object> copyByOriginal;

  private boolean hasMutatedValue;

  /** The update count of a captured execution, which the driver has not seen. */
  OptionalInt capturedUpdateCount = OptionalInt.empty();

  StatementState(ConnectionState connection, @Nullable ParsedSql sql, boolean requestsKeys) {
    this.connection = connection;
    this.sql = sql;
    this.requestsKeys = requestsKeys;
    this.schemaSelectionCount = sql == null ? 0 : connection.session.getSchemaSelectionCount();
  }

  boolean isRecording() {
    return parameters != null;
  }

  void startRecording() {
    if (parameters == null && sql != null && sql.insert() != null) {
      parameters = new Parameter[sql.insert().countParameters()];
    }
  }

  void recordParameter(Setter setter, Object[] args) {
    int index = (Integer) args[0] - 1;
    if (parameters == null || index < 0 || index >= parameters.length) {
      return;
    }
    // The previous value must not survive a failure of the capture.
    parameters[index] = null;
    Parameter parameter = Parameter.capture(setter, args, connection.dialect);
    Object copy = parameter.value();
    if (copy != null && isCopy(copy, args[1]) && connection.dialect.readsValuesAtExecution()) {
      if (copyByOriginal == null) {
        copyByOriginal = new IdentityHashMap<>();
      }
      Object previous = copyByOriginal.put(args[1], copy);
      hasMutatedValue |= previous != null && !Objects.deepEquals(previous, copy);
    }
    parameters[index] = parameter;
  }

  @SuppressWarnings("ReferenceEquality") // An immutable value is not copied.
  private static boolean isCopy(Object value, Object original) {
    return value != original;
  }

  void clearParameters() {
    if (parameters != null) {
      Arrays.fill(parameters, null);
    }
  }

  /** Returns the prepared SQL with the current parameters. */
  BoundSql bindParameters(ParsedSql prepared) {
    return parameters == null ? new BoundSql(prepared) : new BoundSql(prepared, parameters.clone());
  }

  /** Records the prepared SQL with the current parameters. */
  void addPreparedEntry() {
    if (sql == null || parameters == null) {
      isBatchKnown = false;
    } else {
      addEntry(bindParameters(sql));
    }
  }

  /** Past the memory limit, an insert is only counted. */
  void addEntry(BoundSql entry) {
    batchBytes += sql == null ? 8L * entry.sql().text().length() : 0;
    for (Parameter parameter : entry.parameters()) {
      batchBytes += parameter == null ? 0 : parameter.estimateBytes();
    }
    if (batchBytes <= CaptureBudget.MAX_BYTES || entry.sql().insert() == null) {
      batch.add(entry);
    } else {
      unrecordedCount++;
      copyByOriginal = null;
    }
  }

  List<BoundSql> getBatch() {
    return batch;
  }

  boolean hasUnrecordedEntries() {
    return !isBatchKnown || unrecordedCount > 0;
  }

  int getUnrecordedCount() {
    return unrecordedCount;
  }

  /** {@code isKnown} is false if the driver may have kept its entries. */
  void clearBatch(boolean isKnown) {
    batch = new ArrayList<>();
    batchBytes = 0;
    unrecordedCount = 0;
    isBatchKnown = isKnown;
  }

  /** Forgets the mutable values that are no longer set. */
  void finishExecution() {
    if (copyByOriginal != null && parameters != null && batch.isEmpty()) {
      IdentityHashMap<Object, Boolean> current = new IdentityHashMap<>();
      for (Parameter parameter : parameters) {
        if (parameter != null) {
          current.put(parameter.value(), true);
        }
      }
      copyByOriginal.values().removeIf(copy -> !current.containsKey(copy));
    }
  }

  /** Returns why this statement's own execution cannot be replaced, or null. */
  @Nullable String findObstacle(boolean isBatch) {
    if (requestsKeys) {
      return "the statement returns generated keys";
    } else if (isBatch && hasUnrecordedEntries()) {
      return "the batch is too large, or was not observed from its start";
    } else if (schemaSelectionCount != connection.session.getSchemaSelectionCount()) {
      return "the statement may be older than the connection's current schema";
    }
    if (copyByOriginal != null) {
      copyByOriginal.forEach(
          (original, copy) -> hasMutatedValue |= !Objects.deepEquals(original, copy));
    }
    return hasMutatedValue ? "a parameter value was modified after it was set" : null;
  }
}
