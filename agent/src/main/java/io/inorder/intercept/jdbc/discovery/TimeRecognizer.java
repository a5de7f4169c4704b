package io.inorder.intercept.jdbc.discovery;

import static io.inorder.order.Watermark.UNREADABLE;

import io.inorder.config.Config;
import io.inorder.record.EpochNumbers;
import io.inorder.record.TimestampExtractor;
import java.math.BigDecimal;
import java.sql.Time;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.Calendar;
import java.util.Date;
import java.util.concurrent.TimeUnit;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a value is a point in time. Many ids and phone numbers are valid epoch numbers,
 * so a number must be near the clock or belong to a column that is named like a time. Thread-safe.
 */
final class TimeRecognizer {
  private static final long MAX_CLOCK_DISTANCE_NANOS = TimeUnit.DAYS.toNanos(1);
  private static final long MIN_EPOCH_NUMBER = 600_000_000;
  private static final int MIN_NUMBER_LENGTH = 10;
  private static final int MIN_ISO_LENGTH = "2024-03-01 12:00".length();
  private static final int MAX_TEXT_LENGTH = 64;
  private static final Pattern TIME_NAME =
      Pattern.compile(
          "(?i:(.*_)?([a-z]*time(stamp)?|date|epoch|instant|ts|at|created)(_(s|ms|us|ns|utc|millis|micros|nanos|seconds))?)|.*[a-z](At|Ts|Date)");

  /** That of a table pipeline, so that a suggested column is one that a pipeline can read. */
  private static final ToLongFunction<@Nullable Object> CONVERTER =
      TimestampExtractor.createValueConverter(
          Config.parse("pipeline.p.table = t\npipeline.p.timestamp = t").getPipelines().getFirst(),
          /* quiet= */ true);

  private TimeRecognizer() {}

  static boolean isTimeName(String column) {
    return TIME_NAME.matcher(column).matches();
  }

  /** Returns epoch nanoseconds, or {@code UNREADABLE} if {@code value} is not a time. */
  static long readTime(@Nullable Object value, boolean hasTimeName) {
    return switch (value) {
      case java.sql.Date _, Time _ -> UNREADABLE;
      case Date _, Calendar _, Instant _, LocalDateTime _, OffsetDateTime _, ZonedDateTime _ ->
          CONVERTER.applyAsLong(value);
      case Long _, Integer _, Double _, BigDecimal _ ->
          value instanceof Number number && number.doubleValue() >= MIN_EPOCH_NUMBER
              ? readNumber(number, hasTimeName)
              : UNREADABLE;
      case String text -> readText(text, hasTimeName);
      case null, default -> UNREADABLE;
    };
  }

  private static long readText(String text, boolean hasTimeName) {
    if (text.length() < MIN_NUMBER_LENGTH
        || text.length() > MAX_TEXT_LENGTH
        || !Character.isDigit(text.charAt(0))) {
      return UNREADABLE;
    }
    if (text.charAt(4) == '-' || text.charAt(4) == '/') {
      return text.length() < MIN_ISO_LENGTH ? UNREADABLE : CONVERTER.applyAsLong(text);
    }
    return readNumber(text, hasTimeName);
  }

  private static long readNumber(Object number, boolean hasTimeName) {
    long nanos = CONVERTER.applyAsLong(number);
    return EpochNumbers.isPlausible(nanos)
            && (hasTimeName
                || Math.abs(nanos - TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis()))
                    <= MAX_CLOCK_DISTANCE_NANOS)
        ? nanos
        : UNREADABLE;
  }
}
