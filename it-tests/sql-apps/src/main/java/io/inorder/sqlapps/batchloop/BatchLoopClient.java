package io.inorder.sqlapps.batchloop;

import io.inorder.sqlapps.load.Event;
import io.inorder.sqlapps.load.EventQueue;
import io.inorder.sqlapps.load.EventTable;
import java.sql.Connection;
import java.sql.PreparedStatement;
import org.springframework.util.Assert;

/** An inline {@code addBatch} loop, with one transaction per batch. */
public final class BatchLoopClient {
  private BatchLoopClient() {}

  public static void writeEvents(EventQueue queue, EventTable table) throws Exception {
    queue.consumeBatches(batch -> {
      try (Connection connection = table.getDataSource().getConnection();
          PreparedStatement statement = connection.prepareStatement(table.getInsertSql())) {
        connection.setAutoCommit(false);
        for (Event event : batch) {
          EventTable.bindEvent(statement, event);
          statement.addBatch();
        }
        Assert.state(
            statement.executeBatch().length == batch.size(),
            "executeBatch returned a wrong number of counts");
        connection.commit();
      }
    });
  }
}
