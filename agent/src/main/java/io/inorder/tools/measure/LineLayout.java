package io.inorder.tools.measure;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The layout of text without a field separator: a log, or a table with fixed-width columns.
 *
 * @param headerLine the data follows this line; 0 if there is no header
 * @param extractor returns the requested cells of a line, or null for a line that is not a row
 */
record LineLayout(long headerLine, Function<String, @Nullable String @Nullable []> extractor) {
  private static final String LOG_DATE = "\\[?(\\d{4}[-/]\\d\\d[-/]\\d\\d[ T]\\d\\d:\\d\\d:\\d\\d";
  private static final Pattern LOG_START =
      Pattern.compile(
          LOG_DATE
              + ")(?:,\\d{3}[\\h|;\\]]|[^,;|\\t]{0,20}?(?:]| \\[| (?:TRACE|DEBUG|INFO|WARN|ERROR)))");
  private static final Pattern LOG_TIMESTAMP =
      Pattern.compile(
          LOG_DATE
              + "(?:[.,]\\d+)?(?: [AP]M\\b)?(?:Z| ?[+-]\\d\\d(?::?\\d\\d)?\\b)?)(?: ([A-Z]{3,4})\\b)?");

  /**
   * The line under the header in SQL*Plus, sqlcmd, Db2 and SQLite, with a run of dashes per column.
   */
  private static final Pattern RULE = Pattern.compile(" *-+( +-+)+ *");

  private static final Pattern COLOUR_CODE = Pattern.compile("\\e\\[[\\d;]*m");
  private static final Pattern DASHES = Pattern.compile("-+");

  /** Returns the layout of a file that starts with {@code head}, or empty if it is neither kind. */
  static Optional<LineLayout> detectLayout(byte[] head, List<String> columns) {
    List<CsvRecord> lines =
        readLines(new ByteArrayInputStream(head)).stream().limit(CsvLayout.MAX_HEADER_ROW).toList();
    for (int i = 0; i < lines.size(); i++) {
      String line = lines.get(i).getField(0);
      if (i > 0
          && RULE.matcher(line).matches()
          && ColumnResolver.containsName(lines.get(i - 1).getField(0), columns.getFirst())) {
        return Optional.of(ofFixedWidth(lines.get(i - 1), line, columns));
      }
      String logLine = normalizeLogLine(line);
      if (columns.equals(List.of("1")) && logLine.matches("\\[?\\d.*")) {
        return LOG_START.matcher(logLine).lookingAt()
            ? Optional.of(new LineLayout(0, LineLayout::extractLogTimestamp))
            : Optional.empty();
      }
    }
    return Optional.empty();
  }

  void read(InputStream in, TimestampCollector collector) throws IOException {
    try (CsvReader<CsvRecord> lines = readLines(in)) {
      for (CsvRecord line : lines) {
        @Nullable String[] cells =
            line.getStartingLineNumber() > headerLine && !line.getField(0).isBlank()
                ? extractor.apply(line.getField(0))
                : null;
        if (cells != null) {
          collector.addRow(line.getStartingLineNumber(), cells);
        }
      }
    } catch (CsvParseException _) {
      throw new InputException("A line is over 16 MB long. Remove it.");
    }
  }

  /** The CSV parser decodes the text and counts the lines, as it does for delimited files. */
  private static CsvReader<CsvRecord> readLines(InputStream in) {
    return CsvLayout.createParser('\ufffe', /* hasQuoting= */ false).ofCsvRecord(in);
  }

  /** Removes a console's colours, and the no-break spaces of text that was pasted. */
  private static String normalizeLogLine(String line) {
    String uncoloured = line.indexOf('\033') < 0 ? line : COLOUR_CODE.matcher(line).replaceAll("");
    return uncoloured.replace('\u00A0', ' ');
  }

  /** A line without a timestamp, as in a stack trace, has a null cell. */
  private static @Nullable String[] extractLogTimestamp(String line) {
    Matcher matcher = LOG_TIMESTAMP.matcher(normalizeLogLine(line));
    if (!matcher.lookingAt()) {
      return new String[1];
    }
    String word = matcher.group(2);
    return new String[] {
      matcher.group(1) + (word != null && TimeZones.isZoneName(word) ? " " + word : "")
    };
  }

  private static LineLayout ofFixedWidth(CsvRecord header, String rule, List<String> columns) {
    String headerText = header.getField(0);
    List<MatchResult> spans = DASHES.matcher(rule).results().toList();
    List<String> names = spans.stream().map(span -> getCell(headerText, span)).toList();
    List<MatchResult> requested =
        columns.stream()
            .map(column -> spans.get(ColumnResolver.resolveIndex(column, names)))
            .toList();
    return new LineLayout(
        header.getStartingLineNumber(),
        line ->
            line.equals(headerText) || TimestampCollector.isDecoration(line)
                ? null
                : requested.stream().map(span -> getCell(line, span)).toArray(String[]::new));
  }

  /**
   * Extends {@code span} to whitespace, so that a value that is shifted or too wide is not
   * truncated.
   */
  private static String getCell(String line, MatchResult span) {
    int start = Math.min(span.start(), line.length());
    int end = line.indexOf(' ', span.end());
    return line.substring(line.lastIndexOf(' ', start - 1) + 1, end < 0 ? line.length() : end)
        .strip();
  }
}
