package io.inorder.kafkaapps;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;

/** Stores JSON events in a PostgreSQL table with the column {@code event}. */
public class EventDao {
  private final String url;
  private final String table;

  EventDao(String url, String table) {
    this.url = url;
    this.table = table;
  }

  public void insertAll(List<String> events) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url);
        PreparedStatement insert =
            connection.prepareStatement(
                "INSERT INTO " + table + " (event) SELECT unnest(?)::jsonb")) {
      insert.setArray(1, connection.createArrayOf("text", events.toArray()));
      insert.executeUpdate();
    }
  }
}
