package io.inorder.tools.measure;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the rows of a file or a pipe, and detects its format from its content. */
public final class RowFileReader {
  /** The header must be within this many bytes. */
  private static final int HEAD_BYTES = 1 << 18;

  private static final Pattern JSON = Pattern.compile("\\P{Graph}*+(\\[\\P{Graph}*+)?\\{");
  private static final Pattern TITLE_ABOVE_JSON =
      Pattern.compile(
          "(?:[^\\n{]*+\\n){1,10}?(?=\\{\"[^\\n]*\\}\\r?(?:\\n|\\z)|\\[\\s*+\\{\\s*+\")");
  private static final Pattern BINARY_MAGIC = Pattern.compile("\\x1f\\x8b|PK\\x03\\x04|PAR1");

  private RowFileReader() {}

  public static TimestampDataset read(Path file, ReadOptions options) throws IOException {
    try {
      return collectRows(file, options).buildDataset();
    } catch (InputException e) {
      throw new InputException(file + ": " + e.getMessage());
    }
  }

  /**
   * Database clients write tab-separated text without quoting, which may show only in a late row.
   */
  private static TimestampCollector collectRows(Path file, ReadOptions options) throws IOException {
    try {
      return collectRows(file, options, /* hasQuoting= */ true);
    } catch (QuotingException e) {
      if (!Files.isRegularFile(file)) {
        throw e;
      }
      try {
        return collectRows(file, options, /* hasQuoting= */ false);
      } catch (InputException unquotedError) {
        e.addSuppressed(unquotedError);
        throw e;
      }
    }
  }

  private static TimestampCollector collectRows(Path file, ReadOptions options, boolean hasQuoting)
      throws IOException {
    try (InputStream in = new BufferedInputStream(new FileInputStream(file.toFile()), HEAD_BYTES)) {
      in.mark(HEAD_BYTES);
      byte[] head = in.readNBytes(HEAD_BYTES);
      in.reset();
      String start = new String(head, ISO_8859_1);
      if (BINARY_MAGIC.matcher(start).lookingAt()) {
        throw new InputException(
            "The file is compressed or a workbook. Decompress it, or save it as CSV.");
      }
      TimestampCollector collector = new TimestampCollector(options, "Line");
      List<String> columns = options.getColumns();
      Optional<LineLayout> lineLayout = LineLayout.detectLayout(head, columns);
      Matcher title = TITLE_ABOVE_JSON.matcher(start);
      if (JSON.matcher(start).lookingAt()) {
        new JsonRowReader(columns).read(in, collector);
      } else if (lineLayout.isPresent()) {
        lineLayout.get().read(in, collector);
      } else if (title.lookingAt()) {
        in.skipNBytes(title.end());
        // The title's line breaks are kept, so that errors have the right line numbers.
        byte[] breaks = title.group().replaceAll("[^\\n]", "").getBytes(ISO_8859_1);
        new JsonRowReader(columns)
            .read(new SequenceInputStream(new ByteArrayInputStream(breaks), in), collector);
      } else {
        new CsvRowReader(CsvLayout.detectLayout(head, columns, hasQuoting), collector).read(in);
      }
      return collector;
    }
  }
}
