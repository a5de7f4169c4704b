package io.inorder.intercept.jdbc;

import io.inorder.intercept.jdbc.dialect.Row;
import io.inorder.intercept.jdbc.sql.Insert;
import io.inorder.intercept.jdbc.sql.ParsedSql;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the pipeline of an insert: that of its table, or of the writer it runs in. Thread-safe. */
final class InsertRouter {
  private static final Logger log = LoggerFactory.getLogger("inorder");
  private static final int MAX_NAME_COUNT = 1000;

  private final Set<String> insertedTables = ConcurrentHashMap.newKeySet();
  private final Set<List<String>> reportedObstacles = ConcurrentHashMap.newKeySet();
  private volatile List<TablePipeline> pipelines = List.of();
  private volatile BooleanSupplier isInstrumented = () -> false;

  void setPipelines(List<TablePipeline> pipelines) {
    this.pipelines = List.copyOf(pipelines);
  }

  void setCaptureCondition(BooleanSupplier isInstrumented) {
    this.isInstrumented = isInstrumented;
  }

  /** False if some JDBC class could not be instrumented, so that a commit might be missed. */
  boolean isCaptureSafe() {
    return isInstrumented.getAsBoolean();
  }

  /** Whether {@code sql} is an insert whose values may be needed, now or after a change of mode. */
  boolean isCandidate(ParsedSql sql) {
    if (sql.insert() == null) {
      return false;
    }
    String name = sql.insert().table().table().name();
    recordTableName(name);
    for (TablePipeline pipeline : pipelines) {
      if (pipeline.hasTableName(name)) {
        return true;
      }
    }
    return ThreadState.getCurrent().writer != null;
  }

  /** Remembers a table as a suggestion for a misspelled one. */
  private void recordTableName(String name) {
    if (!insertedTables.contains(name) && insertedTables.size() < MAX_NAME_COUNT) {
      insertedTables.add(name);
    }
  }

  /** Returns false if {@link #route} would return null, without reading the catalog. */
  boolean mayRoute(Insert insert) {
    for (TablePipeline pipeline : pipelines) {
      if (pipeline.hasTableName(insert.table().table().name()) && !pipeline.isOff()) {
        return true;
      }
    }
    return false;
  }

  Route.@Nullable Match route(ShapeState shape, List<Row> rows, int unrecordedCount) {
    for (TablePipeline pipeline : pipelines) {
      Route.Match match = pipeline.route(shape, rows, unrecordedCount);
      if (match != null) {
        return match;
      }
    }
    return null;
  }

  /** Logs, once for each table and cause, why an insert was not captured. */
  void reportObstacle(Route route, ShapeState shape, String obstacle) {
    List<String> key = List.of(route.pipelineName(), shape.tableKey.signature(), obstacle);
    if (!reportedObstacles.contains(key)
        && reportedObstacles.size() < MAX_NAME_COUNT
        && reportedObstacles.add(key)) {
      log.info(
          "Pipeline {}: an insert into {} executes on its own connection and is not merged: {}",
          route.pipelineName(),
          shape.shape.tableName().sql(),
          obstacle);
    }
  }

  void reportUnmatched() {
    pipelines.forEach(pipeline -> pipeline.reportUnmatched(insertedTables));
  }
}
