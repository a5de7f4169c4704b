package io.inorder.sample;

import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Converters of option values. Their errors name the expected format. */
public final class Converters {
  private Converters() {}

  /** A duration such as {@code 5ms}. Zero needs no unit. */
  public static final class DurationConverter implements ITypeConverter<Duration> {
    private static final Pattern DURATION_PATTERN = Pattern.compile("(\\d{1,6}) ?(ms|s|m|h)");

    @Override
    public Duration convert(String text) {
      if (text.equals("0")) {
        return Duration.ZERO;
      }
      Matcher matcher = DURATION_PATTERN.matcher(text);
      if (!matcher.matches()) {
        throw createConversionException(
            "a number with its unit, such as 5ms, 30s, 10m or 1h", text);
      }
      long amount = Long.parseLong(matcher.group(1));
      return switch (matcher.group(2)) {
        case "ms" -> Duration.ofMillis(amount);
        case "s" -> Duration.ofSeconds(amount);
        case "m" -> Duration.ofMinutes(amount);
        default -> Duration.ofHours(amount);
      };
    }
  }

  /** An integer of at least 0. */
  public static final class NonNegativeIntConverter implements ITypeConverter<Integer> {
    @Override
    public Integer convert(String text) {
      return parseInteger(0, text);
    }
  }

  /** An integer of at least 1. */
  public static final class PositiveIntConverter implements ITypeConverter<Integer> {
    @Override
    public Integer convert(String text) {
      return parseInteger(1, text);
    }
  }

  /** A SQL identifier that needs no quoting. */
  static final class SqlIdentifierConverter implements ITypeConverter<String> {
    @Override
    public String convert(String text) {
      if (!text.matches("[A-Za-z]\\w{0,62}")) {
        throw createConversionException(
            "a letter, then up to 62 letters, digits and underscores", text);
      }
      return text;
    }
  }

  private static int parseInteger(int minValue, String text) {
    if (!text.matches("\\d{1,9}") || Integer.parseInt(text) < minValue) {
      throw createConversionException("an integer of at least " + minValue, text);
    }
    return Integer.parseInt(text);
  }

  private static TypeConversionException createConversionException(
      String expectedFormat, String text) {
    return new TypeConversionException("expected " + expectedFormat + ", not '" + text + "'");
  }
}
