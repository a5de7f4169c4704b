package io.inorder.tools.cli;

import static io.inorder.metrics.FakePipeline.MS;
import static io.inorder.metrics.FakePipeline.START;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.inorder.config.Config;
import io.inorder.config.Mode;
import io.inorder.config.PipelineConfig;
import io.inorder.config.PipelineKeys;
import io.inorder.metrics.DisorderStats;
import io.inorder.metrics.FakePipeline;
import io.inorder.order.ReplaySimulation;
import io.inorder.order.Watermark;
import io.inorder.order.Window;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportCommandTest {
  private static final long EPOCH = START.toEpochMilli();

  @TempDir Path directory;

  @Test
  void historyGivesDisorderBeforeAndAfterAndTheWritersLoad() throws IOException {
    new FakePipeline("orders", START)
        .run(600, 250)
        .setMode(Mode.ORDER)
        .run(301, 250)
        .save(directory);

    Map<String, Object> report = readReport(directory);

    assertThat(report)
        .containsEntry(
            "before", Map.of("rows", 3604, "adjacent_regressions", 901, "behind_max", 901))
        .containsEntry("after", Map.of("rows", 1200, "adjacent_regressions", 0, "behind_max", 0))
        .containsEntry("writer_busy_peak", 0.25)
        .containsEntry("peak_rate", 4);
    assertThat(getList(report, "windows"))
        .extracting(window -> window.get("name") + " " + window.get("window_ms"))
        .containsExactly(
            "P99 120", "P99 × 1.2 144", "P99 × 1.5 180", "P99.9 120", "auto 300", "as run 300");
    assertThat(parseRecommendation(report).getMode()).isEqualTo(Mode.ORDER);
    assertThat(getPageFile()).content().contains("It can keep up").doesNotContain("NaN", "<script");
  }

  @Test
  void historyPredictsWhatAReplayGives() throws IOException {
    Random random = new Random(1);
    long[] arrivals = new long[20_000];
    long[] timestamps = new long[arrivals.length];
    FakePipeline pipeline = new FakePipeline("orders", START);
    Watermark watermark = new Watermark(Window.auto(0, 5000 * MS));
    DisorderStats.Cursor stream = new DisorderStats.Cursor();
    long[] lateness = new long[1];
    for (int row = 0; row < arrivals.length; row++) {
      arrivals[row] = (EPOCH + row * 5L) * MS;
      timestamps[row] = arrivals[row] - (long) (80 * MS * random.nextExponential());
      long[] one = {timestamps[row]};
      watermark.addArrivals(one, new long[] {row}, lateness, arrivals[row], arrivals[row]);
      pipeline.stats.recordInput(stream, one, 1);
      pipeline.stats.recordLateness(lateness, 1);
    }
    pipeline.tick().save(directory);

    for (Map<String, Object> window : getList(readReport(directory), "windows").subList(0, 4)) {
      Window fixed = Window.fixed((Integer) window.get("window_ms") * MS, 5000 * MS);
      assertThat((Double) window.get("late_share") * arrivals.length)
          .isCloseTo(
              (double) ReplaySimulation.of(timestamps, arrivals, fixed).lateCount(),
              withinPercentage(10));
    }
  }

  @Test
  void anOverloadedWriterGetsAWarningAndLanes() throws IOException {
    new FakePipeline("orders", START).run(9, 1500).save(directory);

    assertThat(readReport(directory).get("configuration")).asString().contains("orders.lanes = 3");
    assertThat(getPageFile()).content().contains("150% at peak", "drops when full may drop");
  }

  @Test
  void longLatenessAtAHighRateRaisesTheLimits() throws IOException {
    long[] lateness = new long[30_000];
    Arrays.fill(lateness, 0, 300, 8000 * MS);
    FakePipeline pipeline = new FakePipeline("orders", START);
    pipeline.stats.recordInput(new DisorderStats.Cursor(), lateness, lateness.length);
    pipeline.stats.recordLateness(lateness, lateness.length);
    pipeline.tick().save(directory);

    PipelineConfig config = parseRecommendation(readReport(directory));

    assertThat(config.get(PipelineKeys.MAX_WINDOW)).isEqualTo(Duration.ofSeconds(12));
    assertThat(config.get(PipelineKeys.MAX_BUFFERED)).isEqualTo(400_000);
  }

  @Test
  void disorderWithinBatchesNeedsOnlySorting() throws IOException {
    FakePipeline pipeline = new FakePipeline("orders", START);
    pipeline.stats.recordInput(new DisorderStats.Cursor(), new long[] {2, 1}, 2);
    pipeline.stats.recordLateness(new long[2], 2);
    pipeline.tick().save(directory);

    assertThat(parseRecommendation(readReport(directory)).getMode()).isEqualTo(Mode.SORT);
  }

  @Test
  void hoursExcludesOlderHistory() throws IOException {
    new FakePipeline("orders", Instant.now().minus(Duration.ofHours(5))).run(10, 1).save(directory);
    assertThat(runReport(directory, "--hours", 2).getErrorLine())
        .contains("no history", "in that time");

    new FakePipeline("orders", Instant.now().minusSeconds(60)).run(3, 1).save(directory);
    assertThat(readReport(directory, "--hours", 2).get("before")).asString().contains("rows=12");
  }

  @Test
  void damagedHistoryIsReported() throws IOException {
    new FakePipeline("orders", START).run(3, 1).save(directory);
    Files.writeString(
        directory.resolve("history/2026-03-02.jsonl"), "\n{", StandardOpenOption.APPEND);

    assertThat(readReport(directory).get("notes")).asString().contains("Damaged lines");
  }

  @Test
  void markupInAPipelinesNameStaysText() throws IOException {
    new FakePipeline("<img src=x>'\"&%s", START).run(3, 1).save(directory);

    readReport(directory);

    assertThat(getPageFile())
        .content()
        .contains("<h1>&lt;img src=x&gt;&#39;&quot;&amp;%s</h1>")
        .doesNotContain("<img");
  }

  @Test
  void oneRowIsEnoughForAPage() throws IOException {
    Path file = Files.writeString(directory.resolve("rows.csv"), "t\n" + EPOCH);

    assertThat(readReport(file, "--time", "t")).containsEntry("verdict", "in_order");
    assertThat(getPageFile()).content().contains("Nothing was out of order").doesNotContain("NaN");
  }

  @Test
  void arrivalEstimateIgnoresAnOutlier() throws IOException {
    StringBuilder rows = new StringBuilder("t\n");
    for (long row = 0; row < 2000; row++) {
      long error = row == 5 ? Duration.ofDays(365).toMillis() : row % 10 == 9 ? -200 : 0;
      rows.append(EPOCH + row * 10 + error).append('\n');
    }

    Map<String, Object> report =
        readReport(Files.writeString(directory.resolve("rows.csv"), rows), "--time", "t");

    assertThat((Integer) getList(report, "windows").getFirst().get("window_ms"))
        .isBetween(180, 210);
    assertThat(report.get("notes")).asString().contains("estimated", "too far ahead");
  }

  @Test
  void usageErrorsNameTheCauseAndWriteNoFile() throws IOException {
    Path file = Files.writeString(directory.resolve("rows.csv"), "t\n" + EPOCH);

    assertThat(runReport(directory).getErrorLine()).contains("mode = observe");
    assertThat(runReport(file).getErrorLine()).contains("--time");
    assertThat(CliResult.of("report", file, "--time", "t", "--out", file).getErrorLine())
        .contains(".html");
    assertThat(file).hasContent("t\n" + EPOCH);
    assertThat(getPageFile()).doesNotExist();
  }

  private static PipelineConfig parseRecommendation(Map<String, Object> report) {
    String named = "pipeline.orders.writer = a.B#c\npipeline.orders.timestamp = t\n";
    return Config.parse(named + report.get("configuration")).getPipelines().getFirst();
  }

  private Map<String, Object> readReport(Object... arguments) throws IOException {
    return getList(runReport(arguments).parseJson(), "pipelines").getFirst();
  }

  private CliResult runReport(Object... arguments) {
    return CliResult.of(
        Stream.concat(Stream.of("report", "--json", "--out", getPageFile()), Stream.of(arguments))
            .toArray());
  }

  private Path getPageFile() {
    return directory.resolve("page.html");
  }

  @SuppressWarnings("unchecked")
  private static List<Map<String, Object>> getList(Map<String, Object> json, String key) {
    return (List<Map<String, Object>>) json.get(key);
  }
}
