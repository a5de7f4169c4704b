package io.inorder.sqlapps.jdbctemplate;

import io.inorder.sqlapps.load.EventQueue;
import io.inorder.sqlapps.load.EventTable;

/** Workers call {@link EventDao} under auto-commit. */
public final class JdbcTemplateClient {
  private JdbcTemplateClient() {}

  public static void writeEvents(EventQueue queue, EventTable table) throws Exception {
    queue.consumeBatches(new EventDao(table)::insertAll);
  }
}
