package io.inorder.intercept.jdbc.dialect;

import java.util.Map;

/** The supported drivers. */
public final class Dialects {
  public static final Dialect UNKNOWN = new Dialect(Dialect.Typing.STRICT);

  /** By the name of the driver's connection class. */
  public static final Map<String, Dialect> BY_CONNECTION_CLASS =
      Map.of(
          "org.postgresql.jdbc.PgConnection", new PostgresDialect(),
          "com.mysql.cj.jdbc.ConnectionImpl", new MySqlDialect(),
          "org.mariadb.jdbc.Connection", new MariaDbDialect(),
          "org.h2.jdbc.JdbcConnection", new H2Dialect());

  private Dialects() {}

  /** A subclass of a driver's connection may behave differently, so it is unknown. */
  public static Dialect forConnectionClass(Class<?> type) {
    return BY_CONNECTION_CLASS.getOrDefault(type.getName(), UNKNOWN);
  }
}
