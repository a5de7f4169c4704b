package io.inorder.intercept.jdbc.dialect;

import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Time;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.Calendar;
import java.util.Date;
import java.util.GregorianCalendar;
import java.util.Set;
import java.util.TimeZone;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One call of a setter, with a private copy of its value. It refers to no class of a driver or of
 * the application, so it can be stored, and bound on another connection.
 *
 * @param sqlType the declared {@link Types} constant, or {@link Types#NULL} if there is none
 * @param timeZone that of the setter's calendar argument
 */
public record Parameter(
    Setter setter, @Nullable Serializable value, int sqlType, @Nullable TimeZone timeZone)
    implements Serializable {
  private static final int OVERHEAD_BYTES = 64;
  private static final Parameter UNSUPPORTED =
      new Parameter(Setter.UNSUPPORTED, null, Types.NULL, null);

  private static final Set<Class<?>> IMMUTABLE_TYPES =
      Set.of(
          String.class,
          Long.class,
          Integer.class,
          Short.class,
          Byte.class,
          Double.class,
          Float.class,
          Boolean.class,
          Character.class,
          BigDecimal.class,
          BigInteger.class,
          UUID.class,
          Instant.class,
          LocalDate.class,
          LocalTime.class,
          LocalDateTime.class,
          OffsetTime.class,
          OffsetDateTime.class,
          ZonedDateTime.class);
  private static final Set<Class<?>> DATE_TYPES =
      Set.of(Timestamp.class, java.sql.Date.class, Time.class, Date.class);

  /** Captures a call of {@code setter}, whose arguments start with the parameter's index. */
  public static Parameter capture(Setter setter, Object[] args, Dialect dialect) {
    Object value = args[1];
    if (setter == Setter.NULL) {
      return new Parameter(setter, null, (Integer) value, null);
    }
    // A shortcut for the most frequent values.
    if (args.length == 2
        && setter != Setter.UNSUPPORTED
        && (value instanceof Long || value instanceof String || value instanceof Integer)) {
      return new Parameter(setter, (Serializable) value, setter.getSqlType(), null);
    }
    Serializable copy = null;
    if (value != null) {
      copy = copyValue(value);
      if (copy == null) {
        TypedText text = dialect.captureDriverObject(value);
        boolean isConverted =
            setter == Setter.TYPED_OBJECT
                && !args[2].equals(value instanceof java.sql.Array ? Types.ARRAY : Types.OTHER);
        return text == null || isConverted || setter == Setter.UNSUPPORTED
            ? UNSUPPORTED
            : new Parameter(Setter.OBJECT, text, Types.NULL, null);
      }
    }
    if (setter == Setter.TYPED_OBJECT) {
      return new Parameter(setter, copy, (Integer) args[2], null);
    }
    if (args.length > 2 && args[2] instanceof Calendar calendar) {
      TimeZone timeZone = calendar.getTimeZone();
      boolean isStandard =
          calendar.getClass() == GregorianCalendar.class
              && timeZone.getClass().getClassLoader() == null;
      return isStandard
          ? new Parameter(setter, copy, setter.getSqlType(), (TimeZone) timeZone.clone())
          : new Parameter(Setter.UNSUPPORTED, copy, Types.NULL, null);
    }
    return new Parameter(setter, copy, setter.getSqlType(), null);
  }

  /** Returns null if the type of {@code value} is not on the allow-list. */
  @SuppressWarnings("JavaUtilDate") // The application chooses the type.
  private static @Nullable Serializable copyValue(Object value) {
    Class<?> type = value.getClass();
    if (IMMUTABLE_TYPES.contains(type)) {
      return (Serializable) value;
    }
    return switch (value) {
      case Date date when DATE_TYPES.contains(type) -> (Date) date.clone();
      case byte[] bytes -> bytes.clone();
      case int[] integers -> integers.clone();
      case long[] longs -> longs.clone();
      case double[] doubles -> doubles.clone();
      case Object[] elements when IMMUTABLE_TYPES.contains(type.getComponentType()) ->
          elements.clone();
      default -> null;
    };
  }

  /** Whether the parameter can be bound again. */
  public boolean isSupported() {
    return setter != Setter.UNSUPPORTED;
  }

  /** Returns an upper estimate of the size on the heap, and in a statement. */
  public long estimateBytes() {
    return OVERHEAD_BYTES + estimateBytes(value);
  }

  private static long estimateBytes(@Nullable Object value) {
    return switch (value) {
      case String text -> 3L * text.length();
      case byte[] bytes -> 2L * bytes.length;
      case TypedText typed -> estimateBytes(typed.text());
      case BigDecimal decimal -> decimal.precision() + Math.abs((long) decimal.scale());
      case int[] integers -> 12L * integers.length;
      case long[] longs -> 24L * longs.length;
      case double[] doubles -> 24L * doubles.length;
      case Object[] elements ->
          Arrays.stream(elements).mapToLong(e -> OVERHEAD_BYTES + estimateBytes(e)).sum();
      case null, default -> 0;
    };
  }

  /** Whether the driver sends the value as it is, and does not convert it to a declared type. */
  boolean isUnconverted() {
    if (setter != Setter.TYPED_OBJECT) {
      return true;
    }
    return switch (value) {
      case null -> true;
      case String _ ->
          sqlType == Types.VARCHAR || sqlType == Types.LONGVARCHAR || sqlType == Types.OTHER;
      case Long _ -> sqlType == Types.BIGINT;
      case Integer _ -> sqlType == Types.INTEGER || sqlType == Types.BIGINT;
      case Short _ -> sqlType == Types.SMALLINT || sqlType == Types.INTEGER;
      case Double _ -> sqlType == Types.DOUBLE || sqlType == Types.FLOAT;
      case Float _ -> sqlType == Types.REAL;
      case Boolean _ -> sqlType == Types.BOOLEAN || sqlType == Types.BIT;
      case BigDecimal _ -> sqlType == Types.DECIMAL || sqlType == Types.NUMERIC;
      case UUID _ -> sqlType == Types.OTHER;
      case byte[] _ -> sqlType == Types.BINARY || sqlType == Types.VARBINARY;
      case Timestamp _, LocalDateTime _ -> sqlType == Types.TIMESTAMP;
      case OffsetDateTime _, Instant _ -> sqlType == Types.TIMESTAMP_WITH_TIMEZONE;
      case java.sql.Date _, LocalDate _ -> sqlType == Types.DATE;
      case Time _, LocalTime _ -> sqlType == Types.TIME;
      default -> false;
    };
  }
}
