package io.inorder.tools.cli;

import static io.inorder.tools.report.NumberFormats.formatCount;
import static io.inorder.tools.report.NumberFormats.formatDuration;
import static io.inorder.tools.report.NumberFormats.formatPercent;
import static io.inorder.tools.report.NumberFormats.toMillis;

import io.inorder.metrics.DisorderStats;
import io.inorder.tools.measure.Measurement;
import io.inorder.tools.measure.TimestampDataset;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Measures the disorder of stored rows. */
@Command(
    name = "measure",
    description = "Measure the disorder of the rows of a file or a query.",
    sortOptions = false,
    abbreviateSynopsis = true,
    footer = {
      "",
      "Examples:",
      "  java -jar inorder-agent.jar measure rows.csv --time created_at",
      "  java -jar inorder-agent.jar measure log.jsonl --time event.ts --last 100000",
      "  java -jar inorder-agent.jar measure --time created_at --user app \\",
      "    --driver postgresql.jar --jdbc-url jdbc:postgresql://localhost/shop \\",
      "    --query 'SELECT created_at FROM orders ORDER BY id'"
    })
final class MeasureCommand implements Callable<Integer> {
  @Parameters(
      arity = "0..1",
      paramLabel = "FILE",
      description = "CSV or JSON Lines, in the order in which the rows were stored.")
  @Nullable Path file;

  @Mixin InputOptions input = new InputOptions();

  @Option(
      names = "--fail-above",
      paramLabel = "PERCENT",
      description = "Exit with 1 if adjacent regressions exceed this percentage of the rows.")
  double failAbovePercent = 100;

  @Mixin CommandOutput output = new CommandOutput();

  @Override
  public Integer call() throws IOException {
    if (!(failAbovePercent >= 0 && failAbovePercent <= 100)) {
      throw new IllegalArgumentException(
          "--fail-above is " + failAbovePercent + ". Specify a percentage from 0 to 100.");
    }
    TimestampDataset dataset = input.read(file, null, output);
    Measurement measurement = Measurement.of(dataset);
    output.printResult(toJson(measurement, dataset), toText(measurement));
    return measurement.disorder().getAdjacentFraction() > failAbovePercent / 100
        ? Cli.EXIT_NEGATIVE
        : Cli.EXIT_OK;
  }

  private static Map<String, Object> toJson(Measurement measurement, TimestampDataset dataset) {
    DisorderStats disorder = measurement.disorder();
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("rows", disorder.getRowCount());
    fields.put("adjacent_regressions", disorder.getAdjacentRegressions());
    fields.put("adjacent_share", disorder.getAdjacentFraction());
    fields.put("behind_max", disorder.getBehindMaxCount());
    fields.put("max_regression_ms", toMillis(disorder.getRegressions().getMaxNanos()));
    fields.put("p99_regression_ms", toMillis(disorder.getRegressions().getPercentileNanos(99)));
    fields.put("max_shift", measurement.maxShift());
    fields.put("rows_without_time", dataset.rowsWithoutTime());
    fields.put("verdict", measurement.verdict().getKey());
    return fields;
  }

  private static String toText(Measurement measurement) {
    DisorderStats disorder = measurement.disorder();
    return """
    Rows                        %s
    Adjacent regressions        %s (%s)
    Behind the running maximum  %s (%s)
    Largest regression          %s
    P99 regression              %s
    Largest shift               %s rows

    %s
    """
        .formatted(
            formatCount(disorder.getRowCount()),
            formatCount(disorder.getAdjacentRegressions()),
            formatPercent(disorder.getAdjacentFraction()),
            formatCount(disorder.getBehindMaxCount()),
            formatPercent(disorder.getBehindMaxCount(), disorder.getRowCount()),
            formatDuration(disorder.getRegressions().getMaxNanos()),
            formatDuration(disorder.getRegressions().getPercentileNanos(99)),
            formatCount(measurement.maxShift()),
            measurement.verdict().getDescription());
  }
}
