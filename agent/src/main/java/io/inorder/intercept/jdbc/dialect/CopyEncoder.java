package io.inorder.intercept.jdbc.dialect;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.inorder.intercept.jdbc.sql.Expression;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.sql.Date;
import java.sql.Timestamp;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.TimeZone;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Encodes a row in PostgreSQL's binary {@code COPY} format, so that it stores exactly what pgjdbc's
 * {@code INSERT} would. Only pairs of value and column type that need no server-side cast have an
 * encoding.
 */
final class CopyEncoder {
  private static final long EPOCH_DAY_2000 = 10_957;
  private static final long MILLIS_PER_DAY = 86_400_000;
  private static final long EPOCH_SECOND_2000 = EPOCH_DAY_2000 * 86_400;
  private static final int NUMERIC_BASE = 10_000;
  private static final int NUMERIC_NEGATIVE = 0x4000;

  /** Enough for the length and content of any value of a fixed size. */
  private static final int MAX_FIXED_BYTES = 20;

  private ByteBuffer buffer = ByteBuffer.allocate(160);
  private @Nullable TimeZone defaultTimeZone;

  /** Returns null if a value has no encoding. {@link ValueValidator} must accept the row. */
  byte @Nullable [] encodeRow(Shape shape, Row row) {
    buffer.clear().putShort((short) shape.columns().size());
    for (int i = 0; i < shape.columns().size(); i++) {
      Expression expression = row.template().expressions().get(i);
      Column column = shape.columns().get(i);
      boolean hasValue =
          expression.kind() == Expression.Kind.PARAMETER
              || expression.kind() == Expression.Kind.LITERAL;
      // An explicit cast to a character type can truncate or trim.
      if (!hasValue || (expression.castType() != null && column.type() == ColumnType.TEXT)) {
        return null;
      }
      ensureCapacity(MAX_FIXED_BYTES);
      if (!encodeValue(column, row.getValue(i), row.getParameter(i))) {
        return null;
      }
    }
    return Arrays.copyOf(buffer.array(), buffer.position());
  }

  @SuppressWarnings("JavaLocalDateTimeGetNano") // The seconds come from toEpochSecond.
  private boolean encodeValue(
      Column column, @Nullable Object value, @Nullable Parameter parameter) {
    ColumnType type = column.type();
    switch (value) {
      case null -> buffer.putInt(-1);
      case Long _, Integer _, Short _, Byte _ -> {
        return encodeInteger(column, ((Number) value).longValue());
      }
      case String text when type == ColumnType.TEXT || type == ColumnType.ENUM ->
          putBytes(text.getBytes(UTF_8));
      case String text when type == ColumnType.JSON ->
          // The binary form of jsonb is a version byte and the text.
          putBytes((column.typeName().equals("jsonb") ? "\1" + text : text).getBytes(UTF_8));
      case String text when type == ColumnType.UUID -> putUuid(UUID.fromString(text));
      case TypedText typed when typed.typeName().equals(column.typeName()) -> {
        return encodeValue(column, typed.text(), null);
      }
      case Timestamp time when type == ColumnType.TIMESTAMP_WITH_TIME_ZONE ->
          putTimestamp(Math.floorDiv(time.getTime(), 1000), time.getNanos());
      case Timestamp time when type == ColumnType.TIMESTAMP -> {
        long millis = time.getTime() + (time.getNanos() >= 999_999_500 ? 1 : 0);
        long offsetSeconds = getTimeZone(parameter).getOffset(millis) / 1000;
        putTimestamp(Math.floorDiv(time.getTime(), 1000) + offsetSeconds, time.getNanos());
      }
      case OffsetDateTime time when type == ColumnType.TIMESTAMP_WITH_TIME_ZONE ->
          putTimestamp(time.toEpochSecond(), time.getNano());
      case LocalDateTime time when type == ColumnType.TIMESTAMP ->
          putTimestamp(time.toEpochSecond(ZoneOffset.UTC), time.getNano());
      case LocalDate date when type == ColumnType.DATE -> putDate(date.toEpochDay());
      case Date date when type == ColumnType.DATE -> {
        long localMillis = date.getTime() + getTimeZone(parameter).getOffset(date.getTime());
        putDate(Math.floorDiv(localMillis, MILLIS_PER_DAY));
      }
      case Double number when type == ColumnType.DOUBLE -> buffer.putInt(8).putDouble(number);
      case Float number when type == ColumnType.FLOAT -> buffer.putInt(4).putFloat(number);
      case BigDecimal number when type == ColumnType.DECIMAL -> putNumeric(number);
      case BigDecimal number when type == ColumnType.INTEGER -> {
        return encodeInteger(column, number.longValue());
      }
      case Boolean flag -> buffer.putInt(1).put((byte) (flag ? 1 : 0));
      case UUID uuid -> putUuid(uuid);
      case byte[] bytes -> putBytes(bytes);
      default -> {
        return false;
      }
    }
    return true;
  }

