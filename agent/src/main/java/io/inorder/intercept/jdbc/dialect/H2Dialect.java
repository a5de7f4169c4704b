package io.inorder.intercept.jdbc.dialect;

import io.inorder.intercept.jdbc.sql.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** H2 2.x, embedded or as a server. */
final class H2Dialect extends Dialect {
  private static final String SESSION_QUERY =
      """
      SELECT CURRENT_SCHEMA, CURRENT_USER,
        (SELECT LISTAGG(STATE_COMMAND, ';') WITHIN GROUP (ORDER BY STATE_KEY)
          FROM INFORMATION_SCHEMA.SESSION_STATE)\
      """;

  private static final String FILTER =
      "UPPER(T.TABLE_SCHEMA) = UPPER(?) AND UPPER(T.TABLE_NAME) = UPPER(?)";

  private static final CatalogReader CATALOG =
      new CatalogReader(
          """
          SELECT TABLE_SCHEMA,
            CASE WHEN TABLE_TYPE <> 'BASE TABLE' OR STORAGE_TYPE NOT IN ('CACHED', 'MEMORY')
                THEN 'it is not a base table'
              WHEN EXISTS (SELECT 1 FROM INFORMATION_SCHEMA.TRIGGERS G
                  WHERE G.EVENT_OBJECT_SCHEMA = T.TABLE_SCHEMA AND G.EVENT_OBJECT_TABLE = T.TABLE_NAME
                    AND G.EVENT_MANIPULATION = 'INSERT')
                THEN 'it has a trigger'
              WHEN EXISTS (SELECT 1 FROM INFORMATION_SCHEMA.COLUMNS C
                  WHERE C.TABLE_SCHEMA = T.TABLE_SCHEMA AND C.TABLE_NAME = T.TABLE_NAME
                    AND (C.DOMAIN_NAME IS NOT NULL OR NOT C.IS_VISIBLE OR C.DEFAULT_ON_NULL
                      OR REGEXP_LIKE(C.GENERATION_EXPRESSION, '@|CURRENT_|SESSION|USER')))
                THEN 'a column has a domain, is invisible or depends on the session'
              WHEN EXISTS (SELECT 1 FROM INFORMATION_SCHEMA.TABLE_CONSTRAINTS K
                  JOIN INFORMATION_SCHEMA.CHECK_CONSTRAINTS H
                    ON H.CONSTRAINT_SCHEMA = K.CONSTRAINT_SCHEMA AND H.CONSTRAINT_NAME = K.CONSTRAINT_NAME
                  WHERE K.TABLE_SCHEMA = T.TABLE_SCHEMA AND K.TABLE_NAME = T.TABLE_NAME
                    AND REGEXP_LIKE(H.CHECK_CLAUSE, 'SELECT|SESSION|"\\('))
                THEN 'a check constraint has a query or a function'
              WHEN EXISTS (SELECT 1 FROM INFORMATION_SCHEMA.TABLE_CONSTRAINTS K
                  JOIN INFORMATION_SCHEMA.CONSTRAINT_COLUMN_USAGE U
                    ON U.CONSTRAINT_SCHEMA = K.CONSTRAINT_SCHEMA AND U.CONSTRAINT_NAME = K.CONSTRAINT_NAME
                  WHERE K.TABLE_SCHEMA = T.TABLE_SCHEMA AND K.TABLE_NAME = T.TABLE_NAME
                    AND K.CONSTRAINT_TYPE = 'FOREIGN KEY'
                  GROUP BY K.CONSTRAINT_NAME HAVING COUNT(DISTINCT U.TABLE_NAME) = 1)
                THEN 'it has a foreign key to itself'
            END,
            (SELECT COUNT(*) FROM INFORMATION_SCHEMA.TABLE_CONSTRAINTS K
              WHERE K.TABLE_SCHEMA = T.TABLE_SCHEMA AND K.TABLE_NAME = T.TABLE_NAME
                AND K.CONSTRAINT_TYPE IN ('CHECK', 'FOREIGN KEY')), ''
          FROM INFORMATION_SCHEMA.TABLES T WHERE
          """
              + FILTER,
          """
          SELECT COLUMN_NAME, DATA_TYPE,
            CASE WHEN DATA_TYPE = 'NUMERIC' THEN NUMERIC_PRECISION ELSE CHARACTER_MAXIMUM_LENGTH END,
            NUMERIC_SCALE, 0, 1, CASE WHEN IS_NULLABLE = 'YES' THEN 1 ELSE 0 END,
            CASE WHEN IDENTITY_GENERATION = 'ALWAYS' THEN 'identity always'
              WHEN IS_IDENTITY = 'YES' THEN 'identity'
              WHEN IS_GENERATED = 'ALWAYS' THEN 'computed' ELSE COLUMN_DEFAULT END,
            CASE WHEN DATA_TYPE = 'ENUM'
              THEN DATA_TYPE_SQL(TABLE_SCHEMA, TABLE_NAME, 'TABLE', DTD_IDENTIFIER) END
          FROM INFORMATION_SCHEMA.COLUMNS T WHERE
          """
              + FILTER
              + " ORDER BY ORDINAL_POSITION",
          "SELECT INDEX_NAME, COLUMN_NAME FROM INFORMATION_SCHEMA.INDEX_COLUMNS T WHERE IS_UNIQUE AND "
              + FILTER);

  H2Dialect() {
    super(Typing.CONVERTING);
  }

  /** The other constructors wrap an existing session, as for a trigger. */
  @Override
  public @Nullable String describeProperties(Object[] constructorArgs) {
    return constructorArgs.length > 0 && constructorArgs[0] instanceof String ? "" : null;
  }

  @Override
  public Session readSession(Connection connection, String properties) throws SQLException {
    List<String> state = queryRows(connection, SESSION_QUERY).getFirst();
    String database = getDatabase(connection);
    int isolation = connection.getTransactionIsolation();
    String obstacle = null;
    if (database.endsWith(":mem:")) {
      obstacle = "an unnamed in-memory database is private to its connection";
    } else if (isolation > Connection.TRANSACTION_READ_COMMITTED || connection.isReadOnly()) {
      obstacle = "the connection is read-only or isolated by a snapshot";
    }
    return new Session(database, state.getFirst(), state.toString(), obstacle, false);
  }

  @Override
  public Table readTable(Connection connection, Session session, TableName name)
      throws SQLException {
    String schema = getSchema(session, name);
    return CATALOG.readTable(connection, schema, schema, name.table().name());
  }
}
