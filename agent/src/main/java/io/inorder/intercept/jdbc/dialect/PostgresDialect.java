package io.inorder.intercept.jdbc.dialect;

import static java.util.stream.Collectors.toMap;

import io.inorder.intercept.jdbc.sql.Identifier;
import io.inorder.intercept.jdbc.sql.TableName;
import java.lang.reflect.Constructor;
import java.sql.Array;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** PostgreSQL 12 and later, with pgjdbc. */
final class PostgresDialect extends Dialect {
  private static final String PG_OBJECT = "org.postgresql.util.PGobject";
  private static final DriverMethod GET_TRANSACTION_STATE = new DriverMethod("getTransactionState");
  private static final DriverMethod GET_TYPE = new DriverMethod("getType");
  private static final DriverMethod GET_VALUE = new DriverMethod("getValue");
  private static final DriverMethod SET_TYPE = new DriverMethod("setType", String.class);
  private static final DriverMethod SET_VALUE = new DriverMethod("setValue", String.class);

  /**
   * An encoded write also reads the table's version, so fewer rows are faster as {@code VALUES}.
   */
  private static final int MIN_ENCODED_ROW_COUNT = 33;

  /**
   * {@code COPY} saves about 0.1 µs a value over arrays, which at this count pays for its two
   * further round trips of 0.2 ms.
   */
  private static final int MIN_COPY_VALUE_COUNT = 4096;

  /** Bounds the copies of the rows that arrays need, here and in the server. */
  private static final int MAX_ARRAY_BYTES = 1 << 20;

  private static final String SESSION_QUERY =
      """
      SELECT current_schema(),
        current_setting('transaction_isolation') = 'serializable'
          OR current_setting('default_transaction_read_only') = 'on' OR pg_is_in_recovery(),
        current_user, current_schemas(true), inet_server_addr(), inet_server_port(),
        current_setting('TimeZone'), current_setting('DateStyle'), current_setting('IntervalStyle'),
        current_setting('synchronous_commit'), current_setting('session_replication_role'),
        current_setting('statement_timeout'), current_setting('lock_timeout'),
        current_setting('standard_conforming_strings'), current_setting('lc_monetary'),
        current_setting('extra_float_digits'), current_setting('array_nulls')\
      """;

  /** DDL on a column rewrites its catalog row. {@code TRUNCATE} changes none of this. */
  private static final String VERSION =
      """
      concat(c.oid, c.relhastriggers, c.relhasrules, c.relrowsecurity,
        (SELECT string_agg(a.xmin::text, ',' ORDER BY a.attnum) FROM pg_attribute a
          WHERE a.attrelid = c.oid AND a.attnum > 0))\
      """;

  private static final String FROM_TABLE = " FROM pg_class c WHERE c.oid = to_regclass(?)";

