package io.inorder.intercept.jdbc;

import io.inorder.intercept.jdbc.sql.ParsedSql;
import io.inorder.intercept.jdbc.sql.SqlEffect;
import io.inorder.intercept.jdbc.sql.TableName;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Watches one connection for reads of its last generated key, such as {@code lastval()}. A shape
 * whose key is read is no longer merged. A read after a bulk write fails, because the connection
 * would return another row's key. Thread-safe.
 */
final class GeneratedKeyGuard {
  private static final int MAX_TABLE_COUNT = 16;

  /** Looks a table up in the catalog. */
  @FunctionalInterface
  interface SequenceLookup {
    boolean mayHaveSequence(TableName table) throws SQLException;
  }

  /** The last ordered insert into a table with a sequence. */
  private volatile @Nullable ShapeState lastShape;

  private boolean wasWrittenInBulk;

  /** The other tables that were inserted into since, and may have generated a newer key. */
  private final Set<TableName> laterTables = new HashSet<>();

  private boolean hasLaterKey;

  /** Must precede the execution or capture of an ordered insert. */
  void onOrderedInsert(ShapeState shape) {
    if (shape.hasSequence()) {
      replaceShape(shape);
    }
  }

  void onClosed() {
    replaceShape(null);
  }

  private synchronized void replaceShape(@Nullable ShapeState shape) {
    ShapeState previous = lastShape;
    if (previous != null) {
      previous.onKeyUnread();
    }
    lastShape = shape;
    wasWrittenInBulk = false;
    hasLaterKey = false;
    laterTables.clear();
  }

  synchronized void onWrittenInBulk(ShapeState shape) {
    wasWrittenInBulk |= shape.hasSequence();
  }

  /** Must precede every statement that has effects. */
  void checkStatement(ParsedSql sql, SequenceLookup lookup) throws SQLException {
    ShapeState shape = lastShape;
    if (shape == null) {
      return;
    }
    boolean readsKey =
        sql.hasEffect(SqlEffect.READS_LAST_KEY) || sql.hasEffect(SqlEffect.READS_SEQUENCE);
    if (readsKey && (namesTable(sql, shape) || !hasNewerKey(lookup))) {
      shape.onKeyRead();
      if (isKeyUnavailable()) {
        throw new SQLException(
            "The key of the last insert into "
                + shape.shape.tableName().sql()
                + " is not available on this connection: inorder wrote the row in a group. The row is"
                + " stored, and later inserts of these columns will execute on their own connection",
            "55000");
      }
    } else if (sql.hasEffect(SqlEffect.CALLS_PROCEDURE) && shape.mayHaveKeyRead()) {
      shape.onKeyRead();
    }
    if (sql.hasEffect(SqlEffect.GENERATES_KEY)) {
      recordLaterInsert(sql, shape);
    }
  }

  /** A sequence is usually named after its table. */
  private static boolean namesTable(ParsedSql sql, ShapeState shape) {
    String table = shape.shape.tableName().table().name().toLowerCase(Locale.ROOT);
    String text = sql.text().toLowerCase(Locale.ROOT);
    int offset = text.indexOf("currval");
    return offset >= 0
        && text.substring(offset)
            .matches("(?s)[^)]*'(\\w+\\.)?\"?" + Pattern.quote(table) + "(_id_seq|_seq|\"?').*");
  }

  private synchronized boolean isKeyUnavailable() {
    return wasWrittenInBulk;
  }

  private boolean hasNewerKey(SequenceLookup lookup) throws SQLException {
    Set<TableName> tables;
    synchronized (this) {
      if (hasLaterKey) {
        return true;
      }
      tables = Set.copyOf(laterTables);
    }
    for (TableName table : tables) {
      if (lookup.mayHaveSequence(table)) {
        return true;
      }
    }
    return false;
  }

  private synchronized void recordLaterInsert(ParsedSql sql, ShapeState shape) {
    if (sql.insert() == null || laterTables.size() >= MAX_TABLE_COUNT) {
      hasLaterKey = true;
    } else if (!sql.insert().table().equals(shape.shape.tableName())) {
      laterTables.add(sql.insert().table());
    }
  }
}
