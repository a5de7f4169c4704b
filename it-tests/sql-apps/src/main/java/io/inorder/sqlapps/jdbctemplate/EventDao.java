package io.inorder.sqlapps.jdbctemplate;

import io.inorder.sqlapps.load.Event;
import io.inorder.sqlapps.load.EventTable;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import org.springframework.jdbc.core.BatchPreparedStatementSetter;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.util.Assert;

/** Inserts batches with {@code batchUpdate}, in the caller's transaction if there is one. */
public final class EventDao {
  private final JdbcTemplate jdbc;
  private final String insertSql;

  public EventDao(EventTable table) {
    jdbc = new JdbcTemplate(table.getDataSource());
    insertSql = table.getInsertSql();
  }

  public void insertAll(List<Event> events) {
    int[] counts =
        jdbc.batchUpdate(
            insertSql,
            new BatchPreparedStatementSetter() {
              @Override
              public void setValues(PreparedStatement statement, int index) throws SQLException {
                EventTable.bindEvent(statement, events.get(index));
              }

              @Override
              public int getBatchSize() {
                return events.size();
              }
            });
    Assert.state(counts.length == events.size(), "batchUpdate returned a wrong number of counts");
  }
}
