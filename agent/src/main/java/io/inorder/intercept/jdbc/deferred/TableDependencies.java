package io.inorder.intercept.jdbc.deferred;

import io.inorder.intercept.jdbc.dialect.Dialect;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The names through which a statement can reach the tables of one pool. They are compared word by
 * word and without their schema, so a match may be spurious but is never missed. Thread-safe.
 *
 * <p>The {@link Backend}'s queries return a kind, a name and a text. For {@code view}, {@code
 * routine} and {@code trigger}, the named object uses what the text names, or anything if the text
 * is empty. For {@code reference}, the named table has a foreign key to the table in the text.
 */
final class TableDependencies {
  /** Bounds how long DDL by another process goes unnoticed. */
  private static final long REFRESH_INTERVAL_NANOS = 10_000_000_000L;

  /** Stands for every word, for a table whose name has none. */
  private static final String ANY_WORD = "";

  /** What a statement does to the tables that it names. */
  enum Access {
    READ,
    /** A plain insert, which cannot affect the rows that refer to its table. */
    INSERT,
    WRITE
  }

  private record Dependency(String kind, Set<String> name, Set<String> text) {}

  private record Name(String word, Access access) {}

  private record Refresh(int schemaVersion, long timeNanos) {}

  private final ConnectionPool pool;
  private final Set<TableSink> sinks = ConcurrentHashMap.newKeySet();
  private final ReentrantLock refreshLock = new ReentrantLock();
  private volatile @Nullable Refresh lastRefresh;
  private volatile Map<Name, Set<TableSink>> sinksByName = new ConcurrentHashMap<>();
  private Set<Dependency> lastDependencies = Set.of();

  TableDependencies(ConnectionPool pool) {
    this.pool = pool;
  }

  Set<TableSink> getSinks() {
    return sinks;
  }

  synchronized void addSink(TableSink sink) {
    indexSink(sink, sinksByName);
    sinks.add(sink);
  }

  /** Returns the sinks that a statement with {@code words} may reach, by the names read last. */
  Set<TableSink> findSinks(Set<String> words, Access access) {
    Map<Name, Set<TableSink>> index = sinksByName;
    Set<TableSink> reached =
        new HashSet<>(index.getOrDefault(new Name(ANY_WORD, access), Set.of()));
    for (String word : words) {
      reached.addAll(index.getOrDefault(new Name(word, access), Set.of()));
    }
    return reached;
  }

  /** Whether this JVM has executed DDL since the last refresh, or the interval has elapsed. */
  boolean isStale(int schemaVersion) {
    Refresh last = lastRefresh;
    return last == null
        || last.schemaVersion != schemaVersion
        || (System.nanoTime() - last.timeNanos >= REFRESH_INTERVAL_NANOS
            && !refreshLock.isLocked());
  }

  /** Reads the catalog if the names are stale. A failure is not repeated within the interval. */
  void refreshNames(int schemaVersion) throws SQLException {
    Refresh last = lastRefresh;
    if (!isStale(schemaVersion)) {
      return;
    }
    refreshLock.lock();
    try {
      // Another thread's refresh may have begun before this thread's DDL.
      if (Objects.equals(lastRefresh, last) || isStale(schemaVersion)) {
        readNames(schemaVersion);
      }
    } finally {
      refreshLock.unlock();
    }
  }

  private void readNames(int schemaVersion) throws SQLException {
    try {
      setDependencies(pool.runTransaction(this::queryDependencies));
    } finally {
      lastRefresh = new Refresh(schemaVersion, System.nanoTime());
    }
  }

  private synchronized void setDependencies(Set<Dependency> dependencies) {
    if (!dependencies.equals(lastDependencies)) {
      lastDependencies = dependencies;
      Map<Name, Set<TableSink>> index = new ConcurrentHashMap<>();
      sinks.forEach(sink -> indexSink(sink, index));
      sinksByName = index;
    }
  }

  private void indexSink(TableSink sink, Map<Name, Set<TableSink>> index) {
    Set<String> ownWords =
        SqlWords.splitWords(
            sink.tableName.table().name()
                + " "
                + (sink.lateTableName == null ? "" : sink.lateTableName.table().name()));
    resolveNames(ownWords, lastDependencies)
        .forEach((access, words) -> {
          for (String word : ownWords.isEmpty() ? Set.of(ANY_WORD) : words) {
            index
                .computeIfAbsent(new Name(word, access), _ -> ConcurrentHashMap.newKeySet())
                .add(sink);
          }
        });
  }

  private Set<Dependency> queryDependencies(Connection connection) throws SQLException {
    Set<Dependency> dependencies = new HashSet<>();
    for (String query : pool.backend.getDependencyQueries()) {
      for (List<String> row : Dialect.queryRows(connection, query)) {
        dependencies.add(
            new Dependency(
                row.get(0), SqlWords.splitWords(row.get(1)), SqlWords.splitWords(row.get(2))));
      }
    }
    return dependencies;
  }

  private static Map<Access, Set<String>> resolveNames(
      Set<String> ownWords, Set<Dependency> dependencies) {
    Set<String> read = addUsers(dependencies, ownWords, Set.of("view", "routine"));
    Set<String> children = new HashSet<>(read);
    Set<String> ancestors = new HashSet<>(read);
    for (int previousSize = -1; previousSize != ancestors.size(); ) {
      previousSize = ancestors.size();
      for (Dependency dependency : dependencies) {
        if (dependency.kind.equals("reference") && ancestors.containsAll(dependency.name)) {
          ancestors.addAll(dependency.text);
        }
        if (dependency.kind.equals("reference") && read.containsAll(dependency.text)) {
          children.addAll(dependency.name);
        }
      }
    }
    ancestors.addAll(children);
    Set<String> users = Set.of("view", "routine", "trigger");
    Set<String> written = addUsers(dependencies, ancestors, users);
    Set<String> inserted = addUsers(dependencies, children, users);
    // A query can call a routine, and an insert can fire a trigger, that writes.
    for (Dependency dependency : dependencies) {
      if (dependency.kind.equals("routine") && written.containsAll(dependency.name)) {
        read.addAll(dependency.name);
      } else if (dependency.kind.equals("trigger")
          && !Collections.disjoint(written, dependency.text)) {
        inserted.addAll(dependency.name);
      }
    }
    return Map.of(Access.READ, read, Access.INSERT, inserted, Access.WRITE, written);
  }

  /** Returns {@code used} and, transitively, the objects of {@code kinds} that use it. */
  private static Set<String> addUsers(
      Set<Dependency> dependencies, Set<String> used, Set<String> kinds) {
    Set<String> reached = new HashSet<>(used);
    for (boolean hasGrown = true; hasGrown; ) {
      hasGrown = false;
      for (Dependency dependency : dependencies) {
        if (kinds.contains(dependency.kind)
            && (dependency.text.isEmpty() || !Collections.disjoint(reached, dependency.text))) {
          hasGrown |= reached.addAll(dependency.name);
        }
      }
    }
    return reached;
  }
}
