package io.inorder.intercept.jdbc;

import io.inorder.intercept.jdbc.sql.ParsedSql;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** The SQL of prepared statements, parsed once. It is cleared when it is full. Thread-safe. */
final class SqlCache {
  private static final long MAX_CHAR_COUNT = 1 << 20;
  private static final int ENTRY_OVERHEAD_CHARS = 100;

  private final Map<String, ParsedSql> entries = new ConcurrentHashMap<>();
  private final AtomicLong charCount = new AtomicLong();

  ParsedSql getParsed(String sql) {
    ParsedSql parsed = entries.get(sql);
    if (parsed == null) {
      parsed = ParsedSql.parse(sql);
      if (charCount.addAndGet(sql.length() + ENTRY_OVERHEAD_CHARS) > MAX_CHAR_COUNT) {
        charCount.set(0);
        entries.clear();
      } else {
        entries.put(sql, parsed);
      }
    }
    return parsed;
  }
}
