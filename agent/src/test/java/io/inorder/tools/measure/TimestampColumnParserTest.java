package io.inorder.tools.measure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.Month;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.FormatStyle;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TimestampColumnParserTest {
  private final List<String> notes = new ArrayList<>();
  private Locale locale;
  private ZoneId zone;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2025-01-29T13:04:05.25Z",
        "2025-01-29 13:04:05,250",
        "2025-01-29 18:34:05.25+0530",
        "2025-01-29 13:04:05.25 UTC",
        "2025/01/29 13:04:05.25",
        "2025.01.29 13:04:05.25",
        "2025-01-29 1:04:05.25 PM",
        "29/01/2025 13:04:05.25",
        "1/29/2025, 1:04:05.25\u202fpm",
        "29.01.2025 13:04:05,25",
        "29 January 2025 13:04:05.25",
        "29-JAN-2025 13:04:05.25",
        "29/Jan/2025:14:04:05.25 +0100",
        "Wed, 29 Jan 2025 13:04:05.25 GMT",
        "Jan 29, 2025 1:04:05.25 PM",
        "Wed Jan 29 13:04:05.25 UTC 2025",
        "Wed Jan 29 14:04:05.25 +0100 2025",
        "Wed Jan 29 2025 14:04:05.25 GMT+0100 (Central European Standard Time)",
        "2025-01-29 14:04:05.25 +0100 CET m=+0.000012",
        "2025-01-29 14:04:05.25 CET",
        "2025-01-29 15:04:05.25 CEST",
        "2025-01-29 08:04:05.25 EST",
        "2025-01-29 14:04:05.25 Europe/Berlin",
        "2025-01-29-13.04.05.250000",
        "29-JAN-25 01.04.05.250000000 PM",
        "29-JAN-25 08.04.05.250000 AM -05:00",
        "29-JAN-25 08.04.05.250000 AM AMERICA/NEW_YORK",
        "Jan 29 2025  1:04:05:250PM",
        "January 29th, 2025 at 1:04:05.25 PM",
        "20250129130405250",
        "20250129T140405.25+0100",
        "1/29/25 1:04:05.25 PM",
        "29.01.25 13:04:05,25",
        "29.1.2025 13.04.05,25",
        "2025-01-29 오후 1:04:05.25",
        "2025. 01. 29. 13:04:05,25",
        "2025年1月29日 下午1:04:05.25",
        "29/1/2025 1:04:05.25 p. m.",
        "13:04:05.25 29-01-2025",
        "29 janv. 2025, 13:04:05,25",
        "29 de enero de 2025, 13:04:05.25",
        "CreateTime:1738155845250",
        "/Date(1738155845250+0100)/",
        "1738155845.25",
        "1738155845,25",
        "1738155845250",
        "1738155845250.0",
        "1738155845250000",
        "1738155845250000000",
        "1.73815584525E12",
        "1,738,155,845,250",
        "1.738.155.845,25",
        "1\u00a0738\u00a0155\u00a0845\u00a0250"
      })
  void everyFormatGivesTheSameTimestamp(String cell) {
    assertThat(parseCells(null, null, cell, cell))
        .hasSize(2)
        .containsOnly("2025-01-29T13:04:05.250Z");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "en-US", "en-GB", "en-CA", "en-IN", "de", "fr", "fr-CA", "es", "es-MX", "it", "pt", "nl",
        "sv", "da", "nb", "fi", "pl", "cs", "hr", "hu", "bg", "ru", "uk", "el", "tr", "ar-EG", "hi",
        "id", "vi", "ja", "ko", "zh", "zh-CN"
      })
  void parsesTheShortAndMediumFormatsOfALocale(String tag) {
    locale = Locale.forLanguageTag(tag);
    for (FormatStyle dateStyle : List.of(FormatStyle.SHORT, FormatStyle.MEDIUM)) {
      DateTimeFormatter formatter =
          DateTimeFormatter.ofLocalizedDateTime(dateStyle, FormatStyle.MEDIUM).localizedBy(locale);
      for (Month month : Month.values()) {
        LocalDateTime time = LocalDateTime.of(2025, month, 3, 2 * (month.getValue() - 1), 4, 5);
        assertThat(parseCells(null, null, formatter.format(time)))
            .as(formatter.format(time))
            .containsExactly(time + "Z");
      }
    }
  }

  @Test
  void aMonthNameWithTwoMeaningsRequiresTheLocale() {
    assertThatThrownBy(() -> parseCells(null, null, "3 listopada 2025"))
        .hasMessageContainingAll("listopada", "--locale");
    locale = Locale.of("hr");
    assertThat(parseCells(null, null, "3 listopada 2025")).containsExactly("2025-10-03T00:00:00Z");
  }

  @Test
  void aTwoDigitYearAtEitherEndRequiresTheLocale() {
    assertThatThrownBy(() -> parseCells(null, null, "25/01/29", "25/01/30"))
        .hasMessageContainingAll("day first or year first", "--locale");
    locale = Locale.JAPAN;
    assertThat(parseCells(null, null, "25/01/29")).containsExactly("2025-01-29T00:00:00Z");
  }

  @Test
  void abbreviationsDistinguishTheTwoPassesOfTheRepeatedHour() {
    assertThat(parseCells(null, null, "2025-10-26 02:59:00 CEST", "2025-10-26 02:00:00 CET"))
        .containsExactly("2025-10-26T00:59:00Z", "2025-10-26T01:00:00Z");
    assertThat(parseCells(null, null, "2025-11-02 01:59:00 CDT", "2025-11-02 01:00:00 CST"))
        .containsExactly("2025-11-02T06:59:00Z", "2025-11-02T07:00:00Z");
  }

  @Test
  void anAmbiguousAbbreviationBesideOtherZonesRequiresTheZone() {
    String[] cells = {"2025-01-29 18:30 IST", "2025-01-29 13:00Z"};
    assertThatThrownBy(() -> parseCells(null, null, cells))
        .hasMessageContainingAll("IST", "+05:30", "--zone");
    zone = ZoneId.of("Asia/Kolkata");
    assertThat(parseCells(null, null, cells)).containsOnly("2025-01-29T13:00:00Z");
  }

  @Test
  void localTimesInTheRepeatedHourRequireTheZone() {
    String[] cells = {
      "2025-11-02 01:59:58", "2025-11-02 01:00:01", "2025-11-02 01:59:59", "2025-11-02 01:00:02"
    };
    assertThatThrownBy(() -> parseCells(null, null, cells))
        .hasMessageContainingAll("daylight saving", "--zone");
    zone = ZoneId.of("America/New_York");
    assertThat(parseCells(null, null, cells))
        .containsExactly(
            "2025-11-02T05:59:58Z",
            "2025-11-02T06:00:01Z",
            "2025-11-02T05:59:59Z",
            "2025-11-02T06:00:02Z");
  }

  @Test
  void aRegressionOfMostOfAnHourOnAnotherDayIsDisorder() {
    assertThat(parseCells(null, null, "2025-11-12 01:59:58", "2025-11-12 01:00:01"))
        .containsExactly("2025-11-12T01:59:58Z", "2025-11-12T01:00:01Z");
  }

  @Test
  void twelveOClockIsNoonOrMidnight() {
    assertThat(parseCells(null, null, "1/29/2025 12:01 AM", "1/29/2025 12:01 PM"))
        .containsExactly("2025-01-29T00:01:00Z", "2025-01-29T12:01:00Z");
  }

  @Test
  void laterRowDeterminesTheFieldOrder() {
    assertThat(parseCells(null, null, "01/01/2025", "01/02/2025", "01/13/2025", "01/03/2025"))
        .extracting(time -> time.substring(5, 10))
        .containsExactly("01-01", "01-02", "01-13", "01-03");
    assertThat(parseCells(null, null, "01/02/2025", "13/02/2025", "01/03/2025"))
        .extracting(time -> time.substring(5, 10))
        .containsExactly("02-01", "02-13", "03-01");
  }

  @Test
  void fieldOrderIsIrrelevantWithinOneDay() {
    assertThat(parseCells(null, null, "01/02/2025 10:00", "01/02/2025 09:00")).hasSize(2);
    assertThat(notes).singleElement().asString().contains("day first");
  }

  @Test
  void ambiguousFieldOrderAcrossDaysRequiresFormat() {
    assertThatThrownBy(() -> parseCells(null, null, "02/02/2025", "01/03/2025"))
        .hasMessageContainingAll("'01/03/2025'", "day or the month", "--format");
    assertThat(parseCells(null, "MM/dd/yyyy", "01/03/2025"))
        .containsExactly("2025-01-03T00:00:00Z");
  }

  @Test
  void bothOrdersInOneColumnAreAnError() {
    assertThatThrownBy(() -> parseCells(null, null, "13/01/2025", "01/14/2025"))
        .hasMessageContaining("'01/14/2025'");
  }

  @Test
  void aNumberThatIsNoEpochTimeNeedsItsUnit() {
    assertThatThrownBy(() -> parseCells(null, null, "45686.5")).hasMessageContaining("--unit");
    assertThat(parseCells(TimeUnit.DAYS, null, "45686.5")).containsExactly("2025-01-29T12:00:00Z");
    assertThat(parseCells(TimeUnit.MILLISECONDS, null, "5"))
        .containsExactly("1970-01-01T00:00:00.005Z");
  }

  @Test
  void aUnitThatWouldMakeAllTimesEqualIsRefused() {
    assertThatThrownBy(() -> parseCells(TimeUnit.SECONDS, null, "1738155845250"))
        .hasMessageContaining("smaller unit");
  }

  @Test
  void numbersThatASpreadsheetRoundedDoNotPassAsOrdered() {
    assertThatThrownBy(() -> parseCells(null, null, "1.73816E+12", "1,73816E+12"))
        .hasMessageContaining("rounded");
  }

  @Test
  void mixedUnitsAreReported() {
    assertThat(parseCells(null, null, "1738155845", "1738155845000"))
        .containsOnly("2025-01-29T13:04:05Z");
    assertThat(notes).singleElement().asString().contains("several units");
  }

  @Test
  void mixedZonedAndLocalTimesAreReported() {
    parseCells(null, null, "2025-01-29 10:00Z", "2025-01-29 11:00");

    assertThat(notes).singleElement().asString().contains("with and without a zone");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "30/02/2025",
        "Jan 29 13:04:05",
        "2025-01-29 13:04 XYZ",
        "2025-01-29 25:00",
        "2025-01-29 00:00:00 13:04:05",
        "13:04:05",
        "29 Foo 2025",
        "1e999999999"
      })
  void errorNamesTheInvalidValue(String cell) {
    assertThatThrownBy(() -> parseCells(null, null, cell))
        .hasMessageContainingAll(cell, "column 't'");
  }

  private List<String> parseCells(TimeUnit unit, String format, String... cells) {
    TimestampColumnParser column =
        new TimestampColumnParser(
            "t", new ReadOptions("t", null, unit, format, locale, zone, 100, rows -> {}));
    List.of(cells).forEach(column::addCell);
    return LongStream.of(column.drainTimestamps(notes))
        .mapToObj(nanos -> Instant.ofEpochSecond(0, nanos).toString())
        .toList();
  }
}
