package io.inorder.tools.measure;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/** Converts a timestamp that is serialized as a JSON object or array to text. */
final class JsonTimestamps {
  private static final Pattern SECONDS_AND_NANOS = Pattern.compile("(?i)\\w*sec\\w* \\w*nano\\w*");
  private static final int MAX_FIELD_COUNT = 7;

  private JsonTimestamps() {}

  /**
   * Consumes the object or array at the position of {@code parser}. Accepts a wrapper around one
   * value (MongoDB's {@code $date}, an Avro union), seconds with nanoseconds, and Jackson's array
   * of {@code LocalDateTime} fields.
   */
  static String readText(JsonParser parser, String path) {
    boolean isArray = parser.currentToken() == JsonToken.START_ARRAY;
    List<String> keys = new ArrayList<>();
    List<String> values = new ArrayList<>();
    for (int depth = 1; depth > 0 && values.size() <= MAX_FIELD_COUNT; ) {
      JsonToken token = parser.nextToken();
      depth += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
      if (token.isScalarValue()) {
        keys.add(parser.currentName());
        values.add(parser.getString());
      }
    }
    if (values.size() <= 1) {
      return String.join("", values);
    }
    if (values.stream().allMatch(value -> value.matches("\\d{1,18}"))) {
      long[] fields = new long[MAX_FIELD_COUNT + 1];
      for (int i = 0; i < values.size(); i++) {
        fields[i] = Long.parseLong(values.get(i));
      }
      if (isArray && values.size() >= 3 && values.size() <= MAX_FIELD_COUNT) {
        return String.format(
            Locale.ROOT,
            "%04d-%02d-%02dT%02d:%02d:%02d.%09d",
            fields[0],
            fields[1],
            fields[2],
            fields[3],
            fields[4],
            fields[5],
            fields[6]);
      }
      if (SECONDS_AND_NANOS.matcher(String.join(" ", keys)).matches()) {
        return String.format(Locale.ROOT, "%d.%09d", fields[0], fields[1]);
      }
    }
    throw new InputException(
        "Line %d: %s contains several values. Specify the timestamp among them by its dotted path."
            .formatted(parser.currentTokenLocation().getLineNr(), InputException.quote(path)));
  }
}
