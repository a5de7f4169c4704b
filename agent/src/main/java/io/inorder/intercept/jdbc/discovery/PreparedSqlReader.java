package io.inorder.intercept.jdbc.discovery;

import io.inorder.record.RecordPath;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads the SQL of a statement that was prepared before the agent was attached. JDBC has no
 * accessor for it.
 */
final class PreparedSqlReader {
  private record DriverPath(String packagePrefix, RecordPath path) {}

  private static final List<DriverPath> PATHS =
      List.of(
          new DriverPath("org.postgresql.", RecordPath.of("preparedQuery.key")),
          new DriverPath("org.postgresql.", RecordPath.of("preparedQuery.key.sql")),
          new DriverPath("com.mysql.cj.", RecordPath.of("query.originalSql")),
          new DriverPath("org.mariadb.", RecordPath.of("sql")),
          new DriverPath("org.h2.", RecordPath.of("command.sql")));

  private PreparedSqlReader() {}

  /** Returns null for a plain statement, and for an unsupported driver. */
  static @Nullable String readSql(Object statement) {
    for (DriverPath candidate : PATHS) {
      if (statement.getClass().getName().startsWith(candidate.packagePrefix)
          && candidate.path.read(statement) instanceof String sql) {
        return sql;
      }
    }
    return null;
  }
}
