package io.inorder.tools.scan;

import static io.inorder.tools.scan.TypeMembers.getTypeName;
import static io.inorder.tools.scan.TypeMembers.isSubtype;
import static java.util.Collections.disjoint;

import java.time.temporal.TemporalAccessor;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.Comparator;
import java.util.Date;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import net.bytebuddy.description.type.TypeDefinition;
import net.bytebuddy.description.type.TypeDescription.Generic;

/** Finds the property paths of a record type that may contain its event time. */
final class TimestampPathFinder {
  private static final Set<String> TIME_WORDS =
      IdentifierTokenizer.parseWordSet("timestamp time ts at date datetime instant epoch stamp");
  private static final Set<String> ORIGIN_WORDS =
      IdentifierTokenizer.parseWordSet(
          """
          timestamp event created create creation occurred recorded taken measured start started
          """);
  private static final Set<String> SECONDARY_WORDS =
      IdentifierTokenizer.parseWordSet(
          "updated update modified last end ended received observed processed stored");
  private static final Set<String> EXCLUDED_WORDS =
      IdentifierTokenizer.parseWordSet(
          """
          expire expires expiry expiration deadline due birth out timeout live duration elapsed
          interval delay wait limit max min total count zone unit format pattern type name
          response cpu
          """);
  private static final Set<String> PLAIN_NUMBERS =
      Set.of("java.util.OptionalLong", "long", "int", "double", "float");

  /**
   * A nested property reaches this only with a date type or an origin word, like {@code
   * header.timestamp}.
   */
  private static final int MIN_SCORE = -1;

  /** Excludes a time of update and a date without a time of day. */
  private static final int MIN_COLUMN_SCORE = 1;

  private static final Set<String> NON_TIMESTAMP_TYPES =
      Set.of("other", "boolean", "time", "interval");

  private record Path(String text, int score) {}

  /** The timestamp properties of a type, and its properties of non-JDK types. */
  private record Members(List<Path> times, Map<String, Generic> nestedTypes) {}

  private final Map<String, Members> byType = new LruCache<>();

  /** Returns paths of one or two segments, in rank order. */
  List<String> findPaths(TypeDefinition type) {
    Members own = getMembers(type);
    List<Path> paths = new ArrayList<>(own.times);
    own.nestedTypes.forEach((property, nestedType) ->
        getMembers(nestedType)
            .times
            .forEach(inner -> paths.add(new Path(property + "." + inner.text, inner.score - 4))));
    return paths.stream()
        .filter(path -> path.score >= MIN_SCORE)
        .sorted(Comparator.comparingInt(Path::score).reversed())
        .map(Path::text)
        .toList();
  }

  /** Returns true if the agent can convert values of {@code type} to timestamps. */
  static boolean mayBeTime(Generic type) {
    return isDate(type) || isNumberOrText(type);
  }

  private Members getMembers(TypeDefinition type) {
    if (TypeMembers.isJdk(type)) {
      return new Members(List.of(), Map.of());
    }
    // The key includes type arguments, since the paths of an Envelope<T> depend on T.
    String name = TypeMembers.tryResolve(type::getTypeName).orElseGet(() -> getTypeName(type));
    return byType.computeIfAbsent(name, _ -> findMembers(new TypeProperties(type)));
  }

  private static Members findMembers(TypeProperties properties) {
    Members members = new Members(new ArrayList<>(), new LinkedHashMap<>());
    for (String property : properties.getNames()) {
      if (isExcluded(property)) {
        continue;
      }
      Generic value =
          TypeMembers.tryResolve(() -> properties.findType(property).orElseThrow())
              .orElse(TypeMembers.OBJECT);
      OptionalInt score = scoreName(property, toSqlType(value));
      if (score.isPresent()) {
        members.times.add(new Path(property, score.getAsInt()));
      } else if (!TypeMembers.isJdk(value)) {
        members.nestedTypes.put(property, value);
      }
    }
    return members;
  }

  /** Returns the names of the {@code columns} that may contain an event time, in rank order. */
  static List<String> rankColumns(List<SqlText.Column> columns) {
    return columns.stream()
        .filter(column -> !isExcluded(column.name()))
        .flatMap(column ->
            scoreName(column.name(), column.type()).stream()
                .mapToObj(score -> new Path(column.name(), score)))
        .filter(column -> column.score >= MIN_COLUMN_SCORE)
        .sorted(Comparator.comparingInt(Path::score).reversed())
        .map(Path::text)
        .distinct()
        .toList();
  }

  /** Returns an SQL type that {@link #rankColumns} treats as it would {@code type}. */
  static String toSqlType(Generic type) {
    if (isDate(type)) {
      return getTypeName(type).equals("java.time.LocalDate") ? "date" : "timestamp";
    }
    return isNumberOrText(type) ? "bigint" : "other";
  }

  private static boolean isExcluded(String name) {
    return !disjoint(IdentifierTokenizer.tokenize(name), EXCLUDED_WORDS);
  }

  /** Returns empty if {@code name} with {@code sqlType}, which may be unknown, is not a time. */
  private static OptionalInt scoreName(String name, String sqlType) {
    List<String> words = IdentifierTokenizer.tokenize(name);
    boolean hasTimeWord = !disjoint(words, TIME_WORDS);
    boolean hasDateType = sqlType.startsWith("timestamp") || sqlType.startsWith("date");
    if (!hasDateType && (!hasTimeWord || NON_TIMESTAMP_TYPES.contains(sqlType))) {
      return OptionalInt.empty();
    }
    return OptionalInt.of(
        (hasTimeWord ? 2 : 0)
            + (hasDateType ? 1 : 0)
            + (disjoint(words, ORIGIN_WORDS) ? 0 : 3)
            - (disjoint(words, SECONDARY_WORDS) ? 0 : 3)
            - (sqlType.equals("date") ? 3 : 0));
  }

  private static boolean isDate(Generic type) {
    String name = getTypeName(type);
    if (name.startsWith("java.time.")) {
      return isSubtype(type, TemporalAccessor.class)
          && (name.contains("Date") || name.endsWith("Instant"));
    }
    // The name test avoids parsing the class of every field.
    return (name.contains("Date") || name.contains("Time") || name.contains("Calendar"))
        && (isSubtype(type, Date.class)
            || isSubtype(type, Calendar.class)
            || new TypeProperties(type).getNames().containsAll(List.of("seconds", "nanos")));
  }

  private static boolean isNumberOrText(Generic type) {
    return PLAIN_NUMBERS.contains(getTypeName(type))
        || isSubtype(type, Number.class)
        || isSubtype(type, CharSequence.class);
  }
}
