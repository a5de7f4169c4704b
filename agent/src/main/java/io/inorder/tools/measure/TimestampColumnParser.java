package io.inorder.tools.measure;

import static io.inorder.record.TimestampExtractor.UNREADABLE;
import static java.util.stream.Collectors.joining;

import io.inorder.record.TimestampParser;
import io.inorder.tools.measure.DateTextParser.DateText;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Converts the cells of one column to epoch nanoseconds. For dates such as 01/02/2025 it keeps the
 * timestamps of each field order until a row is invalid in that order. If several orders remain and
 * give different metrics, that is an error.
 */
final class TimestampColumnParser {
  private final String name;
  private final ReadOptions options;
  private final NumericCellParser numberParser;
  private final TimestampParser patternParser;
  private final DateTextParser dateParser;
  private final TimeZones zones;

  /** Until a date allows several orders, the only entry serves for all of them. */
  private final Map<FieldOrder, ChunkedLongBuffer> timestampsByOrder =
      new EnumMap<>(FieldOrder.class);

  private boolean hasCandidateOrders;
  private @Nullable String firstAmbiguousCell;
  private long rowCount;
  private long localRowCount;
  private boolean isCellLocal;

  TimestampColumnParser(String name, ReadOptions options) {
    this.name = name;
    this.options = options;
    hasCandidateOrders = options.locale() != null;
    numberParser = new NumericCellParser(options.unit());
    zones = new TimeZones(options.zone());
    dateParser = new DateTextParser(options.locale(), zones);
    patternParser =
        options.format() == null
            ? TimestampParser.ofIso(this::convertLocalTime)
            : TimestampParser.ofPattern(options.format(), this::convertLocalTime);
    timestampsByOrder.put(
        options.locale() == null ? FieldOrder.DAY_FIRST : FieldOrder.of(options.locale()),
        new ChunkedLongBuffer(options.lastRowCount()));
  }

  void addCell(String cell) {
    isCellLocal = false;
    long nanos = options.format() == null ? UNREADABLE : patternParser.parse(cell);
    if (nanos == UNREADABLE) {
      nanos = numberParser.parse(cell);
      isCellLocal = nanos != UNREADABLE && options.unit() == TimeUnit.DAYS;
    }
    if (nanos == UNREADABLE && options.format() == null) {
      nanos = endsWithWord(cell) ? UNREADABLE : patternParser.parse(cell);
      if (nanos == UNREADABLE) {
        addDate(cell);
        return;
      }
    }
    addUnambiguous(cell, nanos);
  }

  /** The ISO parser would read CET as a region with daylight saving, not as an offset. */
  private static boolean endsWithWord(String cell) {
    return cell.length() > 1 && Character.isLetter(cell.charAt(cell.length() - 2));
  }

  private void addDate(String cell) {
    DateText date = dateParser.parse(cell);
    if (date == null) {
      throw createUnreadableError(cell);
    }
    isCellLocal = date.zone() == null;
    if (date.isOrderFixed()) {
      addUnambiguous(cell, date.toNanos(date.orders().getFirst()));
      return;
    }
    if (!hasCandidateOrders) {
      hasCandidateOrders = true;
      ChunkedLongBuffer preceding = timestampsByOrder.values().iterator().next();
      date.orders()
          .forEach(order -> timestampsByOrder.computeIfAbsent(order, _ -> preceding.copy()));
    }
    timestampsByOrder
        .entrySet()
        .removeIf(entry ->
            !date.orders().contains(entry.getKey())
                || !append(entry.getValue(), date.toNanos(entry.getKey())));
    if (timestampsByOrder.isEmpty()) {
      throw createUnreadableError(cell);
    }
    if (firstAmbiguousCell == null
        && timestampsByOrder.size() > 1
        && timestampsByOrder.keySet().stream().map(date::toNanos).distinct().count() > 1) {
      firstAmbiguousCell = cell;
    }
    countRow();
  }

  private void addUnambiguous(String cell, long nanos) {
    for (ChunkedLongBuffer timestamps : timestampsByOrder.values()) {
      if (!append(timestamps, nanos)) {
        throw createUnreadableError(cell);
      }
    }
    countRow();
  }

