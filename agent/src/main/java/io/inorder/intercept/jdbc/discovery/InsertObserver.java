package io.inorder.intercept.jdbc.discovery;

import io.inorder.delivery.Clock;
import io.inorder.instrument.JdbcHooks;
import io.inorder.instrument.JdbcObserver;
import io.inorder.intercept.jdbc.DriverObjects;
import io.inorder.intercept.jdbc.WeakIdentityMap;
import io.inorder.metrics.ObservedInsert.Obstacle;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Turns JDBC calls into samples of their tables. It executes no statement. Thread-safe. */
final class InsertObserver implements JdbcObserver, JdbcHooks.SetterListener<ObservedStatement> {
  /** Text that is prepared this often will be prepared again in the next segment. */
  private static final int SHORT_LIVED_PREPARE_COUNT = 100;

  private final TableRegistry tables;
  private final boolean hasEarlierStatements;
  private final WeakIdentityMap<ObservedStatement> statements = new WeakIdentityMap<>(_ -> {});
  private final WeakIdentityMap<ObservedConnection> connections = new WeakIdentityMap<>(_ -> {});
  private static final ThreadLocal<@Nullable Execution> CURRENT_EXECUTION = new ThreadLocal<>();
  private final long wallOffsetNanos = Clock.SYSTEM.getWallNanos() - System.nanoTime();

  /**
   * False while the busy tables are paused. A query before a rare table's insert is then missed.
   */
  private volatile boolean tracksAllStatements = true;

  InsertObserver(TableRegistry tables, boolean hasEarlierStatements) {
    this.hasEarlierStatements = hasEarlierStatements;
    this.tables = tables;
  }

  /** Must be called about once a second. */
  void runPeriodicTasks() {
    Collection<TableSampler> all = tables.getTables();
    tracksAllStatements =
        hasEarlierStatements
            || all.stream().allMatch(TableSampler::isSampling)
            || all.stream().anyMatch(TableSampler::hasResumed);
    statements.removeCollected();
    connections.removeCollected();
  }

  @Override
  public boolean ignoresClass(String className) {
    return DriverObjects.isKnownWrapper(className);
  }

  @Override
  public JdbcHooks.SetterListener<?> getSetterListener() {
    return this;
  }

  @Override
  public @Nullable ObservedStatement findState(Object statement) {
    // The first identity hash of a statement costs more than all the rest.
    ObservedStatement state = statements.isEmpty() ? null : statements.get(statement);
    return state != null && state.isSampled() ? state : null;
  }

  /** The second argument of {@code setNull} is a type code, which is never a time. */
  @Override
  public void recordCall(ObservedStatement state, Object[] args) {
    state.setParameter((Integer) args[0] - 1, args[1]);
  }

  @Override
  public void onPrepared(Object statement, Object[] args) {
    register(
        statement, args[0] instanceof String sql ? sql : null, DriverObjects.requestsKeys(args));
  }

  private void register(Object statement, @Nullable String sql, boolean requestsKeys) {
    InsertLayout layout = sql != null ? tables.findLayout(sql, /* isPrepared= */ true) : null;
    if (layout == null) {
      return;
    }
    if (layout.prepareCount < SHORT_LIVED_PREPARE_COUNT) {
      layout.prepareCount++;
    } else if (!layout.table.isSampling()) {
      return;
    }
    statements.put(statement, new ObservedStatement(layout, requestsKeys));
  }

  @Override
  public void onAddBatch(Object statement, Object[] args) {
    if (args.length == 0) {
      ObservedStatement state = findState(statement);
      if (state != null) {
        state.addToBatch(Objects.requireNonNull(state.layout));
      }
    } else if (args[0] instanceof String sql) {
      InsertLayout layout = tables.findLayout(sql, /* isPrepared= */ false);
      if (layout != null) {
        statements.putIfAbsent(statement, new ObservedStatement(null, false)).addToBatch(layout);
      }
    }
  }

  @Override
  public void onClearBatch(Object statement) {
    ObservedStatement state = statements.get(statement);
    if (state != null) {
      state.takeBatch();
    }
  }

  @Override
  public void onClose(Object statement) {
    if (!statements.isEmpty()) {
      statements.remove(statement);
    }
  }

