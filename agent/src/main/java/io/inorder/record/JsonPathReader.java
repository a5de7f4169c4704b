package io.inorder.record;

import java.io.StringWriter;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.util.JsonRecyclerPools;

/** Evaluates the remaining segments of a path in JSON, parsing only up to the requested value. */
final class JsonPathReader {
  /** The default recycler pool would add a thread-local to the application's threads. */
  private static final JsonFactory FACTORY =
      JsonFactory.builder().recyclerPool(JsonRecyclerPools.newBoundedPool(32)).build();

  private static final char BYTE_ORDER_MARK = '\uFEFF';

  private JsonPathReader() {}

  /** Returns a number, boolean or string, an object or array as compact text, or null if absent. */
  static @Nullable Object read(Object json, PathSegment[] segments, int startIndex) {
    if (json instanceof String text && !startsWithObjectOrArray(text)) {
      return null;
    }
    try (JsonParser parser =
        json instanceof String text
            ? FACTORY.createParser(
                ObjectReadContext.empty(),
                text.charAt(0) == BYTE_ORDER_MARK ? text.substring(1) : text)
            : FACTORY.createParser(ObjectReadContext.empty(), (byte[]) json)) {
      parser.nextToken();
      for (int i = startIndex; i < segments.length; i++) {
        if (parser.hasToken(JsonToken.VALUE_STRING)) {
          return read(parser.getString(), segments, i);
        }
        if (!advanceTo(parser, segments[i])) {
          return null;
        }
      }
      return readValue(parser);
    }
  }

  /** Avoids creating a parser, and its exception, for plain text such as a table name. */
  static boolean startsWithObjectOrArray(String text) {
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c > ' ' && c != BYTE_ORDER_MARK) {
        return c == '{' || c == '[';
      }
    }
    return false;
  }

  private static boolean advanceTo(JsonParser parser, PathSegment segment) {
    if (parser.isExpectedStartObjectToken()) {
      for (String name = parser.nextName(); name != null; name = parser.nextName()) {
        parser.nextToken();
        if (name.equals(segment.name)) {
          return true;
        }
        parser.skipChildren();
      }
    } else if (parser.isExpectedStartArrayToken()) {
      for (int i = 0; i <= segment.index && parser.nextToken() != JsonToken.END_ARRAY; i++) {
        if (i == segment.index) {
          return true;
        }
        parser.skipChildren();
      }
    }
    return false;
  }

  private static @Nullable Object readValue(JsonParser parser) {
    return switch (parser.currentToken()) {
      case VALUE_NUMBER_INT ->
          parser.getNumberType() == JsonParser.NumberType.BIG_INTEGER
              ? parser.getBigIntegerValue()
              : (Object) parser.getLongValue();
      case VALUE_NUMBER_FLOAT -> parser.getDecimalValue();
      case VALUE_STRING -> parser.getString();
      case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
      case START_OBJECT, START_ARRAY -> readCompactText(parser);
      default -> null;
    };
  }

  private static String readCompactText(JsonParser parser) {
    StringWriter text = new StringWriter();
    try (JsonGenerator generator = FACTORY.createGenerator(ObjectWriteContext.empty(), text)) {
      generator.copyCurrentStructureExact(parser);
    }
    return text.toString();
  }
}
