package io.inorder.sqlapps.springdata;

import io.inorder.sqlapps.load.EventQueue;
import io.inorder.sqlapps.load.EventTable;
import io.inorder.sqlapps.orm.OrmFactories;
import java.util.List;
import org.springframework.data.jpa.repository.support.JpaRepositoryFactory;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.Assert;

/** Workers call {@code saveAll} in a transaction, and read the generated ids. */
public final class SpringDataClient {
  private SpringDataClient() {}

  public static void writeEvents(EventQueue queue, EventTable table) throws Exception {
    try (var factory = OrmFactories.createEntityManagerFactory(table, EventEntity.class)) {
      EventRepository repository =
          new JpaRepositoryFactory(SharedEntityManagerCreator.createSharedEntityManager(factory))
              .getRepository(EventRepository.class);
      var transaction = new TransactionTemplate(new JpaTransactionManager(factory));
      queue.consumeBatches(batch -> {
        List<EventEntity> entities = batch.stream().map(EventEntity::new).toList();
        transaction.executeWithoutResult(_ -> repository.saveAll(entities));
        entities.forEach(entity -> Assert.notNull(entity.id, "The generated id is null"));
      });
    }
  }
}
