package io.inorder.intercept.jdbc.dialect;

import java.sql.Connection;
import java.sql.SQLException;

/** MariaDB Connector/J, with a MariaDB or MySQL server. */
final class MariaDbDialect extends MySqlDialect {
  private static final DriverMethod GET_CONTEXT = new DriverMethod("getContext");
  private static final DriverMethod GET_SERVER_STATUS = new DriverMethod("getServerStatus");
  private static final int IN_TRANSACTION_FLAG = 1;

  /** The driver's URL lists every property that differs from its default. */
  @Override
  String readProperties(Connection connection) throws SQLException {
    return connection.getMetaData().getURL().replaceAll("(?i)password=[^&]*", "");
  }

  /** The driver reports a count of 1 for each row of a bulk or rewritten insert. */
  @Override
  boolean rewritesBatches(String driverProperties) {
    return false;
  }

  @Override
  boolean hasTransactionFlag(Connection connection) throws SQLException {
    int status = (Integer) GET_SERVER_STATUS.call(GET_CONTEXT.call(connection));
    return (status & IN_TRANSACTION_FLAG) != 0;
  }
}
