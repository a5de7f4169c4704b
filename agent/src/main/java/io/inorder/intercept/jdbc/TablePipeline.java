package io.inorder.intercept.jdbc;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.inorder.config.ConfigKey;
import io.inorder.config.Mode;
import io.inorder.config.NameSuggester;
import io.inorder.config.PipelineConfig;
import io.inorder.config.PipelineKeys;
import io.inorder.delivery.CallerThreadDelivery;
import io.inorder.delivery.StreamKey;
import io.inorder.intercept.jdbc.deferred.KeyColumns;
import io.inorder.intercept.jdbc.dialect.Row;
import io.inorder.intercept.jdbc.dialect.Shape;
import io.inorder.intercept.jdbc.sql.Identifier;
import io.inorder.order.Watermark;
import io.inorder.record.TimestampExtractor;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Routes the inserts into one pipeline's tables, under one configuration. Thread-safe. */
public final class TablePipeline implements KeyColumns {
  private static final Logger log = LoggerFactory.getLogger("inorder");
  private static final int MAX_WARNING_COUNT = 100;
  private static final int MAX_LISTED_NAMES = 30;

  /** Supplies the pipeline's mode, and a delivery for each table of each database. */
  public interface Streams {
    Mode getMode();

    CallerThreadDelivery getDelivery(Mode mode, StreamKey table);
  }

  /** A configured table, in lower case. */
  private record TablePattern(@Nullable String schema, String table, String text) {
    static TablePattern parse(String text) {
      // A dot inside quotes is followed by an odd number of quotes.
      String[] parts = text.split("\\.(?=([^\"]*\"[^\"]*\")*[^\"]*$)", -1);
      return new TablePattern(
          parts.length > 1 ? normalizeName(parts[0]) : null,
          normalizeName(parts[parts.length - 1]),
          text);
    }
  }

  private final PipelineConfig config;
  private final Streams streams;
  private final Map<String, List<TablePattern>> patternsByTable;
  private final ToLongFunction<@Nullable Object> timestampConverter;
  private final String timestampColumn;
  private final @Nullable String keyColumn;
  private final @Nullable String idColumn;
  private final int laneCount;
  private final Set<TablePattern> matchedPatterns = ConcurrentHashMap.newKeySet();
  private final Set<String> warnings = ConcurrentHashMap.newKeySet();

  public TablePipeline(PipelineConfig config, Streams streams) {
    this.config = config;
    this.streams = streams;
    this.patternsByTable =
        config.get(PipelineKeys.TABLE).stream()
            .map(TablePattern::parse)
            .collect(groupingBy(TablePattern::table, LinkedHashMap::new, toList()));
    this.timestampConverter = TimestampExtractor.createValueConverter(config, /* quiet= */ false);
    this.timestampColumn = normalizeName(config.get(PipelineKeys.TIMESTAMP).orElseThrow());
    this.idColumn = config.get(PipelineKeys.ID).map(TablePipeline::normalizeName).orElse(null);
    this.laneCount = config.get(PipelineKeys.LANES);
    this.keyColumn =
        laneCount == 1
            ? null
            : config.get(PipelineKeys.KEY).map(TablePipeline::normalizeName).orElse(null);
  }

  private static String normalizeName(String name) {
    return name.replace("\"", "").toLowerCase(Locale.ROOT);
  }

  boolean isOff() {
    return streams.getMode() == Mode.OFF;
  }

  /** Whether a table of this name, in some schema, is configured. */
  boolean hasTableName(String name) {
    return !findPatterns(name).isEmpty();
  }

  private List<TablePattern> findPatterns(String tableName) {
    return patternsByTable.getOrDefault(tableName.toLowerCase(Locale.ROOT), List.of());
  }

  /**
   * Returns null if the table is not configured, or the mode is {@code off}.
   *
   * @param unrecordedCount the number of further rows, whose values are unknown
   */
  Route.@Nullable Match route(ShapeState state, List<Row> rows, int unrecordedCount) {
    Mode mode = streams.getMode();
    if (mode == Mode.OFF || !matchTable(state.shape)) {
      return null;
    }
    // An insert without a VALUES clause takes a turn as one row.
    int size = Math.max(1, rows.size() + unrecordedCount);
    RowKeys keys = RowKeys.allocate(size, keyColumn != null);
    Arrays.fill(keys.sequences(), Long.MIN_VALUE);
    Arrays.fill(keys.timestamps(), Watermark.UNREADABLE);
    readTimestamps(state.shape, rows, keys.timestamps());
    if (keyColumn != null) {
      readLanes(state.shape, keyColumn, rows, Objects.requireNonNull(keys.lanes()));
    }
    CallerThreadDelivery delivery = streams.getDelivery(mode, state.tableKey);
    return new Route.Match(
        new Route(config.getName(), state.tableKey, delivery, mode, /* countsInput= */ true), keys);
  }