  private static final CatalogReader CATALOG =
      new CatalogReader(
          """
          WITH tree AS (SELECT to_regclass(?)::oid AS oid
            UNION SELECT relid FROM pg_partition_tree(to_regclass(?)))
          SELECT (SELECT nspname FROM pg_namespace WHERE oid = c.relnamespace),
            CASE WHEN EXISTS (SELECT FROM pg_class JOIN tree USING (oid)
                  WHERE relkind NOT IN ('r', 'p') OR relpersistence = 't')
                THEN 'it is a view, or a temporary or foreign table'
              WHEN c.relhasrules OR c.relrowsecurity THEN 'it has rules or row security'
              WHEN NOT has_table_privilege(c.oid, 'INSERT') THEN 'the user lacks the INSERT privilege'
              WHEN EXISTS (SELECT FROM pg_trigger JOIN tree ON tree.oid = tgrelid
                  WHERE NOT tgisinternal AND tgtype & 4 <> 0)
                THEN 'it has a trigger'
              WHEN EXISTS (SELECT FROM pg_constraint k JOIN tree ON tree.oid = conrelid
                  WHERE condeferrable OR confrelid = c.oid
                    OR contype = 'c' AND (pg_get_constraintdef(k.oid) ~* 'current_setting|pg_'
                      OR EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_constraint'::regclass
                        AND objid = k.oid AND refclassid = 'pg_proc'::regclass)))
                THEN 'a constraint is deferrable, calls a function or refers to the table itself'
              WHEN EXISTS (SELECT FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
                  WHERE attrelid = c.oid AND t.typtype = 'd')
                THEN 'a column has a domain'
            END,
            (SELECT count(*) FROM pg_constraint JOIN tree ON tree.oid = conrelid
              WHERE contype IN ('c', 'f', 'x'))
            + (SELECT count(*) FROM pg_index JOIN tree ON tree.oid = indrelid
              WHERE indisunique AND (indexprs IS NOT NULL OR indpred IS NOT NULL)),
          """
              + VERSION
              + FROM_TABLE,
          """
          SELECT attname,
            CASE WHEN t.typtype = 'e' OR t.typnamespace = 'pg_catalog'::regnamespace
              AND typname NOT IN ('char', 'bit') THEN typname ELSE 'other' END,
            CASE WHEN atttypmod < 4 THEN 0 WHEN typname = 'numeric' THEN (atttypmod - 4) >> 16
              WHEN typname IN ('varchar', 'bpchar') THEN atttypmod - 4 END,
            CASE WHEN typname = 'numeric' AND atttypmod >= 4 THEN (atttypmod - 4) & 65535 END,
            0, (current_setting('server_encoding') = 'UTF8')::int, (NOT attnotnull)::int,
            CASE WHEN attidentity = 'a' THEN 'identity always' WHEN attidentity = 'd' THEN 'identity'
              WHEN attgenerated <> '' THEN 'computed' ELSE pg_get_expr(adbin, adrelid) END,
            (SELECT string_agg(quote_literal(enumlabel), ',') FROM pg_enum WHERE enumtypid = t.oid)
          FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
            LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
          WHERE attrelid = to_regclass(?) AND attnum > 0 AND NOT attisdropped ORDER BY attnum\
          """,
          """
          SELECT indexrelid, attname FROM pg_index JOIN pg_attribute
            ON attrelid = indrelid AND attnum = ANY ((indkey::int2[])[0:indnkeyatts - 1])
          WHERE indrelid = to_regclass(?) AND indisunique ORDER BY 1, attnum\
          """);

  private static final ClassValue<Constructor<?>> PG_OBJECT_CONSTRUCTORS =
      DriverMethod.findConstructors(PG_OBJECT);

  PostgresDialect() {
    super(Typing.STRICT);
  }

  @Override
  public String describeProperties(Object[] constructorArgs) {
    for (Object arg : constructorArgs) {
      if (arg instanceof Properties properties) {
        // Unlike the map's own entries, the names include the defaults.
        return formatProperties(
            properties.stringPropertyNames().stream()
                .collect(toMap(name -> name, properties::getProperty)));
      }
    }
    return "";
  }

  @Override
  public Session readSession(Connection connection, String properties) throws SQLException {
    List<String> state = queryRows(connection, SESSION_QUERY).getFirst();
    String obstacle = null;
    if (!state.get(1).startsWith("f") || connection.isReadOnly()) {
      obstacle = "the connection is read-only or serializable";
    } else if (properties.matches("(?s).*(autosave=[^nN]|reWriteBatchedInsertsSize=1\\b).*")) {
      obstacle = "the driver has autosave or reWriteBatchedInsertsSize set";
    }
    return new Session(
        getDatabase(connection),
        state.getFirst(),
        state + properties,
        obstacle,
        properties.toLowerCase(Locale.ROOT).contains("rewritebatchedinserts=true"));
  }

  @Override
  public Table readTable(Connection connection, Session session, TableName name)
      throws SQLException {
    return CATALOG.readTable(connection, getSchema(session, name), name.sql());
  }

  @Override
  public boolean isInTransaction(Connection connection, boolean hasExecuted) throws SQLException {
    return !GET_TRANSACTION_STATE.call(connection).toString().equals("IDLE");
  }

  @Override
  public <T> T runOutsideTransaction(Connection connection, Query<T> query) throws SQLException {
    // Unlike a rollback, this needs no round trip.
    boolean autoCommit = connection.getAutoCommit();
    connection.setAutoCommit(true);
    try {
      return query.run();
    } finally {
      connection.setAutoCommit(autoCommit);
    }
  }

  @Override
  public void preloadCatalog(Connection connection) throws SQLException {
    // The driver queries the server once, and caches the result.
    runOutsideTransaction(connection, connection::getCatalog);
  }

  @Override
  public <T> T runInsideTransaction(Connection connection, Query<T> query) throws SQLException {
    executeCommand(connection, "SAVEPOINT inorder_query");
    try {
      return query.run();
    } finally {
      executeCommand(
          connection, "ROLLBACK TO SAVEPOINT inorder_query; RELEASE SAVEPOINT inorder_query");
    }
  }

