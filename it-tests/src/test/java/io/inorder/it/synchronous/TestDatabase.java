package io.inorder.it.synchronous;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** SQL on a private in-memory H2 database with the table {@code item (id, label)}. */
final class TestDatabase {
  private static final String CREATE_TABLE =
      "INIT=CREATE TABLE IF NOT EXISTS item (id INT PRIMARY KEY, label VARCHAR)";

  private TestDatabase() {}

  static Connection connect() throws SQLException {
    return DriverManager.getConnection("jdbc:h2:mem:;" + CREATE_TABLE);
  }

  static HikariDataSource createPool(String databaseName, int size) {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl("jdbc:h2:mem:" + databaseName + ";" + CREATE_TABLE);
    pool.setMaximumPoolSize(size);
    return pool;
  }

  static int[] insertRows(Connection connection, List<Scenario.Row> rows) throws SQLException {
    try (PreparedStatement insert = connection.prepareStatement("INSERT INTO item VALUES (?, ?)")) {
      for (Scenario.Row row : rows) {
        insert.setInt(1, row.id());
        insert.setString(2, row.label());
        insert.addBatch();
      }
      return insert.executeBatch();
    }
  }

  static void execute(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  /** Returns each row as its id followed by its label, ordered by id. */
  static List<String> queryRows(Connection connection) throws SQLException {
    List<String> rows = new ArrayList<>();
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery("SELECT id || label FROM item ORDER BY id")) {
      while (result.next()) {
        rows.add(result.getString(1));
      }
    }
    return rows;
  }
}
