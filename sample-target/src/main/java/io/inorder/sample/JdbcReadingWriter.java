package io.inorder.sample;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;

/** Inserts each batch in one transaction, with a connection for each concurrent call. */
public final class JdbcReadingWriter implements ReadingWriter {
  private final Database database;
  private final CommitStats commitStats;
  private final String insertSql;
  private final Deque<Connection> idleConnections = new ConcurrentLinkedDeque<>();

  public JdbcReadingWriter(Database database, CommitStats commitStats) {
    this.database = database;
    this.commitStats = commitStats;
    insertSql =
        "INSERT INTO "
            + database.getTableName()
            + " (id, device, taken_at, celsius) VALUES (?, ?, ?, ?)";
  }

  @Override
  public void write(List<Reading> batch) throws SQLException {
    Connection connection = acquireConnection();
    try (PreparedStatement statement = connection.prepareStatement(insertSql)) {
      for (Reading reading : batch) {
        statement.setLong(1, reading.id());
        statement.setString(2, reading.device());
        statement.setLong(3, reading.takenAtMicros());
        statement.setDouble(4, reading.celsius());
        statement.addBatch();
      }
      statement.executeBatch();
      connection.commit();
    } catch (SQLException e) {
      // Closing rolls back, and discards a connection that may be broken.
      connection.close();
      throw e;
    }
    idleConnections.push(connection);
    commitStats.recordBatch(batch);
  }

  @Override
  public void close() throws SQLException {
    for (Connection connection = idleConnections.poll();
        connection != null;
        connection = idleConnections.poll()) {
      connection.close();
    }
  }

  private Connection acquireConnection() throws SQLException {
    Connection connection = idleConnections.poll();
    if (connection == null) {
      connection = database.connect();
      connection.setAutoCommit(false);
    }
    return connection;
  }
}
