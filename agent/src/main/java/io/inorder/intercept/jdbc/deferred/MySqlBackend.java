package io.inorder.intercept.jdbc.deferred;

import io.inorder.intercept.jdbc.dialect.DriverMethod;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** MySQL and MariaDB, with either driver. */
final class MySqlBackend extends Backend {
  private static final DriverMethod GET_USER = new DriverMethod("getUser");
  private static final int DUPLICATE_ENTRY = 1062;

  @Override
  Opener createOpener(Class<?> connectionType, Object[] constructorArgs) {
    Object configuration = constructorArgs[0];
    return isMariaDbDriver(connectionType)
        ? () ->
            Class.forName("org.mariadb.jdbc.Driver", true, connectionType.getClassLoader())
                .getMethod("connect", configuration.getClass())
                .invoke(null, configuration)
        : () -> connectionType.getConstructor(configuration.getClass()).newInstance(configuration);
  }

  private static boolean isMariaDbDriver(Class<?> connectionType) {
    return connectionType.getName().startsWith("org.mariadb.");
  }

  /**
   * A statement can name any database of the server. A host specification can contain a password.
   */
  @Override
  String getDatabase(Connection connection) throws SQLException {
    return super.getDatabase(connection)
        .replaceAll("(?i)password\\d?=[^)]*", "")
        .replaceFirst("(//[^/]*)/.*", "$1");
  }

  /** Connector/J's metadata would query the user, and append the client's host. */
  @Override
  Login readLogin(Connection connection, Object[] constructorArgs) throws SQLException {
    Object user =
        isMariaDbDriver(connection.getClass())
            ? connection.getMetaData().getUserName()
            : GET_USER.callNullable(connection);
    return new Login(getDatabase(connection), "", String.valueOf(user));
  }

  /** A definition that the user may not read is empty. */
  @Override
  List<String> getDependencyQueries() {
    String system = " NOT IN ('sys', 'mysql', 'information_schema')";
    return List.of(
        "SELECT 'view', TABLE_NAME, VIEW_DEFINITION FROM information_schema.VIEWS WHERE TABLE_SCHEMA"
            + system,
        "SELECT 'routine', ROUTINE_NAME, ROUTINE_DEFINITION FROM information_schema.ROUTINES WHERE ROUTINE_SCHEMA"
            + system,
        "SELECT 'trigger', EVENT_OBJECT_TABLE, ACTION_STATEMENT FROM information_schema.TRIGGERS WHERE TRIGGER_SCHEMA"
            + system,
        "SELECT 'reference', TABLE_NAME, REFERENCED_TABLE_NAME FROM information_schema.REFERENTIAL_CONSTRAINTS WHERE CONSTRAINT_SCHEMA"
            + system);
  }

  @Override
  void selectSchema(Connection connection, String schema) throws SQLException {
    connection.setCatalog(schema);
  }

  /** InnoDB takes it at the first read of a table. */
  @Override
  boolean takesSnapshot(SqlWords words) {
    return words.contains("select") && words.contains("from");
  }

  @Override
  boolean isRecoverableDuplicate(SQLException failure) {
    return failure.getErrorCode() == DUPLICATE_ENTRY;
  }
}
