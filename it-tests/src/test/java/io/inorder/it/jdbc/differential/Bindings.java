package io.inorder.it.jdbc.differential;

import static io.inorder.it.jdbc.differential.ValueColumn.BIGINT;
import static io.inorder.it.jdbc.differential.ValueColumn.BOOLEAN;
import static io.inorder.it.jdbc.differential.ValueColumn.BYTES;
import static io.inorder.it.jdbc.differential.ValueColumn.CHAR;
import static io.inorder.it.jdbc.differential.ValueColumn.DATE;
import static io.inorder.it.jdbc.differential.ValueColumn.DECIMAL;
import static io.inorder.it.jdbc.differential.ValueColumn.DOUBLE;
import static io.inorder.it.jdbc.differential.ValueColumn.ENUM;
import static io.inorder.it.jdbc.differential.ValueColumn.INTEGER;
import static io.inorder.it.jdbc.differential.ValueColumn.INTEGERS;
import static io.inorder.it.jdbc.differential.ValueColumn.JSON;
import static io.inorder.it.jdbc.differential.ValueColumn.JSONB;
import static io.inorder.it.jdbc.differential.ValueColumn.NUMERIC;
import static io.inorder.it.jdbc.differential.ValueColumn.REAL;
import static io.inorder.it.jdbc.differential.ValueColumn.SECONDS;
import static io.inorder.it.jdbc.differential.ValueColumn.SMALLINT;
import static io.inorder.it.jdbc.differential.ValueColumn.TEXT;
import static io.inorder.it.jdbc.differential.ValueColumn.TEXTS;
import static io.inorder.it.jdbc.differential.ValueColumn.TIME;
import static io.inorder.it.jdbc.differential.ValueColumn.TIMESTAMP;
import static io.inorder.it.jdbc.differential.ValueColumn.UNSIGNED;
import static io.inorder.it.jdbc.differential.ValueColumn.UUID;
import static io.inorder.it.jdbc.differential.ValueColumn.VARCHAR;
import static io.inorder.it.jdbc.differential.ValueColumn.ZONED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Arrays.asList;

import io.inorder.it.support.Database;
import java.io.ByteArrayInputStream;
import java.io.StringReader;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Date;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Time;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.List;
import java.util.TimeZone;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.postgresql.util.PGobject;

/** The setters and values that are tested on one database. */
final class Bindings {
  private static final List<String> TEXT_VALUES =
      List.of(
          "",
          "it's \"quoted\" `too`",
          "tab\tnewline\nreturn\r",
          "back\\slash \\N \\. \\",
          "'); drop table items; -- ?",
          "żółć 漢字 😀",
          " padded  ",
          "NULL");

  private static final List<String> JSON_VALUES =
      List.of(
          "{\"b\": [1, 2.50, null], \"a\": \"it's \\\"x\\\"\\t\\\\ é\"}", "[]", "\"text\"", "1");

  /** Includes both changes of daylight saving time in St. John's, and nanoseconds that round. */
  private static final List<OffsetDateTime> TIMES =
      parseAll(
          OffsetDateTime::parse,
          "2024-02-29T12:34:56.123456789+05:45",
          "2023-12-31T23:59:59.999999500-03:30",
          "2024-06-01T00:00:00.000000499Z",
          "2024-06-01T00:00:00.500000500-11:00",
          "2024-03-10T05:29:59.999999900Z",
          "2024-03-10T02:30:00Z",
          "2024-11-03T03:45:00Z",
          "2024-11-03T04:45:00Z",
          "1999-12-31T23:59:58.500Z");

  private static final List<OffsetDateTime> EDGE_TIMES =
      parseAll(
          OffsetDateTime::parse,
          "1969-12-31T23:59:59.999999999Z",
          "1901-06-01T12:00:00+00:19:32",
          "1500-03-01T00:00:00Z",
          "2040-07-01T00:00:00+18:00",
          "+10000-01-01T00:00:00Z");

  private final Database database;
  private final List<Binding<?>> bindings = new ArrayList<>();

  private Bindings(Database database) {
    this.database = database;
  }

  static List<Binding<?>> createBindings(Database database) {
    Bindings builder = new Bindings(database);
    builder.addNumbers();
    builder.addTextAndBytes();
    builder.addTimes();
    builder.addStructuredTypes();
    builder.addNulls();
    return List.copyOf(builder.bindings);
  }

