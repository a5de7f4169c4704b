package io.inorder.intercept.jdbc;

import io.inorder.intercept.jdbc.dialect.Table;
import io.inorder.intercept.jdbc.sql.Identifier;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The cached definition of one table in one session, and its shapes. Thread-safe. */
final class TableState {
  /** Bounds how long DDL by another process goes unnoticed. */
  private static final long MIN_REFRESH_INTERVAL_NANOS = 2_000_000_000L;

  /** Limits a session to 20 refreshes a second, however many tables it has. */
  private static final long REFRESH_NANOS_PER_TABLE = 50_000_000;

  private static final int INVALID_VERSION = -1;

  final Catalog.SessionView view;

  private final Map<List<Identifier>, ShapeHistory> histories = new ConcurrentHashMap<>();
  private final AtomicLong refreshNanos = new AtomicLong();
  private volatile int schemaVersion = INVALID_VERSION;
  private volatile @Nullable Definition definition;

  /** A table, and the shapes that were resolved against it. */
  record Definition(Table table, Map<List<Identifier>, ShapeState> shapes) {}

  TableState(Catalog.SessionView view) {
    this.view = view;
  }

  @Nullable Definition getDefinition() {
    return definition;
  }

  /** When only the interval has elapsed, one caller gets true. */
  boolean claimRefresh(int currentSchemaVersion) {
    long nowNanos = System.nanoTime();
    long lastNanos = refreshNanos.get();
    long intervalNanos =
        Math.max(MIN_REFRESH_INTERVAL_NANOS, view.getTableCount() * REFRESH_NANOS_PER_TABLE);
    return schemaVersion != currentSchemaVersion
        || (nowNanos - lastNanos > intervalNanos
            && refreshNanos.compareAndSet(lastNanos, nowNanos));
  }

  /** {@code readAtSchemaVersion} is the version before {@code table} was read. */
  synchronized Definition update(Table table, int readAtSchemaVersion) {
    Definition current = definition;
    if (current == null || !current.table.equals(table)) {
      current = new Definition(table, new ConcurrentHashMap<>());
      definition = current;
    }
    schemaVersion = readAtSchemaVersion;
    refreshNanos.set(System.nanoTime());
    return current;
  }

  void invalidate() {
    schemaVersion = INVALID_VERSION;
  }

  ShapeHistory getHistory(List<Identifier> columns) {
    return Catalog.getBounded(histories, columns, _ -> new ShapeHistory());
  }

  /** What the application was seen to do with a shape. It outlives a change of the table. */
  static final class ShapeHistory {
    final AtomicLong unreadKeyCount = new AtomicLong();
    final FlushHistory flushes = new FlushHistory();
    volatile boolean isKeyRead;
    volatile boolean hasUnforeseenFailure;
  }
}
