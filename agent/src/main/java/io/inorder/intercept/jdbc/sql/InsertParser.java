package io.inorder.intercept.jdbc.sql;

import io.inorder.intercept.jdbc.sql.SqlTokenizer.Kind;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Parses the allow-listed grammar of inserts, and the table, columns and rows of others.
 *
 * <p>It runs on the application's thread for every new SQL text, so it is a single pass. JSqlParser
 * 5.4 takes about 30 ms for an insert of 500 rows, ten times as long as the insert itself.
 */
final class InsertParser {
  private static final List<String> MODIFIERS =
      List.of("low_priority", "high_priority", "delayed", "ignore");
  private static final Set<String> TIME_FUNCTIONS =
      Set.of("now", "current_timestamp", "localtimestamp", "current_date");
  private static final Set<String> LITERAL_TYPES =
      Set.of("timestamp", "timestamptz", "date", "time");
  private static final Set<String> TYPE_SUFFIXES =
      Set.of("with", "without", "time", "zone", "precision", "varying");

  private final SqlTokenizer tokens;
  private boolean isPlain = true;

  // The expression being parsed.
  private @Nullable Serializable literal;
  private @Nullable String castType;

  private InsertParser(String sql) {
    tokens = new SqlTokenizer(sql);
  }

  /** Returns null unless {@code sql} starts with an insert into a named table. */
  static @Nullable Insert parseInsert(String sql) {
    return new InsertParser(sql).parseStatement();
  }

  private @Nullable Insert parseStatement() {
    isPlain = tokens.skipWord("insert");
    if (!isPlain && !tokens.skipWord("replace") && !tokens.skipWord("merge")) {
      return null;
    }
    for (String modifier : MODIFIERS) {
      isPlain &= !tokens.skipWord(modifier);
    }
    isPlain &= tokens.skipWord("into");
    TableName table = parseTableName();
    if (table == null) {
      return null;
    }
    if (tokens.skipWord("as")) {
      isPlain = false;
      tokens.advance();
    }
    List<Identifier> columns = tokens.skipSymbol('(') ? parseColumns() : List.of();
    List<RowTemplate> rows = new ArrayList<>();
    if (skipToValues()) {
      do {
        RowTemplate row = parseRow(rows.isEmpty() ? null : rows.getLast());
        if (row == null) {
          isPlain = false;
          break;
        }
        rows.add(row);
      } while (tokens.skipSymbol(','));
    }
    tokens.skipSymbol(';');
    isPlain &= !rows.isEmpty() && tokens.getKind() == Kind.END && !tokens.isAmbiguous();
    return new Insert(table, columns, List.copyOf(rows), isPlain);
  }

  private @Nullable TableName parseTableName() {
    int start = tokens.getStart();
    Identifier schema = null;
    Identifier table = parseIdentifier();
    while (table != null && tokens.skipSymbol('.')) {
      isPlain &= schema == null;
      schema = table;
      table = parseIdentifier();
    }
    return table == null ? null : new TableName(schema, table, tokens.getTextSince(start));
  }

  private @Nullable Identifier parseIdentifier() {
    int start = tokens.getStart();
    if (tokens.skipSymbol('[')) {
      isPlain = false;
      String name = tokens.getText();
      tokens.advance();
      return tokens.skipSymbol(']') ? new Identifier(name, tokens.getTextSince(start)) : null;
    }
    if (tokens.getKind() != Kind.WORD && tokens.getKind() != Kind.QUOTED_NAME) {
      return null;
    }
    String name = tokens.getKind() == Kind.WORD ? tokens.getText() : tokens.getUnquotedText();
    tokens.advance();
    return new Identifier(name, tokens.getTextSince(start));
  }

  private List<Identifier> parseColumns() {
    List<Identifier> columns = new ArrayList<>();
    do {
      Identifier column = parseIdentifier();
      while (column != null && tokens.skipSymbol('.')) {
        isPlain = false;
        column = parseIdentifier();
      }
      if (column == null) {
        isPlain = false;
        break;
      }
      columns.add(column);
    } while (tokens.skipSymbol(','));
    isPlain &= tokens.skipSymbol(')');
    return List.copyOf(columns);
  }

  /** Skips clauses such as {@code OVERRIDING SYSTEM VALUE} and {@code KEY (id)}. */
  private boolean skipToValues() {
    boolean isOverriding = tokens.isWord("overriding");
    while (!tokens.skipWord("values") && (isOverriding || !tokens.skipWord("value"))) {
      isPlain = false;
      if (tokens.getKind() == Kind.END || tokens.isWord("select") || tokens.isWord("using")) {
        return false;
      }
      tokens.advance();
    }
    return tokens.getParameterCount() == 0;
  }

