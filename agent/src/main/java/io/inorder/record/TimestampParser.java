package io.inorder.record;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.List;
import java.util.Locale;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Parses timestamps. A time without a zone is converted by {@code toEpochSecond}. Thread-safe. */
public final class TimestampParser {
  private static final List<ChronoField> HALF_DAY_FIELDS =
      List.of(ChronoField.HOUR_OF_AMPM, ChronoField.MINUTE_OF_HOUR);

  private final @Nullable DateTimeFormatter format;
  private final ToLongFunction<LocalDateTime> toEpochSecond;

  private TimestampParser(
      @Nullable DateTimeFormatter format, ToLongFunction<LocalDateTime> toEpochSecond) {
    this.format = format;
    this.toEpochSecond = toEpochSecond;
  }

  /** Parses ISO 8601 and common variants, such as {@code 2024-03-01 12:00:00,5 +0100}. */
  public static TimestampParser ofIso(ToLongFunction<LocalDateTime> toEpochSecond) {
    return new TimestampParser(null, toEpochSecond);
  }

  /** Parses a {@link DateTimeFormatter} pattern, with case-insensitive English names. */
  public static TimestampParser ofPattern(
      String pattern, ToLongFunction<LocalDateTime> toEpochSecond) {
    return new TimestampParser(
        new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .appendPattern(pattern)
            .toFormatter(Locale.US),
        toEpochSecond);
  }

  /** Returns epoch nanoseconds or {@link TimestampExtractor#UNREADABLE}. */
  public long parse(String text) {
    try {
      return format == null
          ? new IsoTimestampParser(text.strip()).toNanos(toEpochSecond)
          : toNanos(format.parse(text.strip()));
    } catch (DateTimeException e) {
      return TimestampExtractor.UNREADABLE;
    }
  }

  /** Like {@link #parse}, for a {@code java.time} value that has at least a date. */
  long toNanos(TemporalAccessor value) {
    if (value.isSupported(ChronoField.INSTANT_SECONDS)) {
      return EpochNumbers.ofSeconds(
          value.getLong(ChronoField.INSTANT_SECONDS), value.getLong(ChronoField.NANO_OF_SECOND));
    }
    LocalDate date = value.query(TemporalQueries.localDate());
    LocalTime time = value.query(TemporalQueries.localTime());
    // Half-day fields without a time come from hh without am or pm; midnight would be incorrect.
    if (date == null || (time == null && HALF_DAY_FIELDS.stream().anyMatch(value::isSupported))) {
      return TimestampExtractor.UNREADABLE;
    }
    ZoneId explicitZone = value.query(TemporalQueries.zone());
    LocalDateTime local = date.atTime(time == null ? LocalTime.MIDNIGHT : time);
    return explicitZone != null
        ? toNanos(local.atZone(explicitZone))
        : EpochNumbers.ofSeconds(
            toEpochSecond.applyAsLong(local), local.getLong(ChronoField.NANO_OF_SECOND));
  }
}
