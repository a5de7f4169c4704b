package io.inorder.sqlapps.load;

import com.alibaba.druid.pool.DruidDataSource;
import com.zaxxer.hikari.HikariDataSource;
import javax.sql.DataSource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** The connection pool in front of the driver. */
public enum Pool {
  HIKARI,
  DRUID,
  NONE;

  public static final int MAX_CONNECTION_COUNT = 10;

  DataSource createDataSource(String url) {
    return switch (this) {
      case HIKARI -> {
        var pool = new HikariDataSource();
        pool.setJdbcUrl(url);
        pool.setMaximumPoolSize(MAX_CONNECTION_COUNT);
        pool.setMinimumIdle(0);
        yield pool;
      }
      case DRUID -> {
        var pool = new DruidDataSource();
        pool.setUrl(url);
        pool.setMaxActive(MAX_CONNECTION_COUNT);
        pool.setValidationQuery("SELECT 1");
        yield pool;
      }
      case NONE -> new DriverManagerDataSource(url);
    };
  }
}
