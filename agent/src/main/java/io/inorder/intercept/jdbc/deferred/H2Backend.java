package io.inorder.intercept.jdbc.deferred;

import java.sql.SQLException;
import java.util.List;
import java.util.Properties;

/** H2, embedded or as a server. */
final class H2Backend extends Backend {
  private static final String DUPLICATE_KEY_STATE = "23505";

  /** The new connection neither runs {@code INIT} again nor creates a database. */
  @Override
  Opener createOpener(Class<?> connectionType, Object[] constructorArgs) {
    String url = ((String) constructorArgs[0]).replaceAll("(?i);INIT=(\\\\.|[^;])*+", "");
    Properties properties =
        constructorArgs[1] instanceof Properties given ? copyProperties(given) : new Properties();
    properties.keySet().removeIf(name -> name.toString().equalsIgnoreCase("INIT"));
    Object user = constructorArgs[2];
    Object password = constructorArgs[3];
    // H2 erases a password array.
    return () ->
        connectionType
            .getConstructor(
                String.class, Properties.class, String.class, Object.class, boolean.class)
            .newInstance(
                url,
                copyProperties(properties),
                user,
                password instanceof char[] characters ? characters.clone() : password,
                true);
  }

  @Override
  List<String> getDependencyQueries() {
    return List.of(
        """
        SELECT 'view', TABLE_NAME, VIEW_DEFINITION FROM INFORMATION_SCHEMA.VIEWS WHERE TABLE_SCHEMA NOT IN ('INFORMATION_SCHEMA', 'PG_CATALOG')
        UNION SELECT 'view', SYNONYM_NAME, SYNONYM_FOR FROM INFORMATION_SCHEMA.SYNONYMS
        UNION SELECT 'routine', ROUTINE_NAME, '' FROM INFORMATION_SCHEMA.ROUTINES
        UNION SELECT 'trigger', EVENT_OBJECT_TABLE, '' FROM INFORMATION_SCHEMA.TRIGGERS
        UNION SELECT 'reference', A.TABLE_NAME, B.TABLE_NAME FROM INFORMATION_SCHEMA.REFERENTIAL_CONSTRAINTS R
          JOIN INFORMATION_SCHEMA.TABLE_CONSTRAINTS A ON A.CONSTRAINT_SCHEMA = R.CONSTRAINT_SCHEMA AND A.CONSTRAINT_NAME = R.CONSTRAINT_NAME
          JOIN INFORMATION_SCHEMA.TABLE_CONSTRAINTS B ON B.CONSTRAINT_SCHEMA = R.UNIQUE_CONSTRAINT_SCHEMA AND B.CONSTRAINT_NAME = R.UNIQUE_CONSTRAINT_NAME\
        """);
  }

  @Override
  boolean isRecoverableDuplicate(SQLException failure) {
    return DUPLICATE_KEY_STATE.equals(failure.getSQLState());
  }
}
