package io.inorder.intercept.jdbc.deferred;

import io.inorder.intercept.jdbc.dialect.Dialect;
import java.sql.Connection;
import java.sql.SQLException;

/**
 * Opens connections like one of the application's.
 *
 * @param properties the result of {@link Dialect#describeProperties}
 * @param createdNanos when the application opened its connection, since newer credentials are
 *     preferred
 */
record Connector(
    Backend backend,
    Dialect dialect,
    Login login,
    String properties,
    Backend.Opener opener,
    long createdNanos) {
  Connection openConnection() throws SQLException {
    try {
      return (Connection) opener.openConnection();
    } catch (ReflectiveOperationException e) {
      throw e.getCause() instanceof SQLException failure ? failure : new SQLException(e);
    }
  }
}
