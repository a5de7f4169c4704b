package io.inorder.tools.measure;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Collects the rows of any source into a {@link TimestampDataset}. */
final class TimestampCollector {
  private static final int ROWS_PER_PROGRESS = 1 << 16;

  /** The representations of a missing value, in lower case. */
  private static final Set<String> NULL_VALUES =
      Set.of(
          "", "-", "null", "(null)", "<null>", "[null]", "\\n", "none", "nan", "nat", "na", "n/a",
          "#n/a");

  private static final int MAX_NULL_LENGTH = "(null)".length();

  /** MySQL's missing date. */
  private static final String ZERO_DATE = "0000-00-00";

  /**
   * What SQL clients and Kafka's console consumer print besides rows (rules, row counts, timings),
   * and Markdown's code fence.
   */
  private static final Pattern DECORATION =
      Pattern.compile(
          "[-=+|:\\s\\u2500-\\u257f]{2,}|\\(?\\d+ (rows?|record\\(s\\))(?!\\w).*|(Time|Elapsed): .*"
              + "|Processed a total of \\d+ messages|```\\w*");

  private final ReadOptions options;
  private final String positionLabel;
  private final int timeCellCount;
  private final TimestampColumnParser timeParser;
  private final @Nullable TimestampColumnParser arrivalParser;
  private long rowCount;
  private long rowsWithoutTime;

  /** Errors name a row by {@code positionLabel}, such as "Line", and its number. */
  TimestampCollector(ReadOptions options, String positionLabel) {
    this.options = options;
    this.positionLabel = positionLabel;
    timeCellCount = ReadOptions.splitColumns(options.timeColumn()).size();
    timeParser = new TimestampColumnParser(options.timeColumn(), options);
    arrivalParser =
        options.arrivalColumn() == null
            ? null
            : new TimestampColumnParser(options.arrivalColumn(), options);
  }

  /** {@code text} must not be empty. */
  static boolean isDecoration(String text) {
    // The first test spares single-column files a regex match per row.
    return !(Character.isDigit(text.charAt(0)) && Character.isDigit(text.charAt(text.length() - 1)))
        && DECORATION.matcher(text.strip()).matches();
  }

  /** Adds one row; {@code cells} correspond to {@link ReadOptions#getColumns}. */
  void addRow(long number, @Nullable String[] cells) {
    String time = joinCells(cells, 0, timeCellCount);
    if (isNullValue(time) || isUnitsRow(time)) {
      rowsWithoutTime++;
      return;
    }
    try {
      timeParser.addCell(time);
      if (arrivalParser != null) {
        arrivalParser.addCell(joinCells(cells, timeCellCount, cells.length));
      }
    } catch (InputException e) {
      throw new InputException(positionLabel + " " + number + ": " + e.getMessage());
    }
    if (++rowCount % ROWS_PER_PROGRESS == 0) {
      options.progress().accept(rowCount);
    }
  }

  TimestampDataset buildDataset() {
    if (rowCount == 0) {
      throw new InputException(
          rowsWithoutTime == 0
              ? "There are no rows to measure. Check that the export or query succeeded."
              : "Column %s is empty in every row. Specify another with --time."
                  .formatted(InputException.quote(options.timeColumn())));
    }
    List<String> notes = new ArrayList<>();
    if (rowsWithoutTime > 0) {
      notes.add(
          String.format(
              Locale.ROOT, "Rows skipped for lack of a timestamp: %,d.", rowsWithoutTime));
    }
    long[] timestamps = timeParser.drainTimestamps(notes);
    long[] arrivals = arrivalParser == null ? null : arrivalParser.drainTimestamps(notes);
    return new TimestampDataset(timestamps, arrivals, rowsWithoutTime, notes);
  }

  /** Joins a date and a time cell. The result is empty if either is missing. */
  private static String joinCells(@Nullable String[] cells, int from, int to) {
    String cell = cells[from];
    String first = cell == null ? "" : ColumnResolver.stripQuotes(cell);
    if (to - from == 1) {
      return first;
    }
    String second = joinCells(cells, from + 1, to);
    return isNullValue(first) || isNullValue(second) ? "" : first + " " + second;
  }

  /** Returns true for a first row such as "ms" or "(UTC)". */
  private boolean isUnitsRow(String cell) {
    return rowCount + rowsWithoutTime == 0 && !ColumnResolver.hasDigit(cell);
  }

  private static boolean isNullValue(String cell) {
    return cell.length() <= MAX_NULL_LENGTH
        ? NULL_VALUES.contains(cell.toLowerCase(Locale.ROOT))
        : cell.startsWith(ZERO_DATE) || cell.equals("NO_TIMESTAMP");
  }
}
