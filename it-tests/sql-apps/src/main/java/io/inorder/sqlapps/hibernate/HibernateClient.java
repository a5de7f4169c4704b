package io.inorder.sqlapps.hibernate;

import io.inorder.sqlapps.load.EventQueue;
import io.inorder.sqlapps.load.EventTable;
import io.inorder.sqlapps.orm.OrmFactories;

/** Workers persist entities in a transaction, which Hibernate flushes as a JDBC batch. */
public final class HibernateClient {
  private HibernateClient() {}

  public static void writeEvents(EventQueue queue, EventTable table) throws Exception {
    try (var factory = OrmFactories.createEntityManagerFactory(table, EventEntity.class)) {
      queue.consumeBatches(batch ->
          factory.runInTransaction(entityManager ->
              batch.forEach(event -> entityManager.persist(new EventEntity(event)))));
    }
  }
}