  private void addNumbers() {
    add(BOOLEAN, "setBoolean", PreparedStatement::setBoolean, List.of(true, false), List.of());
    add(
        SMALLINT,
        "setByte",
        PreparedStatement::setByte,
        List.of((byte) -128, (byte) 127),
        List.of());
    add(
        SMALLINT,
        "setShort",
        PreparedStatement::setShort,
        List.of(Short.MIN_VALUE, Short.MAX_VALUE),
        List.of());
    add(SMALLINT, "setInt", PreparedStatement::setInt, List.of(-32_768, 32_767), List.of(32_768));
    add(
        INTEGER,
        "setInt",
        PreparedStatement::setInt,
        List.of(0, Integer.MIN_VALUE, Integer.MAX_VALUE),
        List.of());
    add(INTEGER, "setLong", PreparedStatement::setLong, List.of(-1L, 1L << 30), List.of(1L << 31));
    add(
        UNSIGNED,
        "setLong",
        PreparedStatement::setLong,
        List.of(0L, (1L << 32) - 1),
        List.of(-1L, 1L << 32));
    add(
        BIGINT,
        "setLong",
        PreparedStatement::setLong,
        List.of(Long.MIN_VALUE, Long.MAX_VALUE),
        List.of());
    addObjects(
        BIGINT, Types.BIGINT, asList(1, 2L, null), List.of(BigInteger.TWO.pow(63), 2.5, "12"));
    addDecimals(BIGINT, List.of("42", "-4E+3"), List.of("2.5", "1E+19"));
    add(
        REAL,
        "setFloat",
        PreparedStatement::setFloat,
        List.of(0.1f, -0f, 16_777_216f, 1.1e-10f),
        List.of(Float.NaN, Float.MAX_VALUE, Float.MIN_VALUE));
    add(
        REAL,
        "setDouble",
        PreparedStatement::setDouble,
        List.of(0.1, 1.0 / 3),
        List.of(1e300, 1e-300));
    add(
        DOUBLE,
        "setDouble",
        PreparedStatement::setDouble,
        List.of(0.1, -0.0, Math.PI, Double.MAX_VALUE, Double.MIN_VALUE),
        List.of(Double.NaN, Double.NEGATIVE_INFINITY));
    add(DOUBLE, "setFloat", PreparedStatement::setFloat, List.of(0.1f, 1.0f / 3), List.of());
    addDecimals(
        DECIMAL,
        List.of("0", "0.0001", "-9999999999.9999", "1E+4", "10000.10"),
        List.of("0.00005", "-0.00004", "9999999999.99995", "1E+10"));
    add(
        DECIMAL,
        "setDouble",
        PreparedStatement::setDouble,
        List.of(0.1, -1234.5678),
        List.of(1.0 / 3));
    add(
        DECIMAL,
        "setLong",
        PreparedStatement::setLong,
        List.of(0L, -9_999_999_999L),
        List.of(Long.MIN_VALUE));
    addDecimals(
        NUMERIC,
        List.of("0.000", "1.50", "-1E-20", "1E+20", "123456789012345678901234567890.000000001"),
        List.of("0E+5", "1E-40", "1E+40"));
    addObjects(NUMERIC, Types.NUMERIC, asList(new BigDecimal("1.2300"), null), List.of(7L, 0.1f));
  }

  private void addTextAndBytes() {
    List<String> edges =
        List.of("x".repeat(41), "y".repeat(40) + "  ", "😀".repeat(40), "nul\0", "half \ud83d");
    add(VARCHAR, "setString", PreparedStatement::setString, TEXT_VALUES, edges);
    addObjects(VARCHAR, Types.VARCHAR, TEXT_VALUES, List.of('c', 12, true, new BigDecimal("1E+3")));
    add(
        CHAR,
        "setString",
        PreparedStatement::setString,
        List.of("", "a b ", "abcdef"),
        List.of("abcdef ", "abcdefg"));
    add(
        TEXT,
        "setString",
        PreparedStatement::setString,
        TEXT_VALUES,
        List.of("é".repeat(20_000), "é".repeat(40_000)));
    add(
        TEXT,
        "setCharacterStream",
        (statement, index, text) ->
            statement.setCharacterStream(index, new StringReader(text), text.length()),
        TEXT_VALUES,
        List.of());
    if (database != Database.POSTGRES) {
      add(VARCHAR, "setNString", PreparedStatement::setNString, TEXT_VALUES, List.of());
    }
    addParsedText(ENUM, List.of("new", "paid"), List.of("NEW", ""));

    byte[] allBytes = new byte[256];
    IntStream.range(0, allBytes.length).forEach(i -> allBytes[i] = (byte) i);
    List<byte[]> bytes = List.of(new byte[0], allBytes, "\\x00'".getBytes(UTF_8));
    add(BYTES, "setBytes", PreparedStatement::setBytes, bytes, asList(null, new byte[301]));
    addObjects(BYTES, Types.VARBINARY, bytes, List.of());
    add(
        BYTES,
        "setBinaryStream",
        (statement, index, value) ->
            statement.setBinaryStream(index, new ByteArrayInputStream(value), value.length),
        bytes,
        List.of());
  }

