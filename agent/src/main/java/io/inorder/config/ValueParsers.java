package io.inorder.config;

import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The parsers that keys are declared with; see {@link ConfigKey} for how they reject a value. */
final class ValueParsers {
  private static final Pattern DURATION =
      Pattern.compile("(\\d{1,15}(?:\\.\\d{1,9})?)\\s*([a-z]+)");

  /** Prevents overflow when durations are added to a clock reading. */
  private static final Duration MAX_DURATION = Duration.ofDays(365);

  private ValueParsers() {}

  @SafeVarargs
  static <T> Function<String, T> oneOf(T... choices) {
    List<T> all = new ArrayList<>();
    for (T choice : choices) {
      all.add(choice);
    }
    return text -> {
      for (T choice : all) {
        if (choice.toString().equalsIgnoreCase(text)) {
          return choice;
        }
      }
      throw new IllegalArgumentException(
          "write one of " + String.join(", ", all.stream().map(String::valueOf).toList()));
    };
  }

  static Function<String, Integer> integerBetween(int min, int max) {
    return text -> {
      String digits = text.replace("_", "");
      long value = digits.matches("\\d{1,18}") ? Long.parseLong(digits) : -1;
      if (value < min || value > max) {
        throw new IllegalArgumentException(
            "write an integer from " + min + " to " + max + ", in digits alone");
      }
      return (int) value;
    };
  }

  static Duration parseDuration(String text) {
    Matcher matcher = DURATION.matcher(text.toLowerCase(Locale.ROOT));
    long unitNanos = matcher.matches() ? getUnitNanos(matcher.group(2)) : 0;
    if (unitNanos == 0) {
      throw new IllegalArgumentException(
          "write a number with its unit (us, ms, s, m, h or d), such as 300ms or 1.5s");
    }
    // Not BigDecimal, whose class initializer would add 15 ms to the application's start.
    double nanos = Double.parseDouble(matcher.group(1)) * (double) unitNanos;
    if (nanos > (double) MAX_DURATION.toNanos()) {
      throw new IllegalArgumentException(
          "write a duration of at most " + MAX_DURATION.toDays() + "d");
    }
    return Duration.ofNanos(Math.round(nanos));
  }

  static Duration parsePositiveDuration(String text) {
    Duration duration = parseDuration(text);
    if (duration.isZero()) {
      throw new IllegalArgumentException("write a duration above zero");
    }
    return duration;
  }

  private static long getUnitNanos(String unit) {
    return switch (unit) {
      case "ns" -> 1;
      case "us" -> TimeUnit.MICROSECONDS.toNanos(1);
      case "ms" -> TimeUnit.MILLISECONDS.toNanos(1);
      case "s", "sec" -> TimeUnit.SECONDS.toNanos(1);
      case "m", "min" -> TimeUnit.MINUTES.toNanos(1);
      case "h" -> TimeUnit.HOURS.toNanos(1);
      case "d" -> TimeUnit.DAYS.toNanos(1);
      default -> 0;
    };
  }

  static TimeUnit parseTimestampUnit(String text) {
    return switch (oneOf("s", "ms", "us", "ns").apply(text)) {
      case "s" -> TimeUnit.SECONDS;
      case "ms" -> TimeUnit.MILLISECONDS;
      case "us" -> TimeUnit.MICROSECONDS;
      default -> TimeUnit.NANOSECONDS;
    };
  }

  static String parseTimestampFormat(String text) {
    try {
      var _ = DateTimeFormatter.ofPattern(text, Locale.ROOT);
      return text;
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "write a DateTimeFormatter pattern, such as dd/MM/yyyy HH:mm:ss.SSS", e);
    }
  }

  static double parsePercentage(String text) {
    if (text.matches("\\d{1,3}(\\.\\d{1,4})?\\s*%")) {
      double percent = Double.parseDouble(text.replace("%", ""));
      if (percent <= 100) {
        return percent / 100;
      }
    }
    throw new IllegalArgumentException("write a percentage from 0% to 100%, with the percent sign");
  }

  static String parseRecordPath(String text) {
    for (String step : text.split("\\.", -1)) {
      if (step.isEmpty() || !step.equals(step.strip()) || step.matches(".*[#(),\\[\\]].*")) {
        throw new IllegalArgumentException(
            "write property names joined by dots, such as header.createdAt");
      }
    }
    return text;
  }

  static String parseTableName(String text) {
    String identifier = "([\\p{L}\\p{N}_$-]+|\"[^\"]+\")";
    if (!text.matches("(" + identifier + "\\.)?" + identifier)) {
      throw new IllegalArgumentException(
          "write table names, separated by commas, such as orders or sales.orders");
    }
    return text;
  }

  static String parseClassName(String text) {
    if (!MemberRef.isTypeName(text)) {
      throw new IllegalArgumentException(
          "write class names with their packages, separated by commas");
    }
    return text;
  }

  static Path parseDirectory(String text) {
    String remedy = "write the path of a directory";
    if (text.isEmpty()) {
      throw new IllegalArgumentException(remedy);
    }
    try {
      return Path.of(text).toAbsolutePath().normalize();
    } catch (InvalidPathException e) {
      throw new IllegalArgumentException(remedy, e);
    }
  }

  static Function<String, String> matching(String regex, String remedy) {
    return text -> {
      if (!text.matches(regex)) {
        throw new IllegalArgumentException(remedy);
      }
      return text;
    };
  }

  /** Splits at the commas outside brackets, and drops blank items. */
  static List<String> splitList(String text) {
    List<String> items = new ArrayList<>();
    int depth = 0;
    int start = 0;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c == '(' || c == '<') {
        depth++;
      } else if (c == ')' || c == '>') {
        depth--;
      } else if (c == ',' && depth == 0) {
        items.add(text.substring(start, i).strip());
        start = i + 1;
      }
    }
    items.add(text.substring(start).strip());
    items.removeIf(String::isEmpty);
    return items;
  }
}