  private boolean matchTable(Shape shape) {
    String schema = shape.table().schema();
    for (TablePattern pattern : findPatterns(shape.tableName().table().name())) {
      // The default schema of an unknown driver is not known.
      if (pattern.schema == null || schema.isEmpty() || pattern.schema.equalsIgnoreCase(schema)) {
        if (!matchedPatterns.contains(pattern)) {
          matchedPatterns.add(pattern);
        }
        return true;
      }
    }
    return false;
  }

  private void readTimestamps(Shape shape, List<Row> rows, long[] timestamps) {
    int index = findColumn(shape, timestampColumn, PipelineKeys.TIMESTAMP);
    for (int i = 0; i < rows.size() && index >= 0; i++) {
      Object value = rows.get(i).getValue(index);
      timestamps[i] = timestampConverter.applyAsLong(value);
      if (timestamps[i] == Watermark.UNREADABLE && warnings.size() < MAX_WARNING_COUNT) {
        warnOnce(
            "%s = %s is unreadable in an insert into %s: %s. Such rows are still written, but not in order"
                .formatted(
                    config.getFullName(PipelineKeys.TIMESTAMP),
                    timestampColumn,
                    shape.tableName().sql(),
                    explainUnreadable(value)));
      }
    }
  }

  private String explainUnreadable(@Nullable Object value) {
    return switch (value) {
      case null -> "its value is null, or is computed by the database";
      case String _ ->
          "its text has another layout; set " + config.getFullName(PipelineKeys.TIMESTAMP_FORMAT);
      default -> "a " + value.getClass().getTypeName() + " is not a point in time";
    };
  }

  @Override
  public int @Nullable [] readLanes(Shape shape, List<Row> rows) {
    if (keyColumn == null) {
      return null;
    }
    int[] lanes = new int[rows.size()];
    readLanes(shape, keyColumn, rows, lanes);
    return lanes;
  }

  @Override
  public int findIdColumn(Shape shape) {
    return idColumn == null ? -1 : findColumn(shape, idColumn, PipelineKeys.ID);
  }

  private void readLanes(Shape shape, String column, List<Row> rows, int[] lanes) {
    int index = findColumn(shape, column, PipelineKeys.KEY);
    for (int i = 0; i < rows.size() && index >= 0; i++) {
      // A key has the same lane whichever setter or literal gives it.
      String key =
          switch (rows.get(i).getValue(index)) {
            case null -> "";
            case byte[] bytes -> Arrays.toString(bytes);
            case Object[] _ -> "";
            case Number number -> Long.toString(number.longValue());
            case Object value -> value.toString();
          };
      long mixedHash = Integer.toUnsignedLong(key.hashCode() * 0x9E3779B9);
      lanes[i] = (int) ((mixedHash * laneCount) >>> Integer.SIZE);
    }
  }

  /** Returns the index of {@code column} in a row, or -1 after a warning. */
  private int findColumn(Shape shape, String column, ConfigKey<?> key) {
    List<Identifier> names = shape.columnNames();
    for (int i = 0; i < names.size(); i++) {
      if (names.get(i).name().equalsIgnoreCase(column)) {
        return i;
      }
    }
    // Discovery knows only the position of a column that the insert does not list.
    for (int i = 0; i < shape.table().columns().size(); i++) {
      String name = shape.table().columns().get(i).name();
      if (column.equals(Integer.toString(i + 1)) && !name.equals(column)) {
        return findColumn(shape, name, key);
      }
    }
    if (warnings.size() < MAX_WARNING_COUNT) {
      warnOnce(
          "%s = %s is not a column of an insert into %s, so it has no effect on those rows. %s"
              .formatted(
                  config.getFullName(key),
                  column,
                  shape.tableName().sql(),
                  suggestNames(column, names.stream().map(Identifier::name).toList())));
    }
    return -1;
  }

  /** {@code insertedTables} has the names of the tables that the application inserts into. */
  void reportUnmatched(Collection<String> insertedTables) {
    for (TablePattern pattern : patternsByTable.values().stream().flatMap(List::stream).toList()) {
      if (!isOff() && !matchedPatterns.contains(pattern) && warnings.add(pattern.text)) {
        log.warn(
            "{} = {} never matched an insert. {}",
            config.getFullName(PipelineKeys.TABLE),
            pattern.text,
            pattern.schema != null
                    && insertedTables.stream().anyMatch(pattern.table::equalsIgnoreCase)
                ? "The inserts into " + pattern.table + " are in another schema"
                : suggestNames(pattern.table, insertedTables));
      }
    }
  }

  private static String suggestNames(String name, Collection<String> candidates) {
    if (candidates.isEmpty()) {
      return "No candidate was seen";
    }
    return NameSuggester.findNearest(name, candidates)
        .map(nearest -> "Did you mean " + nearest + "?")
        .orElseGet(() ->
            "The inserts name: "
                + String.join(", ", candidates.stream().sorted().limit(MAX_LISTED_NAMES).toList()));
  }

  private void warnOnce(String message) {
    if (warnings.add(message)) {
      log.warn("{}", message);
    }
  }
}
