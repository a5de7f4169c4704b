package io.inorder.config;

import java.util.Collection;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** Suggests the intended name for a mistyped one. */
public final class NameSuggester {
  private static final int MAX_SUGGESTIONS = 5;

  private NameSuggester() {}

  /** The closest candidate, if at most about a third of the letters differ. Case is ignored. */
  public static Optional<String> findNearest(String input, Collection<String> candidates) {
    String best = null;
    int bound = Math.min(3, Math.max(1, input.length() / 3)) + 1;
    for (String candidate : candidates) {
      if (Math.abs(candidate.length() - input.length()) < bound) {
        int distance =
            computeEditDistance(input.toLowerCase(Locale.ROOT), candidate.toLowerCase(Locale.ROOT));
        if (distance < bound) {
          best = candidate;
          bound = distance;
        }
      }
    }
    return Optional.ofNullable(best);
  }

  /** Returns the nearest of {@code classNames}, then those with the same simple name. */
  public static Stream<String> findSimilarClasses(String name, Collection<String> classNames) {
    String simpleName = getSimpleName(name);
    return Stream.concat(
        findNearest(name, classNames).stream(),
        classNames.stream().filter(other -> getSimpleName(other).equalsIgnoreCase(simpleName)));
  }

  /** Joins the first few {@code suggestions} with "or"; empty if there is none. */
  public static Optional<String> joinAlternatives(Stream<String> suggestions) {
    return suggestions
        .distinct()
        .limit(MAX_SUGGESTIONS)
        .reduce((first, next) -> first + " or " + next);
  }

  /** Returns a class's name without its package and enclosing classes. */
  public static String getSimpleName(String className) {
    return className.substring(
        Math.max(className.lastIndexOf('.'), className.lastIndexOf('$')) + 1);
  }

  /** Edit distance, in which swapping two neighbours is one edit. */
  private static int computeEditDistance(String a, String b) {
    int[][] d = new int[a.length() + 1][b.length() + 1];
    for (int i = 0; i <= a.length(); i++) {
      for (int j = 0; j <= b.length(); j++) {
        if (i == 0 || j == 0) {
          d[i][j] = i + j;
          continue;
        }
        int substitutionCost = a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1;
        d[i][j] =
            Math.min(d[i - 1][j - 1] + substitutionCost, Math.min(d[i - 1][j], d[i][j - 1]) + 1);
        if (i > 1
            && j > 1
            && a.charAt(i - 1) == b.charAt(j - 2)
            && a.charAt(i - 2) == b.charAt(j - 1)) {
          d[i][j] = Math.min(d[i][j], d[i - 2][j - 2] + 1);
        }
      }
    }
    return d[a.length()][b.length()];
  }
}
