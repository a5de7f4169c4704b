package io.inorder.record;

import static io.inorder.record.TimestampExtractor.UNREADABLE;
import static java.time.ZoneOffset.UTC;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.CharBuffer;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Date;
import java.util.GregorianCalendar;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class TimestampExtractorTest {
  private static final Instant SECOND = Instant.parse("2024-03-01T12:00:00Z");
  private static final Instant MILLI = SECOND.plusMillis(123);
  private static final Instant NANO = SECOND.plusNanos(123_456_789);
  private static final ZoneId PARIS = ZoneId.of("Europe/Paris");

  record ObjectTimestamp(Object time) {}

  record LongTimestamp(long time) {}

  record IntTimestamp(int time) {}

  record DoubleTimestamp(double time) {}

  record ProtobufTimestamp(long getSeconds, int getNanos) {}

  record Case(Object value, Instant expected) {}

  static Stream<Case> createTypeCases() {
    return Stream.of(
        new Case(1_709_294_400, SECOND),
        new Case(1_709_294_400_123L, MILLI),
        new Case(1_709_294_400_123_000L, MILLI),
        new Case(1_709_294_400_123_456_789L, NANO),
        new Case(1_709_294_400.5, SECOND.plusMillis(500)),
        new Case(new BigDecimal("1709294400.123456789"), NANO),
        new Case(BigInteger.valueOf(1_709_294_400_123L), MILLI),
        new Case(new AtomicLong(1_709_294_400_123L), MILLI),
        new Case(OptionalLong.of(1_709_294_400_123L), MILLI),
        new Case(Optional.of(NANO), NANO),
        new Case(" 1709294400123 ", MILLI),
        new Case("1.709294400123E12", MILLI),
        new Case(NANO, NANO),
        new Case(NANO.atZone(PARIS), NANO),
        new Case(NANO.atOffset(ZoneOffset.ofHours(-7)), NANO),
        new Case(LocalDateTime.ofInstant(NANO, ZoneId.systemDefault()), NANO),
        new Case(
            SECOND.atZone(UTC).toLocalDate(),
            SECOND.atZone(UTC).toLocalDate().atStartOfDay(ZoneId.systemDefault()).toInstant()),
        new Case(Date.from(MILLI), MILLI),
        new Case(new java.sql.Date(MILLI.toEpochMilli()), MILLI),
        new Case(Timestamp.from(NANO), NANO),
        new Case(Timestamp.from(Instant.EPOCH.minusNanos(1)), Instant.EPOCH.minusNanos(1)),
        new Case(GregorianCalendar.from(MILLI.atZone(PARIS)), MILLI),
        new Case(new ProtobufTimestamp(1_709_294_400, 123_456_789), NANO),
        new Case(CharBuffer.wrap("2024-03-01T12:00:00.123Z"), MILLI));
  }

  @ParameterizedTest
  @MethodSource("createTypeCases")
  void readsEveryType(Case testCase) {
    assertThat(createExtractor().read(new ObjectTimestamp(testCase.value)))
        .isEqualTo(toNanos(testCase.expected));
  }

  @Test
  void readsPrimitives() {
    assertThat(createExtractor().read(new LongTimestamp(MILLI.toEpochMilli())))
        .isEqualTo(toNanos(MILLI));
    assertThat(createExtractor().read(new IntTimestamp(1_709_294_400))).isEqualTo(toNanos(SECOND));
    assertThat(createExtractor().read(new DoubleTimestamp(1_709_294_400.123)))
        .isCloseTo(toNanos(MILLI), within(500L));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          2024-03-01T12:00:00.123456789123Z        | 2024-03-01T12:00:00.123456789Z
          2024-03-01t12:00z                        | 2024-03-01T12:00:00Z
          2024-03-01 13:00:00,5 +0100              | 2024-03-01T12:00:00.5Z
          2024-03-01 06:30:00-05:30                | 2024-03-01T12:00:00Z
          2024-03-01 14:00:00+02                   | 2024-03-01T12:00:00Z
          2024-03-01 12:00:00 UTC                  | 2024-03-01T12:00:00Z
          2024-03-01T12:00:00Z[UTC]                | 2024-03-01T12:00:00Z
          2024/3/1 9:00                            | 2024-03-01T08:00:00Z
          2024-07-01                               | 2024-06-30T22:00:00Z
          """)
  void readsIsoTextAndVariants(String text, Instant expected) {
    assertThat(TimestampParser.ofIso(local -> local.atZone(PARIS).toEpochSecond()).parse(text))
        .isEqualTo(toNanos(expected));
  }

  @Test
  void agreesWithTheJdkOnRandomTimes() {
    TimestampParser iso = TimestampParser.ofIso(local -> local.atZone(PARIS).toEpochSecond());
    List<String> zones = ZoneId.getAvailableZoneIds().stream().sorted().toList();
    Random random = new Random(1);
    for (int i = 0; i < 5_000; i++) {
      ZonedDateTime time =
          Instant.ofEpochSecond(
                  random.nextLong(-2_000_000_000L, 4_000_000_000L), random.nextInt(1_000_000_000))
              .atZone(ZoneId.of(zones.get(random.nextInt(zones.size()))));
      for (Object form : List.of(time, time.toOffsetDateTime(), time.toInstant())) {
        assertThat(iso.parse(form.toString())).as("%s", form).isEqualTo(toNanos(time.toInstant()));
      }
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          dd/MMM/yyyy:HH:mm:ss Z   | 01/MAR/2024:13:00:00 +0100
          MM/dd/yyyy hh:mm a z     | 03/01/2024 12:00 pm UTC
          yyyyMMddHHmmssX          | 20240301120000Z
          """)
  void readsAPattern(String pattern, String text) {
    assertThat(createExtractor("timestamp-format = " + pattern).read(new ObjectTimestamp(text)))
        .isEqualTo(toNanos(SECOND));
  }

  @Test
  void rejectsTwelveHourPatternWithoutAmPm() {
    assertThat(
            TimestampParser.ofPattern(
                    "yyyy-MM-dd hh:mm", local -> local.atZone(UTC).toEpochSecond())
                .parse("2024-03-01 03:15"))
        .isEqualTo(UNREADABLE);
    assertThat(
            TimestampParser.ofPattern("yyyy-MM-dd hh", local -> local.atZone(UTC).toEpochSecond())
                .parse("2024-03-01 03"))
        .isEqualTo(UNREADABLE);
  }

  static Stream<Object> createUnreadableValues() {
    return Stream.of(
        "",
        "soon",
        "01/02/2024",
        "2024-02-30",
        "2024-03-01T25:00",
        "2024-03-01T12:00Z junk",
        "2024-03-01 03:15 PM",
        "1e999999999",
        Double.NaN,
        Double.POSITIVE_INFINITY,
        new BigDecimal("1e999999999"),
        true,
        LocalTime.NOON,
        YearMonth.of(2024, 3),
        Optional.empty(),
        OptionalLong.empty(),
        new Object());
  }

  @ParameterizedTest
  @MethodSource("createUnreadableValues")
  void returnsUnreadableForInvalidValues(Object value) {
    assertThat(createExtractor().read(new ObjectTimestamp(value))).isEqualTo(UNREADABLE);
  }

  @Test
  void extremesSaturateAndStayReadable() {
    assertThat(Stream.of(Instant.MAX, Long.MAX_VALUE, 1e300, BigInteger.TEN.pow(40), "9999-12-31"))
        .allSatisfy(value ->
            assertThat(createExtractor().read(new ObjectTimestamp(value)))
                .isEqualTo(Long.MAX_VALUE));
    assertThat(Stream.of(Instant.MIN, Long.MIN_VALUE, -1e300, "0001-01-01"))
        .allSatisfy(value ->
            assertThat(createExtractor().read(new ObjectTimestamp(value)))
                .isEqualTo(-Long.MAX_VALUE));
  }

  @Test
  void ignoresOutliersWhenDetectingUnit() {
    TimestampExtractor extractor = createExtractor();
    extractor.read(new LongTimestamp(0));
    extractor.read(new LongTimestamp(Long.MAX_VALUE));

    assertThat(extractor.read(new LongTimestamp(MILLI.toEpochMilli()))).isEqualTo(toNanos(MILLI));
    assertThat(extractor.read(new LongTimestamp(5))).isEqualTo(5_000_000);
    assertThat(extractor.read(new LongTimestamp(MILLI.toEpochMilli()))).isEqualTo(toNanos(MILLI));
  }

  @ParameterizedTest
  @CsvSource({"ms, 1709294400", "s, 1709294400123", "ms, 1709294400123456789", "ns, 5", "auto, 5"})
  void numbersKeepTheirOrderUnderAnyUnit(String unit, long number) {
    TimestampExtractor extractor = createExtractor("timestamp-unit = " + unit);

    assertThat(extractor.read(new LongTimestamp(number)))
        .isLessThan(extractor.read(new LongTimestamp(number + 1)));
  }

  @Test
  void explainsWithoutShowingContents() {
    assertThat(createExtractor().explainUnreadable(new ObjectTimestamp("secret")))
        .contains("pipeline.p.timestamp-format")
        .doesNotContain("secret");
    assertThat(createExtractor().explainUnreadable(new ObjectTimestamp(true)))
        .contains("java.lang.Boolean is not a timestamp type");
    assertThat(createExtractor().explainUnreadable(new ObjectTimestamp(null)))
        .contains("'time'", "null");
  }

  @Test
  void readsFirstTimestampedArgumentOrBatch() {
    LongTimestamp a = new LongTimestamp(1);
    LongTimestamp b = new LongTimestamp(2);

    assertThat(readEnqueuedRecords("table", null, a, b)).containsExactly(a);
    assertThat(readEnqueuedRecords("table", List.of(a, "other", b))).containsExactly(a, b);
    assertThat(readEnqueuedRecords(7, new LongTimestamp[] {a, null, b})).containsExactly(a, b);
    assertThat(readEnqueuedRecords("table", 7)).isEmpty();
    assertThat(readEnqueuedRecords(new ArrayDeque<>(List.of(a)), b))
        .as("a queue argument before the record argument")
        .containsExactly(b);
  }

  private static List<Object> readEnqueuedRecords(Object... args) {
    List<Object> found = new ArrayList<>();
    boolean any = createExtractor().readFirst(args, (record, time) -> found.add(record));
    assertThat(any).isEqualTo(!found.isEmpty());
    return found;
  }

  private static TimestampExtractor createExtractor(String... settings) {
    return new TimestampExtractor(TestConfigs.createConfig("time", settings));
  }

  private static long toNanos(Instant instant) {
    return instant.getEpochSecond() * 1_000_000_000 + instant.getNano();
  }
}
