package io.inorder.intercept.jdbc.sql;

import io.inorder.intercept.jdbc.sql.SqlTokenizer.Kind;
import java.util.EnumSet;
import java.util.Set;

/** What a statement may do besides reading and writing rows. */
public enum SqlEffect {
  /** Sets the connection's last generated key. */
  GENERATES_KEY,

  /** Reads the connection's last generated key or row count. */
  READS_LAST_KEY,

  /** Reads the connection's current value of a named sequence. */
  READS_SEQUENCE,

  /** Runs a procedure, which may have any effect. */
  CALLS_PROCEDURE,

  CHANGES_SESSION,
  CHANGES_SCHEMA,

  /** Selects the schema of unqualified names, which a prepared statement may not follow. */
  SELECTS_SCHEMA,

  /** Creates session state that no query reveals, such as a temporary table or a table lock. */
  HIDES_SESSION_STATE,

  COMMITS,
  ROLLS_BACK;

  /** Keywords and built-in functions that precede a parenthesis and leave the session unchanged. */
  private static final Set<String> PURE_WORDS =
      Set.of(
          ("abs all and any array as avg between by case cast coalesce concat conflict count"
                  + " current_timestamp date decimal distinct else exists extract filter from"
                  + " greatest ifnull in join key least length like limit lower max min not now"
                  + " nullif numeric offset on or over round row row_number select set substring"
                  + " sum then timestamp trim union upper using value values varchar when where")
              .split(" "));

  /** Scans {@code sql} once. An unknown command or function counts as a session change. */
  static Set<SqlEffect> findEffects(String sql) {
    Set<SqlEffect> effects = EnumSet.noneOf(SqlEffect.class);
    SqlTokenizer tokens = new SqlTokenizer(sql);
    while (tokens.getKind() != Kind.END) {
      if (tokens.getKind() == Kind.WORD) {
        scanStatement(tokens, effects);
      } else {
        tokens.advance();
      }
    }
    if (tokens.isAmbiguous()) {
      effects.add(CHANGES_SESSION);
    }
    if (effects.contains(CHANGES_SCHEMA)) {
      effects.removeAll(Set.of(READS_LAST_KEY, READS_SEQUENCE));
    }
    return effects;
  }

  private static void scanStatement(SqlTokenizer tokens, Set<SqlEffect> effects) {
    String command = tokens.getLowerCaseText();
    tokens.advance();
    switch (command) {
      case "select", "update", "delete", "with", "values", "show", "savepoint", "release" -> {}
      case "insert", "replace", "merge" -> effects.add(GENERATES_KEY);
      case "commit" -> effects.add(COMMITS);
      case "rollback" -> {
        tokens.skipWord("work");
        effects.add(tokens.isWord("to") ? CHANGES_SESSION : ROLLS_BACK);
      }
      case "create", "alter", "drop", "rename", "grant", "revoke" -> effects.add(CHANGES_SCHEMA);
      case "call", "do", "exec", "execute" ->
          effects.addAll(Set.of(CALLS_PROCEDURE, CHANGES_SESSION));
      default -> effects.add(CHANGES_SESSION);
    }
    if (command.equals("use") || (command.equals("set") && tokens.isWord("schema"))) {
      effects.add(SELECTS_SCHEMA);
    }
    // MySQL applies these to the following statements.
    if ((command.equals("lock") && tokens.isWord("tables"))
        || (command.equals("set") && (tokens.isWord("insert_id") || tokens.isWord("timestamp")))) {
      effects.add(HIDES_SESSION_STATE);
    }
    boolean isTableName = false;
    for (; tokens.getKind() != Kind.END && !tokens.isSymbol(';'); tokens.advance()) {
      if (tokens.getKind() != Kind.WORD) {
        isTableName &= !tokens.isSymbol('(');
      } else if (tokens.isWord("last_insert_id") || tokens.isWord("lastval")) {
        effects.add(READS_LAST_KEY);
      } else if (tokens.isWord("currval")) {
        effects.add(READS_SEQUENCE);
      } else if (tokens.isWord("nextval")) {
        effects.add(GENERATES_KEY);
      } else if (tokens.isWord("into")) {
        isTableName = true;
      } else if (tokens.isWord("temp") || tokens.isWord("temporary")) {
        if (command.equals("create") || (isTableName && command.equals("select"))) {
          effects.add(HIDES_SESSION_STATE);
        }
      } else if (tokens.isWord("for") && tokens.isAfterText("current value")) {
        effects.add(READS_SEQUENCE);
      } else if (tokens.isWord("identity") && tokens.isAfterText("@@")) {
        effects.add(READS_LAST_KEY);
      } else if (tokens.isBeforeParenthesis() && !isTableName) {
        String function = tokens.getLowerCaseText();
        if (function.equals("row_count") || function.endsWith("identity")) {
          effects.add(READS_LAST_KEY);
        } else if (!PURE_WORDS.contains(function)) {
          effects.add(CHANGES_SESSION);
        }
      } else if (tokens.isWord("from")) {
        isTableName = false;
      }
    }
  }
}
