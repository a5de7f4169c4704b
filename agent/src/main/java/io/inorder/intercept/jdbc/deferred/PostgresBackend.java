package io.inorder.intercept.jdbc.deferred;

import io.inorder.intercept.jdbc.dialect.Dialect;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Properties;

/** PostgreSQL, which can report whether a transaction committed. */
final class PostgresBackend extends Backend {
  private static final String FUTURE_TRANSACTION_STATE = "22023";

  // The catalogs are read without functions such as pg_get_viewdef, which would lock the tables.
  private static final String DEPENDENCY_QUERY =
      """
      WITH dependents AS (
        SELECT 'pg_rewrite'::regclass AS classid, oid, ev_class AS relid FROM pg_rewrite WHERE ev_class >= 16384
        UNION ALL SELECT 'pg_policy'::regclass, oid, polrelid FROM pg_policy)
      SELECT 'view', v.relname::text, coalesce(t.relname, p.proname)::text
        FROM dependents s JOIN pg_depend d ON d.classid = s.classid AND d.objid = s.oid
        JOIN pg_class v ON v.oid = s.relid
        LEFT JOIN pg_class t ON d.refclassid = 'pg_class'::regclass AND t.oid = d.refobjid
        LEFT JOIN pg_proc p ON d.refclassid = 'pg_proc'::regclass AND p.oid = d.refobjid
        WHERE t.oid IS NOT NULL OR p.oid IS NOT NULL
      UNION SELECT 'view', a.relname, b.relname FROM pg_inherits,
        LATERAL (VALUES (inhrelid, inhparent), (inhparent, inhrelid)) pair (a_oid, b_oid)
        JOIN pg_class a ON a.oid = a_oid JOIN pg_class b ON b.oid = b_oid WHERE a.relkind IN ('r', 'p')
      UNION SELECT 'routine', proname, CASE WHEN prosrc ~* 'execute' THEN '' ELSE prosrc END
        FROM pg_proc p JOIN pg_language l ON l.oid = prolang
        WHERE p.oid >= 16384 AND lanname NOT IN ('c', 'internal')
      UNION SELECT 'trigger', relname, proname FROM pg_trigger
        JOIN pg_class c ON c.oid = tgrelid JOIN pg_proc p ON p.oid = tgfoid WHERE NOT tgisinternal
      UNION SELECT 'reference', a.relname, b.relname FROM pg_constraint
        JOIN pg_class a ON a.oid = conrelid JOIN pg_class b ON b.oid = confrelid\
      """;

  @Override
  Opener createOpener(Class<?> connectionType, Object[] constructorArgs) {
    Object hosts = constructorArgs[0];
    Properties properties = copyProperties((Properties) constructorArgs[1]);
    Object url = constructorArgs[2];
    return () ->
        connectionType
            .getConstructor(hosts.getClass(), Properties.class, String.class)
            .newInstance(hosts, copyProperties(properties), url);
  }

  /** Properties and service files can name another server or database than the URL. */
  @Override
  Login readLogin(Connection connection, Object[] constructorArgs) throws SQLException {
    String endpoint =
        Arrays.toString((Object[]) constructorArgs[0])
            + "/"
            + ((Properties) constructorArgs[1]).getProperty("PGDBNAME");
    return new Login(getDatabase(connection), endpoint, connection.getMetaData().getUserName());
  }

  @Override
  List<String> getDependencyQueries() {
    return List.of(DEPENDENCY_QUERY);
  }

  /** Rows leave the journal at the commit, and a transaction that lost its client must end soon. */
  @Override
  void configureConnection(Connection connection) throws SQLException {
    Dialect.executeCommand(
        connection,
        """
        SET statement_timeout = '60s'; SET idle_in_transaction_session_timeout = '20s';
        SELECT set_config('synchronous_commit', 'local', false) WHERE current_setting('synchronous_commit') = 'off'\
        """);
  }

  /**
   * After a crash, the server reissues a transaction id unless it or a higher one was flushed to
   * the WAL. So a second connection commits a later transaction, with a message that forces the
   * flush.
   */
  @Override
  String beginTransaction(Connection connection, ConnectionPool pool) throws SQLException {
    List<String> id =
        Dialect.queryRows(
                connection, "SELECT system_identifier, txid_current() FROM pg_control_system()")
            .getFirst();
    pool.runTransaction(second -> {
      // The driver's own commit would be one more round trip.
      try (PreparedStatement flush =
          second.prepareStatement("SELECT pg_logical_emit_message(true, 'inorder', ''); COMMIT")) {
        return flush.execute();
      }
    });
    return String.join(":", id);
  }

  @Override
  Outcome readOutcome(ConnectionPool pool, String transactionId) throws SQLException {
    List<List<String>> rows;
    try {
      rows =
          pool.runTransaction(connection ->
              Dialect.queryRows(
                  connection,
                  "SELECT txid_status(?::bigint) FROM pg_control_system() WHERE system_identifier = ?::bigint",
                  transactionId.substring(transactionId.indexOf(':') + 1),
                  transactionId.substring(0, transactionId.indexOf(':'))));
    } catch (SQLException failure) {
      if (FUTURE_TRANSACTION_STATE.equals(failure.getSQLState())) {
        return Outcome.ABORTED; // The server was restored to an earlier state.
      }
      throw failure;
    }
    return switch (rows.isEmpty() ? "" : rows.getFirst().getFirst()) {
      case "committed" -> Outcome.COMMITTED;
      case "aborted" -> Outcome.ABORTED;
      case "in progress" -> Outcome.IN_PROGRESS;
      default -> Outcome.UNKNOWN;
    };
  }
}