  /** An error from the server aborts the transaction. */
  @Override
  SQLException cancelExecution(Connection connection) {
    try {
      executeCommand(
          connection,
          "DO $$BEGIN RAISE query_canceled USING MESSAGE = 'canceling statement due to user request'; END$$");
    } catch (SQLException failure) {
      return failure;
    }
    return super.cancelExecution(connection);
  }

  /** The driver rewrites in blocks of a power of two rows, and counts a block of one row. */
  @Override
  public int[] getBatchCounts(Session session, int size) {
    int[] counts = super.getBatchCounts(session, size);
    if (size % 2 == 1) {
      counts[size - 1] = 1;
    }
    return counts;
  }

  @Override
  public List<PreparedRow> prepareRows(Shape shape, List<Row> rows, boolean areValidated) {
    CopyEncoder encoder = new CopyEncoder();
    List<PreparedRow> prepared = new ArrayList<>(rows.size());
    for (Row row : rows) {
      // COPY would accept some values that INSERT rejects for their type.
      boolean isValid = areValidated || acceptsRow(shape, row, /* mustSucceed= */ true);
      prepared.add(new PreparedRow(shape, row, isValid ? encoder.encodeRow(shape, row) : null));
    }
    return prepared;
  }

  @Override
  public boolean prefersEncoding(int rowCount) {
    return rowCount >= MIN_ENCODED_ROW_COUNT;
  }

  /** The encoding is valid only for the version of the table that {@code shape} has. */
  @Override
  public void writeEncodedRows(
      Connection connection, Shape shape, List<byte[]> rows, boolean limitsLockWait)
      throws SQLException {
    boolean usesArrays =
        (long) rows.size() * shape.columns().size() < MIN_COPY_VALUE_COUNT
            && rows.stream().mapToLong(row -> row.length).sum() <= MAX_ARRAY_BYTES
            && ArrayWriter.canWrite(connection, shape);
    String table = shape.tableName().sql();
    // The driver sends BEGIN and these statements in one round trip. Either takes the lock of COPY.
    String sql =
        (usesArrays
                ? ArrayWriter.createInsertSql(shape)
                : "LOCK TABLE ONLY " + table + " IN ROW EXCLUSIVE MODE")
            + "; SELECT "
            + VERSION
            + FROM_TABLE;
    try (PreparedStatement statement = prepareWrite(connection, sql, limitsLockWait)) {
      if (usesArrays) {
        ArrayWriter.bindColumns(connection, statement, shape, rows);
      }
      statement.setString(usesArrays ? shape.columns().size() + 1 : 1, table);
      statement.execute();
      while (statement.getUpdateCount() >= 0) {
        statement.getMoreResults();
      }
      try (ResultSet version = statement.getResultSet()) {
        if (!version.next() || !shape.table().version().equals(version.getString(1))) {
          throw new SQLException("The definition of " + table + " has changed");
        }
      }
    }
    if (!usesArrays) {
      CopyWriter.copyRows(connection, shape, rows);
    }
  }

  @Override
  PreparedStatement prepareWrite(Connection connection, String sql, boolean limitsLockWait)
      throws SQLException {
    return connection.prepareStatement(
        limitsLockWait ? "SET LOCAL lock_timeout = '1s'; " + sql : sql);
  }

  @Override
  @Nullable TypedText captureDriverObject(Object value) {
    try {
      return switch (value.getClass().getName()) {
        case PG_OBJECT ->
            new TypedText((String) GET_TYPE.call(value), (String) GET_VALUE.callNullable(value));
        case "org.postgresql.jdbc.PgArray" ->
            new TypedText(((Array) value).getBaseTypeName() + "[]", value.toString());
        default -> null;
      };
    } catch (SQLException _) {
      return null;
    }
  }

  @Override
  public void bindParameter(PreparedStatement statement, int index, Parameter parameter)
      throws SQLException {
    if (!(parameter.value() instanceof TypedText typed)) {
      super.bindParameter(statement, index, parameter);
      return;
    }
    try {
      Object object = PG_OBJECT_CONSTRUCTORS.get(statement.getClass()).newInstance();
      SET_TYPE.callNullable(object, typed.typeName());
      SET_VALUE.callNullable(object, typed.text());
      statement.setObject(index, object);
    } catch (ReflectiveOperationException e) {
      throw new SQLException(e);
    }
  }

  @Override
  boolean matchesName(Identifier identifier, String catalogName) {
    String name = identifier.name();
    return catalogName.equals(identifier.isQuoted() ? name : name.toLowerCase(Locale.ROOT));
  }
}
