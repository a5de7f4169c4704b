package io.inorder.tools.measure;

import static io.inorder.record.TimestampExtractor.UNREADABLE;
import static io.inorder.tools.measure.FieldOrder.DAY_FIRST;
import static io.inorder.tools.measure.FieldOrder.MONTH_FIRST;
import static io.inorder.tools.measure.FieldOrder.YEAR_FIRST;

import io.inorder.record.EpochNumbers;
import io.inorder.tools.measure.DateVocabulary.DayPeriod;
import io.inorder.tools.measure.DateVocabulary.Meaning;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Parses a date in any locale's format. The text is split into numbers and words, and punctuation
 * is mostly ignored: the numbers are the date fields, then hour, minute, second and fraction,
 * except that a time with colons may be at any position. Not thread-safe.
 */
final class DateTextParser {
  private static final int MAX_TEXT_LENGTH = 100;
  private static final int MAX_WORD_COUNT = 8;
  private static final int MAX_DIGIT_COUNT = 9;

  /** As in POSIX {@code strptime}: two-digit years from this one on are in the 20th century. */
  private static final int CENTURY_PIVOT = 69;

  private static final Pattern COMPACT =
      Pattern.compile(
          "(\\d{4})(\\d\\d)(\\d\\d)(?:[T _-]?(\\d\\d)(\\d\\d)(?:(\\d\\d)[.,]?(\\d*))?)?(?!\\d)");
  private static final Pattern OFFSET = Pattern.compile("([+-])(\\d\\d?)(?::?(\\d\\d))?(?!\\d)");

  /**
   * A parsed date whose field order may still be unknown.
   *
   * @param fields the three date fields, in text order
   * @param orders the orders that the format allows
   * @param isOrderFixed true if the format has one order, regardless of the other rows
   * @param zone null for a local time
   */
  record DateText(
      List<Integer> fields,
      List<FieldOrder> orders,
      boolean isOrderFixed,
      LocalTime time,
      @Nullable ZoneId zone) {
    /**
     * Returns epoch nanoseconds, with UTC for a missing zone, or {@code UNREADABLE} for an invalid
     * date.
     */
    long toNanos(FieldOrder order) {
      int year = fields.get(order.yearIndex);
      try {
        LocalDate date =
            LocalDate.of(
                year >= 100 ? year : year + (year < CENTURY_PIVOT ? 2000 : 1900),
                fields.get(order.monthIndex),
                fields.get(order.dayIndex));
        return EpochNumbers.toNanos(
            date.atTime(time).atZone(zone == null ? ZoneOffset.UTC : zone).toInstant());
      } catch (DateTimeException _) {
        return UNREADABLE;
      }
    }
  }

  /** A run of digits, with at most {@code MAX_DIGIT_COUNT} of them in {@code value}. */
  private record NumberToken(int start, int end, int value) {
    int getLength() {
      return end - start;
    }
  }

  private final DateVocabulary vocabulary;
  private final TimeZones zones;

  DateTextParser(@Nullable Locale locale, TimeZones zones) {
    vocabulary = new DateVocabulary(locale);
    this.zones = zones;
  }

  /** Returns null if {@code cell} is not a date. */
  @Nullable DateText parse(String cell) {
    if (cell.length() > MAX_TEXT_LENGTH) {
      return null;
    }
    String text = removeComment(expandCompactDate(cell));
    List<NumberToken> numbers = new ArrayList<>();
    List<String> words = new ArrayList<>();
    tokenize(text, numbers, words);
    String zoneName = words.stream().filter(TimeZones::isZoneName).findFirst().orElse(null);
    words.remove(zoneName);
    Meaning meaning =
        numbers.size() < 2 || words.size() > MAX_WORD_COUNT
            ? null
            : vocabulary.interpret(words).orElse(null);
    try {
      return meaning == null ? null : assignFields(text, numbers, meaning, zoneName);
    } catch (DateTimeException _) {
      return null;
    }
  }

  private @Nullable DateText assignFields(
      String text, List<NumberToken> numbers, Meaning meaning, @Nullable String zoneName) {
    int dateFieldCount = meaning.month() == 0 ? 3 : 2;
    List<NumberToken> date = new ArrayList<>();
    List<NumberToken> time = new ArrayList<>();
    ZoneId zone = null;
    int offsetEnd = 0;
    for (NumberToken number : numbers) {
      if (number.start < offsetEnd) {
        continue;
      }
      boolean hasDate = date.size() == dateFieldCount;
      if (time.size() >= 2
          && isAt(text, number.start - 1, "+-")
          && (hasDate || isAt(text, number.start - 2, " "))) {
        Matcher offset = OFFSET.matcher(text).region(number.start - 1, text.length());
        if (zone != null || !offset.lookingAt()) {
          return null;
        }
        zone = toOffset(offset);
        offsetEnd = offset.end();
      } else if (hasDate || isColonTime(text, number, time)) {
        time.add(number);
      } else {
        date.add(number);
      }
    }
    if (date.size() < dateFieldCount || !isValidTime(text, time, meaning.dayPeriod())) {
      return null;
    }
    if (zone == null && zoneName != null) {
      zone = zones.resolveName(zoneName);
    }
    LocalTime timeOfDay = toLocalTime(time, meaning.dayPeriod());
    NumberToken first = date.getFirst();
    NumberToken last = date.getLast();
    List<Integer> fields =
        List.of(
            first.value, meaning.month() == 0 ? date.get(1).value : meaning.month(), last.value);
    List<FieldOrder> orders = findOrders(text, first, last, meaning.month() != 0);
    // A two-digit year in first position is evidence for the whole column, not a format of its own.
    boolean isOrderFixed =
        orders.size() == 1 && (orders.getFirst() != YEAR_FIRST || first.getLength() == 4);
    return orders.isEmpty() ? null : new DateText(fields, orders, isOrderFixed, timeOfDay, zone);
  }

