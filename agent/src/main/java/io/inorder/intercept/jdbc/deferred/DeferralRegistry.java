package io.inorder.intercept.jdbc.deferred;

import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * What the connections of a JVM know of all {@code table} pipelines' deferred deliveries.
 * Thread-safe.
 */
public final class DeferralRegistry {
  final IntSupplier schemaVersion;

  /** The newest connector of each login, which only its open connections keep reachable. */
  private final Map<Login, WeakReference<AtomicReference<Connector>>> connectors =
      new ConcurrentHashMap<>();

  private final Set<String> copyingDatabases = ConcurrentHashMap.newKeySet();
  private volatile List<DeferredTables> pipelines = List.of();
  private volatile boolean active;

  /** {@code schemaVersion} changes with each DDL statement of this JVM. */
  public DeferralRegistry(IntSupplier schemaVersion) {
    this.schemaVersion = schemaVersion;
  }

  /** Must be called after a reload, and about once a second. */
  public void setPipelines(List<DeferredTables> current) {
    active |= current.stream().anyMatch(pipeline -> pipeline.sinks.config.isDeferred());
    connectors.values().removeIf(reference -> reference.refersTo(null));
    for (DeferredTables pipeline : current) {
      pipeline.sinks.setConnectors(this::findConnector);
      pipeline.sinks.getPools().forEach(ConnectionPool::closeIdleConnections);
    }
    pipelines = List.copyOf(current);
  }

  /** Whether rows may be buffered, so that the SQL of every statement matters. */
  public boolean isActive() {
    return active || hasBufferedRows();
  }

  boolean hasBufferedRows() {
    for (DeferredTables pipeline : pipelines) {
      if (!pipeline.delivery.isEmpty()) {
        return true;
      }
    }
    return false;
  }

  List<DeferredTables> getPipelines() {
    return pipelines;
  }

  @Nullable DeferredTables findPipeline(String name) {
    for (DeferredTables pipeline : pipelines) {
      if (pipeline.getName().equals(name)) {
        return pipeline;
      }
    }
    return null;
  }

  /**
   * Resubmits the stored rows of the connector's login, before its connection can look for them.
   * Returns an object that the connection must retain.
   */
  Object addConnector(Connector connector) {
    Object holder = storeConnector(connector);
    for (DeferredTables pipeline : pipelines) {
      pipeline.sinks.offerConnector(connector);
      pipeline.delivery.recover();
    }
    return holder;
  }

  private synchronized Object storeConnector(Connector connector) {
    AtomicReference<Connector> holder = findHolder(connector.login());
    if (holder == null) {
      holder = new AtomicReference<>(connector);
      connectors.put(connector.login(), new WeakReference<>(holder));
    }
    holder.set(connector);
    return holder;
  }

  private @Nullable AtomicReference<Connector> findHolder(Login login) {
    WeakReference<AtomicReference<Connector>> reference = connectors.get(login);
    return reference == null ? null : reference.get();
  }

  private @Nullable Connector findConnector(Login login) {
    AtomicReference<Connector> holder = findHolder(login);
    return holder == null ? null : holder.get();
  }

  /** Records that the application can access {@code database} without a statement. */
  void addCopyingDatabase(String database) {
    copyingDatabases.add(database);
  }

  boolean isCopying(String database) {
    return copyingDatabases.contains(database);
  }
}
