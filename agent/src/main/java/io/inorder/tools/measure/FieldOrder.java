package io.inorder.tools.measure;

import java.time.chrono.IsoChronology;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.FormatStyle;
import java.util.Locale;

/** The order of the fields in a numeric date such as 01/02/25. */
enum FieldOrder {
  DAY_FIRST(2, 1, 0),
  MONTH_FIRST(2, 0, 1),
  YEAR_FIRST(0, 1, 2);

  final int yearIndex;
  final int monthIndex;
  final int dayIndex;

  FieldOrder(int yearIndex, int monthIndex, int dayIndex) {
    this.yearIndex = yearIndex;
    this.monthIndex = monthIndex;
    this.dayIndex = dayIndex;
  }

  /** Returns the order in the short date format of {@code locale}. */
  static FieldOrder of(Locale locale) {
    String pattern =
        DateTimeFormatterBuilder.getLocalizedDateTimePattern(
            FormatStyle.SHORT, null, IsoChronology.INSTANCE, locale);
    return switch (pattern.replaceAll("[^dMy]", "").charAt(0)) {
      case 'd' -> DAY_FIRST;
      case 'M' -> MONTH_FIRST;
      default -> YEAR_FIRST;
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}
