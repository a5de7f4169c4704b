package io.inorder.tools.measure;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import java.io.ByteArrayInputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/**
 * The layout of delimited text. The header is the row that contains the requested column names,
 * which also determines the separator and skips title rows.
 *
 * @param hasQuoting false if quotes are literal text
 * @param headerLine the data follows this line; 0 if there is no header
 * @param indexes the zero-based indexes of the requested columns
 * @param timeName the header cell of the first requested column
 */
record CsvLayout(
    char separator,
    boolean hasQuoting,
    long headerLine,
    int columnCount,
    List<Integer> indexes,
    String timeName) {
  static final int MAX_HEADER_ROW = 100;

  /**
   * In order of precedence: a tab is first, so that a single column is not split at a decimal
   * comma.
   */
  private static final List<Character> SEPARATORS = List.of('\t', ',', ';', '|', '│', '║', '┃');

  private static final char NO_QUOTE = '\uffff';

  /** A possible header: a row as {@code separator} splits it, and the next row with data. */
  private record Candidate(char separator, CsvRecord row, List<String> nextRow) {
    List<String> getCells() {
      return row.getFields();
    }

    boolean hasColumn(String column) {
      return getCells().stream().anyMatch(cell -> ColumnResolver.matches(cell, column));
    }

    /** Distinguishes the header from a metadata row that contains the same name. */
    boolean precedesTimestamp(String column) {
      for (int i = 0; i < Math.min(getCells().size(), nextRow.size()); i++) {
        if (ColumnResolver.matches(getCells().get(i), column)
            && ColumnResolver.hasDigit(nextRow.get(i))) {
          return true;
        }
      }
      return false;
    }

    /** Tabs take precedence over the more numerous commas of, say, a JSON payload. */
    boolean isTabSeparated() {
      return separator == '\t' && getCells().size() > 1 && getCells().size() == nextRow.size();
    }
  }

  private static final Comparator<Candidate> BY_COLUMN_COUNT =
      Comparator.comparingInt(candidate -> candidate.getCells().size());

  static CsvReader.CsvReaderBuilder createParser(char separator, boolean hasQuoting) {
    return CsvReader.builder()
        .fieldSeparator(separator)
        .quoteCharacter(hasQuoting ? '"' : NO_QUOTE)
        .detectBomHeader(true)
        .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
        .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
        .allowUnclosedQuote(false);
  }

  /** Returns true for the separators with which database clients print values unquoted. */
  static boolean mayLackQuoting(char separator) {
    return separator != ',' && separator != ';';
  }

  static CsvLayout detectLayout(byte[] head, List<String> columns, boolean hasQuoting) {
    List<Candidate> candidates = findCandidates(head, hasQuoting);
    String time = columns.getFirst();
    Candidate header =
        candidates.stream()
            .filter(candidate -> !ColumnResolver.isNumber(time) && candidate.hasColumn(time))
            .max(
                Comparator.<Candidate, Boolean>comparing(row -> row.precedesTimestamp(time))
                    .thenComparing(BY_COLUMN_COUNT))
            .orElseGet(() ->
                Collections.max(
                    candidates,
                    Comparator.comparing(Candidate::isTabSeparated)
                        .thenComparing(BY_COLUMN_COUNT)));
    List<String> cells = header.getCells();
    List<Integer> indexes =
        columns.stream().map(column -> ColumnResolver.resolveIndex(column, cells)).toList();
    String timeName = ColumnResolver.stripQuotes(cells.get(indexes.getFirst()));
    boolean isData =
        columns.stream().allMatch(ColumnResolver::isNumber) && ColumnResolver.hasDigit(timeName);
    return new CsvLayout(
        header.separator,
        hasQuoting,
        isData ? 0 : header.row.getStartingLineNumber(),
        cells.size(),
        indexes,
        timeName);
  }

  private static List<Candidate> findCandidates(byte[] head, boolean hasQuoting) {
    List<Candidate> candidates = new ArrayList<>();
    boolean hasUnclosedQuote = false;
    for (char separator : SEPARATORS) {
      if (!hasQuoting && !mayLackQuoting(separator)) {
        continue;
      }
      List<CsvRecord> rows = new ArrayList<>();
      try {
        createParser(separator, hasQuoting).ofCsvRecord(new ByteArrayInputStream(head)).stream()
            .filter(row -> hasData(String.join("", row.getFields())))
            .limit(MAX_HEADER_ROW)
            .forEach(rows::add);
      } catch (CsvParseException _) {
        // The separator is wrong, or the head ends within a quoted field.
        hasUnclosedQuote = true;
      }
      for (int i = 0; i < rows.size(); i++) {
        List<String> nextRow = i + 1 < rows.size() ? rows.get(i + 1).getFields() : List.of();
        candidates.add(new Candidate(separator, rows.get(i), nextRow));
      }
    }
    if (candidates.isEmpty()) {
      throw hasUnclosedQuote
          ? QuotingException.forUnclosedQuote(1)
          : new InputException("The file is empty. Check that the export succeeded.");
    }
    return candidates;
  }

  private static boolean hasData(String row) {
    return !row.isBlank() && !TimestampCollector.isDecoration(row);
  }
}
