package io.inorder.intercept.jdbc.dialect;

import io.inorder.intercept.jdbc.sql.Identifier;
import io.inorder.intercept.jdbc.sql.TableName;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** MySQL Connector/J, with a MySQL or MariaDB server. */
class MySqlDialect extends Dialect {
  private static final DriverMethod GET_PROPERTIES = new DriverMethod("getProperties");
  private static final DriverMethod GET_SESSION = new DriverMethod("getSession");
  private static final DriverMethod GET_SERVER_SESSION = new DriverMethod("getServerSession");
  private static final DriverMethod IN_TRANSACTION = new DriverMethod("inTransactionOnServer");

  private static final int GROUP_TIMEOUT_SECONDS = 3;

  private static final String SESSION_QUERY =
      """
      SELECT DATABASE(), @@read_only, @@hostname, @@port, CURRENT_USER(), @@sql_mode, @@time_zone,
        @@character_set_client, @@collation_connection, @@foreign_key_checks, @@unique_checks,
        @@auto_increment_increment, @@auto_increment_offset, @@sql_log_bin,
        @@innodb_lock_wait_timeout, @@lock_wait_timeout\
      """;

  private static final String FILTER = "T.TABLE_SCHEMA = ? AND T.TABLE_NAME = ?";

  // A user sees a table's triggers only with the TRIGGER privilege.
  private static final CatalogReader CATALOG =
      new CatalogReader(
          """
          SELECT T.TABLE_SCHEMA,
            CASE WHEN T.TABLE_TYPE <> 'BASE TABLE' OR T.ENGINE <> 'InnoDB'
                THEN 'it is not an InnoDB table'
              WHEN (SELECT COUNT(DISTINCT PRIVILEGE_TYPE) FROM (
                    SELECT GRANTEE, PRIVILEGE_TYPE, '%' S, '%' N FROM information_schema.USER_PRIVILEGES
                    UNION ALL SELECT GRANTEE, PRIVILEGE_TYPE, TABLE_SCHEMA, '%'
                      FROM information_schema.SCHEMA_PRIVILEGES
                    UNION ALL SELECT GRANTEE, PRIVILEGE_TYPE, TABLE_SCHEMA, TABLE_NAME
                      FROM information_schema.TABLE_PRIVILEGES) P
                  WHERE PRIVILEGE_TYPE IN ('INSERT', 'TRIGGER')
                    AND CAST(REPLACE(GRANTEE, '''', '') AS BINARY) = CAST(CURRENT_USER() AS BINARY)
                    AND CAST(? AS BINARY) LIKE CAST(S AS BINARY)
                    AND CAST(N AS BINARY) IN ('%', CAST(? AS BINARY))) < 2
                THEN 'the user needs the TRIGGER privilege to see that it has no trigger'
              WHEN EXISTS (SELECT 1 FROM information_schema.TRIGGERS
                  WHERE EVENT_OBJECT_SCHEMA = ? AND EVENT_OBJECT_TABLE = ?
                    AND EVENT_MANIPULATION = 'INSERT')
                THEN 'it has a trigger'
              WHEN EXISTS (SELECT 1 FROM information_schema.KEY_COLUMN_USAGE
                  WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? AND REFERENCED_TABLE_NAME = TABLE_NAME)
                THEN 'it has a foreign key to itself'
              WHEN EXISTS (SELECT 1 FROM information_schema.COLUMNS
                  WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? AND EXTRA LIKE '%INVISIBLE%')
                THEN 'it has an invisible column'
            END,
            (SELECT COUNT(*) FROM information_schema.TABLE_CONSTRAINTS
              WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? AND CONSTRAINT_TYPE IN ('CHECK', 'FOREIGN KEY'))
            + (SELECT COUNT(*) FROM information_schema.STATISTICS
              WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? AND NON_UNIQUE = 0
                AND (COLUMN_NAME IS NULL OR SUB_PART IS NOT NULL))
            + (T.CREATE_OPTIONS LIKE '%partitioned%'), ''
          FROM information_schema.TABLES T WHERE
          """
              + FILTER,
          // MySQL prints a constant default without quotes, and marks an expression in EXTRA.
          """
          SELECT COLUMN_NAME, DATA_TYPE,
            CASE WHEN DATA_TYPE LIKE '%text' THEN CHARACTER_OCTET_LENGTH DIV 3
              WHEN DATA_TYPE = 'decimal' OR NUMERIC_SCALE IS NOT NULL THEN NUMERIC_PRECISION
              ELSE CHARACTER_MAXIMUM_LENGTH END,
            NUMERIC_SCALE, COLUMN_TYPE LIKE '%unsigned%',
            COALESCE(CHARACTER_SET_NAME = 'utf8mb4', 1), IS_NULLABLE = 'YES',
            CASE WHEN EXTRA LIKE '%auto_increment%' THEN 'identity'
              WHEN GENERATION_EXPRESSION <> '' THEN 'computed'
              WHEN COLUMN_DEFAULT IS NULL OR EXTRA LIKE '%DEFAULT_GENERATED%'
                OR VERSION() LIKE '%MariaDB%' THEN COLUMN_DEFAULT ELSE '0' END,
            CASE WHEN DATA_TYPE = 'enum' THEN COLUMN_TYPE END
          FROM information_schema.COLUMNS T WHERE
          """
              + FILTER
              + " ORDER BY ORDINAL_POSITION",
          "SELECT INDEX_NAME, COLUMN_NAME FROM information_schema.STATISTICS T"
              + " WHERE NON_UNIQUE = 0 AND "
              + FILTER);

