package io.inorder.tools.report;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;

/** Formats numbers for display, independently of the default locale. */
public final class NumberFormats {
  private NumberFormats() {}

  public static String formatCount(long count) {
    return String.format(Locale.ROOT, "%,d", count);
  }

  public static String formatPercent(long part, long total) {
    return formatPercent(total == 0 ? 0 : (double) part / (double) total);
  }

  /** Formats a {@code fraction} from 0 to 1. A positive one is never rounded to zero. */
  public static String formatPercent(double fraction) {
    return formatSignificant(fraction * 100, fraction < 0.01 ? 2 : 3) + "%";
  }

  public static String formatDuration(long nanos) {
    double seconds = (double) nanos / 1e9;
    if (seconds < 1) {
      return formatSignificant(seconds * 1e3, 3) + " ms";
    }
    if (seconds < 600) {
      return formatSignificant(seconds, 4) + " s";
    }
    if (seconds < 7_200) {
      return formatSignificant(seconds / 60, 3) + " min";
    }
    return seconds < 172_800
        ? formatSignificant(seconds / 3_600, 3) + " h"
        : formatSignificant(seconds / 86_400, 3) + " days";
  }

  /** Returns milliseconds for JSON output, as an integer where that is exact. */
  public static Number toMillis(long nanos) {
    if (nanos % 1_000_000 == 0) {
      return nanos / 1_000_000;
    }
    return (double) nanos / 1e6;
  }

  private static String formatSignificant(double value, int digits) {
    return BigDecimal.valueOf(value)
        .round(new MathContext(digits))
        .stripTrailingZeros()
        .toPlainString();
  }
}
