package io.inorder.tools.cli;

import io.inorder.tools.measure.TimestampDataset;
import io.inorder.tools.report.DatasetAnalyzer;
import io.inorder.tools.report.HistoryAnalyzer;
import io.inorder.tools.report.HtmlReport;
import io.inorder.tools.report.ReportData;
import io.inorder.tools.report.ReportSummary;
import io.inorder.tools.report.TableSummary;
import io.inorder.tools.suggest.TableAnalysis;
import io.inorder.tools.suggest.TableAnalyzer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Writes one HTML page from an agent's history or from stored rows. */
@Command(
    name = "report",
    description = "Write an HTML page that shows the disorder and recommends settings.",
    sortOptions = false,
    abbreviateSynopsis = true,
    footer = {
      "",
      "Examples:",
      "  java -jar inorder-agent.jar report agent.properties --hours 24",
      "  java -jar inorder-agent.jar report rows.csv --time created_at \\",
      "    --arrival stored_at"
    })
final class ReportCommand implements Callable<Integer> {
  @Parameters(
      arity = "0..1",
      paramLabel = "CONFIG|DIRECTORY|FILE",
      description =
          "The agent's properties file or data directory, for its history (default: agent.properties or"
              + " inorder-data). With --time, a CSV or JSON Lines file.")
  @Nullable Path source;

  @Option(
      names = "--out",
      paramLabel = "PAGE",
      description = "The page to write or replace (default: ${DEFAULT-VALUE}).")
  Path page = Path.of("inorder-report.html");

  @Option(
      names = "--hours",
      paramLabel = "N",
      description = "Use only the last N hours of history.")
  @Nullable Integer hours;

  @Mixin InputOptions input = new InputOptions();

  @Option(
      names = "--arrival",
      paramLabel = "COLUMN",
      description = "The time at which each row reached the store. Default: estimated.")
  @Nullable String arrivalColumn;

  @Mixin CommandOutput output = new CommandOutput();

  @Override
  public Integer call() throws IOException {
    if (!hasExtension(page, "html?")) {
      throw new IllegalArgumentException(
          "--out is " + page + ". Specify a name that ends in .html.");
    }
    return input.isAnyOptionSet()
            || arrivalColumn != null
            || hasExtension(source, "[ct]sv|jsonl?|ndjson")
        ? writeReport(List.of(analyzeRows()), List.of())
        : reportDataDirectory();
  }

  private int writeReport(List<ReportData> reports, List<TableAnalysis> tables) throws IOException {
    Files.writeString(page, HtmlReport.renderPage(reports, tables));
    Path outputFile = page.toAbsolutePath().normalize();
    StringBuilder text = new StringBuilder();
    Stream.concat(
            reports.stream().map(ReportSummary::toLines),
            tables.stream().map(TableSummary::toLines))
        .forEach(lines -> text.append(CommandOutput.joinLines(lines)).append('\n'));
    output.printResult(
        Map.of(
            "page",
            outputFile.toString(),
            "pipelines",
            reports.stream().map(ReportSummary::toJson).toList(),
            "tables",
            tables.stream().map(TableSummary::toJson).toList()),
        text + "Wrote " + CommandOutput.toSingleLine(outputFile.toString()));
    return Cli.EXIT_OK;
  }

  private ReportData analyzeRows() throws IOException {
    if (hours != null) {
      throw new IllegalArgumentException("--hours applies to history. For rows, use --last.");
    }
    TimestampDataset dataset = input.read(source, arrivalColumn, output);
    output.printProgress("Replaying the rows");
    return DatasetAnalyzer.analyzeDataset(
        source == null ? "Query" : String.valueOf(source.getFileName()),
        String.valueOf(input.timeColumn),
        dataset);
  }

  private int reportDataDirectory() throws IOException {
    if (hours != null && hours < 1) {
      throw new IllegalArgumentException("--hours is " + hours + ". Specify 1 or more.");
    }
    Instant since = hours == null ? Instant.EPOCH : Instant.now().minus(Duration.ofHours(hours));
    Path directory = DataDirectoryOption.resolve(source);
    List<TableAnalysis> tables = TableAnalyzer.analyzeTables(directory);
    return writeReport(
        HistoryAnalyzer.analyzeHistory(
            directory, since, /* required= */ tables.isEmpty(), output::printProgress),
        tables);
  }

  private static boolean hasExtension(@Nullable Path file, String pattern) {
    return file != null
        && file.toString().toLowerCase(Locale.ROOT).matches("(?s).*\\.(" + pattern + ")");
  }
}