  private void addTimes() {
    Function<OffsetDateTime, Timestamp> toTimestamp = time -> Timestamp.from(time.toInstant());
    for (ValueColumn column : List.of(SECONDS, TIMESTAMP, ZONED)) {
      addTimes(column, "setTimestamp", PreparedStatement::setTimestamp, toTimestamp);
      addTimes(
          column,
          "setObject(LocalDateTime)",
          PreparedStatement::setObject,
          OffsetDateTime::toLocalDateTime);
    }
    for (ValueColumn column : List.of(TIMESTAMP, ZONED)) {
      addTimes(
          column,
          "setTimestamp(Calendar)",
          (statement, index, time) -> statement.setTimestamp(index, time, createCalendar()),
          toTimestamp);
      addTimes(column, "setObject(OffsetDateTime)", PreparedStatement::setObject, time -> time);
      addParsedText(
          column,
          List.of("2024-02-29 12:34:56.123456", "2024-03-10 02:30:00", "2024-01-01"),
          List.of("2024-01-01T00:00:00.9999999+05:30", "2023-02-29 00:00:00"));
    }
    addObjects(
        TIMESTAMP,
        Types.TIMESTAMP,
        TIMES.stream().map(toTimestamp).toList(),
        List.of(
            LocalDateTime.MAX,
            LocalDate.EPOCH,
            Instant.EPOCH,
            OffsetDateTime.of(2024, 1, 1, 0, 0, 0, 0, ZoneOffset.UTC).toZonedDateTime()));
    if (database != Database.POSTGRES) {
      addTimes(
          ZONED, "setObject(Instant)", PreparedStatement::setObject, OffsetDateTime::toInstant);
    }

    Function<OffsetDateTime, Date> toDate = time -> new Date(time.toInstant().toEpochMilli());
    addTimes(DATE, "setDate", PreparedStatement::setDate, toDate);
    addTimes(
        DATE,
        "setDate(Calendar)",
        (statement, index, date) -> statement.setDate(index, date, createCalendar()),
        toDate);
    addTimes(
        DATE, "setObject(LocalDate)", PreparedStatement::setObject, OffsetDateTime::toLocalDate);

    Function<OffsetDateTime, Time> toTime = time -> new Time(time.toInstant().toEpochMilli());
    addTimes(TIME, "setTime", PreparedStatement::setTime, toTime);
    addTimes(
        TIME,
        "setTime(Calendar)",
        (statement, index, time) -> statement.setTime(index, time, createCalendar()),
        toTime);
    addObjects(
        TIME,
        Types.TIME,
        List.of(LocalTime.MIDNIGHT, LocalTime.of(1, 2, 3, 456_789_500)),
        List.of(LocalTime.MAX));
  }

  private void addStructuredTypes() {
    List<String> uuids =
        List.of("00000000-0000-0000-0000-000000000000", "F81D4FAE-7DEC-11d0-a765-00a0c91e6bf6");
    addParsedText(UUID, uuids, List.of("not a UUID"));
    List<String> jsonEdges =
        List.of("{", "\"\\u0000\"", "1e400", "{\"a\": 1, \"a\": 2}", "\"\\/\"");
    addParsedText(JSON, JSON_VALUES, jsonEdges);
    addParsedText(JSONB, JSON_VALUES, jsonEdges);
    if (database == Database.POSTGRES || database == Database.H2) {
      addObjects(
          UUID, Types.OTHER, uuids.stream().map(java.util.UUID::fromString).toList(), List.of());
    }
    if (database == Database.POSTGRES) {
      add(JSONB, "setObject(PGobject)", JsonObjects::setJsonObject, JSON_VALUES, asList(null, "{"));
      add(
          INTEGERS,
          "setObject(int[])",
          PreparedStatement::setObject,
          List.of(new int[0], new int[] {1, -2}),
          List.of());
    }
    addArrays(INTEGERS, "integer", List.of(new Integer[0], new Integer[] {1, null, -2}));
    addArrays(
        TEXTS,
        database == Database.H2 ? "varchar" : "text",
        List.of(TEXT_VALUES.toArray(new String[0]), new String[] {null, "{a,b}"}));
  }

