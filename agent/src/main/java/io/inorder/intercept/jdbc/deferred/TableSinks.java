package io.inorder.intercept.jdbc.deferred;

import io.inorder.config.PipelineConfig;
import io.inorder.config.PipelineKeys;
import io.inorder.delivery.deferred.SinkResolver;
import io.inorder.delivery.deferred.journal.SerializedCall;
import io.inorder.intercept.jdbc.dialect.Dialect;
import io.inorder.intercept.jdbc.dialect.Session;
import io.inorder.intercept.jdbc.dialect.Shape;
import io.inorder.intercept.jdbc.dialect.Table;
import io.inorder.intercept.jdbc.sql.Identifier;
import io.inorder.intercept.jdbc.sql.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TimeZone;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The sinks and connection pools of one pipeline, for new rows and for stored ones. Thread-safe.
 */
public final class TableSinks implements SinkResolver {
  private static final Logger log = LoggerFactory.getLogger("inorder");
  private static final int MAX_ENTRY_COUNT = 4096;
  private static final long RECHECK_INTERVAL_NANOS = 10_000_000_000L;

  /** {@code session} is null for stored rows, which any connection of their login may write. */
  private record PoolKey(Login login, String schema, @Nullable Session session) {}

  private record LayoutKey(Login login, Session session, Shape shape) {}

  /** {@code layout} is null if such rows cannot be deferred. */
  private record LayoutCheck(@Nullable RowLayout layout, long timeNanos) {}

  final PipelineConfig config;
  final KeyColumns keyColumns;
  private final Map<TableAddress, TableSink> sinks = new ConcurrentHashMap<>();
  private final Map<PoolKey, ConnectionPool> pools = new ConcurrentHashMap<>();
  private final Map<LayoutKey, LayoutCheck> layouts = new ConcurrentHashMap<>();
  private final Set<String> warnings = ConcurrentHashMap.newKeySet();
  private final ReentrantLock checkLock = new ReentrantLock();
  private volatile Function<Login, @Nullable Connector> connectors = _ -> null;

  public TableSinks(PipelineConfig config, KeyColumns keyColumns) {
    this.config = config;
    this.keyColumns = keyColumns;
  }

  /** Sets where the newest connection of each login is looked up. */
  void setConnectors(Function<Login, @Nullable Connector> connectors) {
    this.connectors = connectors;
  }

  void offerConnector(Connector connector) {
    pools.forEach((key, pool) -> {
      if (key.session == null && key.login.equals(connector.login())) {
        pool.offerConnector(connector);
      }
    });
  }

  Collection<TableSink> getSinks() {
    return sinks.values();
  }

  Collection<ConnectionPool> getPools() {
    return pools.values();
  }

  /**
   * Returns null unless a connection of the agent's is known to store such rows as {@code session}
   * would.
   */
  @Nullable RowLayout findLayout(
      Connector connector, Session session, Shape shape, int schemaVersion) {
    var key = new LayoutKey(connector.login(), session, shape);
    LayoutCheck check = layouts.get(key);
    if (check == null || isExpired(check)) {
      checkLock.lock();
      try {
        check = layouts.get(key);
        if (check == null || isExpired(check)) {
          check =
              new LayoutCheck(
                  createLayout(connector, session, shape, schemaVersion), System.nanoTime());
          if (layouts.size() >= MAX_ENTRY_COUNT) {
            layouts.clear();
          }
          layouts.put(key, check);
        }
      } finally {
        checkLock.unlock();
      }
    }
    if (check.layout != null) {
      check.layout.pool().offerConnector(connector);
    }
    return check.layout;
  }

  private static boolean isExpired(LayoutCheck check) {
    return check.layout == null && System.nanoTime() - check.timeNanos > RECHECK_INTERVAL_NANOS;
  }

  private @Nullable RowLayout createLayout(
      Connector connector, Session session, Shape shape, int schemaVersion) {

    var poolKey = new PoolKey(connector.login(), session.schema(), session);
    String obstacle = "more than " + MAX_ENTRY_COUNT + " tables or sessions are in use";
    try {
      if (sinks.size() < MAX_ENTRY_COUNT && pools.size() < MAX_ENTRY_COUNT) {
        ConnectionPool pool = getPool(poolKey, connector);
        String tableSql =
            pool.runTransaction(
                connection -> normalizeName(connection, pool.dialect, shape.tableName().table()));
        var address =
            new TableAddress(
                connector.login(),
                session.schema(),
                shape.table().schema(),
                tableSql,
                TimeZone.getDefault().getID());
        TableSink sink = getSink(address, pool);
        obstacle =
            pool.runTransaction(connection -> findObstacle(connection, pool, sink, session, shape));
        if (obstacle.isEmpty()) {
          sink.dependencies.refreshNames(schemaVersion);
          return new RowLayout(sink, pool, shape);
        }
        pool.closeConnections(0);
      }
    } catch (SQLException failure) {
      obstacle = "the agent's own connection failed with " + SqlFailures.describe(failure);
    } catch (IllegalArgumentException failure) {
      obstacle = String.valueOf(failure.getMessage());
    }
    warnOnce(shape.tableName(), obstacle);
    return null;
  }

