package io.inorder.sqlapps.singlerow;

import io.inorder.sqlapps.load.Event;
import io.inorder.sqlapps.load.EventQueue;
import io.inorder.sqlapps.load.EventTable;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.springframework.util.Assert;

/** Each task of a thread pool inserts one row under auto-commit. */
public final class SingleRowClient {
  private SingleRowClient() {}

  public static void writeEvents(EventQueue queue, EventTable table) throws Exception {
    List<Future<Integer>> updateCounts = new ArrayList<>();
    try (var executor = Executors.newFixedThreadPool(queue.getWorkerCount())) {
      for (Event next = queue.takeEvent(); next != null; next = queue.takeEvent()) {
        Event event = next;
        updateCounts.add(
            executor.submit(() -> {
              queue.simulateLookup();
              try (Connection connection = table.getDataSource().getConnection();
                  PreparedStatement statement = connection.prepareStatement(table.getInsertSql())) {
                EventTable.bindEvent(statement, event);
                return statement.executeUpdate();
              }
            }));
      }
    }
    for (Future<Integer> updateCount : updateCounts) {
      Assert.state(updateCount.get() == 1, "executeUpdate did not return 1");
    }
  }
}
