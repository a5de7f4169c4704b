package io.inorder.intercept.jdbc;

import io.inorder.intercept.jdbc.dialect.Dialect;
import io.inorder.intercept.jdbc.dialect.Session;
import io.inorder.intercept.jdbc.dialect.Shape;
import io.inorder.intercept.jdbc.dialect.Table;
import io.inorder.intercept.jdbc.sql.Insert;
import io.inorder.intercept.jdbc.sql.SqlEffect;
import io.inorder.intercept.jdbc.sql.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Knows one connection's {@link Session}, and resolves inserts in it. The session is read from the
 * server, and read again after any statement that may have changed it, so connections with
 * different histories but the same state are merged.
 */
final class SessionTracker {
  /** Whether and how the agent may query the connection. */
  enum Access {
    IDLE,
    IN_TRANSACTION,
    NONE
  }

  private final Dialect dialect;
  private final Catalog catalog;
  private final String properties;

  private Catalog.@Nullable SessionView view;
  private boolean hasUnknownState;
  private boolean isStale = true;
  private boolean canReadSession;
  private int schemaSelectionCount;

  // The end of a transaction can undo these changes, or publish them.
  private boolean changedInTransaction;
  private boolean changedSchemaInTransaction;

  /** {@code properties} is null if the connection's history is unknown. */
  SessionTracker(Dialect dialect, @Nullable String properties, Catalog catalog) {
    this.dialect = dialect;
    this.catalog = catalog;
    this.properties = properties == null ? "" : properties;
    this.hasUnknownState = properties == null;
  }

  /** Whether the connection may have state that no query reveals. */
  boolean hasUnknownState() {
    return hasUnknownState;
  }

  void markUnknown() {
    hasUnknownState = true;
  }

  int getSchemaSelectionCount() {
    return schemaSelectionCount;
  }

  void markChanged(boolean selectsSchema) {
    isStale = true;
    changedInTransaction = true;
    schemaSelectionCount += selectsSchema ? 1 : 0;
  }

  void applyEffects(Set<SqlEffect> effects) {
    hasUnknownState |= effects.contains(SqlEffect.HIDES_SESSION_STATE);
    if (effects.contains(SqlEffect.CHANGES_SCHEMA)) {
      catalog.onSchemaChange();
      changedSchemaInTransaction = true;
    }
    if (effects.contains(SqlEffect.CHANGES_SESSION) || effects.contains(SqlEffect.CHANGES_SCHEMA)) {
      markChanged(effects.contains(SqlEffect.SELECTS_SCHEMA));
    }
  }

  void onSavepointRollback() {
    isStale |= changedInTransaction;
  }

  void onTransactionEnd() {
    isStale |= changedInTransaction;
    changedInTransaction = false;
    if (changedSchemaInTransaction) {
      changedSchemaInTransaction = false;
      catalog.onSchemaChange();
    }
  }

  KeyReservations getReservations(ShapeState shape) {
    return catalog.getReservations(shape.tableKey);
  }

  ShapeState resolveShape(Connection connection, Access access, Insert insert) throws SQLException {
    TableState table = getView(connection, access).getTable(insert.table().sql());
    TableState.Definition definition = getDefinition(connection, access, table, insert.table());
    return Catalog.getBounded(
        definition.shapes(),
        insert.columns(),
        columns ->
            new ShapeState(
                Shape.resolve(insert.table(), columns, definition.table(), dialect),
                table,
                table.getHistory(columns)));
  }

  /** Returns false only if the table is known to have no sequence. */
  boolean mayHaveSequence(Connection connection, Access access, TableName name)
      throws SQLException {
    TableState state = getView(connection, access).getTable(name.sql());
    Table table = getDefinition(connection, access, state, name).table();
    return table.obstacle() != null || table.hasSequence();
  }

  private Catalog.SessionView getView(Connection connection, Access access) throws SQLException {
    if (view == null || (isStale && access != Access.NONE)) {
      view = catalog.getView(readSession(connection, access));
    }
    return view;
  }

  private Session readSession(Connection connection, Access access) throws SQLException {
    if (access == Access.NONE) {
      return dialect.createUnknownSession(connection, "several threads use the connection");
    }
    isStale = false;
    changedInTransaction &= access == Access.IN_TRANSACTION;
    Dialect.Query<Session> query = () -> dialect.readSession(connection, properties);
    try {
      // A query that has succeeded before needs no savepoint.
      Session session =
          access == Access.IN_TRANSACTION && canReadSession
              ? query.run()
              : runQuery(connection, access, query);
      canReadSession = true;
      return session;
    } catch (SQLException failure) {
      changedInTransaction |= isTransient(failure);
      return dialect.createUnknownSession(connection, describeFailure("session", failure));
    }
  }

  private TableState.Definition getDefinition(
      Connection connection, Access access, TableState state, TableName name) {
    TableState.Definition definition = state.getDefinition();
    int schemaVersion = catalog.getSchemaVersion();
    // Only a capture needs a current definition.
    if (definition != null && (access != Access.IDLE || !state.claimRefresh(schemaVersion))) {
      return definition;
    }
    Session session = state.view.session;
    String obstacle = "the table's definition has not been read";
    try {
      if (access != Access.NONE) {
        Table table =
            runQuery(connection, access, () -> dialect.readTable(connection, session, name));
        return state.update(table, schemaVersion);
      }
    } catch (SQLException failure) {
      obstacle = describeFailure("table's definition", failure);
      if (!isTransient(failure)) {
        return state.update(createUnknownTable(session, name, obstacle), schemaVersion);
      }
    }
    return new TableState(state.view).update(createUnknownTable(session, name, obstacle), 0);
  }

  private static Table createUnknownTable(Session session, TableName name, String obstacle) {
    return Table.createUnknown(Dialect.getSchema(session, name), obstacle);
  }

  private <T> T runQuery(Connection connection, Access access, Dialect.Query<T> query)
      throws SQLException {
    return access == Access.IDLE
        ? dialect.runOutsideTransaction(connection, query)
        : dialect.runInsideTransaction(connection, query);
  }

  /** A connection exception, an aborted transaction, or an operator's intervention. */
  private static boolean isTransient(SQLException failure) {
    return String.valueOf(failure.getSQLState()).matches("(08|25|57).*");
  }

  private static String describeFailure(String subject, SQLException failure) {
    return "the query of the " + subject + " failed with SQLSTATE " + failure.getSQLState();
  }
}
