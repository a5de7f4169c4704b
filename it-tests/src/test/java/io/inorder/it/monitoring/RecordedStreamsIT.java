package io.inorder.it.monitoring;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.ProjectPaths;
import io.inorder.order.ReplaySimulation;
import io.inorder.order.Window;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.jr.ob.JSON;

/** Runs the packaged {@code measure} and {@code report} on recordings with published metrics. */
@Tag("shared-data")
class RecordedStreamsIT {
  private static final long MS = 1_000_000;

  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource({
    "d-1.csv, event_ms, 9600, 1461, 1544, 4544, 73, d/M/yyyy HH:mm:ss.SSS",
    "d-2.csv, event_ms, 10800, 3251, 3666, 3457, 56, 'MMM d, yyyy h:mm:ss.SSS a'",
    "d-3.csv, event_ms, 9600, 2896, 3277, 5449, 74, 'dd.MM.yyyy HH:mm:ss,SSS'",
    "access.csv, time, 4775, 199, 200, 2000, 6, dd/MMM/yyyy:HH:mm:ss Z"
  })
  void measureReturnsThePublishedMetricsForEachExportFormat(
      String name,
      String column,
      int rows,
      int adjacent,
      int behind,
      int regression,
      int shift,
      String dates)
      throws IOException {
    Path original = ProjectPaths.resolveSharedData(name);
    Map<String, Object> metrics = runJsonCommand("measure", original.toString(), "--time", column);
    assertThat(metrics)
        .containsEntry("rows", rows)
        .containsEntry("adjacent_regressions", adjacent)
        .containsEntry("behind_max", behind)
        .containsEntry("max_regression_ms", regression)
        .containsEntry("max_shift", shift);

    DateTimeFormatter formatter =
        DateTimeFormatter.ofPattern(dates, Locale.US).withZone(ZoneOffset.ofHours(2));
    List<String> saved = new ArrayList<>(List.of("\uFEFFExport of " + name, ""));
    saved.add("ID;" + column.toUpperCase(Locale.ROOT));
    for (Instant time : readTimes(original, column)) {
      saved.add(saved.size() + ";" + formatter.format(time));
    }
    saved.addAll(1000, List.of("", ";"));
    Files.writeString(directory.resolve("saved.csv"), String.join("\r\n", saved));
    assertThat(runJsonCommand("measure", "saved.csv", "--time", column)).isEqualTo(metrics);
  }

  @Test
  void jsonLinesGiveTheSameMetrics() throws IOException {
    Files.writeString(
        directory.resolve("rows.jsonl"),
        formatLines(
            readTimes(ProjectPaths.resolveSharedData("d-1.csv"), "event_ms"),
            "{\"e\":{\"at\":\"%s\"}}"::formatted));

    assertThat(runJsonCommand("measure", "rows.jsonl", "--time", "e.at"))
        .containsEntry("adjacent_regressions", 1461)
        .containsEntry("max_shift", 73);
  }

  @Test
  void anAmbiguousDateIsAnErrorThatNamesTheCause() throws IOException {
    // In this zone the recording runs over midnight, from 10/11 into 11/11.
    DateTimeFormatter formatter =
        DateTimeFormatter.ofPattern("dd/MM/yyyy HH:mm:ss.SSS").withZone(ZoneOffset.ofHours(11));
    Files.writeString(
        directory.resolve("rows.csv"),
        "t\n"
            + formatLines(
                readTimes(ProjectPaths.resolveSharedData("d-1.csv"), "event_ms"),
                formatter::format));

    var run = JvmBuilder.cli(directory, "measure", "rows.csv", "--time", "t", "--json").run();

    assertThat(run.awaitExit()).isEqualTo(2);
    assertThat(run.getStdout()).isEmpty();
    assertThat(run.getStderr()).contains("'10/11/2014", "day or the month", "--format");
  }

  @ParameterizedTest
  @CsvSource({"d-1.csv, 42, 8", "d-2.csv, 38, 19", "d-3.csv, 64, 32"})
  @SuppressWarnings("unchecked")
  void theReportPredictsWhatAReplayGives(String name, long lateAt250Millis, long lateAtOneSecond)
      throws IOException {
    Path file = ProjectPaths.resolveSharedData(name);
    long[] timestamps = toEpochNanos(readTimes(file, "event_ms"));
    long[] arrivals = toEpochNanos(readTimes(file, "arrival_ms"));
    var report =
        runJsonCommand("report", file.toString(), "--time", "event_ms", "--arrival", "arrival_ms");
    var pipelineReport =
        ((List<Map<String, List<Map<String, Number>>>>) report.get("pipelines")).getFirst();
    Map<Long, Long> published = Map.of(250 * MS, lateAt250Millis, 1000 * MS, lateAtOneSecond);

    List<Map<String, Number>> predictions = new ArrayList<>(pipelineReport.get("curve"));
    predictions.addAll(pipelineReport.get("windows").subList(0, 4));
    List<Long> windows = new ArrayList<>();
    for (Map<String, Number> prediction : predictions) {
      long window = Math.round(prediction.get("window_ms").doubleValue() * MS);
      long late =
          ReplaySimulation.of(timestamps, arrivals, Window.fixed(window, 5000 * MS)).lateCount();
      assertThat(late).isEqualTo(published.getOrDefault(window, late));
      assertThat(prediction.get("late_share").doubleValue() * timestamps.length)
          .as("late at %d ns", window)
          .isCloseTo((double) late, withinPercentage(10));
      windows.add(window);
    }
    assertThat(windows).containsAll(published.keySet());
  }

  /** Standard output must be one JSON value and nothing else. */
  private Map<String, Object> runJsonCommand(String... arguments) throws IOException {
    String out =
        JvmBuilder.cli(directory, arguments).args("--json").run().awaitSuccess().getStdout();
    assertThat(JSON.std.anySequenceFrom(out).readAll()).hasSize(1);
    return JSON.std.mapFrom(out);
  }

  private static List<Instant> readTimes(Path file, String column) throws IOException {
    List<String> lines = Files.readAllLines(file);
    int index = List.of(lines.getFirst().split(",", -1)).indexOf(column);
    Stream<String> cells = lines.stream().skip(1).map(line -> line.split(",", -1)[index]);
    return cells
        .map(cell ->
            cell.contains("T")
                ? OffsetDateTime.parse(cell).toInstant()
                : Instant.ofEpochMilli(Long.parseLong(cell)))
        .toList();
  }

  private static long[] toEpochNanos(List<Instant> times) {
    return times.stream().mapToLong(time -> time.toEpochMilli() * MS).toArray();
  }

  private static String formatLines(List<Instant> times, Function<Instant, String> line) {
    return times.stream().map(line).collect(joining("\n"));
  }
}
