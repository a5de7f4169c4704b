package io.inorder.sqlapps.orm;

import io.inorder.sqlapps.load.EventTable;
import jakarta.persistence.EntityManagerFactory;
import org.apache.ibatis.mapping.Environment;
import org.apache.ibatis.session.Configuration;
import org.apache.ibatis.session.SqlSessionFactory;
import org.apache.ibatis.session.SqlSessionFactoryBuilder;
import org.apache.ibatis.transaction.jdbc.JdbcTransactionFactory;
import org.hibernate.boot.model.naming.Identifier;
import org.hibernate.boot.model.naming.PhysicalNamingStrategySnakeCaseImpl;
import org.hibernate.cfg.AvailableSettings;
import org.hibernate.engine.jdbc.env.spi.JdbcEnvironment;
import org.hibernate.jpa.HibernatePersistenceConfiguration;

/** Creates session factories that map one entity or mapper to an {@link EventTable}. */
public final class OrmFactories {
  private static final int JDBC_BATCH_SIZE = 50;

  private OrmFactories() {}

  public static EntityManagerFactory createEntityManagerFactory(
      EventTable table, Class<?> entityClass) {
    return new HibernatePersistenceConfiguration("events")
        .managedClass(entityClass)
        .property(AvailableSettings.JAKARTA_NON_JTA_DATASOURCE, table.getDataSource())
        .property(AvailableSettings.STATEMENT_BATCH_SIZE, JDBC_BATCH_SIZE)
        .property(AvailableSettings.XML_MAPPING_ENABLED, false)
        .property(
            AvailableSettings.PHYSICAL_NAMING_STRATEGY,
            new PhysicalNamingStrategySnakeCaseImpl() {
              @Override
              public Identifier toPhysicalTableName(
                  Identifier logicalName, JdbcEnvironment environment) {
                return Identifier.toIdentifier(table.getName());
              }
            })
        .createEntityManagerFactory();
  }

  /** The SQL of {@code mapperClass} refers to the table by the variable {@code table}. */
  public static SqlSessionFactory createSqlSessionFactory(EventTable table, Class<?> mapperClass) {
    var configuration =
        new Configuration(
            new Environment("events", new JdbcTransactionFactory(), table.getDataSource()));
    configuration.getVariables().setProperty("table", table.getName());
    configuration.addMapper(mapperClass);
    return new SqlSessionFactoryBuilder().build(configuration);
  }
}
