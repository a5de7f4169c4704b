package io.inorder.sqlapps.log4j;

import io.inorder.sqlapps.load.EventQueue;
import io.inorder.sqlapps.load.EventTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Timestamp;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.Logger;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.appender.db.ColumnMapping;
import org.apache.logging.log4j.core.appender.db.jdbc.AbstractConnectionSource;
import org.apache.logging.log4j.core.appender.db.jdbc.JdbcAppender;

/**
 * Workers log each event with its own timestamp. The appender inserts and commits while it holds a
 * lock.
 */
public final class Log4jClient {
  private Log4jClient() {}

  public static void writeEvents(EventQueue queue, EventTable table) throws Exception {
    try (var context = new LoggerContext("events")) {
      context.start();
      JdbcAppender appender =
          JdbcAppender.newBuilder()
              .setName("database")
              .setIgnoreExceptions(false)
              .setTableName(table.getName())
              .setConnectionSource(
                  new AbstractConnectionSource() {
                    @Override
                    public Connection getConnection() throws SQLException {
                      return table.getDataSource().getConnection();
                    }
                  })
              .setColumnMappings(
                  ColumnMapping.newBuilder()
                      .setName("event_id")
                      .setColumnType(Long.class)
                      .setPattern("%message")
                      .setConfiguration(context.getConfiguration())
                      .build(),
                  ColumnMapping.newBuilder()
                      .setName("created_at")
                      .setColumnType(Timestamp.class)
                      .build())
              .build();
      appender.start();
      Logger logger = context.getLogger("events");
      logger.addAppender(appender);
      logger.setAdditive(false);
      logger.setLevel(Level.INFO);
      queue.consumeBatches(batch -> batch.forEach(event -> logger.info(new EventMessage(event))));
    }
  }
}