  /** MariaDB's JSON is a text column with such a check, which is evaluated as for a JSON type. */
  private static final String JSON_CHECKS =
      """
      FROM information_schema.CHECK_CONSTRAINTS WHERE CONSTRAINT_SCHEMA = ? AND TABLE_NAME = ?
        AND CHECK_CLAUSE = CONCAT('json_valid(`', CONSTRAINT_NAME, '`)')\
      """;

  private static final CatalogReader MARIADB_CATALOG =
      new CatalogReader(
          CATALOG
              .tableQuery()
              .replace(
                  "+ (T.CREATE_OPTIONS",
                  "- (SELECT COUNT(*) " + JSON_CHECKS + ") + (T.CREATE_OPTIONS"),
          CATALOG
              .columnQuery()
              .replace(
                  "SELECT COLUMN_NAME, DATA_TYPE,",
                  "SELECT COLUMN_NAME, IF(COLUMN_NAME IN (SELECT CONSTRAINT_NAME "
                      + JSON_CHECKS
                      + "), 'json', DATA_TYPE),"),
          CATALOG.keyQuery());

  MySqlDialect() {
    super(Typing.COERCING);
  }

  @Override
  public final Session readSession(Connection connection, String properties) throws SQLException {
    List<String> state = queryRows(connection, SESSION_QUERY).getFirst();
    String url = getDatabase(connection);
    String driverProperties = readProperties(connection);
    int isolation = connection.getTransactionIsolation();
    String obstacle = null;
    if (!url.matches("jdbc:\\w+://[^,]*")
        || driverProperties.matches(
            "(?s).*(Interceptors=|autoReconnect=true|transactionReplay).*")) {
      obstacle = "the driver has interceptors or can change its server";
    } else if (isolation == Connection.TRANSACTION_SERIALIZABLE
        || connection.isReadOnly()
        || !List.of("0", "OFF").contains(state.get(1))) {
      obstacle = "the connection is read-only or serializable";
    }
    return new Session(
        url.replaceFirst("(//[^/]*)/.*", "$1"),
        state.getFirst(),
        state + driverProperties,
        obstacle,
        rewritesBatches(driverProperties));
  }

  String readProperties(Connection connection) throws SQLException {
    return formatProperties((Map<?, ?>) GET_PROPERTIES.call(connection));
  }

  boolean rewritesBatches(String driverProperties) {
    return driverProperties.matches("(?is).*rewriteBatchedStatements=(true|yes).*");
  }

  @Override
  public final Table readTable(Connection connection, Session session, TableName name)
      throws SQLException {
    String schema = getSchema(session, name);
    boolean isMariaDb = connection.getMetaData().getDatabaseProductVersion().contains("MariaDB");
    return (isMariaDb ? MARIADB_CATALOG : CATALOG)
        .readTable(connection, schema, schema, name.table().name());
  }

  @Override
  public final boolean isInTransaction(Connection connection, boolean hasExecuted)
      throws SQLException {
    return super.isInTransaction(connection, hasExecuted) || hasTransactionFlag(connection);
  }

  /** Reads the status flags of the server's last response. */
  boolean hasTransactionFlag(Connection connection) throws SQLException {
    return (Boolean) IN_TRANSACTION.call(GET_SERVER_SESSION.call(GET_SESSION.call(connection)));
  }

  @Override
  public final boolean readsValuesAtExecution() {
    return true;
  }

  // Changing auto-commit would cost one more round trip.
  @Override
  public final void beginTransaction(Connection connection) throws SQLException {
    executeCommand(connection, "START TRANSACTION");
  }

  @Override
  public final void endTransaction(Connection connection, boolean commit) throws SQLException {
    executeCommand(
        connection, commit ? "COMMIT AND NO CHAIN NO RELEASE" : "ROLLBACK AND NO CHAIN NO RELEASE");
  }

  @Override
  final SQLException cancelExecution(Connection connection) {
    return new SQLException("Query execution was interrupted", "70100", 1317);
  }

  /** A lock timeout could be set only for the whole session. */
  @Override
  final PreparedStatement prepareWrite(Connection connection, String sql, boolean limitsLockWait)
      throws SQLException {
    PreparedStatement statement = connection.prepareStatement(sql);
    if (limitsLockWait) {
      statement.setQueryTimeout(GROUP_TIMEOUT_SECONDS);
    }
    return statement;
  }

  @Override
  public final Identifier quoteName(String name) {
    return new Identifier(name, '`' + name.replace("`", "``") + '`');
  }
}
