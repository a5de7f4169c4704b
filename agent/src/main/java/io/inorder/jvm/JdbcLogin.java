package io.inorder.jvm;

import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.Properties;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/** Connects with a driver of another class loader, which {@code DriverManager} would hide. */
public final class JdbcLogin {
  private final String url;
  private final Properties credentials = new Properties();

  public JdbcLogin(String url, @Nullable String user, @Nullable String password) {
    this.url = url;
    if (user != null) {
      credentials.setProperty("user", user);
    }
    if (password != null) {
      credentials.setProperty("password", password);
    }
  }

  /** Returns null if no driver of {@code loader} accepts the URL. */
  public @Nullable Connection connect(ClassLoader loader) throws SQLException {
    for (Driver driver : ServiceLoader.load(Driver.class, loader)) {
      Connection connection = driver.connect(url, credentials);
      if (connection != null) {
        return connection;
      }
    }
    return null;
  }
}
