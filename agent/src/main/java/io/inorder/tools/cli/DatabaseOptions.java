package io.inorder.tools.cli;

import io.inorder.tools.measure.Database;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A picocli mixin for the options that connect to a database. */
final class DatabaseOptions {
  /** Has no {@code INORDER_} prefix, which is reserved for configuration keys. */
  private static final String PASSWORD_VARIABLE = "JDBC_PASSWORD";

  @Option(names = "--jdbc-url", paramLabel = "URL", description = "The database.")
  @Nullable String url;

  @Option(names = "--driver", paramLabel = "JAR", description = "Its JDBC driver; may be repeated.")
  List<Path> drivers = new ArrayList<>();

  @Option(
      names = "--user",
      paramLabel = "NAME",
      description = "Its user. The password comes from " + PASSWORD_VARIABLE + ".")
  @Nullable String user;

  boolean isAnyOptionSet() {
    return url != null || user != null || !drivers.isEmpty();
  }

  Database toDatabase() {
    if (url == null || drivers.isEmpty()) {
      throw new IllegalArgumentException("A database requires both --jdbc-url and --driver.");
    }
    return new Database(drivers, url, user, System.getenv(PASSWORD_VARIABLE));
  }
}