  @Override
  public @Nullable Consumer<@Nullable Throwable> onExecute(
      Object statement, Object[] args, boolean isBatch) {
    if (!tracksAllStatements && args.length == 0 && statements.isEmpty()) {
      return null;
    }
    try {
      Connection connection = ((Statement) statement).getConnection();
      Execution outer = CURRENT_EXECUTION.get();
      if (outer != null) {
        if (outer.connection.getClass().equals(connection.getClass())) {
          // The driver implements one call with another.
          return null;
        }
        outer.isWrapper = true;
      }
      var execution = new Execution(connection, outer);
      if (args.length == 0) {
        ObservedStatement state = statements.get(statement);
        if (state != null) {
          execution.readStatement(state, isBatch);
        } else if (hasEarlierStatements) {
          register(statement, PreparedSqlReader.readSql(statement), /* requestsKeys= */ false);
        }
      } else if (args[0] instanceof String sql) {
        execution.readText(sql, DriverObjects.requestsKeys(args));
      }
      return execution.start();
    } catch (SQLException _) {
      // The statement is closed, which its execution reports.
      return null;
    }
  }

  @Override
  public @Nullable Consumer<@Nullable Throwable> onCommit(Object connection, Object[] args) {
    try {
      if (args.length == 1 && args[0].equals(((Connection) connection).getAutoCommit())) {
        return null;
      }
    } catch (SQLException _) {
      // The connection is closed, which the call reports.
      return null;
    }
    ObservedTransaction transaction = endTransaction(connection);
    if (transaction == null) {
      return null;
    }
    long startNanos = getEpochNanos();
    return thrown -> {
      transaction.addDriverCall(startNanos, getEpochNanos());
      if (thrown != null) {
        transaction.markRolledBack();
      }
    };
  }

  @Override
  public void onRollback(Object connection) {
    ObservedTransaction transaction = endTransaction(connection);
    if (transaction != null) {
      transaction.markRolledBack();
    }
  }

  @Override
  public void onSchemaChange(Object connection, @Nullable Object name) {
    getState(connection).setSchema(name);
  }

  private @Nullable ObservedTransaction endTransaction(Object connection) {
    ObservedConnection state = connections.get(connection);
    return state == null ? null : state.endTransaction();
  }

  private ObservedConnection getState(Object connection) {
    ObservedConnection state = connections.get(connection);
    return state != null ? state : connections.putIfAbsent(connection, new ObservedConnection());
  }

  private long getEpochNanos() {
    return wallOffsetNanos + System.nanoTime();
  }

  /** One execution of a statement. Of a wrapper and its driver, only the driver's is sampled. */
  private final class Execution implements Consumer<@Nullable Throwable> {
    private final Connection connection;
    private final @Nullable Execution outer;
    private List<RowTimes> rowsByTable = List.of();
    private Obstacle obstacle = Obstacle.NONE;
    private boolean isWrapper;
    private long startNanos;

    Execution(Connection connection, @Nullable Execution outer) {
      this.connection = connection;
      this.outer = outer;
    }

    void readStatement(ObservedStatement state, boolean isBatch) {
      InsertLayout layout = state.layout;
      if (isBatch) {
        rowsByTable = state.takeBatch();
      } else if (layout != null && state.isSampled()) {
        rowsByTable = List.of(state.readRows(layout));
      }
      obstacle =
          layout == null || (isBatch && layout.insert.rows().size() > 1)
              ? Obstacle.UNSUPPORTED_STATEMENT
              : findObstacle(layout, state.requestsKeys);
      state.updateSampling();
    }

    void readText(String sql, boolean requestsKeys) {
      InsertLayout layout = tables.findLayout(sql, /* isPrepared= */ false);
      if (layout != null) {
        rowsByTable = List.of(new ObservedStatement(null, requestsKeys).readRows(layout));
        obstacle = findObstacle(layout, requestsKeys);
      }
    }

    private static Obstacle findObstacle(InsertLayout layout, boolean requestsKeys) {
      if (requestsKeys) {
        return Obstacle.GENERATED_KEYS;
      }
      return layout.insert.isPlain() ? Obstacle.NONE : Obstacle.UNSUPPORTED_STATEMENT;
    }

    /** Returns null if the execution has no sampled rows. */
    @Nullable Execution start() {
      if (rowsByTable.isEmpty()) {
        getState(connection).addOtherStatement();
        return null;
      }
      startNanos = getEpochNanos();
      CURRENT_EXECUTION.set(this);
      return this;
    }

    @Override
    public void accept(@Nullable Throwable thrown) {
      CURRENT_EXECUTION.set(outer);
      if (thrown != null || isWrapper) {
        return;
      }
      long endNanos = getEpochNanos();
      try {
        for (RowTimes rows : rowsByTable) {
          ObservedTransaction transaction = getState(connection).addInsert(connection, rows.table);
          transaction.addObstacle(obstacle);
          transaction.addDriverCall(startNanos, endNanos);
          rows.table.addInsert(transaction, startNanos, rows);
          rows.table.lockDetector.sampleCurrentThread();
        }
      } catch (SQLException _) {
        // Another thread has closed the connection, so the outcome is unknown.
      }
    }
  }
}
