package io.inorder.intercept.jdbc.discovery;

import io.inorder.intercept.jdbc.sql.Insert;
import io.inorder.intercept.jdbc.sql.ParsedSql;
import io.inorder.intercept.jdbc.sql.TableName;
import java.util.Collection;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Finds the table and layout of SQL text, within limits on tables and memory. Thread-safe. */
final class TableRegistry {
  static final int MAX_TABLE_COUNT = 200;

  private static final long MAX_SEGMENT_BYTES = 1 << 20;
  private static final long MAX_CACHED_CHAR_COUNT = 1 << 18;
  private static final int ENTRY_OVERHEAD_CHARS = 100;

  /** The text of an insert up to its table's name, after any comments. */
  private static final Pattern INSERT_PREFIX =
      Pattern.compile(
          "\\s*+(?:(?:/\\*.*?\\*/|--[^\\n]*+)\\s*+){0,4}+((?:insert|replace|merge)\\s[^('?]{1,200}?)(?:\\(|\\s(?:values?|select|set)\\b)",
          Pattern.CASE_INSENSITIVE | Pattern.DOTALL);

  private final long budgetBytes;
  private final Map<String, TableSampler> tables = new ConcurrentHashMap<>();
  private final Map<String, TableSampler> tablesByPrefix = new ConcurrentHashMap<>();
  private final Map<String, InsertLayout> layouts = new ConcurrentHashMap<>();
  private final AtomicLong cachedCharCount = new AtomicLong();
  private boolean limitReported;

  /** The samples of all tables share {@code budgetBytes}. */
  TableRegistry(long budgetBytes) {
    this.budgetBytes = budgetBytes;
  }

  Collection<TableSampler> getTables() {
    return tables.values();
  }

  /**
   * Returns null unless {@code sql} inserts into an observed table.
   *
   * @param isPrepared false for text that executes once, which is parsed only if its table is being
   *     sampled
   */
  @Nullable InsertLayout findLayout(String sql, boolean isPrepared) {
    if (!mayInsert(sql)) {
      return null;
    }
    InsertLayout cached = isPrepared ? layouts.get(sql) : null;
    if (cached != null) {
      return cached;
    }
    Matcher prefix = INSERT_PREFIX.matcher(sql);
    if (!prefix.lookingAt()) {
      return null;
    }
    TableSampler known = tablesByPrefix.get(prefix.group(1));
    boolean executesOnce = !isPrepared || sql.indexOf('?') < 0;
    if (executesOnce && known != null && !known.isSampling()) {
      return null;
    }
    Insert insert = ParsedSql.parse(sql).insert();
    TableSampler table = insert == null ? null : findTable(insert.table());
    if (insert == null || table == null) {
      return null;
    }
    var layout = new InsertLayout(table, insert);
    if (known == null) {
      addToCache(tablesByPrefix, prefix.group(1), table);
    }
    if (!executesOnce) {
      addToCache(layouts, sql, layout);
    }
    return layout;
  }

  /** Rejects most other statements by their first letter. */
  private static boolean mayInsert(String sql) {
    int index = 0;
    while (index < sql.length() && sql.charAt(index) <= ' ') {
      index++;
    }
    return index < sql.length() && "iIrRmM/-".indexOf(sql.charAt(index)) >= 0;
  }

  private <V> void addToCache(Map<String, V> cache, String key, V value) {
    if (cachedCharCount.addAndGet(key.length() + ENTRY_OVERHEAD_CHARS) > MAX_CACHED_CHAR_COUNT) {
      cachedCharCount.set(0);
      layouts.clear();
      tablesByPrefix.clear();
    } else {
      cache.put(key, value);
    }
  }

  private synchronized @Nullable TableSampler findTable(TableName tableName) {
    String name =
        (tableName.schema() == null ? "" : quoteIfNeeded(tableName.schema().name()) + ".")
            + quoteIfNeeded(tableName.table().name());
    TableSampler table = tables.get(name);
    if (table == null && tables.size() < MAX_TABLE_COUNT) {
      table = new TableSampler(name, tables.size(), this::getMaxSegmentBytes, System.nanoTime());
      tables.put(name, table);
    } else if (table == null && !limitReported) {
      limitReported = true;
      LoggerFactory.getLogger("inorder")
          .warn(
              "Table discovery is limited to {} tables, so {} and later ones are not observed",
              MAX_TABLE_COUNT,
              name);
    }
    return table;
  }

  /** Returns {@code name} as the {@code table} key takes it, which ignores case. */
  private static String quoteIfNeeded(String name) {
    String lowerCase = name.toLowerCase(Locale.ROOT);
    return lowerCase.chars().allMatch(c -> Character.isLetterOrDigit(c) || c == '_' || c == '$')
        ? lowerCase
        : '"' + lowerCase + '"';
  }

  /** Each table has two segments. */
  private long getMaxSegmentBytes() {
    return Math.min(MAX_SEGMENT_BYTES, budgetBytes / 2 / Math.max(1, tables.size()));
  }
}
