package io.inorder.intercept.jdbc.dialect;

import io.inorder.intercept.jdbc.sql.Expression;
import java.math.BigDecimal;
import java.sql.Time;
import java.sql.Types;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Date;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.json.JsonFactory;

/**
 * Predicts whether a column accepts a value without an error or a warning. The prediction is one
 * sided: false also means unknown.
 */
final class ValueValidator {
  private static final long SECONDS_PER_DAY = 86_400;

  // The years 1901 to 9998, in which the Julian calendar and the year 10000 cannot be reached.
  private static final long MIN_EPOCH_SECOND = -2_177_452_800L;
  private static final long MAX_EPOCH_SECOND = 253_370_764_800L;

  /** PostgreSQL rejects an offset of 16 hours or more. */
  private static final int MAX_OFFSET_SECONDS = 16 * 3600 - 1;

  private static final int MAX_DECIMAL_DIGITS = 1000;
  private static final int MAX_JSON_DEPTH = 30;
  private static final Pattern UUID_PATTERN =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
  private static final Pattern DATE_TIME_PATTERN =
      Pattern.compile(
          "(\\d{4}-\\d\\d-\\d\\d)(?:[ T](\\d\\d:\\d\\d:\\d\\d(?:\\.\\d{1,9})?)"
              + "(Z|[+-](?:0\\d|1[0-3])(?::[0-5]\\d)?)?)?");

  private final Dialect.Typing typing;

  ValueValidator(Dialect.Typing typing) {
    this.typing = typing;
  }

  boolean accepts(Column column, Expression expression, @Nullable Parameter parameter) {
    String cast = expression.castType();
    if (cast != null && !isCastToOwnType(cast, column)) {
      return false;
    }
    boolean parsesText = cast != null || typing != Dialect.Typing.STRICT;
    return switch (expression.kind()) {
      case DEFAULT -> true;
      case CURRENT_TIME -> column.type().isTimestamp();
      case OTHER -> false;
      case LITERAL ->
          expression.literal() == null
              ? acceptsNull(column)
              : acceptsValue(column, expression.literal(), /* parsesText= */ true);
      case PARAMETER -> parameter != null && acceptsParameter(column, parameter, parsesText);
    };
  }

  private static boolean isCastToOwnType(String cast, Column column) {
    ColumnType type = column.type();
    return cast.equals(column.typeName())
        || (type == ColumnType.forName(cast)
            && (type.isTimestamp() || type == ColumnType.JSON || cast.equals("varchar")));
  }

  private boolean acceptsParameter(Column column, Parameter parameter, boolean parsesText) {
    Object value = parameter.value();
    if (value == null) {
      return acceptsNull(column)
          && (typing != Dialect.Typing.STRICT
              || column.type().acceptsNullOfType(parameter.sqlType())
              || (parsesText && parameter.sqlType() == Types.VARCHAR));
    }
    return parameter.isUnconverted()
        && acceptsValue(column, value, parsesText || parameter.sqlType() == Types.OTHER);
  }

  /** MySQL generates a key for a null. */
  private boolean acceptsNull(Column column) {
    return column.isNullable()
        || (typing == Dialect.Typing.COERCING && column.defaultKind().isSequence());
  }

  @SuppressWarnings("JavaUtilDate") // The application chooses the type.
  private boolean acceptsValue(Column column, Object value, boolean parsesText) {
    ColumnType type = column.type();
    return switch (value) {
      case String text -> (type == ColumnType.TEXT || parsesText) && acceptsText(column, text);
      case Long _, Integer _, Short _, Byte _ ->
          acceptsInteger(column, ((Number) value).longValue());
      case BigDecimal decimal -> acceptsDecimal(column, decimal);
      case Double number -> acceptsFloatingPoint(column, number);
      // MariaDB's driver sends a float of a batch in binary, and any other as shorter decimal text.
      case Float number ->
          (type == ColumnType.FLOAT || typing != Dialect.Typing.COERCING)
              && acceptsFloatingPoint(column, number);
      case Boolean _ ->
          type == ColumnType.BOOLEAN
              || (type == ColumnType.INTEGER && typing == Dialect.Typing.COERCING);
      case byte[] bytes -> type == ColumnType.BYTES && fitsSize(column, bytes.length);
      case UUID _ -> type == ColumnType.UUID;
      case Time _, LocalTime _ -> type == ColumnType.TIME;
      case java.sql.Date date -> acceptsDate(column, date.getTime() / 1000);
      case LocalDate date -> acceptsDate(column, date.toEpochDay() * SECONDS_PER_DAY);
      case Date date -> acceptsInstant(column, date.getTime() / 1000);
      case Instant instant -> acceptsInstant(column, instant.getEpochSecond());
      case OffsetDateTime time ->
          Math.abs(time.getOffset().getTotalSeconds()) <= MAX_OFFSET_SECONDS
              && acceptsInstant(column, time.toEpochSecond());
      case LocalDateTime time ->
          acceptsInstant(column, time.toLocalDate().toEpochDay() * SECONDS_PER_DAY);
      case TypedText(String typeName, String text) ->
          isCastToOwnType(typeName, column)
              && (text == null ? column.isNullable() : acceptsText(column, text));
      default -> false;
    };
  }

  private static boolean fitsSize(Column column, long size) {
    return column.size() == 0 || size <= column.size();
  }

