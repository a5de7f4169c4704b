package io.inorder.sample;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Locale;

/**
 * The table of readings, whose identity column {@code arrival} records insertion order. An existing
 * table is dropped only if it has this program's table comment.
 */
public final class ReadingTable {
  private static final String COMMENT = "Made by sample-target, which replaces it on every run";
  private static final int PAGE_ROWS = 20_000;

  private final Database database;
  private final String name;

  public ReadingTable(Database database) {
    this.database = database;
    name = database.getTableName();
  }

  /** Creates the table, replacing one from an earlier run. */
  public void create() throws SQLException {
    try (Connection connection = database.connect();
        Statement statement = connection.createStatement()) {
      if (existsFromEarlierRun(connection)) {
        statement.execute("DROP TABLE " + name);
      }
      statement.execute(
          "CREATE TABLE "
              + name
              + " (arrival BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY, id BIGINT NOT NULL,"
              + " device VARCHAR(40) NOT NULL, taken_at BIGINT NOT NULL, celsius DOUBLE PRECISION)");
      statement.execute("COMMENT ON TABLE " + name + " IS '" + COMMENT + "'");
    }
  }

  /** Scans the table page by page. There must be no concurrent writes. */
  public DisorderStats measureDisorder() throws SQLException {
    return DisorderStats.of(this::scanRows);
  }

  private boolean existsFromEarlierRun(Connection connection) throws SQLException {
    var metadata = connection.getMetaData();
    String storedName =
        metadata.storesUpperCaseIdentifiers()
            ? name.toUpperCase(Locale.ROOT)
            : name.toLowerCase(Locale.ROOT);
    String schema = connection.getSchema();
    try (ResultSet tables = metadata.getTables(connection.getCatalog(), schema, storedName, null)) {
      while (tables.next()) {
        // getTables treats an underscore as a wildcard.
        if (storedName.equals(tables.getString("TABLE_NAME"))
            && tables.getString("TABLE_SCHEM").equals(schema)) {
          if (!COMMENT.equals(tables.getString("REMARKS"))) {
            throw new SQLException(
                "Table "
                    + name
                    + " exists and was not created by this program; set --table to another name");
          }
          return true;
        }
      }
      return false;
    }
  }

  private void scanRows(DisorderStats.RowVisitor visitor) throws SQLException {
    String pageSql =
        "SELECT arrival, id, taken_at FROM %s WHERE arrival > ? ORDER BY arrival FETCH FIRST %s ROWS ONLY"
            .formatted(name, PAGE_ROWS);
    try (Connection connection = database.connect();
        PreparedStatement query = connection.prepareStatement(pageSql)) {
      long arrival = 0;
      long pageStart;
      do {
        pageStart = arrival;
        query.setLong(1, pageStart);
        try (ResultSet rows = query.executeQuery()) {
          while (rows.next()) {
            arrival = rows.getLong(1);
            visitor.visit(rows.getLong(2), rows.getLong(3));
          }
        }
      } while (arrival > pageStart);
    }
  }
}
