package io.inorder.tools.measure;

import static java.util.stream.Collectors.joining;

import io.inorder.config.NameSuggester;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** Resolves a column by its name or number. */
final class ColumnResolver {
  private static final int MAX_LISTED_NAMES = 20;

  private ColumnResolver() {}

  static boolean matches(String name, String requestedName) {
    return stripQuotes(name).equalsIgnoreCase(requestedName.strip());
  }

  static boolean isNumber(String column) {
    return column.matches("[1-9]\\d{0,3}");
  }

  /** Returns true if {@code column} is a number, or occurs in {@code header} in any letter case. */
  static boolean containsName(String header, String column) {
    return isNumber(column)
        || header.toLowerCase(Locale.ROOT).contains(column.toLowerCase(Locale.ROOT));
  }

  /** Returns the zero-based index of {@code column}, a name or a one-based number. */
  static int resolveIndex(String column, List<String> names) {
    if (!isNumber(column)) {
      return indexOf(column, names);
    }
    int number = Integer.parseInt(column);
    if (number > names.size()) {
      throw new InputException(
          "No column " + number + ". Specify a number from 1 to " + names.size() + ".");
    }
    return number - 1;
  }

  /** Strips whitespace, and the quotes that the parser keeps if a space follows the separator. */
  static String stripQuotes(String cell) {
    String text = cell.strip();
    return text.length() > 1 && text.charAt(0) == '"' && text.endsWith("\"")
        ? text.substring(1, text.length() - 1)
        : text;
  }

  /** Distinguishes a timestamp from most column names. */
  static boolean hasDigit(String cell) {
    return cell.chars().anyMatch(Character::isDigit);
  }

  /** Ignores letter case, unless several columns match. */
  private static int indexOf(String requestedName, List<String> names) {
    int[] found =
        IntStream.range(0, names.size())
            .filter(i -> matches(names.get(i), requestedName))
            .toArray();
    if (found.length == 0) {
      throw createMissingColumnError(requestedName, names);
    }
    if (found.length > 1) {
      found =
          IntStream.of(found)
              .filter(i -> stripQuotes(names.get(i)).equals(requestedName))
              .toArray();
    }
    if (found.length != 1) {
      throw new InputException(
          "Several columns are called "
              + InputException.quote(requestedName)
              + ". Rename all but one.");
    }
    return found[0];
  }

  static InputException createMissingColumnError(String requestedName, List<String> names) {
    List<String> stripped = names.stream().map(ColumnResolver::stripQuotes).toList();
    return new InputException(
        "No column %s.%s The columns are: %s"
            .formatted(
                InputException.quote(requestedName),
                NameSuggester.findNearest(requestedName, stripped)
                    .map(name -> " Did you mean " + InputException.quote(name) + "?")
                    .orElse(""),
                stripped.stream()
                    .limit(MAX_LISTED_NAMES)
                    .map(InputException::quote)
                    .collect(joining(", "))));
  }
}
