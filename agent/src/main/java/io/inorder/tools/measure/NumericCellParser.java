package io.inorder.tools.measure;

import static io.inorder.record.TimestampExtractor.UNREADABLE;

import io.inorder.record.EpochNumbers;
import java.math.BigDecimal;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses numeric timestamps, plain or with a locale's grouping and decimal separators. */
final class NumericCellParser {
  private static final int MAX_LONG_DIGITS = 19;

  /** Spreadsheets count days from 30 December 1899. */
  private static final BigDecimal SPREADSHEET_EPOCH_DAY = BigDecimal.valueOf(25_569);

  /** Two groups at least, since 1,234 could be either kind of separator. */
  private static final Pattern GROUPED =
      Pattern.compile("\\d{1,3}([,.' \\u00a0\\u202f])\\d{3}(?:\\1\\d{3}){1,5}(?:(?!\\1)[.,]\\d+)?");

  private static final Pattern DECIMAL_COMMA =
      Pattern.compile("\\d{4,},\\d+|\\d+,(?:\\d{1,2}|\\d{4,}|\\d+[eE]\\+?\\d+)");

  /** An epoch number as Kafka's console consumer and .NET's JSON serializer print it. */
  private static final Pattern LABELED =
      Pattern.compile("(?:CreateTime:|LogAppendTime:|/Date\\()(\\d+)(?:(?:[+-]\\d{4})?\\)/)?");

  private final @Nullable TimeUnit unit;
  private final Set<TimeUnit> unitsSeen = EnumSet.noneOf(TimeUnit.class);
  private long roundedCount;

  /**
   * With a null {@code unit}, each number must be a plausible epoch time in the unit of its
   * magnitude.
   */
  NumericCellParser(@Nullable TimeUnit unit) {
    this.unit = unit;
  }

  static boolean isNumber(String cell) {
    return parseDecimal(cell) != null;
  }

  /** Returns epoch nanoseconds, or {@code UNREADABLE}. */
  long parse(String cell) {
    if (!cell.isEmpty() && !Character.isDigit(cell.charAt(0))) {
      Matcher labeled = LABELED.matcher(cell);
      if (labeled.matches()) {
        return parse(labeled.group(1));
      }
    }
    long plain = parseDigits(cell);
    if (plain >= 0 && unit != TimeUnit.DAYS) {
      TimeUnit cellUnit = resolveUnit(plain);
      return validateRange(EpochNumbers.toNanos(plain, cellUnit), cellUnit);
    }
    BigDecimal number = parseDecimal(cell);
    if (number == null) {
      return UNREADABLE;
    }
    TimeUnit cellUnit = resolveUnit(EpochNumbers.toSaturatedLong(number));
    if (cellUnit == TimeUnit.DAYS) {
      return EpochNumbers.toNanos(number.subtract(SPREADSHEET_EPOCH_DAY), cellUnit);
    }
    if (EpochNumbers.toNanos(number.ulp(), cellUnit) > TimeUnit.SECONDS.toNanos(10)) {
      roundedCount++;
    }
    return validateRange(EpochNumbers.toNanos(number, cellUnit), cellUnit);
  }

  /** Returns the count of cells such as 1.73673E+12, whose precision is coarser than 10 seconds. */
  long getRoundedCount() {
    return roundedCount;
  }

  boolean hasMixedUnits() {
    return unitsSeen.size() > 1;
  }

  private TimeUnit resolveUnit(long number) {
    return unit == null ? EpochNumbers.detectUnit(number) : unit;
  }

  private long validateRange(long nanos, TimeUnit cellUnit) {
    if (unit != null && nanos == Long.MAX_VALUE) {
      throw new InputException(
          "With this --unit, the timestamp is after 2262. Specify a smaller unit.");
    }
    if (unit == null && !EpochNumbers.isPlausible(nanos)) {
      return UNREADABLE;
    }
    unitsSeen.add(cellUnit);
    return nanos;
  }

  /** Returns a negative value unless {@code cell} consists of digits. */
  private static long parseDigits(String cell) {
    if (cell.isEmpty() || cell.length() > MAX_LONG_DIGITS) {
      return -1;
    }
    long value = 0;
    for (int i = 0; i < cell.length(); i++) {
      int digit = cell.charAt(i) - '0';
      if (digit < 0 || digit > 9) {
        return -1;
      }
      value = value * 10 + digit;
    }
    return value;
  }

  private static @Nullable BigDecimal parseDecimal(String cell) {
    // Skips the regexes for dates, which are the common case here.
    if (cell.indexOf(':') >= 0) {
      return null;
    }
    Matcher grouped = GROUPED.matcher(cell);
    if (grouped.matches()) {
      return EpochNumbers.parse(cell.replace(grouped.group(1), "").replace(',', '.'));
    }
    return EpochNumbers.parse(
        DECIMAL_COMMA.matcher(cell).matches() ? cell.replace(',', '.') : cell);
  }
}
