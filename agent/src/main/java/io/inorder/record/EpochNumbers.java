package io.inorder.record;

import java.math.BigDecimal;
import java.time.Instant;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Converts numbers to epoch nanoseconds. Results saturate at the years 1677 and 2262, and never
 * equal {@link TimestampExtractor#UNREADABLE}.
 */
public final class EpochNumbers {
  private static final long NANOS_PER_SECOND = 1_000_000_000;
  private static final long MAX_SECONDS = Long.MAX_VALUE / NANOS_PER_SECOND;

  /** 1990 to 2100: a range in which no number is plausible in two units. */
  private static final long MIN_PLAUSIBLE_NANOS = 631_152_000 * NANOS_PER_SECOND;

  private static final long MAX_PLAUSIBLE_NANOS = 4_102_444_800L * NANOS_PER_SECOND;

  /** A larger exponent or digit count is not a timestamp, and would be expensive to expand. */
  private static final int MAX_DIGITS = 60;

  private EpochNumbers() {}

  /** Returns the coarsest of s, ms, us and ns in which {@code number} does not saturate. */
  public static TimeUnit detectUnit(long number) {
    long magnitude = Math.abs(Math.max(number, -Long.MAX_VALUE));
    if (magnitude <= MAX_SECONDS) {
      return TimeUnit.SECONDS;
    }
    if (magnitude <= Long.MAX_VALUE / 1_000_000) {
      return TimeUnit.MILLISECONDS;
    }
    return magnitude <= Long.MAX_VALUE / 1_000 ? TimeUnit.MICROSECONDS : TimeUnit.NANOSECONDS;
  }

  /** Returns true if {@code nanos} is between 1990 and 2100. */
  public static boolean isPlausible(long nanos) {
    return nanos >= MIN_PLAUSIBLE_NANOS && nanos <= MAX_PLAUSIBLE_NANOS;
  }

  /** Returns the value of {@code timestamp-unit} for {@code unit}. */
  public static String getSymbol(TimeUnit unit) {
    return switch (unit) {
      case SECONDS -> "s";
      case MILLISECONDS -> "ms";
      case MICROSECONDS -> "us";
      case NANOSECONDS -> "ns";
      default -> throw new IllegalArgumentException(unit + " is not a timestamp unit");
    };
  }

  public static long toNanos(long number, TimeUnit unit) {
    return Math.max(unit.toNanos(number), -Long.MAX_VALUE);
  }

  /** The number must come from {@link #parse} or pass {@link #hasBoundedScale}. */
  public static long toNanos(BigDecimal number, TimeUnit unit) {
    return toSaturatedLong(number.multiply(BigDecimal.valueOf(unit.toNanos(1))));
  }

  public static long toNanos(Instant instant) {
    return ofSeconds(instant.getEpochSecond(), instant.getNano());
  }

  static long ofSeconds(long seconds, long nanos) {
    if (seconds >= MAX_SECONDS) {
      return Long.MAX_VALUE;
    }
    return seconds <= -MAX_SECONDS ? -Long.MAX_VALUE : seconds * NANOS_PER_SECOND + nanos;
  }

  /** Returns the integer part of {@code number}, saturating. */
  public static long toSaturatedLong(BigDecimal number) {
    BigDecimal max = BigDecimal.valueOf(Long.MAX_VALUE);
    return number.min(max).max(max.negate()).longValue();
  }

  /** Parses text such as {@code 1700000000.25} or {@code 1.7E12}; returns null for other text. */
  public static @Nullable BigDecimal parse(String text) {
    if (text.length() > MAX_DIGITS
        || !text.chars().allMatch(c -> (c >= '0' && c <= '9') || "+-.eE".indexOf(c) >= 0)) {
      return null;
    }
    try {
      BigDecimal number = new BigDecimal(text);
      return hasBoundedScale(number) ? number : null;
    } catch (NumberFormatException e) {
      return null;
    }
  }

  /** Returns true if the scale of {@code number} is small enough for cheap arithmetic. */
  public static boolean hasBoundedScale(BigDecimal number) {
    return number.scale() >= -MAX_DIGITS && number.scale() <= MAX_DIGITS;
  }
}
