package io.inorder.intercept.jdbc.deferred;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.inorder.delivery.deferred.journal.DataDirectory;
import io.inorder.delivery.deferred.journal.Journal;
import io.inorder.delivery.deferred.journal.RecoveredCall;
import io.inorder.intercept.jdbc.dialect.Parameter;
import io.inorder.intercept.jdbc.dialect.PreparedRow;
import io.inorder.intercept.jdbc.dialect.Row;
import io.inorder.intercept.jdbc.dialect.Setter;
import io.inorder.intercept.jdbc.dialect.Shape;
import io.inorder.intercept.jdbc.dialect.TypedText;
import io.inorder.intercept.jdbc.sql.Insert;
import io.inorder.intercept.jdbc.sql.ParsedSql;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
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
import java.util.Date;
import java.util.List;
import java.util.SimpleTimeZone;
import java.util.TimeZone;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RowCodecTest {
  private static final TableAddress ADDRESS =
      new TableAddress(
          new Login("jdbc:postgresql://db/shop", "[db:5432]/shop", "app"),
          "public",
          "sales",
          "\"orders\"",
          "Europe/Paris");

  /** The rows of the fixture, so this list must not change. */
  @SuppressWarnings("JavaUtilDate")
  private static final List<Parameter> PARAMETERS =
      Stream.concat(
              Stream.of(
                  new Parameter(Setter.NULL, null, Types.OTHER, null),
                  new Parameter(Setter.LONG, Long.MIN_VALUE, Types.BIGINT, null),
                  new Parameter(Setter.TYPED_OBJECT, "{}", Types.OTHER, null),
                  new Parameter(
                      Setter.TIMESTAMP,
                      Timestamp.from(Instant.parse("1969-12-31T23:59:59.999999999Z")),
                      Types.TIMESTAMP,
                      TimeZone.getTimeZone("Asia/Kathmandu"))),
              Stream.<Serializable>of(
                      true,
                      (byte) -1,
                      (short) -2,
                      -3,
                      0.1f,
                      -0.0,
                      'é',
                      "żółć",
                      "half \ud83d",
                      new byte[] {0, -1},
                      BigInteger.TWO.pow(70),
                      new BigDecimal("-1.50E+3"),
                      new UUID(1, -2),
                      new java.sql.Date(1234),
                      new Time(5678),
                      new Date(9),
                      Instant.MAX,
                      LocalDateTime.MIN,
                      OffsetDateTime.parse("2024-02-29T12:34:56.123456789+05:45"),
                      LocalDate.MAX,
                      LocalTime.MAX,
                      OffsetTime.parse("01:02+03:00"),
                      ZonedDateTime.parse("2024-10-27T02:30+01:00[Europe/Paris]"),
                      new TypedText("jsonb", "[]"),
                      new TypedText("json", null),
                      new int[] {1},
                      new long[0],
                      new double[] {Double.NaN},
                      new String[] {null, "a"})
                  .map(value -> new Parameter(Setter.OBJECT, value, Types.NULL, null)))
          .toList();

  private static final Insert INSERT =
      ParsedSql.parse("insert into orders (\"Value\", note) values (?::text, 'it''s')").insert();
  private static final Shape SHAPE =
      RowLayout.createUnresolvedShape(INSERT.table(), INSERT.columns());
  private static final RowLayout LAYOUT = new RowLayout(null, null, SHAPE);

  @Test
  void restoresEverySetterCall() {
    BufferedRow[] rows = encodeRows(PARAMETERS);

    assertRows(List.of(rows), PARAMETERS);
    assertRows(decodeRows(rows[0].data()), PARAMETERS);
    assertRows(
        decodeRows(RowCodec.concatenateRows(List.of(rows[3], rows[1]))),
        List.of(PARAMETERS.get(3), PARAMETERS.get(1)));
  }

  @Test
  void readsAJournalOfVersionOne(@TempDir Path directory) throws Exception {
    Path fixture = Path.of(getClass().getResource("/sql-format-1").toURI());
    try (DataDirectory data = DataDirectory.open(directory);
        Stream<Path> files = Files.list(fixture)) {
      Path segment = files.findFirst().orElseThrow();
      Files.copy(
          segment,
          Files.createDirectories(data.getPipelineDirectory("orders"))
              .resolve(segment.getFileName()));
      try (Journal journal = Journal.open(data, "orders", false)) {
        RecoveredCall recovered = journal.getRecoveredCalls().getFirst();

        assertThat(TableAddress.decode(recovered.call().context())).isEqualTo(ADDRESS);
        assertRows(decodeRows(recovered.call().records().bytes()), PARAMETERS);
        assertThat(recovered.transactionIds()).startsWith("7:42", null, "7:42", null);
      }
    }
  }

  @Test
  void rejectsANewerVersion() {
    assertThatThrownBy(() -> decodeRows(new byte[] {2})).hasMessageContaining("format 2");
  }

  @Test
  void rejectsATimeZoneThatItsIdDoesNotDescribe() {
    var parameter =
        new Parameter(Setter.TIME, new Time(0), Types.TIME, new SimpleTimeZone(1000, "UTC"));

    assertThatThrownBy(() -> encodeRows(List.of(parameter)))
        .isInstanceOf(IllegalArgumentException.class);
  }

  private static BufferedRow[] encodeRows(List<Parameter> parameters) {
    return RowCodec.encodeRows(
        parameters.stream()
            .map(parameter ->
                new PreparedRow(
                    SHAPE, new Row(INSERT.rows().getFirst(), new Parameter[] {parameter}), null))
            .toList(),
        _ -> LAYOUT);
  }

  private static List<BufferedRow> decodeRows(byte[] data) {
    return RowCodec.decodeRows(
        data,
        columns ->
            new RowLayout(null, null, RowLayout.createUnresolvedShape(INSERT.table(), columns)));
  }

  private static void assertRows(List<BufferedRow> rows, List<Parameter> expected) {
    assertThat(rows).hasSameSizeAs(expected);
    for (int i = 0; i < rows.size(); i++) {
      PreparedRow row = rows.get(i).decodeRow();
      assertThat(row.shape()).isEqualTo(SHAPE);
      assertThat(row.row().template()).isEqualTo(INSERT.rows().getFirst());
      assertThat(listFields(row.row().parameters()[0])).isEqualTo(listFields(expected.get(i)));
    }
  }

  private static Object[] listFields(Parameter parameter) {
    Object value = parameter.value();
    return new Object[] {
      parameter.setter(),
      value,
      value == null ? null : value.getClass(),
      parameter.sqlType(),
      parameter.timeZone()
    };
  }
}
