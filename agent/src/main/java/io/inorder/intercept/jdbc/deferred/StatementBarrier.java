package io.inorder.intercept.jdbc.deferred;

import io.inorder.delivery.deferred.buffer.BufferSettings;
import io.inorder.intercept.jdbc.deferred.TableDependencies.Access;
import io.inorder.intercept.jdbc.dialect.Cancellation;
import io.inorder.intercept.jdbc.sql.ParsedSql;
import io.inorder.intercept.jdbc.sql.SqlEffect;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Makes the statements of one application connection wait for the buffered rows that they may
 * touch. A wait releases no row early, so a reader does not disturb the order.
 */
public final class StatementBarrier {
  private static final Duration STALL_TIMEOUT =
      Duration.ofNanos(BufferSettings.STALL_TIMEOUT_NANOS);

  /**
   * DDL may be what lets a failing write succeed, and a snapshot may never be used for the table.
   */
  private static final Duration OPTIONAL_STALL_TIMEOUT = Duration.ofSeconds(10);

  /** A write that takes this long is assumed to need a lock of the waiting transaction. */
  private static final Duration LOCK_STALL_TIMEOUT = Duration.ofSeconds(2);

  private static final ParsedSql UNKNOWN_SQL = ParsedSql.parse("CALL unknown");
  private static final int MAX_LOCKING_WORD_COUNT = 1000;
  private static final long MIN_COUNTED_WAIT_NANOS = 1_000_000;

  /**
   * Whether the thread has deferred rows since it last waited. A JDK type, so it retains no class
   * loader.
   */
  private static final ThreadLocal<boolean[]> HAS_DEFERRED =
      ThreadLocal.withInitial(() -> new boolean[1]);

  private record CachedWords(String sql, SqlWords words) {}

  private final DeferralRegistry registry;
  private @Nullable String database;
  private @Nullable CachedWords cachedWords;

  /** Null if it must be read. */
  private @Nullable Boolean usesSnapshots;

  private boolean setsIsolationInSql;

  // The state of the current transaction.
  private boolean hasSnapshot;
  private boolean hasChangedSchema;
  private boolean mayLockAnyTable;

  /** The words of the statements that may have taken locks. */
  private final Set<String> lockingWords = ConcurrentHashMap.newKeySet();

  /**
   * A statement, as far as waiting is concerned.
   *
   * @param isOpaque whether it may touch tables that it does not name
   * @param isInsert whether it is an insert that is not deferred, or goes into another table
   */
  private record Demand(
      Set<String> words,
      Access access,
      boolean isOpaque,
      boolean takesSnapshot,
      boolean isDdl,
      boolean isInsert) {}

  StatementBarrier(DeferralRegistry registry) {
    this.registry = registry;
  }

  /** Whether {@link #beforeStatement} has any effect. */
  public boolean isActive() {
    return registry.isActive();
  }

  public void onSessionChange() {
    usesSnapshots = null;
  }

  /**
   * Must precede each statement that the server executes for the application.
   *
   * @param sql null if it is unknown
   * @param inTransaction whether an earlier statement has begun a transaction
   * @throws SQLException if rows that the statement must see cannot be written
   */
  public void beforeStatement(Connection connection, @Nullable ParsedSql sql, boolean inTransaction)
      throws SQLException {
    if (!inTransaction) {
      resetTransaction();
    }
    Backend backend = Backend.forConnection(connection);
    if (backend == null || connection.isClosed()) {
      return;
    }
    ParsedSql statement = sql == null ? UNKNOWN_SQL : sql;
    boolean isExplicit = inTransaction || !connection.getAutoCommit();
    boolean hasRows = registry.hasBufferedRows();
    if (!hasRows && !isExplicit && !statement.hasEffect(SqlEffect.CHANGES_SESSION)) {
      return;
    }
    SqlWords words = getWords(statement.text());
    boolean startsSnapshot = !words.isDataStatement() && words.contains("snapshot");
    setsIsolationInSql |=
        startsSnapshot
            || (!words.isDataStatement()
                && (words.contains("repeatable") || words.contains("serializable")));
    boolean takesSnapshot =
        startsSnapshot || (isExplicit && !hasSnapshot && backend.takesSnapshot(words));
    boolean isDdl = statement.hasEffect(SqlEffect.CHANGES_SCHEMA);
    // The agent's connections cannot see the dependencies that an open transaction has created.
    boolean isOpaque =
        isDdl
            || hasChangedSchema
            || !words.namesItsTables()
            || statement.hasEffect(SqlEffect.CALLS_PROCEDURE);
    Access access = classifyAccess(statement, words);
    if (hasRows) {

      awaitRows(
          getDatabase(connection, backend),
          new Demand(
              words.words(),
              access,
              isOpaque,
              takesSnapshot && readUsesSnapshots(connection),
              isDdl,
              statement.insert() != null),
          null);
    }
    hasSnapshot |= takesSnapshot;
    hasChangedSchema |= isDdl;
    mayLockAnyTable |= isOpaque || lockingWords.size() > MAX_LOCKING_WORD_COUNT;
    if (isExplicit && access != Access.READ && !mayLockAnyTable) {
      lockingWords.addAll(words.words());
    }
  }

  private static Access classifyAccess(ParsedSql sql, SqlWords words) {
    if (sql.insert() != null && sql.insert().isPlain() && words.command().equals("insert")) {
      return Access.INSERT;
    }
    return words.mayWriteOrLock() ? Access.WRITE : Access.READ;
  }

