package io.inorder.intercept.jdbc;

import io.inorder.delivery.StreamKey;
import io.inorder.intercept.jdbc.dialect.Session;
import io.inorder.intercept.jdbc.dialect.Shape;
import io.inorder.intercept.jdbc.dialect.UniqueKeys;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A shape in one session, with what has been learned about it. Thread-safe. */
final class ShapeState {
  /** The inserts that must be seen with no read of their key before single rows are merged. */
  private static final int MIN_UNREAD_KEY_COUNT = 8;

  final Shape shape;
  final UniqueKeys uniqueKeys;

  /** Identifies the table among all databases. */
  final StreamKey tableKey;

  private final TableState table;
  private final TableState.ShapeHistory history;
  private final boolean hasSequence;

  ShapeState(Shape shape, TableState table, TableState.ShapeHistory history) {
    this.shape = shape;
    this.table = table;
    this.history = history;
    this.uniqueKeys = new UniqueKeys(shape);
    this.hasSequence = shape.table().hasSequence();
    String name = shape.table().schema() + "." + shape.tableName().table().name();
    this.tableKey = new StreamKey(name.toLowerCase(Locale.ROOT), 0, getSession().database());
  }

  Session getSession() {
    return table.view.session;
  }

  Object getSessionKey() {
    return table.view;
  }

  FlushHistory getFlushHistory() {
    return history.flushes;
  }

  boolean hasSequence() {
    return hasSequence;
  }

  /** Returns why inserts of this shape must execute on their own connection, or null. */
  @Nullable String findObstacle(boolean autoCommit) {
    if (getSession().obstacle() != null) {
      return getSession().obstacle();
    } else if (shape.obstacle() != null) {
      return shape.obstacle();
    } else if (history.isKeyRead) {
      return "the application reads the generated key afterwards";
    }
    return !autoCommit && history.hasUnforeseenFailure
        ? "the database rejected a row that had passed every check"
        : null;
  }

  /** Whether it is still unknown if the application reads the key of such a row. */
  boolean mayHaveKeyRead() {
    return hasSequence && history.unreadKeyCount.get() < MIN_UNREAD_KEY_COUNT;
  }

  void onKeyUnread() {
    if (mayHaveKeyRead()) {
      history.unreadKeyCount.incrementAndGet();
    }
  }

  void onKeyRead() {
    history.isKeyRead = true;
  }

  /** A captured row of an explicit transaction failed. A lost connection is not the row's fault. */
  void onUnforeseenFailure(Connection connection) {
    invalidate();
    try {
      if (!connection.isClosed()) {
        history.hasUnforeseenFailure = true;
      }
    } catch (SQLException _) {
      // The connection is lost.
    }
  }

  void invalidate() {
    table.invalidate();
  }
}
