package io.inorder.sqlapps.mybatisbatch;

import io.inorder.sqlapps.load.EventQueue;
import io.inorder.sqlapps.load.EventTable;
import io.inorder.sqlapps.orm.OrmFactories;
import org.apache.ibatis.session.ExecutorType;
import org.apache.ibatis.session.SqlSession;
import org.apache.ibatis.session.SqlSessionFactory;
import org.springframework.util.Assert;

/** Workers call a single-row mapper in a batch session, then commit. */
public final class MyBatisBatchClient {
  private MyBatisBatchClient() {}

  public static void writeEvents(EventQueue queue, EventTable table) throws Exception {
    SqlSessionFactory factory = OrmFactories.createSqlSessionFactory(table, EventMapper.class);
    queue.consumeBatches(batch -> {
      try (SqlSession session = factory.openSession(ExecutorType.BATCH)) {
        batch.forEach(session.getMapper(EventMapper.class)::insert);
        int[] counts = session.flushStatements().getFirst().getUpdateCounts();
        Assert.state(
            counts.length == batch.size(), "flushStatements returned a wrong number of counts");
        session.commit();
      }
    });
  }
}