  private boolean acceptsText(Column column, String text) {
    return switch (column.type()) {
      case TEXT ->
          fitsSize(column, text.length())
              && isEncodable(text)
              && (column.isUnicode() || text.chars().allMatch(character -> character < 128));
      case ENUM -> column.labels().contains(text);
      case UUID -> UUID_PATTERN.matcher(text).matches();
      case JSON -> (column.isUnicode() || text.chars().allMatch(c -> c < 128)) && isJson(text);
      case DATE, TIMESTAMP, TIMESTAMP_WITH_TIME_ZONE -> acceptsDateTimeText(column, text);
      default -> false;
    };
  }

  /**
   * PostgreSQL rejects NUL, and each protocol of a driver replaces an unpaired surrogate
   * differently.
   */
  private static boolean isEncodable(String text) {
    for (int i = 0; i < text.length(); i++) {
      char character = text.charAt(i);
      if (character == 0
          || (Character.isSurrogate(character)
              && Character.isBmpCodePoint(text.codePointAt(i++)))) {
        return false;
      }
    }
    return true;
  }

  private boolean acceptsDateTimeText(Column column, String text) {
    var matcher = DATE_TIME_PATTERN.matcher(text);
    if (!matcher.matches()) {
      return false;
    }
    // MariaDB rejects an offset, and warns of more than six fractional digits.
    if (typing == Dialect.Typing.COERCING
        && (matcher.group(3) != null || text.length() > "2000-01-01 00:00:00.000000".length())) {
      return false;
    }
    try {
      long epochSecond = LocalDate.parse(matcher.group(1)).toEpochDay() * SECONDS_PER_DAY;
      return matcher.group(2) == null
          ? acceptsDate(column, epochSecond)
          : acceptsInstant(column, epochSecond + LocalTime.parse(matcher.group(2)).toSecondOfDay());
    } catch (DateTimeParseException _) {
      return false;
    }
  }

  private boolean acceptsDate(Column column, long epochSecond) {
    return column.type() == ColumnType.DATE
        ? epochSecond > MIN_EPOCH_SECOND && epochSecond < MAX_EPOCH_SECOND
        : acceptsInstant(column, epochSecond);
  }

  private boolean acceptsInstant(Column column, long epochSecond) {
    if (typing == Dialect.Typing.COERCING && column.typeName().equals("timestamp")) {
      // MySQL's TIMESTAMP has 31 bits. The margin covers any time zone.
      long margin = 2 * SECONDS_PER_DAY;
      return epochSecond > margin && epochSecond < Integer.MAX_VALUE - margin;
    }
    return column.type().isTimestamp()
        && epochSecond > MIN_EPOCH_SECOND
        && epochSecond < MAX_EPOCH_SECOND;
  }

  private boolean acceptsInteger(Column column, long number) {
    if (column.type() != ColumnType.INTEGER) {
      return acceptsDecimal(column, BigDecimal.valueOf(number));
    }
    int bitCount = Long.SIZE - Long.numberOfLeadingZeros(number < 0 ? ~number : number);
    return column.isUnsigned()
        ? number >= 0 && bitCount <= column.size()
        : bitCount < column.size();
  }

  private boolean acceptsDecimal(Column column, BigDecimal number) {
    long integerDigits = (long) number.precision() - number.scale();
    if (number.precision() + Math.abs((long) number.scale()) > MAX_DECIMAL_DIGITS
        || (column.isUnsigned() && number.signum() < 0)) {
      return false;
    }
    return switch (column.type()) {
      case INTEGER ->
          number.scale() <= 0 && integerDigits < 19 && acceptsInteger(column, number.longValue());
      case FLOAT, DOUBLE -> integerDigits < 30 && number.scale() < 30 && column.size() == 0;
      case DECIMAL -> {
        // Rounding can add a digit, and MySQL reports it as a warning.
        boolean isRounded = column.size() > 0 && number.scale() > column.scale();
        yield !(isRounded && typing == Dialect.Typing.COERCING)
            && fitsSize(column, integerDigits + (isRounded ? 1 : 0) + column.scale());
      }
      default -> false;
    };
  }

  private boolean acceptsFloatingPoint(Column column, double number) {
    if (!Double.isFinite(number)) {
      return false;
    }
    return (column.type() == ColumnType.DOUBLE && column.size() == 0 && !column.isUnsigned())
        || acceptsDecimal(column, BigDecimal.valueOf(number));
  }

  /** Databases differ on Unicode escapes, exponents and deep nesting, so those count as unknown. */
  private static boolean isJson(String text) {
    if (text.contains("\\u")) {
      return false;
    }
    try (JsonParser parser = Json.FACTORY.createParser(ObjectReadContext.empty(), text)) {
      int rootCount = 0;
      for (JsonToken token; (token = parser.nextToken()) != null; ) {
        int depth = parser.streamReadContext().getNestingDepth();
        if (depth > MAX_JSON_DEPTH
            || (token.isNumeric() && !parser.getString().matches("[-\\d.]{1,100}"))) {
          return false;
        }
        rootCount += depth == 0 ? 1 : 0;
      }
      return rootCount == 1;
    } catch (JacksonException _) {
      return false;
    }
  }

  /** Loads Jackson only for an application that inserts JSON. */
  private static final class Json {
    static final JsonFactory FACTORY = new JsonFactory();
  }
}
