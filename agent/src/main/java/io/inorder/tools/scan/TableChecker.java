package io.inorder.tools.scan;

import static io.inorder.config.PipelineKeys.ID;
import static io.inorder.config.PipelineKeys.KEY;
import static io.inorder.config.PipelineKeys.TABLE;
import static io.inorder.config.PipelineKeys.TIMESTAMP;

import io.inorder.config.Config;
import io.inorder.config.ConfigKey;
import io.inorder.config.NameSuggester;
import io.inorder.config.PipelineConfig;
import io.inorder.tools.scan.CheckResult.Verdict;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;

/**
 * Validates the tables and columns of {@code table} pipelines, against a database or against class
 * files.
 */
public final class TableChecker {

  private static final Set<Integer> NON_TIMESTAMP_TYPES =
      Set.of(
          Types.BIT,
          Types.BOOLEAN,
          Types.TIME,
          Types.TIME_WITH_TIMEZONE,
          Types.BINARY,
          Types.VARBINARY,
          Types.LONGVARBINARY,
          Types.BLOB,
          Types.ARRAY);

  private record ColumnType(int code, String name, int position) {}

  private final List<CheckResult> results = new ArrayList<>();

  private TableChecker() {}

  /** Checks against the catalog of {@code connection}. */
  public static List<CheckResult> checkDatabase(Connection connection, Config config)
      throws SQLException {
    TableChecker checker = new TableChecker();
    for (PipelineConfig pipeline : config.getPipelines()) {
      for (String table : pipeline.get(TABLE)) {
        checker.checkInCatalog(connection, pipeline, table);
      }
    }
    return checker.results;
  }

  /**
   * Checks against the inserts that {@code scan} finds. It misses computed SQL, so a mismatch is
   * only {@code UNKNOWN}.
   */
  public static List<CheckResult> checkClasses(ApplicationClasses application, Config config) {
    TableChecker checker = new TableChecker();
    if (config.getPipelines().stream().anyMatch(pipeline -> !pipeline.get(TABLE).isEmpty())) {
      List<TableCandidate> inserted = ApplicationScanner.scan(application, List.of()).tables();
      config
          .getPipelines()
          .forEach(pipeline ->
              pipeline
                  .get(TABLE)
                  .forEach(table -> checker.checkInInserts(inserted, pipeline, table)));
    }
    return checker.results;
  }

  private void checkInInserts(
      List<TableCandidate> inserted, PipelineConfig pipeline, String table) {
    String remedy = "; --jdbc-url checks it against the database";
    Optional<TableCandidate> match =
        inserted.stream()
            .filter(candidate ->
                SqlText.toTableKey(candidate.table()).equals(SqlText.toTableKey(table)))
            .findFirst();
    if (match.isEmpty()) {
      addResult(
          pipeline,
          TABLE,
          Verdict.UNKNOWN,
          "found no insert into "
              + table
              + " in these jars"
              + remedy
              + suggestName(table, inserted.stream().map(TableCandidate::table).toList()));
      return;
    }
    addResult(pipeline, TABLE, Verdict.OK, table + " " + match.get().reasons().getFirst());
    List<String> columns = match.get().columns();
    forEachColumn(
        pipeline,
        (key, column) -> {
          if (columns.stream().anyMatch(SqlText.unquoteName(column)::equalsIgnoreCase)) {
            addResult(
                pipeline, key, Verdict.OK, "the application supplies " + table + "." + column);
          } else {
            addResult(
                pipeline,
                key,
                Verdict.UNKNOWN,
                "found no insert that supplies "
                    + table
                    + "."
                    + column
                    + remedy
                    + suggestName(column, columns));
          }
        });
  }

  private void checkInCatalog(Connection connection, PipelineConfig pipeline, String table)
      throws SQLException {
    String schema = SqlText.unquoteName(table.substring(0, Math.max(0, table.lastIndexOf('.'))));
    Set<String> tableNames = new TreeSet<>();
    Map<String, ColumnType> columns = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    // MySQL and MariaDB report as a catalog what SQL calls a schema.
    try (ResultSet rows =
        connection
            .getMetaData()
            .getColumns(schema.isEmpty() ? connection.getCatalog() : null, null, "%", "%")) {
      while (rows.next()) {
        String rowSchema =
            Objects.toString(rows.getString("TABLE_SCHEM"), rows.getString("TABLE_CAT"));
        String rowTable = rows.getString("TABLE_NAME");
        tableNames.add(schema.isEmpty() ? rowTable : rowSchema + "." + rowTable);
        if (rowTable.equalsIgnoreCase(SqlText.toTableKey(table))
            && (schema.isEmpty() || schema.equalsIgnoreCase(rowSchema))) {
          columns.put(
              rows.getString("COLUMN_NAME"),
              new ColumnType(
                  rows.getInt("DATA_TYPE"),
                  rows.getString("TYPE_NAME"),
                  rows.getInt("ORDINAL_POSITION")));
        }
      }
    }
    if (columns.isEmpty()) {
      addResult(
          pipeline,
          TABLE,
          Verdict.WRONG,
          "the database has no table "
              + table
              + " that this user can access"
              + suggestName(table, tableNames));
      return;
    }
    addResult(pipeline, TABLE, Verdict.OK, "the database has " + table);
    forEachColumn(
        pipeline,
        (key, column) -> {
          ColumnType type =
              columns.getOrDefault(
                  SqlText.unquoteName(column),
                  columns.values().stream()
                      .filter(candidate -> column.equals(Integer.toString(candidate.position)))
                      .findFirst()
                      .orElse(null));
          if (type == null) {
            addResult(
                pipeline,
                key,
                Verdict.WRONG,
                table
                    + " has no column "
                    + column
                    + ", only "
                    + String.join(", ", columns.keySet()));
          } else if (key.equals(TIMESTAMP) && NON_TIMESTAMP_TYPES.contains(type.code)) {
            addResult(
                pipeline,
                key,
                Verdict.WRONG,
                table
                    + "."
                    + column
                    + " is a "
                    + type.name
                    + "; expected a timestamp, a number or text");
          } else {
            addResult(pipeline, key, Verdict.OK, table + "." + column + " is a " + type.name);
          }
        });
  }

  private static void forEachColumn(
      PipelineConfig pipeline, BiConsumer<ConfigKey<?>, String> action) {
    for (ConfigKey<Optional<String>> key : List.of(TIMESTAMP, KEY, ID)) {
      pipeline.get(key).ifPresent(column -> action.accept(key, column));
    }
  }

  private static String suggestName(String name, Collection<String> names) {
    return NameSuggester.findNearest(name, names)
        .map(nearest -> "; did you mean " + nearest + "?")
        .orElse("");
  }

  private void addResult(
      PipelineConfig pipeline, ConfigKey<?> key, Verdict verdict, String message) {
    results.add(new CheckResult(pipeline.getFullName(key), verdict, message));
  }
}
