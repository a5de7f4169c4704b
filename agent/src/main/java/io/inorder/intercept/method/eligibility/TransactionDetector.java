package io.inorder.intercept.method.eligibility;

import io.inorder.jvm.ModuleAccess;
import io.inorder.passthrough.PassThroughCause;
import io.inorder.passthrough.PassThroughReason;
import io.inorder.record.ObjectGraph.Node;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Detects whether the caller could roll a write back: in a Spring transaction, or with auto-commit
 * disabled on a connection that the writer retains. Thread-safe.
 */
public final class TransactionDetector {
  private static final String SPRING_MANAGER_CLASS =
      "org.springframework.transaction.support.TransactionSynchronizationManager";
  private static final PassThroughCause OPEN_TRANSACTION =
      PassThroughReason.TRANSACTION.withDetail(
          "the caller has an open transaction, which it could roll back");

  private final @Nullable MethodHandle springActive;

  /** The connections that the writer retains; true if other code has a transaction open on one. */
  private final Map<Object, Boolean> connections = Collections.synchronizedMap(new WeakHashMap<>());

  /** The fields that lead from a receiver, or from its class, to a connection or a statement. */
  private final Set<List<Field>> connectionPaths = ConcurrentHashMap.newKeySet();

  private volatile boolean retainsConnections;
  private volatile boolean reliesOnAutoCommit;
  private volatile boolean openOnConnection;

  public TransactionDetector(ClassLoader loader) {
    springActive = findSpringCheck(loader);
  }

  private static @Nullable MethodHandle findSpringCheck(ClassLoader loader) {
    try {
      return MethodHandles.publicLookup()
          .findStatic(
              Class.forName(SPRING_MANAGER_CLASS, false, loader),
              "isActualTransactionActive",
              MethodType.methodType(boolean.class));
    } catch (ReflectiveOperationException _) {
      return null;
    }
  }

  public @Nullable PassThroughCause check() {
    if (openOnConnection) {
      removeClosedConnections();
    }
    try {
      return openOnConnection || (springActive != null && (boolean) springActive.invokeExact())
          ? OPEN_TRANSACTION
          : null;
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }

  /** Closing a connection ends its transaction without a change of auto-commit. */
  private void removeClosedConnections() {
    // Calls the driver outside the lock, since isClosed may synchronize on the connection.
    List<Object> closed =
        getConnections().stream()
            .filter(value -> value instanceof Connection connection && isClosed(connection))
            .toList();
    synchronized (connections) {
      closed.forEach(connections::remove);
      openOnConnection = connections.containsValue(true);
    }
  }

  static boolean isClosed(Connection connection) {
    try {
      return connection.isClosed();
    } catch (SQLException _) {
      return true;
    }
  }

  /** Registers a connection that the writer retained after the probe. */
  void watch(Object connection, boolean autoCommit) {
    retainsConnections = true;
    reliesOnAutoCommit |= autoCommit;
    connections.putIfAbsent(connection, false);
  }

  /** Watches the connections among the {@code resources} of {@code owner}, and their fields. */
  public void watchResources(Object owner, List<Node> resources) {
    for (Node resource : resources) {
      if (resource.value() instanceof Connection || resource.value() instanceof Statement) {
        List<Field> path = new ArrayList<>();
        for (Node node = resource; node != null; node = node.parent()) {
          Optional.ofNullable(node.findReferringField()).ifPresent(path::addFirst);
        }
        connectionPaths.add(path);
      }
    }
    updateConnections(owner);
  }

  /** Returns true if {@link #updateConnections} can have an effect. */
  public boolean retainsConnections() {
    return retainsConnections && !connectionPaths.isEmpty();
  }

  /**
   * Watches the connections of one receiver, unless one is already watched. Each receiver may have
   * its own, and may have reconnected. Reads only the fields that have held a connection.
   */
  public void updateConnections(Object owner) {
    if (!retainsConnections) {
      return;
    }
    List<Connection> retained =
        connectionPaths.stream().flatMap(path -> getConnection(readPath(owner, path))).toList();
    if (retained.stream().noneMatch(this::isWatching)) {
      for (Connection connection : retained) {
        onAutoCommitChange(connection, !reliesOnAutoCommit || !isInTransaction(connection));
      }
    }
  }

  private static @Nullable Object readPath(Object owner, List<Field> path) {
    Object value = owner;
    for (Field field : path) {
      boolean hasField =
          Modifier.isStatic(field.getModifiers()) || field.getDeclaringClass().isInstance(value);
      value = hasField ? ModuleAccess.readField(field, value) : null;
    }
    return value;
  }

  private static Stream<Connection> getConnection(@Nullable Object resource) {
    try {
      return Stream.ofNullable(
          resource instanceof Statement statement
              ? statement.getConnection()
              : resource instanceof Connection connection ? connection : null);
    } catch (SQLException _) {
      return Stream.empty();
    }
  }

  static boolean isInTransaction(Connection connection) {
    try {
      return !connection.getAutoCommit();
    } catch (SQLException _) {
      return false;
    }
  }

  public List<Object> getConnections() {
    return List.of(connections.keySet().toArray());
  }

  public boolean isWatching(Object connection) {
    return connections.containsKey(connection);
  }

  /** Called when code other than the writer changes auto-commit on a watched connection. */
  public void onAutoCommitChange(Object connection, boolean autoCommit) {
    synchronized (connections) {
      connections.put(connection, !autoCommit);
      openOnConnection = connections.containsValue(true);
    }
  }
}
