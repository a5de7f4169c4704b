package io.inorder.intercept.jdbc.deferred;

import java.util.Collections;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * The words of SQL text in lower case, including those in quotes and comments, so that no syntax
 * can hide a name.
 *
 * @param command the first word outside a comment
 */
record SqlWords(String command, Set<String> words) {
  private static final Pattern PREFIX =
      Pattern.compile("(?s)(?:[\\s(]|--[^\\n]*+|/\\*(?!M?!).*?\\*/)*+(\\w*)");
  private static final Set<String> DATA_COMMANDS =
      Set.of("select", "insert", "update", "delete", "with", "values", "table", "merge", "replace");
  private static final Set<String> SESSION_COMMANDS =
      Set.of(
          "",
          "set",
          "reset",
          "show",
          "use",
          "begin",
          "start",
          "commit",
          "end",
          "rollback",
          "savepoint",
          "release");
  private static final Set<String> WRITE_WORDS =
      Set.of("insert", "update", "delete", "merge", "replace", "share", "truncate", "lock");

  static SqlWords parse(String sql) {
    var matcher = PREFIX.matcher(sql);
    String command = matcher.lookingAt() ? matcher.group(1).toLowerCase(Locale.ROOT) : "";
    return new SqlWords(command, splitWords(sql));
  }

  static Set<String> splitWords(String text) {
    Set<String> words = new HashSet<>();
    int start = 0;
    for (int end = 0; end <= text.length(); end++) {
      if (end == text.length()
          || !(Character.isLetterOrDigit(text.charAt(end)) || text.charAt(end) == '_')) {
        if (end > start) {
          words.add(text.substring(start, end).toLowerCase(Locale.ROOT));
        }
        start = end + 1;
      }
    }
    return words;
  }

  boolean contains(String word) {
    return words.contains(word);
  }

  boolean isDataStatement() {
    return DATA_COMMANDS.contains(command);
  }

  /** Whether the statement affects only the tables that it names, and their dependents. */
  boolean namesItsTables() {
    return isDataStatement() || SESSION_COMMANDS.contains(command);
  }

  boolean mayWriteOrLock() {
    return !Collections.disjoint(words, WRITE_WORDS);
  }
}
