package io.inorder.intercept.jdbc.deferred;

import static java.util.Objects.requireNonNull;

import io.inorder.intercept.jdbc.dialect.Parameter;
import io.inorder.intercept.jdbc.dialect.TypedText;
import java.io.Serializable;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Stores the values that a {@link Parameter} can have. A value starts with its type's tag. */
@SuppressWarnings({
  "JavaUtilDate",
  "JavaLocalDateTimeGetNano"
}) // The application chooses the types.
final class ValueCodec {
  private static final int NULL_TAG = 0;
  private static final int ARRAY_TAG = 'A';

  private record Format<T extends Serializable>(
      char tag, Class<T> type, BiConsumer<ByteSink, T> writer, Function<ByteBuffer, T> reader) {
    void writeValue(ByteSink out, Object value) {
      out.putByte(tag);
      writer.accept(out, type.cast(value));
    }
  }

  private static final List<Format<?>> FORMATS =
      List.of(
          new Format<>(
              'z', Boolean.class, (out, flag) -> out.putByte(flag ? 1 : 0), in -> in.get() != 0),
          new Format<>('b', Byte.class, (out, number) -> out.putByte(number), ByteBuffer::get),
          new Format<>(
              'h',
              Short.class,
              (out, number) -> out.reserve(2).putShort(number),
              ByteBuffer::getShort),
          new Format<>(
              'i',
              Integer.class,
              (out, number) -> out.reserve(4).putInt(number),
              ByteBuffer::getInt),
          new Format<>(
              'l',
              Long.class,
              (out, number) -> out.reserve(8).putLong(number),
              ByteBuffer::getLong),
          new Format<>(
              'f',
              Float.class,
              (out, number) -> out.reserve(4).putFloat(number),
              ByteBuffer::getFloat),
          new Format<>(
              'd',
              Double.class,
              (out, number) -> out.reserve(8).putDouble(number),
              ByteBuffer::getDouble),
          new Format<>(
              'c',
              Character.class,
              (out, character) -> out.reserve(2).putChar(character),
              ByteBuffer::getChar),
          new Format<>('s', String.class, ByteSink::putText, ByteSink::getText),
          new Format<>('x', byte[].class, ByteSink::putBytes, ByteSink::getBytes),
          new Format<>(
              'n',
              BigInteger.class,
              (out, number) -> out.putBytes(number.toByteArray()),
              in -> new BigInteger(ByteSink.getBytes(in))),
          new Format<>(
              'm',
              BigDecimal.class,
              ValueCodec::writeDecimal,
              in -> new BigDecimal(new BigInteger(ByteSink.getBytes(in)), in.getInt())),
          new Format<>(
              'u',
              UUID.class,
              (out, uuid) ->
                  out.reserve(16)
                      .putLong(uuid.getMostSignificantBits())
                      .putLong(uuid.getLeastSignificantBits()),
              in -> new UUID(in.getLong(), in.getLong())),
          new Format<>(
              't',
              Timestamp.class,
              (out, time) -> out.reserve(12).putLong(time.getTime()).putInt(time.getNanos()),
              ValueCodec::readTimestamp),
          createMillisFormat('y', java.sql.Date.class, java.sql.Date::new),
          createMillisFormat('w', Time.class, Time::new),
          createMillisFormat('j', Date.class, Date::new),
          new Format<>(
              'I',
              Instant.class,
              (out, time) -> out.reserve(12).putLong(time.getEpochSecond()).putInt(time.getNano()),
              in -> Instant.ofEpochSecond(in.getLong(), in.getInt())),
          new Format<>(
              'L', LocalDateTime.class, ValueCodec::writeDateTime, ValueCodec::readDateTime),
          new Format<>(
              'O',
              OffsetDateTime.class,
              ValueCodec::writeOffsetDateTime,
              in -> readDateTime(in).atOffset(ZoneOffset.ofTotalSeconds(in.getInt()))),
          createTextFormat('D', LocalDate.class, LocalDate::parse),
          createTextFormat('T', LocalTime.class, LocalTime::parse),
          createTextFormat('W', OffsetTime.class, OffsetTime::parse),
          createTextFormat('Z', ZonedDateTime.class, ZonedDateTime::parse),
          new Format<>(
              'P',
              TypedText.class,
              ValueCodec::writeTypedText,
              in -> new TypedText(ByteSink.getText(in), (String) readValue(in))));

