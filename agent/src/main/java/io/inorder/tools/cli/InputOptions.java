package io.inorder.tools.cli;

import io.inorder.tools.measure.JdbcRowReader;
import io.inorder.tools.measure.ReadOptions;
import io.inorder.tools.measure.RowFileReader;
import io.inorder.tools.measure.TimestampDataset;
import io.inorder.tools.report.NumberFormats;
import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A picocli mixin for the options that read rows from a file or a query. */
final class InputOptions {

  private static final int MAX_ROW_COUNT = 1_000_000_000;

  /** The values of {@code --unit}. */
  enum Unit {
    S(TimeUnit.SECONDS),
    MS(TimeUnit.MILLISECONDS),
    US(TimeUnit.MICROSECONDS),
    NS(TimeUnit.NANOSECONDS),
    DAYS(TimeUnit.DAYS);

    private final TimeUnit value;

    Unit(TimeUnit value) {
      this.value = value;
    }
  }

  @Option(
      names = "--time",
      paramLabel = "COLUMN",
      description =
          "The timestamp that rows should be ordered by: a name, a dotted JSON path, or a CSV"
              + " column's number. DATE,TIME joins two columns.")
  @Nullable String timeColumn;

  @Option(
      names = "--unit",
      paramLabel = "UNIT",
      description =
          "Unit of numeric timestamps: s, ms, us, ns or days (spreadsheet serial dates). Default: by magnitude.")
  @Nullable Unit unit;

  @Option(
      names = "--format",
      paramLabel = "PATTERN",
      description = "Pattern of text timestamps, such as 'dd/MM/yy HH:mm:ss'. Default: detected.")
  @Nullable String format;

  @Option(
      names = "--locale",
      paramLabel = "TAG",
      description = "Field order and language of dates, such as en-GB. Default: detected.")
  @Nullable String locale;

  @Option(
      names = "--zone",
      paramLabel = "ID",
      description = "Zone of local times and of ambiguous abbreviations, such as Europe/Berlin.")
  @Nullable ZoneId zone;

  @Option(names = "--last", paramLabel = "N", description = "Use only the last N rows.")
  int lastRowCount = MAX_ROW_COUNT;

  @Option(
      names = "--query",
      paramLabel = "SQL",
      description = "A query to read instead of a file. It must return the rows in storage order.")
  @Nullable String query;

  @Mixin DatabaseOptions database = new DatabaseOptions();

  boolean isAnyOptionSet() {
    return timeColumn != null
        || unit != null
        || format != null
        || locale != null
        || zone != null
        || lastRowCount != MAX_ROW_COUNT
        || hasQueryOption();
  }

  /** Reads {@code file}, or the query if that is null, and prints the dataset's notes. */
  TimestampDataset read(@Nullable Path file, @Nullable String arrivalColumn, CommandOutput output)
      throws IOException {
    ReadOptions options = toReadOptions(arrivalColumn, output);
    TimestampDataset dataset;
    if (file != null && !hasQueryOption()) {
      dataset = RowFileReader.read(file, options);
    } else if (file == null && query != null) {
      dataset = JdbcRowReader.read(database.toDatabase(), query, options);
    } else {
      throw new IllegalArgumentException(
          "Specify either a file, or all of --query, --jdbc-url and --driver.");
    }
    dataset.notes().forEach(output::printNote);
    return dataset;
  }

  private boolean hasQueryOption() {
    return query != null || database.isAnyOptionSet();
  }

  private ReadOptions toReadOptions(@Nullable String arrivalColumn, CommandOutput output) {
    if (timeColumn == null) {
      throw new IllegalArgumentException("Specify the timestamp column, as in --time created_at.");
    }
    if (lastRowCount < 1 || lastRowCount > MAX_ROW_COUNT) {
      throw new IllegalArgumentException(
          "--last is "
              + lastRowCount
              + ". Specify a number from 1 to "
              + NumberFormats.formatCount(MAX_ROW_COUNT)
              + ".");
    }
    if (format != null) {
      validatePattern(format);
    }
    return new ReadOptions(
        timeColumn,
        arrivalColumn,
        unit == null ? null : unit.value,
        format,
        locale == null ? null : parseLocale(locale),
        zone,
        lastRowCount,
        rowCount -> output.printProgress("Read " + NumberFormats.formatCount(rowCount) + " rows"));
  }

  private static Locale parseLocale(String tag) {
    Locale locale = Locale.forLanguageTag(tag.replace('_', '-'));
    if (locale.getLanguage().isEmpty() || Locale.availableLocales().noneMatch(locale::equals)) {
      throw new IllegalArgumentException(
          "--locale is " + tag + ". Specify a language tag such as de or en-GB.");
    }
    return locale;
  }

  private static void validatePattern(String format) {
    try {
      DateTimeFormatter _ = DateTimeFormatter.ofPattern(format);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "--format: " + e.getMessage() + ". Specify a pattern such as 'dd/MM/yyyy HH:mm:ss.SSS'.",
          e);
    }
  }
}
