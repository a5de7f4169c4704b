package io.inorder.intercept.method.codec;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.toMap;

import java.lang.invoke.MethodType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.Arrays;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The field types that {@link ColumnarSerializer} can store. A constant's name is part of the
 * format.
 */
@SuppressWarnings("ImmutableEnumChecker") // The functions have no state.
enum ColumnType {
  BOOLEAN(Boolean.class, (out, value) -> out.put((byte) (value ? 1 : 0)), in -> in.get() != 0),
  BYTE(Byte.class, ByteBuffer::put, ByteBuffer::get),
  CHAR(Character.class, ByteBuffer::putChar, ByteBuffer::getChar),
  SHORT(Short.class, ByteBuffer::putShort, ByteBuffer::getShort),
  INT(Integer.class, ByteBuffer::putInt, ByteBuffer::getInt),
  LONG(Long.class, ByteBuffer::putLong, ByteBuffer::getLong),
  FLOAT(Float.class, ByteBuffer::putFloat, ByteBuffer::getFloat),
  DOUBLE(Double.class, ByteBuffer::putDouble, ByteBuffer::getDouble),
  TEXT(String.class, ColumnType::putText, ColumnType::getText),
  BYTES(byte[].class, ColumnType::putBytes, in -> getBytes(in, in.getInt())),

  /** Decoded as the constant's name. */
  ENUM(Enum.class, (out, value) -> putText(out, value.name()), ColumnType::getText),
  DECIMAL(
      BigDecimal.class,
      (out, value) -> putBytes(out.putInt(value.scale()), value.unscaledValue().toByteArray()),
      ColumnType::getDecimal),
  UUID(
      java.util.UUID.class,
      (out, id) -> out.putLong(id.getMostSignificantBits()).putLong(id.getLeastSignificantBits()),
      in -> new java.util.UUID(in.getLong(), in.getLong())),
  INSTANT(
      Instant.class,
      (out, time) -> out.putLong(time.getEpochSecond()).putInt(time.getNano()),
      in -> Instant.ofEpochSecond(in.getLong(), in.getInt())),
  DATE_TIME(
      LocalDateTime.class,
      (out, time) ->
          out.putLong(time.toEpochSecond(ZoneOffset.UTC))
              .putInt(time.get(ChronoField.NANO_OF_SECOND)),
      in -> LocalDateTime.ofEpochSecond(in.getLong(), in.getInt(), ZoneOffset.UTC));

  private static final Map<Class<?>, ColumnType> BY_CLASS =
      Arrays.stream(values()).collect(toMap(column -> column.type, column -> column));

  private final Class<?> type;
  final BiConsumer<ByteBuffer, Object> writer;
  final Function<ByteBuffer, Object> reader;

  @SuppressWarnings("unchecked") // A column contains only values of its type.
  <T> ColumnType(
      Class<T> type, BiConsumer<ByteBuffer, T> writer, Function<ByteBuffer, Object> reader) {
    this.type = type;
    this.writer = (BiConsumer<ByteBuffer, Object>) writer;
    this.reader = reader;
  }

  static @Nullable ColumnType of(Class<?> declared) {
    if (declared.isPrimitive()) {
      return BY_CLASS.get(MethodType.methodType(declared).wrap().returnType());
    }
    return declared.isEnum() ? ENUM : declared == Enum.class ? null : BY_CLASS.get(declared);
  }

  /** Writes Latin-1 if that is lossless, otherwise UTF-16, which preserves unpaired surrogates. */
  static void putText(ByteBuffer out, String text) {
    byte[] latin1Bytes = text.getBytes(ISO_8859_1);
    if (new String(latin1Bytes, ISO_8859_1).equals(text)) {
      putBytes(out, latin1Bytes);
    } else {
      out.putInt(-text.length()).asCharBuffer().put(text);
      out.position(out.position() + 2 * text.length());
    }
  }

  static String getText(ByteBuffer in) {
    int length = in.getInt();
    return length >= 0
        ? new String(getBytes(in, length), ISO_8859_1)
        : ByteBuffer.wrap(getBytes(in, -2L * length)).asCharBuffer().toString();
  }

  private static void putBytes(ByteBuffer out, byte[] bytes) {
    out.putInt(bytes.length).put(bytes);
  }

  private static byte[] getBytes(ByteBuffer in, long length) {
    if (length > in.remaining()) {
      throw new BufferUnderflowException();
    }
    byte[] bytes = new byte[(int) length];
    in.get(bytes);
    return bytes;
  }

  private static BigDecimal getDecimal(ByteBuffer in) {
    int scale = in.getInt();
    return new BigDecimal(new BigInteger(getBytes(in, in.getInt())), scale);
  }
}
