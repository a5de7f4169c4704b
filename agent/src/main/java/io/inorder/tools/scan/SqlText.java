package io.inorder.tools.scan;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Extracts tables and columns from SQL. It uses patterns, not a parser, because the text is often a
 * fragment: part of a concatenation, where U+0001 stands for a variable, or a MyBatis template.
 */
final class SqlText {
  private static final String IDENTIFIER = "(?:`?[\\p{L}_][\\p{L}\\p{N}_]*+`?|\"[^\"\\x01]++\")";
  private static final String TABLE =
      "(" + IDENTIFIER + "(?:\\." + IDENTIFIER + ")?+)(?=[\\s(])[\\s\\x01]*+";
  private static final Pattern INSERT =
      Pattern.compile(
          "(?i)\\binsert\\s+(?:ignore\\s+)?into\\s+"
              + TABLE
              + "(?:\\(([^()]*+)\\))?[\\s\\x01]*+(?:values?\\b|\\z)");
  private static final Pattern CREATE_TABLE =
      Pattern.compile("(?i)\\bcreate\\s+table\\s+(?:if\\s+not\\s+exists\\s+)?" + TABLE);
  private static final Pattern COLUMN_DEFINITION =
      Pattern.compile(
          "(?i)(?!(?:primary|foreign|unique|constraint|key|index|check)\\b)("
              + IDENTIFIER
              + ")\\s+(\\w+)");
  private static final Pattern PARAMETER = Pattern.compile("[?$%\\x01]|(?<!:):\\w");
  private static final Pattern COMMENT = Pattern.compile("(?s)<!--.*?-->|--[^\\r\\n]*|/\\*.*?\\*/");

  private static final String ATTRIBUTES = "((?:\\s+\\w+\\s*=\\s*(?:\"[^\"]*+\"|'[^']*+'))*+)\\s*";
  private static final Pattern TAG =
      Pattern.compile("</?\\w+" + ATTRIBUTES + "/?>|<!\\[CDATA\\[|]]>");

  /** A column; {@code type} is in lower case, and empty if it is unknown. */
  record Column(String name, String type) {}

  /**
   * An {@code INSERT ... VALUES}.
   *
   * @param columns empty if the statement has no column list
   * @param values the expressions of its first row; empty if they are not in the text
   */
  record Insert(String table, List<String> columns, List<String> values) {
    /**
     * Returns the columns whose values come from the application, not from an expression such as
     * {@code now()}.
     */
    List<Column> findBoundColumns(List<Column> definition) {
      List<Column> inserted =
          columns.isEmpty()
              ? definition
              : columns.stream()
                  .map(name ->
                      definition.stream()
                          .filter(column -> column.name.equalsIgnoreCase(name))
                          .findFirst()
                          .orElse(new Column(name, "")))
                  .toList();
      return IntStream.range(0, inserted.size())
          .filter(i -> values.size() != inserted.size() || PARAMETER.matcher(values.get(i)).find())
          .mapToObj(inserted::get)
          .toList();
    }
  }

  /** An XML element, with its unparsed attributes and content. */
  record Element(String attributes, String content) {
    /** Returns an empty string for an absent attribute. */
    String getAttribute(String name) {
      Matcher value =
          Pattern.compile("(?i)\\s" + name + "\\s*=\\s*([\"'])(.*?)\\1").matcher(attributes);
      return value.find() ? value.group(2) : "";
    }
  }

  private SqlText() {}

  static List<Insert> findInserts(String template) {
    String sql = renderTemplate(template);
    return INSERT
        .matcher(sql)
        .results()
        .map(insert ->
            new Insert(
                insert.group(1).replace("`", ""),
                insert.group(2) == null
                    ? List.of()
                    : splitList("(" + insert.group(2) + ")").stream()
                        .map(SqlText::unquoteName)
                        .toList(),
                splitList(sql.substring(insert.end()))))
        .toList();
  }

  /** Returns the columns of each {@code CREATE TABLE}, by {@linkplain #toTableKey table key}. */
  static Map<String, List<Column>> findDefinitions(String script) {
    String sql = removeComments(script);
    Map<String, List<Column>> definitions = new HashMap<>();
    CREATE_TABLE
        .matcher(sql)
        .results()
        .forEach(table ->
            definitions.put(
                toTableKey(table.group(1)),
                splitList(sql.substring(table.end())).stream()
                    .map(COLUMN_DEFINITION::matcher)
                    .filter(Matcher::lookingAt)
                    .map(column ->
                        new Column(
                            unquoteName(column.group(1)), column.group(2).toLowerCase(Locale.ROOT)))
                    .toList()));
    return definitions;
  }

  /** Returns the name of {@code table} without schema and quotes, in lower case. */
  static String toTableKey(String table) {
    return unquoteName(table.substring(table.lastIndexOf('.') + 1)).toLowerCase(Locale.ROOT);
  }

  static String unquoteName(String name) {
    return name.replaceAll("[`\"\\x01]", "").strip();
  }

  static List<Element> findElements(String xml, String tag) {
    return compileElement(tag)
        .matcher(
            COMMENT
                .matcher(xml)
                .replaceAll(comment -> comment.group().startsWith("<") ? " " : "$0"))
        .results()
        .map(SqlText::toElement)
        .toList();
  }

  /**
   * Replaces each MyBatis {@code include} in {@code statement} with its fragment from {@code
   * mapper}.
   */
  static String expandIncludes(String statement, String mapper) {
    Map<String, String> fragments = new HashMap<>();
    findElements(mapper, "sql")
        .forEach(fragment -> fragments.put(fragment.getAttribute("id"), fragment.content));
    return compileElement("include")
        .matcher(statement)
        .replaceAll(include ->
            Matcher.quoteReplacement(
                fragments.getOrDefault(toElement(include).getAttribute("refid"), "\1")));
  }

  /** Returns the SQL of a MyBatis template with all its conditions true. */
  private static String renderTemplate(String template) {
    String sql =
        compileElement("trim")
            .matcher(removeComments(template))
            .replaceAll(match -> {
              Element trim = toElement(match);
              return Matcher.quoteReplacement(
                  " " + trim.getAttribute("prefix") + trim.content + trim.getAttribute("suffix"));
            });
    return TAG.matcher(sql).replaceAll(" ").replaceAll("#\\{[^}]*+}", "?");
  }

  private static String removeComments(String text) {
    return COMMENT.matcher(text).replaceAll(" ");
  }

  private static Pattern compileElement(String tag) {
    return Pattern.compile("(?si)<" + tag + ATTRIBUTES + "(?:/>|>(.*?)</" + tag + "\\s*>)");
  }

  private static Element toElement(MatchResult match) {
    return new Element(match.group(1), match.group(2) == null ? "" : match.group(2));
  }

  /**
   * Returns the items of the parenthesized list at the start of {@code text}; empty if it is
   * incomplete.
   */
  private static List<String> splitList(String text) {
    String list = text.stripLeading();
    List<String> items = new ArrayList<>();
    int depth = 0;
    int start = 1;
    for (int i = 0; list.startsWith("(") && i < list.length(); i++) {
      char character = list.charAt(i);
      depth += character == '(' ? 1 : character == ')' ? -1 : 0;
      if (depth == 0 || (depth == 1 && character == ',')) {
        items.add(list.substring(start, i).strip());
        start = i + 1;
      }
      if (depth == 0) {
        return items.stream().filter(item -> !item.isEmpty()).toList();
      }
    }
    return List.of();
  }
}