  private static final Map<Class<?>, Format<?>> BY_TYPE = new HashMap<>();
  private static final @Nullable Format<?>[] BY_TAG = new Format<?>[128];

  static {
    for (Format<?> format : FORMATS) {
      BY_TYPE.put(format.type, format);
      BY_TAG[format.tag] = format;
    }
  }

  private ValueCodec() {}

  /** Throws {@link IllegalArgumentException} if the type of {@code value} has no format. */
  static void writeValue(ByteSink out, @Nullable Object value) {
    if (value == null) {
      out.putByte(NULL_TAG);
    } else if (value.getClass().isArray() && !(value instanceof byte[])) {
      writeArray(out, value);
    } else {
      getFormat(value.getClass()).writeValue(out, value);
    }
  }

  static @Nullable Serializable readValue(ByteBuffer in) {
    int tag = in.get();
    return switch (tag) {
      case NULL_TAG -> null;
      case ARRAY_TAG -> readArray(in);
      default -> requireNonNull(BY_TAG[tag]).reader.apply(in);
    };
  }

  private static Format<?> getFormat(Class<?> type) {
    Format<?> format = BY_TYPE.get(type);
    if (format == null) {
      throw new IllegalArgumentException("A " + type.getTypeName() + " cannot be journaled");
    }
    return format;
  }

  private static void writeArray(ByteSink out, Object array) {
    Class<?> elementType = array.getClass().getComponentType();
    int length = Array.getLength(array);
    out.putByte(ARRAY_TAG);
    out.putByte(getFormat(MethodType.methodType(elementType).wrap().returnType()).tag);
    out.putByte(elementType.isPrimitive() ? 1 : 0);
    out.reserve(4).putInt(length);
    for (int i = 0; i < length; i++) {
      writeValue(out, Array.get(array, i));
    }
  }

  private static Serializable readArray(ByteBuffer in) {
    Class<?> type = requireNonNull(BY_TAG[in.get()]).type;
    Object array =
        Array.newInstance(
            in.get() == 0 ? type : MethodType.methodType(type).unwrap().returnType(), in.getInt());
    for (int i = 0; i < Array.getLength(array); i++) {
      Array.set(array, i, readValue(in));
    }
    return (Serializable) array;
  }

  private static <T extends Date> Format<T> createMillisFormat(
      char tag, Class<T> type, Function<Long, T> factory) {
    return new Format<>(
        tag,
        type,
        (out, date) -> out.reserve(8).putLong(date.getTime()),
        in -> factory.apply(in.getLong()));
  }

  private static <T extends Serializable> Format<T> createTextFormat(
      char tag, Class<T> type, Function<String, T> parser) {
    return new Format<>(
        tag,
        type,
        (out, value) -> out.putText(value.toString()),
        in -> parser.apply(ByteSink.getText(in)));
  }

  private static void writeDecimal(ByteSink out, BigDecimal number) {
    out.putBytes(number.unscaledValue().toByteArray());
    out.reserve(4).putInt(number.scale());
  }

  private static Timestamp readTimestamp(ByteBuffer in) {
    Timestamp time = new Timestamp(in.getLong());
    time.setNanos(in.getInt());
    return time;
  }

  private static void writeDateTime(ByteSink out, LocalDateTime time) {
    out.reserve(12).putLong(time.toEpochSecond(ZoneOffset.UTC)).putInt(time.getNano());
  }

  private static LocalDateTime readDateTime(ByteBuffer in) {
    return LocalDateTime.ofEpochSecond(in.getLong(), in.getInt(), ZoneOffset.UTC);
  }

  private static void writeOffsetDateTime(ByteSink out, OffsetDateTime time) {
    writeDateTime(out, time.toLocalDateTime());
    out.reserve(4).putInt(time.getOffset().getTotalSeconds());
  }

  private static void writeTypedText(ByteSink out, TypedText typed) {
    out.putText(typed.typeName());
    writeValue(out, typed.text());
  }
}
