package io.inorder.tools.measure;

import io.inorder.jvm.JdbcLogin;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.ServiceConfigurationError;
import org.jspecify.annotations.Nullable;

/**
 * A database that is accessed through the user's JDBC driver. Errors omit the URL, which may
 * contain a password.
 */
public final class Database {
  /** An operation on an open connection. */
  public interface Query<T> {
    T execute(Connection connection) throws SQLException;
  }

  private final List<Path> driverJars;
  private final String url;
  private final JdbcLogin login;

  public Database(
      List<Path> driverJars, String url, @Nullable String user, @Nullable String password) {
    this.driverJars = driverJars;
    this.url = url;
    login = new JdbcLogin(url, user, password);
  }

  /** Executes {@code query} in a read-only transaction that is rolled back. */
  public <T> T executeReadOnly(Query<T> query) throws IOException {
    URL[] jars = new URL[driverJars.size()];
    for (int i = 0; i < jars.length; i++) {
      jars[i] = driverJars.get(i).toRealPath().toUri().toURL();
    }
    // Left open: a driver may load classes from its own threads and at exit.
    ClassLoader loader = new URLClassLoader(jars, ClassLoader.getPlatformClassLoader());
    try (Connection connection = connect(loader)) {
      // Without a transaction, PostgreSQL's driver fetches every row at once.
      connection.setAutoCommit(false);
      requestReadOnly(connection);
      try {
        return query.execute(connection);
      } finally {
        if (!connection.isClosed()) {
          connection.rollback();
        }
      }
    } catch (SQLException e) {
      throw new InputException(
          "The database reported: " + String.valueOf(e.getMessage()).replace(url, "(the URL)"));
    } catch (ServiceConfigurationError | LinkageError e) {
      throw new InputException(
          "The driver cannot be loaded (" + e + "). Specify each jar that it needs with --driver.");
    }
  }

  private Connection connect(ClassLoader loader) throws SQLException {
    Connection connection = login.connect(loader);
    if (connection == null) {
      throw new InputException(
          "No JDBC driver in " + driverJars + " accepts the URL. Check --driver and --jdbc-url.");
    }
    return connection;
  }

  private static void requestReadOnly(Connection connection) {
    try {
      connection.setReadOnly(true);
    } catch (SQLException _) {
      // Some drivers reject this hint; the rollback still applies.
    }
  }
}
