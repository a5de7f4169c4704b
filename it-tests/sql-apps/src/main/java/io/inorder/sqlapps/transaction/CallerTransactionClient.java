package io.inorder.sqlapps.transaction;

import io.inorder.sqlapps.jdbctemplate.EventDao;
import io.inorder.sqlapps.load.EventQueue;
import io.inorder.sqlapps.load.EventTable;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Workers call {@link EventDao} in their own transaction, and commit after a further lookup. */
public final class CallerTransactionClient {
  private CallerTransactionClient() {}

  public static void writeEvents(EventQueue queue, EventTable table) throws Exception {
    var dao = new EventDao(table);
    var transaction = new TransactionTemplate(new JdbcTransactionManager(table.getDataSource()));
    queue.consumeBatches(batch ->
        transaction.executeWithoutResult(_ -> {
          dao.insertAll(batch);
          queue.simulateLookup();
        }));
  }
}
