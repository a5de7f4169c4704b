package io.inorder.sqlapps.mybatisforeach;

import io.inorder.sqlapps.load.EventQueue;
import io.inorder.sqlapps.load.EventTable;
import io.inorder.sqlapps.orm.OrmFactories;
import org.apache.ibatis.session.SqlSession;
import org.apache.ibatis.session.SqlSessionFactory;
import org.springframework.util.Assert;

/** Workers insert each batch with one multi-row statement under auto-commit. */
public final class MyBatisForeachClient {
  private MyBatisForeachClient() {}

  public static void writeEvents(EventQueue queue, EventTable table) throws Exception {
    SqlSessionFactory factory = OrmFactories.createSqlSessionFactory(table, EventMapper.class);
    queue.consumeBatches(batch -> {
      try (SqlSession session = factory.openSession(/* autoCommit= */ true)) {
        int rowCount = session.getMapper(EventMapper.class).insertAll(batch);
        Assert.state(rowCount == batch.size(), "insertAll returned a wrong row count");
      }
    });
  }
}