  /**
   * In the JDK's locale data, no format with dots is month first, and only "25. 1. 29." is year
   * first.
   */
  private static List<FieldOrder> findOrders(
      String text, NumberToken first, NumberToken last, boolean hasMonthName) {
    if (first.getLength() == 4) {
      return List.of(YEAR_FIRST);
    }
    boolean hasDots = isAt(text, first.end, ".");
    List<FieldOrder> orders = new ArrayList<>();
    if (last.getLength() == 2 || last.getLength() == 4) {
      orders.addAll(hasMonthName || hasDots ? List.of(DAY_FIRST) : List.of(DAY_FIRST, MONTH_FIRST));
    }
    if (!hasMonthName
        && first.getLength() == 2
        && last.getLength() <= 2
        && (!hasDots || isAt(text, first.end + 1, " "))) {
      orders.add(YEAR_FIRST);
    }
    return orders;
  }

  /** Returns true if {@code number} starts a time with colons, or continues {@code time}. */
  private static boolean isColonTime(String text, NumberToken number, List<NumberToken> time) {
    return time.isEmpty()
        ? number.getLength() <= 2 && isAt(text, number.end, ":")
        : time.getLast().end == number.start - 1 && isAt(text, number.start - 1, ":.,");
  }

  private static boolean isValidTime(String text, List<NumberToken> time, DayPeriod dayPeriod) {
    return switch (time.size()) {
      case 0 -> dayPeriod == DayPeriod.NONE;
      case 1 -> dayPeriod != DayPeriod.NONE;
      case 2, 3 -> time.getLast().getLength() <= 2;
      case 4 -> isAt(text, time.getLast().start - 1, ":.,");
      default -> false;
    };
  }

  private static LocalTime toLocalTime(List<NumberToken> time, DayPeriod dayPeriod) {
    int[] fields = new int[4];
    for (int i = 0; i < time.size(); i++) {
      fields[i] = time.get(i).value;
    }
    if (time.size() == 4 && time.getLast().getLength() < MAX_DIGIT_COUNT) {
      fields[3] *= Math.powExact(10, MAX_DIGIT_COUNT - time.getLast().getLength());
    }
    if (dayPeriod != DayPeriod.NONE && fields[0] <= 12) {
      fields[0] = fields[0] % 12 + (dayPeriod == DayPeriod.PM ? 12 : 0);
    }
    return LocalTime.of(fields[0], fields[1], fields[2], fields[3]);
  }

  private static ZoneOffset toOffset(Matcher offset) {
    int sign = offset.group(1).equals("-") ? -1 : 1;
    return ZoneOffset.ofHoursMinutes(
        sign * Integer.parseInt(offset.group(2)),
        offset.group(3) == null ? 0 : sign * Integer.parseInt(offset.group(3)));
  }

  /** Uses no regex, since it runs for every row. */
  private static void tokenize(String text, List<NumberToken> numbers, List<String> words) {
    int start = 0;
    while (start < text.length()) {
      int end = start + 1;
      if (Character.isDigit(text.charAt(start))) {
        while (end < text.length() && Character.isDigit(text.charAt(end))) {
          end++;
        }
        numbers.add(
            new NumberToken(
                start,
                end,
                Integer.parseInt(text, start, Math.min(end, start + MAX_DIGIT_COUNT), 10)));
      } else if (isLetter(text, start)) {
        while (isLetter(text, end) || (isAt(text, end, "/_") && isLetter(text, end + 1))) {
          end++;
        }
        words.add(text.substring(start, end));
      }
      start = end;
    }
  }

  /** Inserts separators into 20250129130405 and 20250129T130405Z. */
  private static String expandCompactDate(String cell) {
    if (cell.length() < 8
        || !Character.isDigit(cell.charAt(2))
        || !Character.isDigit(cell.charAt(4))) {
      return cell;
    }
    Matcher compact = COMPACT.matcher(cell);
    return compact.lookingAt() ? compact.replaceFirst("$1-$2-$3 $4:$5:$6.$7 ") : cell;
  }

  /** Removes JavaScript's zone description and Go's monotonic clock, which follow an offset. */
  private static String removeComment(String text) {
    int start = text.contains(" GMT") ? text.indexOf(" (") : text.indexOf(" m=");
    return start < 0 ? text : text.substring(0, start);
  }

  private static boolean isLetter(String text, int index) {
    return index < text.length()
        && (Character.isAlphabetic(text.charAt(index))
            || Character.getType(text.charAt(index)) == Character.NON_SPACING_MARK);
  }

  private static boolean isAt(String text, int index, String characters) {
    return index >= 0 && index < text.length() && characters.indexOf(text.charAt(index)) >= 0;
  }
}
