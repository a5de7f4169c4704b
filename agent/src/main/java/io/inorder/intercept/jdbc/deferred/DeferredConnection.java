package io.inorder.intercept.jdbc.deferred;

import static java.util.Objects.requireNonNull;

import io.inorder.delivery.Invocation;
import io.inorder.delivery.deferred.DeferredDelivery;
import io.inorder.intercept.jdbc.dialect.Dialect;
import io.inorder.intercept.jdbc.dialect.PreparedRow;
import io.inorder.intercept.jdbc.dialect.Session;
import io.inorder.intercept.jdbc.dialect.Shape;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One application connection's part in deferred delivery: it hands rows over, and waits for them.
 */
public final class DeferredConnection {
  /** What {@link #deliverRows} returns if the caller must deliver the rows itself. */
  public static final Object NOT_DEFERRED = DeferredDelivery.NOT_ACCEPTING;

  private record CachedLayout(
      DeferredTables pipeline, Session session, RowLayout layout, Shape shape) {}

  private final DeferralRegistry registry;
  private final StatementBarrier barrier;
  private volatile @Nullable Connector connector;
  private volatile @Nullable CachedLayout cachedLayout;

  @SuppressWarnings("UnusedVariable") // It keeps a weak reference alive.
  private @Nullable Object loginHolder;

  public DeferredConnection(DeferralRegistry registry) {
    this.registry = registry;
    this.barrier = new StatementBarrier(registry);
  }

  /**
   * Remembers how {@code connection} was opened, and starts the recovery of its database's rows.
   */
  public void onOpened(Connection connection, Dialect dialect, Object[] constructorArgs)
      throws SQLException {
    Backend backend = Backend.forConnection(connection);
    String properties = dialect.describeProperties(constructorArgs);
    if (backend != null && properties != null && !registry.getPipelines().isEmpty()) {
      var opened =
          new Connector(
              backend,
              dialect,
              backend.readLogin(connection, constructorArgs),
              properties,
              backend.createOpener(connection.getClass(), constructorArgs),
              System.nanoTime());
      connector = opened;
      loginHolder = registry.addConnector(opened);
    }
  }

  public StatementBarrier getBarrier() {
    return barrier;
  }

  /**
   * Whether captured rows of {@code shape} would now be deferred. The first call opens a
   * connection.
   */
  public boolean canDefer(String pipelineName, Session session, Shape shape) {
    DeferredTables pipeline = registry.findPipeline(pipelineName);
    return pipeline != null && findLayout(pipeline, session, shape) != null;
  }

  /** Whether rows of the shape of the last successful {@link #canDefer} have been deferred. */
  public boolean hasDeferredShape() {
    CachedLayout cached = cachedLayout;
    return cached != null
        && cached.layout.sink().deferredColumnLists.contains(cached.layout.columnList());
  }

  @SuppressWarnings("ReferenceEquality") // A shortcut for the usual case.
  private @Nullable RowLayout findLayout(DeferredTables pipeline, Session session, Shape shape) {
    Connector current = connector;
    if (current == null || !pipeline.delivery.isAccepting()) {
      return null;
    } else if (registry.isCopying(current.login().database())) {
      pipeline.sinks.warnOnce(
          shape.tableName(),
          "the application has created a CopyManager, whose use cannot be observed");
      return null;
    }
    CachedLayout cached = cachedLayout;
    if (cached == null
        || cached.shape != shape
        || cached.session != session
        || cached.pipeline != pipeline) {
      RowLayout layout =
          pipeline.sinks.findLayout(current, session, shape, registry.schemaVersion.getAsInt());
      if (layout == null) {
        return null;
      }
      cached = new CachedLayout(pipeline, session, layout, shape);
      cachedLayout = cached;
    }
    return cached.layout.sink().suspension.isSuspended() ? null : cached.layout;
  }

  /**
   * Defers the rows of one transaction, which belong to one table.
   *
   * @param write stores the rows on this connection, if the buffer cannot take them
   * @return {@code acknowledgment}, the result of {@code write}, or {@link #NOT_DEFERRED}
   */
  @SuppressWarnings("ReferenceEquality") // The shapes of one session are canonical.
  public @Nullable Object deliverRows(
      String pipelineName,
      Session session,
      List<PreparedRow> rows,
      long[] timestamps,
      Object acknowledgment,
      Invocation write)
      throws Throwable {
    DeferredTables pipeline = registry.findPipeline(pipelineName);
    if (pipeline == null) {
      return NOT_DEFERRED;
    }
    var layouts = new IdentityHashMap<Shape, RowLayout>(2);
    TableSink sink = null;
    Shape previous = null;
    for (PreparedRow row : rows) {
      if (row.shape() != previous) {
        previous = row.shape();
        RowLayout layout = findLayout(pipeline, session, previous);
        if (layout == null || (sink != null && sink != layout.sink())) {
          return NOT_DEFERRED;
        }
        sink = layout.sink();
        layouts.put(previous, layout);
        sink.deferredColumnLists.add(layout.columnList());
      }
    }
    barrier.beforeDeferral(requireNonNull(sink));

    return pipeline.deliverRows(
        rows, timestamps, shape -> requireNonNull(layouts.get(shape)), acknowledgment, write);
  }
}
