package io.inorder.tools.measure;

import de.siegmar.fastcsv.reader.AbstractBaseCsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvParseException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.CharBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Reads the requested columns of delimited text, without allocating strings for the others. */
final class CsvRowReader extends AbstractBaseCsvCallbackHandler<CsvRowReader> {
  private final CsvLayout layout;
  private final TimestampCollector collector;
  private final int[] indexes;
  private final @Nullable String[] cells;

  /** The number of fields up to the last one that is not blank. */
  private int fieldCount;

  private int nonBlankCount;

  /** The first field that is not blank. */
  private final StringBuilder firstText = new StringBuilder();

  CsvRowReader(CsvLayout layout, TimestampCollector collector) {
    this.layout = layout;
    this.collector = collector;
    indexes = layout.indexes().stream().mapToInt(Integer::intValue).toArray();
    cells = new String[indexes.length];
  }

  void read(InputStream in) throws IOException {
    try (var rows =
        CsvLayout.createParser(layout.separator(), layout.hasQuoting()).build(this, in)) {
      for (CsvRowReader row : rows) {
        row.collectRow();
      }
    } catch (CsvParseException e) {
      throw e.getCause() instanceof InputException cause
          ? cause
          : QuotingException.forUnclosedQuote(getStartingLineNumber());
    }
  }

  private void collectRow() {
    long line = getStartingLineNumber();
    if (line <= layout.headerLine() || fieldCount == 0 || repeatsHeader() || isDecoration()) {
      return;
    }
    if (fieldCount > layout.columnCount()) {
      throw new InputException(
          "Line %s has %s fields and the header %s, so its columns are ambiguous. Quote the values that contain the separator."
              .formatted(line, fieldCount, layout.columnCount()));
    }
    collector.addRow(line, cells);
  }

  private boolean isDecoration() {
    return nonBlankCount == 1 && TimestampCollector.isDecoration(firstText.toString());
  }

  /** Concatenated exports repeat the header. */
  private boolean repeatsHeader() {
    String time = cells[0];
    return time != null
        && layout.headerLine() > 0
        && ColumnResolver.matches(time, layout.timeName());
  }

  @Override
  protected void handleBegin(long line) {
    Arrays.fill(cells, null);
    fieldCount = 0;
    nonBlankCount = 0;
    firstText.setLength(0);
  }

  @Override
  protected void handleField(int index, char[] text, int offset, int length, boolean quoted) {
    if (quoted && CsvLayout.mayLackQuoting(layout.separator())) {
      checkQuotedField(CharBuffer.wrap(text, offset, length));
    }
    for (int i = 0; i < indexes.length; i++) {
      if (indexes[i] == index) {
        cells[i] = new String(text, offset, length);
      }
    }
    for (int i = offset; i < offset + length; i++) {
      if (text[i] > ' ') {
        fieldCount = index + 1;
        if (nonBlankCount++ == 0) {
          firstText.append(text, offset, length);
        }
        break;
      }
    }
  }

  /**
   * A field with a line break and a row's worth of separators consists of rows after a literal
   * quote.
   */
  private void checkQuotedField(CharBuffer field) {
    if (field.chars().anyMatch(character -> character == '\n' || character == '\r')
        && field.chars().filter(character -> character == layout.separator()).count()
            >= Math.max(1, layout.columnCount() - 1)) {
      throw new QuotingException(
          "Line %d opens a quote that encloses the following rows. If quotes are literal text, read the export from a regular file, not a pipe."
              .formatted(getStartingLineNumber()));
    }
  }

  @Override
  protected CsvRowReader buildRecord() {
    return this;
  }
}
