package io.inorder.sqlapps.jooq;

import io.inorder.sqlapps.load.EventQueue;
import io.inorder.sqlapps.load.EventTable;
import java.time.Instant;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.Rows;
import org.jooq.impl.DSL;
import org.jooq.impl.SQLDataType;
import org.jooq.tools.jdbc.JDBCUtils;
import org.springframework.util.Assert;

/**
 * Workers insert each batch with one multi-row statement in a transaction. jOOQ binds timestamps as
 * text with a cast.
 */
public final class JooqClient {
  private JooqClient() {}

  public static void writeEvents(EventQueue queue, EventTable table) throws Exception {
    DSLContext context = DSL.using(table.getDataSource(), JDBCUtils.dialect(table.getUrl()));
    Field<Long> eventId = DSL.field(DSL.unquotedName("event_id"), SQLDataType.BIGINT);
    Field<Instant> createdAt = DSL.field(DSL.unquotedName("created_at"), SQLDataType.INSTANT);
    queue.consumeBatches(batch ->
        context.transaction(transaction -> {
          int rowCount =
              transaction
                  .dsl()
                  .insertInto(DSL.table(DSL.unquotedName(table.getName())), eventId, createdAt)
                  .valuesOfRows(
                      batch.stream()
                          .collect(
                              Rows.toRowList(
                                  event -> DSL.val(event.eventId(), eventId),
                                  event -> DSL.val(event.createdAt(), createdAt))))
                  .execute();
          Assert.state(rowCount == batch.size(), "execute returned a wrong row count");
        }));
  }
}