  private void addNulls() {
    add(
        INTEGER,
        "setNull",
        PreparedStatement::setNull,
        List.of(Types.INTEGER, Types.NULL),
        List.of(Types.VARCHAR, Types.BOOLEAN));
    add(
        VARCHAR,
        "setNull",
        PreparedStatement::setNull,
        List.of(Types.VARCHAR),
        List.of(Types.INTEGER, Types.BINARY));
    add(
        ZONED,
        "setNull",
        PreparedStatement::setNull,
        List.of(Types.TIMESTAMP),
        List.of(Types.VARCHAR, Types.TIME));
    add(UUID, "setNull", PreparedStatement::setNull, List.of(Types.OTHER), List.of(Types.VARCHAR));
  }

  private <T> void add(
      ValueColumn column,
      String setterName,
      Binding.Setter<T> setter,
      List<T> values,
      List<T> edgeValues) {
    if (column.getType(database) != null) {
      bindings.add(new Binding<>(column, setterName, "?", setter, values, edgeValues));
    }
  }

  private void addObjects(ValueColumn column, int sqlType, List<?> values, List<?> edgeValues) {
    List<Object> objects = new ArrayList<>(values);
    List<Object> edges = new ArrayList<>(edgeValues);
    add(column, "setObject", PreparedStatement::setObject, objects, edges);
    add(
        column,
        "setObject(type)",
        (statement, index, value) -> statement.setObject(index, value, sqlType),
        objects,
        edges);
  }

  private void addDecimals(ValueColumn column, List<String> values, List<String> edgeValues) {
    add(
        column,
        "setBigDecimal",
        (statement, index, text) -> statement.setBigDecimal(index, new BigDecimal(text)),
        values,
        edgeValues);
  }

  /** PostgreSQL parses a text parameter only if it has a cast or no type. */
  private void addParsedText(ValueColumn column, List<String> values, List<String> edgeValues) {
    Binding<String> binding =
        new Binding<>(column, "setString", "?", PreparedStatement::setString, values, edgeValues);
    if (database == Database.POSTGRES) {
      bindings.add(binding.withPlaceholder("?::" + column.getType(database)));
      add(
          column,
          "setObject(OTHER)",
          (statement, index, text) -> statement.setObject(index, text, Types.OTHER),
          values,
          edgeValues);
    } else if (column.getType(database) != null) {
      bindings.add(binding);
    }
  }

  private <T> void addTimes(
      ValueColumn column,
      String setterName,
      Binding.Setter<T> setter,
      Function<OffsetDateTime, T> converter) {
    add(
        column,
        setterName,
        setter,
        TIMES.stream().map(converter).toList(),
        EDGE_TIMES.stream().map(converter).toList());
  }

  private void addArrays(ValueColumn column, String elementType, List<Object[]> values) {
    add(
        column,
        "setArray",
        (statement, index, elements) ->
            statement.setArray(
                index, statement.getConnection().createArrayOf(elementType, elements)),
        values,
        List.of());
    add(column, "setObject(Object[])", PreparedStatement::setObject, values, List.of());
  }

  private static Calendar createCalendar() {
    return new GregorianCalendar(TimeZone.getTimeZone("Asia/Kathmandu"));
  }

  private static <T> List<T> parseAll(Function<String, T> parser, String... texts) {
    return List.of(texts).stream().map(parser).toList();
  }

  /** A class of its own, since only the JVMs that test PostgreSQL have its driver. */
  private static final class JsonObjects {
    static void setJsonObject(PreparedStatement statement, int index, String json)
        throws SQLException {
      PGobject object = new PGobject();
      object.setType("jsonb");
      object.setValue(json);
      statement.setObject(index, object);
    }
  }
}
