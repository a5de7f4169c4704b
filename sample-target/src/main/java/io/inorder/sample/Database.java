package io.inorder.sample;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Option;

/** The database at {@code --url}, or an embedded H2 database that is deleted at exit. */
public final class Database {
  @Option(names = "--url", description = "JDBC URL of H2 or PostgreSQL. Default: a temporary H2.")
  private @Nullable String url;

  @Option(names = "--user", description = "Database user.")
  private @Nullable String user;

  @Option(
      names = "--password",
      defaultValue = "${env:SAMPLE_PASSWORD}",
      showDefaultValue = Visibility.NEVER,
      description = "Database password. Default: SAMPLE_PASSWORD in the environment.")
  private @Nullable String password;

  @Option(
      names = "--table",
      converter = Converters.SqlIdentifierConverter.class,
      description = "Table to create. Only a table from an earlier run is replaced.")
  private String tableName = "sample_readings";

  public String getTableName() {
    return tableName;
  }

  public Connection connect() throws SQLException {
    return DriverManager.getConnection(getUrl(), user, password);
  }

  private synchronized String getUrl() {
    if (url == null) {
      url = "jdbc:h2:" + createTemporaryDatabasePath();
    }
    return url;
  }

  private static Path createTemporaryDatabasePath() {
    try {
      Path directory = Files.createTempDirectory("sample-target");
      for (String name : List.of("", "readings.mv.db", "readings.trace.db")) {
        directory.resolve(name).toFile().deleteOnExit();
      }
      return directory.resolve("readings");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