  private void resetTransaction() {
    hasSnapshot = false;
    hasChangedSchema = false;
    mayLockAnyTable = false;
    if (!lockingWords.isEmpty()) {
      lockingWords.clear();
    }
  }

  /** Waits for the other tables that the rows of {@code target} may refer to. */
  void beforeDeferral(TableSink target) throws SQLException {
    resetTransaction();
    if (countSinks() > 1) {
      String name = target.tableName.table().name();
      awaitRows(
          target.address.login().database(),
          new Demand(SqlWords.splitWords(name), Access.INSERT, false, false, false, true),
          name);
    }
    HAS_DEFERRED.get()[0] = true;
  }

  /** Ends deferral in the connection's database, and waits for its rows. */
  public void onCopyManagerCreated(Connection connection, boolean inTransaction)
      throws SQLException {
    Backend backend = Backend.forConnection(connection);
    if (backend != null) {
      registry.addCopyingDatabase(getDatabase(connection, backend));
      beforeStatement(connection, null, inTransaction);
    }
  }

  private void awaitRows(String databaseName, Demand demand, @Nullable String ignoredTable)
      throws SQLException {
    for (DeferredTables pipeline : registry.getPipelines()) {
      if (pipeline.delivery.isEmpty()) {
        continue;
      }
      for (ConnectionPool pool : pipeline.sinks.getPools()) {
        if (!pool.getConnector().login().database().equals(databaseName)) {
          continue;
        }
        TableDependencies dependencies = pool.dependencies;
        Set<TableSink> touched =
            demand.isOpaque
                ? dependencies.getSinks()
                : findSinks(pipeline, dependencies, demand.words, demand.access);
        for (TableSink sink : demand.takesSnapshot ? dependencies.getSinks() : touched) {
          if (!sink.tableName.table().name().equalsIgnoreCase(ignoredTable)
              && pipeline.delivery.hasCalls(sink.streamKey)) {
            awaitSink(
                pipeline, sink, demand, /* isOptional= */ demand.isDdl || !touched.contains(sink));
          }
        }
      }
    }
  }

  private void awaitSink(DeferredTables pipeline, TableSink sink, Demand demand, boolean isOptional)
      throws SQLException {
    // A transaction waited before it took its locks, so it can now miss only concurrent rows.
    boolean mayHoldLocks =
        mayLockAnyTable
            || (!lockingWords.isEmpty()
                && findSinks(pipeline, sink.dependencies, lockingWords, Access.WRITE)
                    .contains(sink));
    Duration timeout =
        mayHoldLocks ? LOCK_STALL_TIMEOUT : isOptional ? OPTIONAL_STALL_TIMEOUT : STALL_TIMEOUT;
    long startNanos = System.nanoTime();
    boolean isWritten =
        pipeline.delivery.awaitStream(sink.streamKey, timeout, Cancellation::isRequested);
    Cancellation.throwIfRequested();
    long endNanos = System.nanoTime();
    if (!isWritten && !mayHoldLocks && !isOptional) {
      throw new SQLTransientException(
          "The statement was not executed: it may touch rows of "
              + sink.tableName.sql()
              + " that inorder has buffered and has been unable to write for "
              + timeout.toSeconds()
              + " s",
          "55000");
    }
    boolean[] hasDeferred = HAS_DEFERRED.get();
    if ((hasDeferred[0] || demand.isInsert)
        && isWritten
        && endNanos - startNanos >= MIN_COUNTED_WAIT_NANOS) {
      sink.suspension.recordWait(startNanos, endNanos);
    }
    hasDeferred[0] = false;
  }

  private Set<TableSink> findSinks(
      DeferredTables pipeline, TableDependencies dependencies, Set<String> words, Access access) {
    int schemaVersion = registry.schemaVersion.getAsInt();
    try {
      if (dependencies.isStale(schemaVersion)
          && dependencies.getSinks().stream()
              .anyMatch(sink -> pipeline.delivery.hasCalls(sink.streamKey))) {
        dependencies.refreshNames(schemaVersion);
      }
    } catch (SQLException _) {
      // The database is unavailable, and the names that were read last remain.
    }
    return dependencies.findSinks(words, access);
  }

  private int countSinks() {
    int count = 0;
    for (DeferredTables pipeline : registry.getPipelines()) {
      count += pipeline.sinks.getSinks().size();
    }
    return count;
  }

  private boolean readUsesSnapshots(Connection connection) {
    if (setsIsolationInSql) {
      return true;
    }
    Boolean known = usesSnapshots;
    try {
      known =
          known != null
              ? known
              : connection.getTransactionIsolation() > Connection.TRANSACTION_READ_COMMITTED;
    } catch (SQLException _) {
      return true;
    }
    usesSnapshots = known;
    return known;
  }

  private String getDatabase(Connection connection, Backend backend) throws SQLException {
    String known = database;
    if (known == null) {
      known = backend.getDatabase(connection);
      database = known;
    }
    return known;
  }

  private SqlWords getWords(String sql) {
    CachedWords cached = cachedWords;
    if (cached == null || !cached.sql.equals(sql)) {
      cached = new CachedWords(sql, SqlWords.parse(sql));
      cachedWords = cached;
    }
    return cached.words;
  }
}
