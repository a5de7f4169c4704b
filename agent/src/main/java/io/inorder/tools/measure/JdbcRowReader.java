package io.inorder.tools.measure;

import java.io.IOException;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.List;
import java.util.TimeZone;
import org.jspecify.annotations.Nullable;

/** Reads the rows of a query. */
public final class JdbcRowReader {
  private static final int FETCH_SIZE = 10_000;

  private JdbcRowReader() {}

  public static TimestampDataset read(Database database, String sql, ReadOptions options)
      throws IOException {
    return database.executeReadOnly(connection -> {
      try (Statement statement = connection.createStatement()) {
        statement.setFetchSize(FETCH_SIZE);
        try (ResultSet rows = statement.executeQuery(sql)) {
          return read(rows, options);
        }
      }
    });
  }

  private static TimestampDataset read(ResultSet rows, ReadOptions options) throws SQLException {
    ResultSetMetaData metadata = rows.getMetaData();
    List<String> names = new ArrayList<>();
    for (int i = 1; i <= metadata.getColumnCount(); i++) {
      names.add(metadata.getColumnLabel(i));
    }
    int[] columns =
        options.getColumns().stream()
            .mapToInt(name -> ColumnResolver.resolveIndex(name, names) + 1)
            .toArray();
    boolean[] temporal = new boolean[columns.length];
    boolean[] local = new boolean[columns.length];
    for (int i = 0; i < columns.length; i++) {
      int type = metadata.getColumnType(columns[i]);
      temporal[i] = type == Types.TIMESTAMP || type == Types.TIMESTAMP_WITH_TIMEZONE;
      // PostgreSQL's driver reports timestamptz as TIMESTAMP too.
      local[i] =
          type == Types.TIMESTAMP && !"timestamptz".equals(metadata.getColumnTypeName(columns[i]));
    }
    // UTC has no offset transitions, so local times keep their fields.
    Calendar utc = new GregorianCalendar(TimeZone.getTimeZone("UTC"));
    TimestampCollector collector = new TimestampCollector(options, "Row");
    @Nullable String[] cells = new String[columns.length];
    for (long row = 1; rows.next(); row++) {
      for (int i = 0; i < columns.length; i++) {
        cells[i] =
            temporal[i]
                ? toIsoText(rows.getTimestamp(columns[i], utc), local[i])
                : rows.getString(columns[i]);
      }
      collector.addRow(row, cells);
    }
    return collector.buildDataset();
  }

  private static @Nullable String toIsoText(@Nullable Timestamp timestamp, boolean isLocal) {
    return timestamp == null
        ? null
        : timestamp.toInstant().toString().replace("Z", isLocal ? "" : "Z");
  }
}
