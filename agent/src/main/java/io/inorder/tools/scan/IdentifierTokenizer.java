package io.inorder.tools.scan;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * Splits identifiers into words, so that {@code ts} matches {@code eventTs} but not {@code
 * results}.
 */
final class IdentifierTokenizer {
  private IdentifierTokenizer() {}

  /**
   * Returns the words of {@code name} in lower case. Uses no regex, since it runs for every method.
   */
  static List<String> tokenize(String name) {
    List<String> words = new ArrayList<>();
    int start = 0;
    for (int end = 0; end <= name.length(); end++) {
      boolean isSeparator =
          end == name.length() || name.charAt(end) == '_' || name.charAt(end) == '$';
      if (isSeparator || (end > start && startsWord(name, end))) {
        if (end > start) {
          words.add(name.substring(start, end).toLowerCase(Locale.ROOT));
        }
        start = isSeparator ? end + 1 : end;
      }
    }
    return words;
  }

  /**
   * An upper-case letter starts a word unless it continues an acronym, as in {@code HTTPStatus}.
   */
  private static boolean startsWord(String name, int index) {
    return Character.isUpperCase(name.charAt(index))
        && (!Character.isUpperCase(name.charAt(index - 1))
            || (index + 1 < name.length() && Character.isLowerCase(name.charAt(index + 1))));
  }

  /** Splits {@code words} at whitespace. */
  static Set<String> parseWordSet(String words) {
    return Set.of(words.strip().split("\\s+", -1));
  }
}
