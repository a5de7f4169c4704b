package io.inorder.record;

import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.function.ToLongFunction;

/**
 * A single-pass parser for a year-first date with an optional time and zone. It runs for every
 * record, and a {@code DateTimeFormatter} with as many optional sections would dominate the CPU
 * cost.
 */
final class IsoTimestampParser {
  private final String text;
  private int index;
  private boolean malformed;

  IsoTimestampParser(String text) {
    this.text = text;
  }

  /**
   * Returns {@link TimestampExtractor#UNREADABLE} for another format. Throws for an invalid date or
   * zone.
   */
  long toNanos(ToLongFunction<LocalDateTime> toEpochSecond) {
    int year = parseDigits(4, 4);
    int month = parseAfterSeparator("-/", 1);
    int day = parseAfterSeparator("-/", 1);
    int hour = 0;
    int minute = 0;
    int second = 0;
    int nano = 0;
    if (skipAnyOf("Tt ")) {
      hour = parseDigits(1, 2);
      minute = parseAfterSeparator(":", 2);
      second = skipAnyOf(":") ? parseDigits(2, 2) : 0;
      nano = skipAnyOf(".,") ? parseFraction() : 0;
    }
    if (malformed) {
      return TimestampExtractor.UNREADABLE;
    }
    LocalDateTime local = LocalDateTime.of(year, month, day, hour, minute, second);
    long seconds =
        index == text.length()
            ? toEpochSecond.applyAsLong(local)
            : local.toEpochSecond(parseOffset(local));
    return malformed || (index < text.length() && !skipAnyOf("["))
        ? TimestampExtractor.UNREADABLE
        : EpochNumbers.ofSeconds(seconds, nano);
  }

  private ZoneOffset parseOffset(LocalDateTime local) {
    skipAnyOf(" ");
    if (skipAnyOf("Zz")) {
      return ZoneOffset.UTC;
    }
    int sign = skipAnyOf("+") ? 1 : skipAnyOf("-") ? -1 : 0;
    if (sign == 0) {
      String name = text.substring(index);
      index = text.length();
      return local.atZone(ZoneId.of(name)).getOffset();
    }
    int hours = parseDigits(2, 2);
    int minutes = skipAnyOf(":") || isAtDigit() ? parseDigits(2, 2) : 0;
    int seconds = skipAnyOf(":") ? parseDigits(2, 2) : 0;
    return ZoneOffset.ofHoursMinutesSeconds(sign * hours, sign * minutes, sign * seconds);
  }

  private int parseFraction() {
    int start = index;
    int nanos = parseDigits(1, 9);
    for (int digitCount = index - start; digitCount < 9; digitCount++) {
      nanos *= 10;
    }
    while (isAtDigit()) {
      index++;
    }
    return nanos;
  }

  private int parseAfterSeparator(String separators, int minDigits) {
    if (!skipAnyOf(separators)) {
      malformed = true;
    }
    return parseDigits(minDigits, 2);
  }

  private int parseDigits(int minDigits, int maxDigits) {
    int start = index;
    int value = 0;
    while (index - start < maxDigits && isAtDigit()) {
      value = value * 10 + text.charAt(index++) - '0';
    }
    if (index - start < minDigits) {
      malformed = true;
    }
    return value;
  }

  private boolean isAtDigit() {
    return index < text.length() && text.charAt(index) >= '0' && text.charAt(index) <= '9';
  }

  private boolean skipAnyOf(String characters) {
    boolean found = index < text.length() && characters.indexOf(text.charAt(index)) >= 0;
    if (found) {
      index++;
    }
    return found;
  }
}
