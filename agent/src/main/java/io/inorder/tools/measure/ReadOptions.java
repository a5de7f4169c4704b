package io.inorder.tools.measure;

import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The columns to read, and how to parse them.
 *
 * @param timeColumn the column that rows should be ordered by, or two as in {@code Date,Time}
 * @param arrivalColumn likewise for the time at which each row reached the store
 * @param unit the unit of numbers, where days are spreadsheet serial dates; null to detect it
 * @param format a {@code DateTimeFormatter} pattern for text; null to detect it
 * @param locale determines the field order and the language of dates; null to detect them
 * @param zone the zone of local times; null if it is unknown
 * @param lastRowCount how many rows to keep, from the end
 * @param progress periodically receives the number of rows read
 */
public record ReadOptions(
    String timeColumn,
    @Nullable String arrivalColumn,
    @Nullable TimeUnit unit,
    @Nullable String format,
    @Nullable Locale locale,
    @Nullable ZoneId zone,
    int lastRowCount,
    LongConsumer progress) {
  /** Returns the source columns of the timestamp, then those of the arrival time. */
  List<String> getColumns() {
    return Stream.concat(Stream.of(timeColumn), Stream.ofNullable(arrivalColumn))
        .flatMap(column -> splitColumns(column).stream())
        .toList();
  }

  /** A comma before a space is part of a name, as in {@code Time (s, UTC)}. */
  static List<String> splitColumns(String column) {
    return List.of(column.split("(?<=.),(?=\\S)", 2));
  }
}