  private boolean encodeInteger(Column column, long number) {
    if (column.type() == ColumnType.DECIMAL) {
      putNumeric(BigDecimal.valueOf(number));
    } else if (column.type() != ColumnType.INTEGER) {
      return false;
    } else if (column.size() == Long.SIZE) {
      buffer.putInt(8).putLong(number);
    } else if (column.size() == Integer.SIZE) {
      buffer.putInt(4).putInt((int) number);
    } else {
      buffer.putInt(2).putShort((short) number);
    }
    return true;
  }

  private TimeZone getTimeZone(@Nullable Parameter parameter) {
    if (parameter != null && parameter.timeZone() != null) {
      return parameter.timeZone();
    }
    if (defaultTimeZone == null) {
      defaultTimeZone = TimeZone.getDefault();
    }
    return defaultTimeZone;
  }

  /** The driver rounds half up to microseconds. */
  private void putTimestamp(long epochSecond, int nanos) {
    buffer.putInt(8).putLong((epochSecond - EPOCH_SECOND_2000) * 1_000_000 + (nanos + 500) / 1000);
  }

  private void putDate(long epochDay) {
    buffer.putInt(4).putInt((int) (epochDay - EPOCH_DAY_2000));
  }

  private void putUuid(UUID uuid) {
    buffer
        .putInt(16)
        .putLong(uuid.getMostSignificantBits())
        .putLong(uuid.getLeastSignificantBits());
  }

  private void putBytes(byte[] bytes) {
    ensureCapacity(Integer.BYTES + bytes.length);
    buffer.putInt(bytes.length).put(bytes);
  }

  /** Digit count, weight, sign and display scale, then the digits in base 10,000. */
  private void putNumeric(BigDecimal number) {
    int displayScale = Math.max(0, number.scale());
    int fractionDigitCount = Math.ceilDiv(displayScale, 4);
    BigInteger unscaled = number.abs().setScale(4 * fractionDigitCount).unscaledValue();
    short[] digits = new short[unscaled.bitLength() / 13 + 1];
    int count = 0;
    while (unscaled.bitLength() >= Long.SIZE) {
      BigInteger[] parts = unscaled.divideAndRemainder(BigInteger.valueOf(NUMERIC_BASE));
      digits[count++] = parts[1].shortValue();
      unscaled = parts[0];
    }
    for (long rest = unscaled.longValue(); rest > 0; rest /= NUMERIC_BASE) {
      digits[count++] = (short) (rest % NUMERIC_BASE);
    }
    ensureCapacity(12 + 2 * count);
    buffer
        .putInt(8 + 2 * count)
        .putShort((short) count)
        .putShort((short) (count == 0 ? 0 : count - fractionDigitCount - 1))
        .putShort((short) (number.signum() < 0 ? NUMERIC_NEGATIVE : 0))
        .putShort((short) displayScale);
    while (count > 0) {
      buffer.putShort(digits[--count]);
    }
  }

  private void ensureCapacity(int byteCount) {
    if (buffer.remaining() < byteCount) {
      buffer = ByteBuffer.allocate(2 * buffer.position() + byteCount).put(buffer.flip());
    }
  }
}