  private @Nullable RowTemplate parseRow(@Nullable RowTemplate previous) {
    int start = tokens.getStart();
    int firstParameter = tokens.getParameterCount();
    if (!tokens.skipSymbol('(')) {
      return null;
    }
    List<Expression> expressions = new ArrayList<>();
    do {
      expressions.add(parseExpression(firstParameter));
    } while (tokens.skipSymbol(','));
    int parameterCount = tokens.getParameterCount() - firstParameter;
    if (!tokens.skipSymbol(')')) {
      return null;
    }
    String sql = tokens.getTextSince(start);
    return previous != null && previous.sql().equals(sql)
        ? previous
        : new RowTemplate(sql, List.copyOf(expressions), parameterCount);
  }

  private Expression parseExpression(int rowFirstParameter) {
    int firstParameter = tokens.getParameterCount() - (tokens.getKind() == Kind.PARAMETER ? 1 : 0);
    int start = tokens.getStart();
    literal = null;
    castType = null;
    int depth = 0;
    boolean isCast = tokens.skipWord("cast") && tokens.skipSymbol('(');
    Expression.Kind kind = parseOperand();
    if (isCast && !(tokens.skipWord("as") && parseType() && tokens.skipSymbol(')'))) {
      kind = Expression.Kind.OTHER;
      depth = 1;
    } else if (tokens.skipSymbol(':') && !(tokens.skipSymbol(':') && parseType())) {
      kind = Expression.Kind.OTHER;
    }
    while (tokens.getKind() != Kind.END
        && (depth > 0 || !(tokens.isSymbol(',') || tokens.isSymbol(')')))) {
      kind = Expression.Kind.OTHER;
      if (tokens.isSymbol('(') || tokens.isSymbol('[')) {
        depth++;
      } else if (tokens.isSymbol(')') || tokens.isSymbol(']')) {
        depth--;
      }
      tokens.advance();
    }
    isPlain &= kind != Expression.Kind.OTHER;
    int parameterIndex =
        tokens.getParameterCount() > firstParameter ? firstParameter - rowFirstParameter : -1;
    return new Expression(
        kind,
        tokens.getTextSince(start),
        parameterIndex,
        kind == Expression.Kind.LITERAL ? literal : null,
        castType);
  }

  private Expression.Kind parseOperand() {
    boolean isNegative = tokens.skipSymbol('-');
    if (tokens.getKind() == Kind.NUMBER) {
      String digits = tokens.getText();
      if (digits.indexOf('.') != digits.lastIndexOf('.')) {
        return Expression.Kind.OTHER;
      }
      literal = new BigDecimal(isNegative ? "-" + digits : digits);
      tokens.advance();
      return Expression.Kind.LITERAL;
    } else if (isNegative) {
      return Expression.Kind.OTHER;
    } else if (tokens.getKind() == Kind.PARAMETER) {
      tokens.advance();
      return Expression.Kind.PARAMETER;
    } else if (tokens.getKind() == Kind.WORD) {
      String word = tokens.getLowerCaseText();
      if (tokens.skipWord("default")) {
        return Expression.Kind.DEFAULT;
      } else if (tokens.skipWord("null")) {
        return Expression.Kind.LITERAL;
      } else if (tokens.skipWord("true") || tokens.skipWord("false")) {
        literal = Boolean.valueOf(word);
        return Expression.Kind.LITERAL;
      } else if (TIME_FUNCTIONS.contains(word)) {
        tokens.advance();
        return skipArguments() ? Expression.Kind.CURRENT_TIME : Expression.Kind.OTHER;
      } else if (!LITERAL_TYPES.contains(word) || tokens.isBeforeParenthesis() || !parseType()) {
        return Expression.Kind.OTHER;
      }
    }
    if (tokens.getKind() != Kind.STRING) {
      return Expression.Kind.OTHER;
    }
    literal = tokens.getUnquotedText();
    tokens.advance();
    return Expression.Kind.LITERAL;
  }

  /** A second cast of one expression is not on the allow-list. */
  private boolean parseType() {
    int start = tokens.getStart();
    if (castType != null || parseIdentifier() == null) {
      return false;
    }
    if (tokens.skipSymbol('.') && parseIdentifier() == null) {
      return false;
    }
    boolean isValid = skipArguments();
    while (tokens.getKind() == Kind.WORD && TYPE_SUFFIXES.contains(tokens.getLowerCaseText())) {
      tokens.advance();
      isValid &= skipArguments();
    }
    while (tokens.skipSymbol('[')) {
      isValid &= tokens.skipSymbol(']');
    }
    castType = tokens.getTextSince(start).toLowerCase(Locale.ROOT);
    return isValid;
  }

  /** Skips an optional list of numbers in parentheses, such as a precision. */
  private boolean skipArguments() {
    if (!tokens.skipSymbol('(')) {
      return true;
    }
    while (tokens.getKind() == Kind.NUMBER || tokens.isSymbol(',')) {
      tokens.advance();
    }
    return tokens.skipSymbol(')');
  }
}
