package io.inorder.intercept.jdbc.dialect;

import java.math.BigDecimal;
import java.sql.Date;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Time;
import java.sql.Timestamp;
import java.sql.Types;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The methods of {@link PreparedStatement} that set a parameter. */
public enum Setter {
  NULL("setNull", Types.NULL),
  BOOLEAN("setBoolean", Types.BOOLEAN),
  BYTE("setByte", Types.TINYINT),
  SHORT("setShort", Types.SMALLINT),
  INT("setInt", Types.INTEGER),
  LONG("setLong", Types.BIGINT),
  FLOAT("setFloat", Types.REAL),
  DOUBLE("setDouble", Types.DOUBLE),
  DECIMAL("setBigDecimal", Types.DECIMAL),
  STRING("setString", Types.VARCHAR),
  NATIONAL_STRING("setNString", Types.NVARCHAR),
  BYTES("setBytes", Types.VARBINARY),
  DATE("setDate", Types.DATE),
  TIME("setTime", Types.TIME),
  TIMESTAMP("setTimestamp", Types.TIMESTAMP),
  ARRAY("setArray", Types.ARRAY),
  OBJECT("setObject", Types.NULL),

  /** {@code setObject} with a target type. */
  TYPED_OBJECT("setObject", Types.NULL),

  /** A call that cannot be repeated, such as one with a stream. */
  UNSUPPORTED("", Types.NULL);

  /** The names of all standard methods that set a parameter. */
  public static final List<String> METHOD_NAMES =
      List.of(
          ("setNull setBoolean setByte setShort setInt setLong setFloat setDouble setBigDecimal"
                  + " setString setNString setBytes setDate setTime setTimestamp setArray setObject"
                  + " setAsciiStream setUnicodeStream setBinaryStream setCharacterStream"
                  + " setNCharacterStream setRef setBlob setClob setNClob setURL setRowId setSQLXML")
              .split(" "));

  private final String methodName;
  private final int sqlType;

  Setter(String methodName, int sqlType) {
    this.methodName = methodName;
    this.sqlType = sqlType;
  }

  /** Returns the setter of a method, given the binary names of its parameter types. */
  public static Setter forMethod(String name, List<String> parameterTypes) {
    for (Setter setter : values()) {
      if (setter.methodName.equals(name)) {
        if (parameterTypes.size() == 2) {
          return setter;
        }
        return switch (parameterTypes.size() == 3 ? parameterTypes.getLast() : "") {
          case "java.util.Calendar" -> setter;
          case "int" -> setter == OBJECT ? TYPED_OBJECT : UNSUPPORTED;
          default -> UNSUPPORTED;
        };
      }
    }
    return UNSUPPORTED;
  }

  int getSqlType() {
    return sqlType;
  }

  /** Repeats the application's call, so that the driver converts the value as it would have. */
  @SuppressWarnings("NullAway") // A primitive setter has a value.
  void bindParameter(PreparedStatement statement, int index, Parameter parameter)
      throws SQLException {
    Object value = parameter.value();
    Calendar calendar = createCalendar(parameter);
    switch (this) {
      case NULL -> statement.setNull(index, parameter.sqlType());
      case BOOLEAN -> statement.setBoolean(index, (Boolean) value);
      case BYTE -> statement.setByte(index, (Byte) value);
      case SHORT -> statement.setShort(index, (Short) value);
      case INT -> statement.setInt(index, (Integer) value);
      case LONG -> statement.setLong(index, (Long) value);
      case FLOAT -> statement.setFloat(index, (Float) value);
      case DOUBLE -> statement.setDouble(index, (Double) value);
      case DECIMAL -> statement.setBigDecimal(index, (BigDecimal) value);
      case STRING -> statement.setString(index, (String) value);
      case NATIONAL_STRING -> statement.setNString(index, (String) value);
      case BYTES -> statement.setBytes(index, (byte[]) value);
      case DATE -> {
        if (calendar == null) {
          statement.setDate(index, (Date) value);
        } else {
          statement.setDate(index, (Date) value, calendar);
        }
      }
      case TIME -> {
        if (calendar == null) {
          statement.setTime(index, (Time) value);
        } else {
          statement.setTime(index, (Time) value, calendar);
        }
      }
      case TIMESTAMP -> {
        if (calendar == null) {
          statement.setTimestamp(index, (Timestamp) value);
        } else {
          statement.setTimestamp(index, (Timestamp) value, calendar);
        }
      }
      case ARRAY -> statement.setArray(index, null); // An array is captured as a TypedText.
      case OBJECT -> statement.setObject(index, value);
      case TYPED_OBJECT -> statement.setObject(index, value, parameter.sqlType());
      case UNSUPPORTED ->
          throw new IllegalStateException("Parameter " + index + " is not captured");
    }
  }

  private static @Nullable Calendar createCalendar(Parameter parameter) {
    return parameter.timeZone() == null ? null : new GregorianCalendar(parameter.timeZone());
  }
}
