package io.inorder.sqlapps.mybatisplus;

import com.baomidou.mybatisplus.core.MybatisConfiguration;
import com.baomidou.mybatisplus.core.MybatisSqlSessionFactoryBuilder;
import com.baomidou.mybatisplus.core.toolkit.GlobalConfigUtils;
import io.inorder.sqlapps.load.EventQueue;
import io.inorder.sqlapps.load.EventTable;
import java.util.List;
import org.apache.ibatis.mapping.Environment;
import org.mybatis.spring.SqlSessionTemplate;
import org.mybatis.spring.transaction.SpringManagedTransactionFactory;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.Assert;

/** Workers call {@code saveBatch} in a transaction, and read the generated ids. */
public final class MyBatisPlusClient {
  private MyBatisPlusClient() {}

  public static void writeEvents(EventQueue queue, EventTable table) throws Exception {
    var service = new EventService(createMapper(table));
    var transaction = new TransactionTemplate(new JdbcTransactionManager(table.getDataSource()));
    queue.consumeBatches(batch -> {
      List<EventEntity> entities = batch.stream().map(EventEntity::new).toList();
      transaction.executeWithoutResult(
          _ -> Assert.state(service.saveBatch(entities), "saveBatch returned false"));
      entities.forEach(entity -> Assert.notNull(entity.id, "The generated id is null"));
    });
  }

  private static EventMapper createMapper(EventTable table) {
    var configuration =
        new MybatisConfiguration(
            new Environment(
                "events", new SpringManagedTransactionFactory(), table.getDataSource()));
    var globalConfig = GlobalConfigUtils.defaults();
    globalConfig.setBanner(false);
    globalConfig.getDbConfig().setTableFormat(table.getName());
    GlobalConfigUtils.setGlobalConfig(configuration, globalConfig);
    configuration.addMapper(EventMapper.class);
    return new SqlSessionTemplate(new MybatisSqlSessionFactoryBuilder().build(configuration))
        .getMapper(EventMapper.class);
  }
}
