package io.inorder.sqlapps.springbatch;

import io.inorder.sqlapps.load.Event;
import io.inorder.sqlapps.load.EventQueue;
import io.inorder.sqlapps.load.EventTable;
import org.springframework.batch.core.BatchStatus;
import org.springframework.batch.core.configuration.support.MapJobRegistry;
import org.springframework.batch.core.job.JobExecution;
import org.springframework.batch.core.job.builder.JobBuilder;
import org.springframework.batch.core.job.parameters.JobParameters;
import org.springframework.batch.core.launch.support.TaskExecutorJobOperator;
import org.springframework.batch.core.repository.JobRepository;
import org.springframework.batch.core.repository.support.JdbcJobRepositoryFactoryBean;
import org.springframework.batch.core.step.Step;
import org.springframework.batch.core.step.builder.StepBuilder;
import org.springframework.batch.infrastructure.item.database.JdbcBatchItemWriter;
import org.springframework.batch.infrastructure.item.database.builder.JdbcBatchItemWriterBuilder;
import org.springframework.core.io.ClassPathResource;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.util.Assert;

/** A multi-threaded step. Each transaction inserts a chunk, then updates the job repository. */
public final class SpringBatchClient {
  private SpringBatchClient() {}

  @SuppressWarnings("removal") // Only this kind of chunk step writes on several threads.
  public static void writeEvents(EventQueue queue, EventTable table) throws Exception {
    var transactions = new JdbcTransactionManager(table.getDataSource());
    JobRepository repository = createRepository(table, transactions);
    JdbcBatchItemWriter<Event> writer =
        new JdbcBatchItemWriterBuilder<Event>()
            .dataSource(table.getDataSource())
            .sql(table.getInsertSql())
            .itemPreparedStatementSetter(
                (event, statement) -> EventTable.bindEvent(statement, event))
            .build();
    Step step =
        new StepBuilder("insert", repository)
            .<Event, Event>chunk(queue.getMaxBatchSize(), transactions)
            .reader(queue::takeEvent)
            .writer(chunk -> {
              queue.simulateLookup();
              writer.write(chunk);
            })
            .taskExecutor(new SimpleAsyncTaskExecutor())
            .build();
    var operator = new TaskExecutorJobOperator();
    operator.setJobRepository(repository);
    operator.setJobRegistry(new MapJobRegistry());
    operator.afterPropertiesSet();
    JobExecution execution =
        operator.start(
            new JobBuilder("events", repository).start(step).build(), new JobParameters());
    Assert.state(execution.getStatus() == BatchStatus.COMPLETED, "The job failed: " + execution);
  }

  private static JobRepository createRepository(
      EventTable table, JdbcTransactionManager transactions) throws Exception {
    String scriptPrefix = "org/springframework/batch/core/schema-";
    new ResourceDatabasePopulator(
            new ClassPathResource(scriptPrefix + "drop-" + table.getDatabaseType() + ".sql"),
            new ClassPathResource(scriptPrefix + table.getDatabaseType() + ".sql"))
        .execute(table.getDataSource());
    var factory = new JdbcJobRepositoryFactoryBean();
    factory.setDataSource(table.getDataSource());
    factory.setTransactionManager(transactions);
    factory.afterPropertiesSet();
    return factory.getObject();
  }
}
