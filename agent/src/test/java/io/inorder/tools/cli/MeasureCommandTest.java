package io.inorder.tools.cli;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class MeasureCommandTest {
  private static final String CSV =
      """
      id,time,note
      1,1738155843000,a
      2,1738155841000,b
      3,1738155842000,c
      4,1738155843000,d
      """;
  private static final String JSON_LINES =
      """
      {"id":1,"time":1738155843000}
      {"other":{"time":0},"time":"2025-01-29T13:04:01Z"}
      {"time":1738155842.0,"tags":[{"time":0}]}
      {"time":"1738155843000"}
      """;
  private static final Map<String, Object> EXPECTED_METRICS =
      Map.of(
          "rows", 4,
          "adjacent_regressions", 1,
          "behind_max", 2,
          "max_regression_ms", 2000,
          "max_shift", 2,
          "verdict", "worth_fixing");

  @TempDir Path directory;

  static Stream<String> createFileVariants() {
    return Stream.of(
        CSV,
        "\uFEFF" + CSV.replace("\n", "\r\n"),
        "sep=;\n" + CSV.replace(',', ';'),
        CSV.replace(',', '\t'),
        CSV.replaceAll("[^,\n]+", "\"$0\"").replace(',', ';'),
        CSV.replace(',', '|'),
        CSV.replaceAll("[^,\n]+", "\"$0\"").replace(",", ", "),
        CSV.replace("time", " TIME "),
        CSV.replace(",b\n", ",\"two\nlines, \"\"quoted\"\"\"\n"),
        CSV.replace(",b\n", ",a 5\" disk\n"),
        CSV.replace("note\n", "note\n,ms,\n"),
        CSV.replace("\n3", "\n\n,,\n9,NULL,x\nid,time,note\n3"),
        "Orders, by time\ntime,yesterday\n\n" + CSV,
        CSV.replace("\n3", "\n9,0000-00-00 00:00:00,x\n3"),
        CSV.replaceAll("173815584(.)000", "\"Jan 29, 2025 @ 13:04:0$1.000\""),
        CSV.replaceAll("(?m)^\\w+,(\\w+),", " $1 | ").replace("note", "note\n-----+---")
            + "(4 rows)\n",
        CSV.replace(',', '\t').replace("\ta\n", "\t\"cut off\n").replace("\tc\n", "\t5 inch\"\n"),
        CSV.replace(',', '\t').replace("\tb\n", "\t\"never closed\n"),
        CSV.replace(',', '\t').replace("\tb\n", "\t\"two\nlines\tand a tab\"\n"),
        CSV.replace(",", " │ ").replace("note\n", "note\n───┼──────┼─────\n") + "(4 rows)\n",
        "+--+----+\n"
            + CSV.replace(",", " | ")
                .replaceAll(".+", "| $0 |")
                .replace("note |\n", "note |\n+--+----+\n")
            + "+--+----+\n4 rows in set (0.00 sec)\n",
"""
        ID NOTE   TIME
---------- ------ ----------------------------
         1 a, b   29-JAN-25 01.04.03.000000 PM
         2        29-JAN-25 01.04.01.000000 PM

        ID NOTE   TIME
---------- ------ ----------------------------
         3 "c d   29-JAN-25 01.04.02.000000 PM
         4 e      29-JAN-25 01.04.03.000000 PM

4 rows selected.
""",
        "```\n" + CSV.replaceAll("(?m)^\\w+,", "") + "```\n",
        "```json\n[\n" + JSON_LINES.replace("\n", ",\n").indent(2) + "]\n```\n",
        JSON_LINES + "Processed a total of 4 messages\n",
"""
{"time":{"$date":"2025-01-29T13:04:03Z"}}
{"time":{"$date":{"$numberLong":"1738155841000"}}}
{"time":{"seconds":1738155842,"nanos":5}}
{"time":[2025,1,29,13,4,3]}
""",
        JSON_LINES,
        "# Orders, by time\n\n" + JSON_LINES,
        "\uFEFF" + JSON_LINES.replace("\n", "\r\n\r\n") + "{\"time\":null}",
        "[" + JSON_LINES.replace("\n", ",\n") + "]");
  }

  @ParameterizedTest
  @MethodSource("createFileVariants")
  void everyFileVariantGivesTheSameMetrics(String text) throws IOException {
    assertThat(measureText(text, "--time", "time").parseJson())
        .containsAllEntriesOf(EXPECTED_METRICS);
  }

  static Stream<Arguments> createInvalidFiles() {
    return Stream.of(
        Arguments.of("", "file is empty"),
        Arguments.of("id,time\n", "no rows"),
        Arguments.of("id,time\n1,\n", "empty in every row"),
        Arguments.of(CSV.replace("time", "tyme"), "Did you mean 'tyme'?"),
        Arguments.of(CSV.replace("note", "time"), "Several columns"),
        Arguments.of(CSV.replace("1738155842000", "soon"), "Line 4: 'soon'"),
        Arguments.of(CSV.replace("3,17", "3,x,17"), "Line 4 has 4 fields"),
        Arguments.of(CSV.replace(",b", ",\"b"), "Line 3 opens a quote"),
        Arguments.of(CSV.replace(",b", ",\"b").strip(), "Line 3 opens a quote"),
        Arguments.of(CSV.replace(",b", ",\"b").replace(",d", ",\"d"), "Line 3 opens a quote"),
        Arguments.of("\"time", "Line 1 opens a quote"),
        Arguments.of(JSON_LINES + "{\"time\":", "Line 5 is not valid JSON"),
        Arguments.of("Orders\n" + JSON_LINES + "end", "Line 6 is not valid JSON"),
        Arguments.of("{\"at\":{\"ms\":1}}", "The columns are: 'at.ms'"),
        Arguments.of("{\"data\":[{\"time\":1}]}", "If the rows are in its 'data'"),
        Arguments.of("{\"time\":{\"start\":1,\"end\":2}}", "'time' contains several values"),
        Arguments.of(
            JSON_LINES + "Processed a total of 4 messages\n" + JSON_LINES,
            "Line 5 is not valid JSON"),
        Arguments.of("PK\u0003\u0004", "save it as CSV"));
  }

  @ParameterizedTest
  @MethodSource("createInvalidFiles")
  void errorNamesTheCauseAndLine(String text, String message) throws IOException {
    assertThat(measureText(text, "--time", "time").getErrorLine()).contains("rows.txt", message);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2025-01-29 13:04:0$1,000 INFO [main] stored a, b",
        "[2025-01-29T14:04:0$1.000+01:00] stored\n\tat com.acme.Main.main(Main.java:1)",
        "2025-01-29 14:04:0$1.000 CET [77] LOG:  stored",
        "CreateTime:173815584$1000\tOffset:7\t{\"a\":1,\"b\":2,\"c\":3,\"d\":4,\"e\":5}"
      })
  void readsTheFirstColumnOfALogOrATopicDump(String line) throws IOException {
    assertThat(measureText("3\n1\n2\n3\n".replaceAll("(\\d)", line), "--time", "1").parseJson())
        .containsAllEntriesOf(EXPECTED_METRICS);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2025-01-29 13:04:05,300 INFO a",
        "2025-01-29\u00A013:04:05,300\u00A0INFO a",
        "\033[2m2025-01-29 13:04:05,300\033[0;39m INFO a"
      })
  void aLogKeepsTheMillisecondsAfterAComma(String firstLine) throws IOException {
    String log = firstLine + "\n2025-01-29 13:04:05,050 INFO b\n";
    assertThat(measureText(log, "--time", "1").parseJson()).containsEntry("max_regression_ms", 250);
  }

  @Test
  void joinsADateAndATimeColumn() throws IOException {
    String csv =
        CSV.replace("time", "day,clock").replaceAll("173815584(.)000", "29.01.2025,13:04:0$1");

    assertThat(measureText(csv, "--time", "day,clock").parseJson())
        .containsAllEntriesOf(EXPECTED_METRICS);
    assertThat(measureText(csv, "--time", "day").err())
        .contains("no time of day", "--time Date,Time");
  }

  @Test
  void zoneAndLocaleResolveAmbiguousDates() throws IOException {
    String csv = "time\n11/2/25 1:59:59 AM\n11/2/25 1:00:00 AM\n";

    assertThat(measureText(csv, "--time", "time", "--locale", "en-US").getErrorLine())
        .contains("--zone");
    assertThat(
            measureText(csv, "--time", "time", "--locale", "en-US", "--zone", "America/Denver")
                .parseJson())
        .containsEntry("verdict", "in_order");
    assertThat(measureText(csv, "--time", "time", "--locale", "english").getErrorLine())
        .contains("--locale is english");
  }

  @Test
  void readsUtf16() throws IOException {
    Path file = Files.writeString(directory.resolve("rows.csv"), CSV, UTF_16);

    assertThat(CliResult.of("measure", file, "--time", "time", "--json").parseJson())
        .containsAllEntriesOf(EXPECTED_METRICS);
  }

  @Test
  void findsAColumnByNumberOrByPath() throws IOException {
    assertThat(measureText(CSV.substring(CSV.indexOf('\n') + 1), "--time", "2").parseJson())
        .containsAllEntriesOf(EXPECTED_METRICS);
    assertThat(
            measureText(JSON_LINES.replaceAll(".+", "{\"@e\":$0}"), "--time", "@e.time")
                .parseJson())
        .containsAllEntriesOf(EXPECTED_METRICS);
  }

  @Test
  void aColumnByNumberAllowsARepeatedHeaderAndAnArrivalByName() throws IOException {
    assertThat(measureText(CSV + "id,time,note\n", "--time", "2").parseJson())
        .containsAllEntriesOf(EXPECTED_METRICS);

    Path file = Files.writeString(directory.resolve("rows.csv"), "t,at\n1738155843,1738155844\n");
    Path page = directory.resolve("page.html");
    assertThat(CliResult.of("report", file, "--time", "1", "--arrival", "at", "--out", page).out())
        .contains("1 records")
        .doesNotContain("estimated");
  }

  @Test
  void lastKeepsTheEndOfALongFile() throws IOException {
    String rows = toCsvColumn(LongStream.range(0, 100_000).map(i -> i < 60_000 ? i ^ 1 : i));

    assertThat(measureText(rows, "--time", "t", "--unit", "ms", "--last", "40004").parseJson())
        .containsEntry("rows", 40_004)
        .containsEntry("adjacent_regressions", 2);
  }

  @Test
  void verdictDistinguishesOrderedMinorAndReversedInput() throws IOException {
    assertThat(measureVerdict(LongStream.range(0, 1000))).isEqualTo("in_order");
    assertThat(measureVerdict(LongStream.range(0, 1000).map(i -> i < 10 ? i ^ 1 : i)))
        .isEqualTo("minor");
    assertThat(measureVerdict(LongStream.range(0, 1000).map(i -> 100 - i / 10)))
        .isEqualTo("newest_first");
  }

  @Test
  void disorderFailsTheCommandOnlyWhenAskedTo() throws IOException {
    assertThat(measureText(CSV, "--time", "time").exitCode()).isZero();
    assertThat(measureText(CSV, "--time", "time", "--fail-above", "25").exitCode()).isZero();
    assertThat(measureText(CSV, "--time", "time", "--fail-above", "0.5").exitCode())
        .isEqualTo(Cli.EXIT_NEGATIVE);
  }

  @Test
  void badOptionsAreExplained() throws IOException {
    assertThat(measureText(CSV).getErrorLine()).contains("--time");
    assertThat(measureText(CSV, "--time", "time", "--last", "0").getErrorLine())
        .contains("--last is 0");
    assertThat(measureText(CSV, "--time", "time", "--format", "bb").getErrorLine())
        .contains("--format");
    assertThat(measureText(CSV, "--time", "time", "--query", "x").getErrorLine())
        .contains("either a file");
    assertThat(CliResult.of("measure", directory.resolve("gone"), "--time", "t").getErrorLine())
        .contains("gone");
  }

  @Test
  void measuresAQueryAndChangesNothing() throws Exception {
    String url = "jdbc:h2:" + directory.resolve("db");
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement()) {
      statement.execute(
          "CREATE TABLE t (id INT, at TIMESTAMP) AS SELECT n, DATEADD(SECOND, s, TIMESTAMP"
              + " '2025-01-29 13:04:00') FROM (VALUES (1, 3), (2, 1), (3, 2), (4, 3)) v (n, s)");
    }

    assertThat(measureQuery(url, "SELECT * FROM t ORDER BY id").parseJson())
        .containsAllEntriesOf(EXPECTED_METRICS);
    assertThat(measureQuery(url, "SELECT * FROM OLD TABLE (DELETE FROM t)").exitCode()).isZero();
    assertThat(measureQuery(url, "SELECT * FROM gone").getErrorLine())
        .contains("The database reported", "GONE");
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery("SELECT * FROM t")) {
      assertThat(rows.next()).isTrue();
    }
  }

  @Test
  void anErrorDoesNotRepeatTheUrl() throws Exception {
    assertThat(measureQuery("jdbc:unknown:x?password=secret", "SELECT 1").getErrorLine())
        .contains("accepts the URL")
        .doesNotContain("secret");
  }

  static Path findH2Jar() throws URISyntaxException {
    return Path.of(org.h2.Driver.class.getProtectionDomain().getCodeSource().getLocation().toURI());
  }

  private static CliResult measureQuery(String url, String sql) throws URISyntaxException {
    Path driver = findH2Jar();
    return CliResult.of(
        "measure", "--driver", driver, "--jdbc-url", url, "--query", sql, "--time", "at", "--json");
  }

  private Object measureVerdict(LongStream times) throws IOException {
    return measureText(toCsvColumn(times), "--time", "t", "--unit", "s").parseJson().get("verdict");
  }

  private static String toCsvColumn(LongStream times) {
    return times.mapToObj(Long::toString).collect(joining("\n", "t\n", "\n"));
  }

  private CliResult measureText(String text, String... options) throws IOException {
    Path file = Files.writeString(directory.resolve("rows.txt"), text);
    return CliResult.of(
        Stream.concat(Stream.of("measure", file, "--json"), Stream.of(options)).toArray());
  }
}
