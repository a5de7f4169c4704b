package io.inorder.config;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Parses a file's text into settings. {@link java.util.Properties} is unsuitable: it removes the
 * backslashes of a Windows path, keeps trailing whitespace, hides duplicate keys and has no line
 * numbers.
 */
final class ConfigFileParser {
  private static final Pattern LINE =
      Pattern.compile("([^\\s=:]*)\\s*[=:]?\\s*(.*)", Pattern.DOTALL);
  private static final Pattern TRAILING_COMMENT = Pattern.compile("(^|\\s)#.*", Pattern.DOTALL);
  private static final Pattern ESCAPE = Pattern.compile("\\\\([#:=!]|u\\p{XDigit}{4})");

  private ConfigFileParser() {}

  static List<RawSetting> parseSettings(String text, String fileName) {
    List<String> lines =
        text.replace("\uFEFF", "").replace('\u00A0', ' ').lines().map(String::strip).toList();
    List<RawSetting> settings = new ArrayList<>();
    int lineIndex = 0;
    while (lineIndex < lines.size()) {
      StringBuilder line = new StringBuilder(lines.get(lineIndex++));
      if (line.isEmpty() || "#!;".indexOf(line.charAt(0)) >= 0) {
        continue;
      }
      String origin = fileName + " line " + lineIndex;
      while (hasContinuation(line) && lineIndex < lines.size()) {
        line.deleteCharAt(line.length() - 1).append(lines.get(lineIndex++));
      }
      Matcher parts = LINE.matcher(line);
      if (parts.matches()) {
        String key = parts.group(1).toLowerCase(Locale.ROOT);
        settings.add(new RawSetting(key, parseValue(key, parts.group(2)), origin));
      }
    }
    return settings;
  }

  /** A backslash right after a name ends a Windows path instead. */
  private static boolean hasContinuation(StringBuilder line) {
    int last = line.length() - 1;
    return last > 0 && line.charAt(last) == '\\' && ", \t=".indexOf(line.charAt(last - 1)) >= 0;
  }

  private static String parseValue(String key, String text) {
    if (key.equals(GlobalKeys.SEQUENCE_PASSWORD.getName())) {
      return text;
    }
    String value = TRAILING_COMMENT.matcher(text).replaceFirst("").strip();
    if (value.length() > 1
        && value.startsWith("\"")
        && value.indexOf('"', 1) == value.length() - 1) {
      value = value.substring(1, value.length() - 1);
    }
    return ESCAPE
        .matcher(value)
        .replaceAll(escape -> Matcher.quoteReplacement(unescape(escape.group(1))));
  }

  private static String unescape(String code) {
    return code.length() == 1 ? code : Character.toString(Integer.parseInt(code.substring(1), 16));
  }
}
