package io.inorder.shop;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Objects;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.stereotype.Component;

/** Sets each connection's schema to the thread's tenant, or to {@code public}. */
@Component
@ConditionalOnProperty(name = "shop.scenario", havingValue = "tenants")
class TenantRouting implements BeanPostProcessor {
  static final ThreadLocal<@Nullable String> TENANT = new ThreadLocal<>();

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    return bean instanceof DataSource pool ? new RoutingDataSource(pool) : bean;
  }

  private static final class RoutingDataSource extends DelegatingDataSource {
    RoutingDataSource(DataSource pool) {
      super(pool);
    }

    @Override
    public Connection getConnection() throws SQLException {
      Connection connection = super.getConnection();
      try (Statement statement = connection.createStatement()) {
        statement.execute("SET SCHEMA " + Objects.requireNonNullElse(TENANT.get(), "public"));
      }
      return connection;
    }
  }
}