  /**
   * Gives all spellings of a table's name one stream. Databases differ in the case of other letters
   * than ASCII.
   */
  private static String normalizeName(Connection connection, Dialect dialect, Identifier table)
      throws SQLException {
    String name = table.name();
    if (!table.isQuoted() && !name.matches("\\p{ASCII}*")) {
      return name;
    } else if (!table.isQuoted() && connection.getMetaData().storesUpperCaseIdentifiers()) {
      name = name.toUpperCase(Locale.ROOT);
    } else if (!table.isQuoted() && connection.getMetaData().storesLowerCaseIdentifiers()) {
      name = name.toLowerCase(Locale.ROOT);
    }
    return dialect.quoteName(name).sql();
  }

  /** Returns the empty string if there is none. */
  private String findObstacle(
      Connection connection, ConnectionPool pool, TableSink sink, Session session, Shape shape)
      throws SQLException {
    if (!session.equals(pool.getLastSession())) {
      return "the connection's session settings differ from those of a new connection; set them in the URL or for the database user";
    }
    pool.backend.beginTransaction(connection, pool);
    TableName lateName = sink.lateTableName;
    if (lateName == null) {
      return "";
    }
    Table lateTable = pool.dialect.readTable(connection, session, lateName);
    String obstacle =
        Shape.resolve(lateName, shape.columnNames(), lateTable, pool.dialect).obstacle();
    return obstacle == null
        ? ""
        : config.getFullName(PipelineKeys.LATE_TABLE)
            + " = "
            + lateName.sql()
            + " cannot be used: "
            + obstacle;
  }

  void warnOnce(TableName table, String obstacle) {
    if (warnings.size() < MAX_ENTRY_COUNT && warnings.add(table.sql() + obstacle)) {
      log.warn(
          "Pipeline {}: inserts into {} are delivered synchronously: {}",
          config.getName(),
          table.sql(),
          obstacle);
    }
  }

  private ConnectionPool getPool(PoolKey key, Connector connector) {
    ConnectionPool pool =
        pools.computeIfAbsent(key, _ -> new ConnectionPool(connector, key.schema));
    pool.offerConnector(connector);
    return pool;
  }

  private TableSink getSink(TableAddress address, ConnectionPool pool) {
    return sinks.computeIfAbsent(
        address,
        _ -> {
          // The configuration quotes with double quotes in every dialect.
          char quote = pool.dialect.quoteName("").sql().charAt(0);
          TableName lateName =
              config
                  .get(PipelineKeys.LATE_TABLE)
                  .map(name -> resolveName(address, pool, name.replace('"', quote)))
                  .orElse(null);
          var sink =
              new TableSink(
                  config.getName(),
                  address,
                  resolveName(address, pool, address.tableSql()),
                  lateName,
                  pool);
          pool.dependencies.addSink(sink);
          return sink;
        });
  }

  private static TableName resolveName(TableAddress address, ConnectionPool pool, String sql) {
    TableName name = address.resolveName(pool.dialect, sql);
    if (name == null) {
      throw new IllegalArgumentException("the table name " + sql + " needs quotes");
    }
    return name;
  }

  @Override
  public @Nullable RestoredCall restoreCall(SerializedCall call, int tag)
      throws UnrecoverableCallException {
    // The journal and the dead letters of a pipeline that had a writer have other content.
    if (call.context() == null || !call.writer().contains(" in jdbc:")) {
      throw new UnrecoverableCallException(
          "they are calls of " + call.writer() + "; configure that writer again");
    }
    try {
      TableAddress address = TableAddress.decode(call.context());
      Connector connector = findConnector(address.login());
      return connector == null ? null : restoreRows(call, address, connector);
    } catch (RuntimeException failure) {
      throw new UnrecoverableCallException(
          failure instanceof IllegalArgumentException
              ? failure.getMessage()
              : failure.getClass().getName());
    }
  }

  /** An application without a pool may have no connection at the moment. */
  private @Nullable Connector findConnector(Login login) {
    Connector newest = connectors.apply(login);
    return newest != null
        ? newest
        : pools.values().stream()
            .map(ConnectionPool::getConnector)
            .filter(connector -> connector.login().equals(login))
            .findAny()
            .orElse(null);
  }

  private RestoredCall restoreRows(SerializedCall call, TableAddress address, Connector connector)
      throws UnrecoverableCallException {
    if (!TimeZone.getDefault().hasSameRules(TimeZone.getTimeZone(address.timeZone()))) {
      throw new UnrecoverableCallException(
          "the driver would convert their times differently; run with -Duser.timezone="
              + address.timeZone());
    }
    ConnectionPool pool =
        getPool(new PoolKey(address.login(), address.sessionSchema(), null), connector);
    TableSink sink = getSink(address, pool);
    List<BufferedRow> rows =
        RowCodec.decodeRows(
            call.records().bytes(),
            columns ->
                new RowLayout(
                    sink, pool, RowLayout.createUnresolvedShape(sink.tableName, columns)));
    RowIdentities identities =
        RowIdentities.read(
            config, keyColumns, () -> rows.stream().map(BufferedRow::decodeRow).toList());
    return new RestoredCall(
        sink.streamKey, sink, rows.toArray(), identities.lanes(), identities.ids());
  }

  @Override
  public boolean dependsOnCalls() {
    return false;
  }

  @Override
  public String describeRecoveryCondition() {
    return "the application connects to their database with the same URL and user";
  }
}
