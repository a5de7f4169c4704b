package io.inorder.tools.measure;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.exc.JacksonIOException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonReadFeature;

/**
 * Reads the requested keys from a sequence or an array of JSON objects. A dotted key selects a
 * nested value.
 */
final class JsonRowReader {
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .enable(JsonReadFeature.ALLOW_TRAILING_COMMA, JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .build();

  /**
   * The rest of the Kafka console consumer's last line or of a Markdown code fence, after the token
   * at which the parser fails.
   */
  private static final Pattern TRAILER =
      Pattern.compile(" ?a total of \\d+ messages\\s*|`{2,3}\\s*");

  private static final int MAX_TRAILER_BYTES = 100;

  private final String[] requestedKeys;
  private final @Nullable String[] cells;
  private final boolean[] seen;
  private final List<String> firstKeys = new ArrayList<>();
  private long objectCount;

  /** The key of an array in the first object, which in an API response may contain the rows. */
  private @Nullable String arrayKey;

  JsonRowReader(List<String> requestedKeys) {
    this.requestedKeys = requestedKeys.toArray(new String[0]);
    cells = new String[requestedKeys.size()];
    seen = new boolean[requestedKeys.size()];
  }

  void read(InputStream in, TimestampCollector collector) throws IOException {
    int line = 1;
    try (JsonParser parser = JSON.createParser(ObjectReadContext.empty(), in)) {
      for (JsonToken token = readRowStart(parser, in);
          token != null;
          token = readRowStart(parser, in)) {
        if (token == JsonToken.START_ARRAY || token == JsonToken.END_ARRAY) {
          continue;
        }
        line = parser.currentTokenLocation().getLineNr();
        if (token != JsonToken.START_OBJECT) {
          throw new InputException("Line " + line + " is not a JSON object. Remove it.");
        }
        Arrays.fill(cells, null);
        readObject(parser, "");
        objectCount++;
        for (int i = 1; i < requestedKeys.length && cells[0] != null; i++) {
          requireSeen(i);
        }
        collector.addRow(line, cells);
      }
    } catch (JacksonIOException e) {
      throw e.getCause();
    } catch (JacksonException e) {
      throw new InputException(
          "Line %s is not valid JSON: %s. Correct or remove it."
              .formatted(
                  e.getLocation() == null ? line : e.getLocation().getLineNr(),
                  e.getOriginalMessage().replaceFirst("(?s)(:| \\(start marker).*", "")));
    }
    requireSeen(0);
  }

  /** Returns the next token, or null at the end of the rows. */
  private static @Nullable JsonToken readRowStart(JsonParser parser, InputStream in)
      throws IOException {
    try {
      return parser.nextToken();
    } catch (JacksonException e) {
      ByteArrayOutputStream remainder = new ByteArrayOutputStream();
      if (parser.releaseBuffered(remainder) > 0) {
        remainder.write(in.readNBytes(MAX_TRAILER_BYTES));
      }
      if (TRAILER.matcher(remainder.toString(UTF_8)).matches()) {
        return null;
      }
      throw e;
    }
  }

  private void requireSeen(int column) {
    if (seen[column]) {
      return;
    }
    if (objectCount == 1 && arrayKey != null && column == 0) {
      throw new InputException(
          "The file contains one object, with no %s. If the rows are in its %s, save that array alone."
              .formatted(InputException.quote(requestedKeys[0]), InputException.quote(arrayKey)));
    }
    throw ColumnResolver.createMissingColumnError(requestedKeys[column], firstKeys);
  }

  private void readObject(JsonParser parser, String prefix) {
    for (String key = parser.nextName(); key != null; key = parser.nextName()) {
      String path = prefix.isEmpty() ? key : prefix + key;
      JsonToken value = parser.nextToken();
      if (value.isStructStart() && isRequested(path)) {
        storeValue(path, JsonTimestamps.readText(parser, path));
      } else if (value == JsonToken.START_OBJECT
          && (objectCount == 0 || isPrefixOfRequestedKey(path))) {
        readObject(parser, path + ".");
      } else if (value.isStructStart()) {
        if (objectCount == 0 && arrayKey == null) {
          arrayKey = path;
        }
        parser.skipChildren();
      } else if (objectCount == 0 || isRequested(path)) {
        storeValue(path, parser.getString());
      }
    }
  }

  private boolean isRequested(String path) {
    for (String key : requestedKeys) {
      if (ColumnResolver.matches(path, key)) {
        return true;
      }
    }
    return false;
  }

  private void storeValue(String path, String text) {
    if (objectCount == 0) {
      firstKeys.add(path);
    }
    for (int i = 0; i < requestedKeys.length; i++) {
      if (path.equals(requestedKeys[i])
          || (cells[i] == null && ColumnResolver.matches(path, requestedKeys[i]))) {
        cells[i] = text;
        seen[i] = true;
      }
    }
  }

  private boolean isPrefixOfRequestedKey(String path) {
    for (String name : requestedKeys) {
      if (name.regionMatches(true, 0, path, 0, path.length())) {
        return true;
      }
    }
    return false;
  }
}
