package io.inorder.intercept.jdbc;

import io.inorder.delivery.StreamKey;
import io.inorder.intercept.jdbc.dialect.Session;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

/** The tables that each distinct session sees, shared by all connections. Thread-safe. */
final class Catalog {
  private static final int MAX_ENTRY_COUNT = 4096;

  private final Map<Session, SessionView> views = new ConcurrentHashMap<>();
  private final Map<StreamKey, KeyReservations> reservations = new ConcurrentHashMap<>();
  private final AtomicInteger schemaVersion = new AtomicInteger();

  /** One object for each distinct session, so that merge keys compare by identity. */
  static final class SessionView {
    final Session session;
    private final Map<String, TableState> tables = new ConcurrentHashMap<>();

    private SessionView(Session session) {
      this.session = session;
    }

    /** {@code sql} is the table's name as a statement spells it. */
    TableState getTable(String sql) {
      return getBounded(tables, sql, _ -> new TableState(this));
    }

    int getTableCount() {
      return tables.size();
    }
  }

  SessionView getView(Session session) {
    return getBounded(views, session, SessionView::new);
  }

  KeyReservations getReservations(StreamKey table) {
    return getBounded(reservations, table, _ -> new KeyReservations());
  }

  /** Counts the DDL statements of this JVM. */
  int getSchemaVersion() {
    return schemaVersion.get();
  }

  void onSchemaChange() {
    schemaVersion.incrementAndGet();
  }

  /** Clears a full map. Every entry can be rebuilt, and a lost one only costs merging. */
  static <K, V> V getBounded(Map<K, V> map, K key, Function<K, V> factory) {
    V value = map.get(key);
    if (value != null) {
      return value;
    }
    if (map.size() >= MAX_ENTRY_COUNT) {
      map.clear();
    }
    return map.computeIfAbsent(key, factory);
  }
}
