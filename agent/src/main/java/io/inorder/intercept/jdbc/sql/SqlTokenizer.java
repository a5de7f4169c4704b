package io.inorder.intercept.jdbc.sql;

import java.util.Locale;

/** A cursor over the tokens of SQL text, in the syntax that the supported databases share. */
final class SqlTokenizer {
  enum Kind {
    WORD,
    QUOTED_NAME,
    STRING,
    NUMBER,
    PARAMETER,
    SYMBOL,
    END
  }

  private final String sql;
  private Kind kind = Kind.SYMBOL;
  private int start;
  private int end;
  private int previousEnd;
  private int parameterCount;
  private boolean ambiguous;

  SqlTokenizer(String sql) {
    this.sql = sql;
    advance();
  }

  Kind getKind() {
    return kind;
  }

  int getStart() {
    return start;
  }

  /** Returns the number of {@code ?} tokens so far, including the current token. */
  int getParameterCount() {
    return parameterCount;
  }

  /** Whether the text so far has a quote or comment that databases tokenize differently. */
  boolean isAmbiguous() {
    return ambiguous;
  }

  String getText() {
    return sql.substring(start, end);
  }

  String getLowerCaseText() {
    return getText().toLowerCase(Locale.ROOT);
  }

  /** Returns the text from {@code offset} to the end of the previous token. */
  String getTextSince(int offset) {
    return sql.substring(offset, Math.max(offset, previousEnd));
  }

  /** Returns the content of the current string or quoted name. */
  String getUnquotedText() {
    String quote = sql.substring(start, start + 1);
    return sql.substring(start + 1, Math.max(start + 1, end - 1)).replace(quote + quote, quote);
  }

  boolean isWord(String word) {
    return kind == Kind.WORD
        && end - start == word.length()
        && sql.regionMatches(/* ignoreCase= */ true, start, word, 0, word.length());
  }

  boolean isSymbol(char symbol) {
    return kind == Kind.SYMBOL && sql.charAt(start) == symbol;
  }

  boolean isBeforeParenthesis() {
    int offset = end;
    while (Character.isWhitespace(getChar(offset))) {
      offset++;
    }
    return getChar(offset) == '(';
  }

  /** Whether the text that ends with the previous token ends with {@code text}. */
  boolean isAfterText(String text) {
    return sql.regionMatches(
        /* ignoreCase= */ true, previousEnd - text.length(), text, 0, text.length());
  }

  boolean skipWord(String word) {
    return advanceIf(isWord(word));
  }

  boolean skipSymbol(char symbol) {
    return advanceIf(isSymbol(symbol));
  }

  private boolean advanceIf(boolean condition) {
    if (condition) {
      advance();
    }
    return condition;
  }

  void advance() {
    previousEnd = end;
    start = skipWhitespaceAndComments(end);
    if (start >= sql.length()) {
      start = end = sql.length();
      kind = Kind.END;
      return;
    }
    char first = sql.charAt(start);
    end = start + 1;
    if (first == '\'' || first == '"' || first == '`') {
      kind = first == '\'' ? Kind.STRING : Kind.QUOTED_NAME;
      scanQuoted(first);
    } else if (isDigit(first)) {
      kind = Kind.NUMBER;
      while (isDigit(getChar(end)) || getChar(end) == '.') {
        end++;
      }
    } else if (Character.isLetter(first) || first == '_') {
      kind = Kind.WORD;
      while (isWordPart(getChar(end))) {
        end++;
      }
    } else if (first == '?') {
      kind = Kind.PARAMETER;
      parameterCount++;
    } else {
      kind = Kind.SYMBOL;
      ambiguous |= first == '$' || first == '#' || (first == '/' && getChar(end) == '/');
    }
  }

  private void scanQuoted(char quote) {
    while (end < sql.length()) {
      char next = sql.charAt(end++);
      ambiguous |= next == '\\';
      if (next == quote) {
        if (getChar(end) != quote) {
          return;
        }
        end++;
      }
    }
    ambiguous = true;
  }

  private int skipWhitespaceAndComments(int offset) {
    while (offset < sql.length()) {
      char first = sql.charAt(offset);
      if (first <= ' ') {
        offset++;
      } else if (first == '-' && getChar(offset + 1) == '-') {
        ambiguous |= getChar(offset + 2) > ' ';
        while (offset < sql.length() && sql.charAt(offset) != '\n') {
          ambiguous |= sql.charAt(offset++) == '\r' && getChar(offset) != '\n';
        }
      } else if (first == '/' && getChar(offset + 1) == '*') {
        int closing = sql.indexOf("*/", offset + 2);
        // MySQL executes some comments and reads hints from others; PostgreSQL nests them.
        ambiguous |=
            closing < 0
                || getChar(offset + 2) == '!'
                || getChar(offset + 2) == '+'
                || sql.startsWith("M!", offset + 2)
                || sql.indexOf("/*", offset + 2, closing + 1) >= 0;
        offset = closing < 0 ? sql.length() : closing + 2;
      } else {
        break;
      }
    }
    return offset;
  }

  private char getChar(int offset) {
    return offset < sql.length() ? sql.charAt(offset) : '\0';
  }

  private static boolean isDigit(char character) {
    return character >= '0' && character <= '9';
  }

  private static boolean isWordPart(char character) {
    return Character.isLetterOrDigit(character) || character == '_' || character == '$';
  }
}