  /** Returns false if {@code nanos} is {@code UNREADABLE}. */
  private boolean append(ChunkedLongBuffer timestamps, long nanos) {
    if (nanos != UNREADABLE) {
      timestamps.add(isCellLocal ? zones.toEpochNanos(nanos, timestamps.getLast()) : nanos);
    }
    return nanos != UNREADABLE;
  }

  private void countRow() {
    rowCount++;
    localRowCount += isCellLocal ? 1 : 0;
  }

  /** Returns the timestamps, and adds the assumptions made to {@code notes}. Call it once. */
  long[] drainTimestamps(List<String> notes) {
    String column = "Column " + InputException.quote(name);
    if (numberParser.getRoundedCount() == rowCount) {
      throw new InputException(
          column
              + " was rounded to a few digits, as spreadsheets do with long numbers. Export it with full precision.");
    }
    long[] timestamps = drainFieldOrders(column, notes);
    zones.checkAbbreviations(column, rowCount, notes);
    if (localRowCount == rowCount) {
      zones.checkRepeatedHour(column, timestamps);
    } else if (localRowCount > 0 && options.zone() == null) {
      notes.add(
          column
              + " has times with and without a zone. Those without were read as UTC; --zone changes that.");
    }
    if (numberParser.hasMixedUnits()) {
      notes.add(
          column + " has numbers in several units, or a total. Each was read by its magnitude.");
    }
    if (LongStream.of(timestamps).allMatch(nanos -> nanos % TimeUnit.DAYS.toNanos(1) == 0)) {
      notes.add(
          column
              + " has no time of day, so disorder within a day is not measured. If another column has it, specify both, as in --time Date,Time.");
    }
    return timestamps;
  }

  private long[] drainFieldOrders(String column, List<String> notes) {
    List<FieldOrder> orders = List.copyOf(timestampsByOrder.keySet());
    List<long[]> candidates =
        timestampsByOrder.values().stream().map(ChunkedLongBuffer::drain).toList();
    long[] first = candidates.getFirst();
    if (orders.size() > 1 && firstAmbiguousCell != null) {
      if (!candidates.stream().allMatch(other -> haveEqualIntervals(first, other))) {
        throw new InputException(
            ("%s has dates such as %s, and no row determines the position of the day or the month (%s)."
                    + " Specify the locale, as in --locale en-GB, or the pattern, as in --format 'dd/MM/yyyy HH:mm:ss'.")
                .formatted(
                    column,
                    InputException.quote(firstAmbiguousCell),
                    orders.stream().map(FieldOrder::toString).collect(joining(" or "))));
      }
      notes.add(
          "%s was read %s; %s gives the same disorder."
              .formatted(column, orders.getFirst(), orders.get(1)));
    }
    return first;
  }

  private static boolean haveEqualIntervals(long[] first, long[] second) {
    return IntStream.range(0, first.length)
        .allMatch(i -> first[i] - second[i] == first[0] - second[0]);
  }

  private long convertLocalTime(LocalDateTime local) {
    isCellLocal = true;
    return local.toEpochSecond(ZoneOffset.UTC);
  }

  private InputException createUnreadableError(String cell) {
    String problem;
    if (options.format() != null) {
      problem =
          "does not match --format. Correct the pattern or the row. A pattern needs a date, and HH for hours without AM or PM.";
    } else if (NumericCellParser.isNumber(cell)) {
      problem =
          "is not an epoch time between 1990 and 2100 in s, ms, us or ns. Specify its unit with --unit, or its pattern with --format.";
    } else if (timestampsByOrder.isEmpty()) {
      problem =
          "is not a valid date in the field order of the preceding rows or of --locale. Correct the row, or specify the pattern with --format.";
    } else {
      problem =
          "is not a date in a known format. Correct the row, or specify the pattern with --format.";
    }
    return new InputException(
        InputException.quote(cell) + " in column " + InputException.quote(name) + " " + problem);
  }
}
