package io.inorder.intercept.jdbc.dialect;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Builds a {@link Table} from three catalog queries, whose parameters all identify the table.
 *
 * @param tableQuery returns schema, obstacle, the count of unchecked constraints, and version
 * @param columnQuery returns name, type name, size, scale, unsigned, Unicode, nullable (each 0 or
 *     1), default, and quoted enum labels
 * @param keyQuery returns index name and column name of the unique indexes
 */
record CatalogReader(String tableQuery, String columnQuery, String keyQuery) {
  private static final Pattern LABEL_PATTERN = Pattern.compile("'((?:[^']|'')*+)'");

  /** Binds {@code identifiers} cyclically to the parameters of each query. */
  Table readTable(Connection connection, String defaultSchema, String... identifiers)
      throws SQLException {
    List<List<String>> tables = queryCatalog(connection, tableQuery, identifiers);
    if (tables.size() != 1) {
      return Table.createUnknown(defaultSchema, "the catalog does not list the table");
    }
    List<String> table = tables.getFirst();
    List<Column> columns =
        queryCatalog(connection, columnQuery, identifiers).stream()
            .map(CatalogReader::createColumn)
            .toList();
    Map<String, List<String>> keys = new LinkedHashMap<>();
    for (List<String> row : queryCatalog(connection, keyQuery, identifiers)) {
      keys.computeIfAbsent(row.get(0), _ -> new ArrayList<>()).add(row.get(1));
    }
    return new Table(
        table.get(0),
        table.get(1).isEmpty() ? null : table.get(1),
        !table.get(2).equals("0")
            || columns.stream().anyMatch(c -> c.defaultKind() == Column.Default.COMPUTED),
        table.get(3),
        columns,
        List.copyOf(keys.values()));
  }

  private static List<List<String>> queryCatalog(
      Connection connection, String sql, String[] identifiers) throws SQLException {
    String[] parameters = new String[(int) sql.chars().filter(c -> c == '?').count()];
    for (int i = 0; i < parameters.length; i++) {
      parameters[i] = identifiers[i % identifiers.length];
    }
    return Dialect.queryRows(connection, sql, parameters);
  }

  private static Column createColumn(List<String> row) {
    String typeName = row.get(1).toLowerCase(Locale.ROOT);
    Set<String> labels =
        LABEL_PATTERN
            .matcher(row.get(8))
            .results()
            .map(label -> label.group(1).replace("''", "'"))
            .filter(label -> !label.contains("\\"))
            .collect(Collectors.toUnmodifiableSet());
    ColumnType type = labels.isEmpty() ? ColumnType.forName(typeName) : ColumnType.ENUM;
    return new Column(
        row.get(0),
        typeName,
        type,
        type == ColumnType.INTEGER ? getBitCount(typeName) : parseNumber(row.get(2)),
        (int) parseNumber(row.get(3)),
        row.get(4).equals("1"),
        row.get(5).equals("1"),
        row.get(6).equals("1"),
        Column.Default.forExpression(row.get(7).isEmpty() ? null : row.get(7)),
        labels);
  }

  private static long parseNumber(String text) {
    return text.isEmpty() ? 0 : Long.parseLong(text);
  }

  private static int getBitCount(String integerType) {
    return switch (integerType) {
      case "tinyint" -> 8;
      case "smallint", "int2" -> 16;
      case "mediumint" -> 24;
      case "bigint", "int8" -> 64;
      default -> 32;
    };
  }
}
