package io.inorder.tools.measure;

import java.text.DateFormatSymbols;
import java.time.DayOfWeek;
import java.time.Month;
import java.time.chrono.IsoChronology;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.FormatStyle;
import java.time.format.TextStyle;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Interprets the words in a date, such as month names and AM/PM markers, with the JDK's locale
 * data. All words of one date must belong to one language, or to English. Not thread-safe.
 */
final class DateVocabulary {
  enum DayPeriod {
    NONE,
    AM,
    PM
  }

  /** What some words specify; {@code month} is 0 if they name none. */
  record Meaning(int month, DayPeriod dayPeriod) {
    static final Meaning NONE = new Meaning(0, DayPeriod.NONE);

    /**
     * The later month takes precedence, since a weekday before it may have the same abbreviation.
     */
    Meaning merge(Meaning later) {
      return new Meaning(
          later.month == 0 ? month : later.month,
          later.dayPeriod == DayPeriod.NONE ? dayPeriod : later.dayPeriod);
    }
  }

  private static final Pattern NON_LETTERS = Pattern.compile("[^\\p{L}\\p{M}]+");
  private static final Pattern PATTERN_LITERAL = Pattern.compile("'[^']*'|[^'A-Za-z]+");
  private static final List<TextStyle> TEXT_STYLES =
      List.of(
          TextStyle.FULL, TextStyle.FULL_STANDALONE, TextStyle.SHORT, TextStyle.SHORT_STANDALONE);
  private static final Map<String, Meaning> ENGLISH = loadEnglishWords();

  /** A holder class, since loading takes most of a second and English suffices for most files. */
  private static final class AllLanguages {
    static final List<Map<String, Meaning>> WORDS =
        Stream.of(Locale.getISOLanguages()).map(Locale::of).map(DateVocabulary::loadWords).toList();
  }

  private final Map<String, Meaning> localeWords;
  private final Map<List<String>, Optional<Meaning>> cache = new HashMap<>();

  DateVocabulary(@Nullable Locale locale) {
    localeWords = locale == null ? ENGLISH : loadWords(locale);
  }

  /** Returns empty if no language has all of {@code words}, and throws if languages disagree. */
  Optional<Meaning> interpret(List<String> words) {
    return cache.computeIfAbsent(
        words, _ -> interpret(words, localeWords).or(() -> interpretInAnyLanguage(words)));
  }

  private static Optional<Meaning> interpretInAnyLanguage(List<String> words) {
    List<Meaning> meanings =
        AllLanguages.WORDS.stream()
            .flatMap(language -> interpret(words, language).stream())
            .distinct()
            .toList();
    if (meanings.size() > 1) {
      throw new InputException(
          InputException.quote(String.join(" ", words))
              + " has different meanings in different languages. Specify the language with --locale, as in --locale pl.");
    }
    return meanings.stream().findFirst();
  }

  private static Optional<Meaning> interpret(List<String> words, Map<String, Meaning> language) {
    Meaning result = Meaning.NONE;
    int start = 0;
    while (start < words.size()) {
      // Longest match first: a term such as "p. m." consists of several words.
      int end = words.size();
      Meaning term;
      while ((term = findTerm(String.join("", words.subList(start, end)), language)) == null) {
        if (--end == start) {
          return Optional.empty();
        }
      }
      result = result.merge(term);
      start = end;
    }
    return Optional.of(result);
  }

  private static @Nullable Meaning findTerm(String text, Map<String, Meaning> language) {
    String key = toKey(text);
    return language.getOrDefault(key, ENGLISH.get(key));
  }

  private static Map<String, Meaning> loadEnglishWords() {
    Map<String, Meaning> words = loadWords(Locale.US);
    words.putAll(loadWords(Locale.UK));
    Stream.of("t", "at", "st", "nd", "rd", "th").forEach(word -> words.put(word, Meaning.NONE));
    return words;
  }

  private static Map<String, Meaning> loadWords(Locale locale) {
    Map<String, Meaning> words = new HashMap<>();
    for (FormatStyle style : FormatStyle.values()) {
      PATTERN_LITERAL
          .matcher(
              DateTimeFormatterBuilder.getLocalizedDateTimePattern(
                  style, style, IsoChronology.INSTANCE, locale))
          .results()
          .flatMap(literal -> NON_LETTERS.splitAsStream(literal.group()))
          .forEach(word -> words.put(toKey(word), Meaning.NONE));
    }
    for (TextStyle style : TEXT_STYLES) {
      for (DayOfWeek day : DayOfWeek.values()) {
        words.putIfAbsent(toKey(day.getDisplayName(style, locale)), Meaning.NONE);
      }
      for (Month month : Month.values()) {
        String name = month.getDisplayName(style, locale);
        // In a name such as "1월", the number is the month and the word only its unit.
        words.put(
            toKey(name),
            ColumnResolver.hasDigit(name)
                ? Meaning.NONE
                : new Meaning(month.getValue(), DayPeriod.NONE));
      }
    }
    String[] markers = DateFormatSymbols.getInstance(locale).getAmPmStrings();
    words.put(toKey(markers[0]), new Meaning(0, DayPeriod.AM));
    words.put(toKey(markers[1]), new Meaning(0, DayPeriod.PM));
    return words;
  }

  private static String toKey(String term) {
    return NON_LETTERS.matcher(term).replaceAll("").toLowerCase(Locale.ROOT);
  }
}
