package io.inorder.tools.cli;

import static io.inorder.tools.report.NumberFormats.formatCount;
import static io.inorder.tools.report.NumberFormats.formatDuration;
import static io.inorder.tools.report.NumberFormats.formatPercent;

import io.inorder.metrics.AgentStatus;
import io.inorder.metrics.Metric;
import io.inorder.metrics.PipelineStatus;
import io.inorder.tools.report.TableSummary;
import io.inorder.tools.suggest.TableAnalysis;
import io.inorder.tools.suggest.TableAnalyzer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Prints the status file of a data directory. It does not connect to the agent's process. */
@Command(
    name = "status",
    description = "Show a running agent's pipelines, or the tables that it observes.",
    footer = {
      "",
      "Example:",
      "  java -jar inorder-agent.jar status agent.properties",
      "",
      "Exits with 1 if no agent is running there, and shows its last metrics."
    })
final class StatusCommand implements Callable<Integer> {
  /**
   * An agent reports at least every five seconds. Its process id cannot show liveness across
   * containers.
   */
  private static final Duration STATUS_TIMEOUT = Duration.ofSeconds(10);

  /** Up to 60 characters of whole words, which with the label fill 80 columns. */
  private static final Pattern WRAPPED_LINE = Pattern.compile("\\S.{0,59}(?= |$)|\\S+");

  @Mixin DataDirectoryOption directoryOption = new DataDirectoryOption();
  @Mixin CommandOutput output = new CommandOutput();

  @Override
  public Integer call() throws IOException {
    Path directory = directoryOption.resolve();
    if (!Files.exists(AgentStatus.getFile(directory))) {
      output.printResult(
          Map.of("running", false, "pipelines", List.of(), "tables", List.of()),
          "No agent has reported in " + directory.toAbsolutePath() + " yet.");
      return Cli.EXIT_NEGATIVE;
    }
    AgentStatus status = AgentStatus.read(directory);
    boolean running =
        status.running() && status.updated().plus(STATUS_TIMEOUT).isAfter(Instant.now());
    Map<String, Object> json = status.toJson();
    json.put("running", running);
    StringBuilder text = new StringBuilder(formatHeadline(status, running)).append('\n');
    status.pipelines().forEach(pipeline -> appendPipeline(pipeline, text));
    // The observations are those of an earlier configuration once there is a pipeline.
    List<TableAnalysis> tables =
        status.pipelines().isEmpty() ? TableAnalyzer.analyzeTables(directory) : List.of();
    json.put("tables", tables.stream().map(TableSummary::toJson).toList());
    tables.forEach(
        table -> text.append('\n').append(CommandOutput.joinLines(TableSummary.toLines(table))));
    output.printResult(json, text.toString());
    return running ? Cli.EXIT_OK : Cli.EXIT_NEGATIVE;
  }

  private static String formatHeadline(AgentStatus status, boolean running) {
    String agent = "The agent in process " + status.pid();
    Instant updated = status.updated().truncatedTo(ChronoUnit.SECONDS);
    if (running) {
      return agent + " is running.";
    }
    return status.running()
        ? agent + " has not reported since " + updated + "; it was killed or is unresponsive."
        : agent + " stopped at " + updated + ".";
  }

  private static void appendPipeline(PipelineStatus pipeline, StringBuilder text) {
    text.append('\n')
        .append(CommandOutput.toSingleLine(pipeline.name() + ": mode " + pipeline.mode()))
        .append('\n');
    double windowSeconds = pipeline.get(Metric.WINDOW_SECONDS).doubleValue();
    appendLine(text, "window", formatDuration(Math.round(windowSeconds * 1e9)));
    appendLine(text, "in", formatFlow(pipeline, Metric.RECORDS_IN, Metric.ADJACENT_REGRESSIONS_IN));
    appendLine(
        text, "out", formatFlow(pipeline, Metric.RECORDS_OUT, Metric.ADJACENT_REGRESSIONS_OUT));
    appendLine(text, "held", formatCount(pipeline.get(Metric.HELD_RECORDS).longValue()));
    appendLine(text, "late", formatCount(pipeline.get(Metric.LATE_RECORDS).longValue()));
    appendLineIfPositive(text, "unreadable times", pipeline.get(Metric.UNREADABLE_RECORDS));
    appendLineIfPositive(text, "released early", pipeline.get(Metric.RELEASED_EARLY_RECORDS));
    appendLineIfPositive(text, "duplicates", pipeline.get(Metric.DUPLICATE_RECORDS));
    appendLineIfPositive(text, "failed writes", pipeline.get(Metric.WRITE_FAILURES));
    appendLineIfPositive(text, "dead letters", pipeline.get(Metric.DEAD_LETTERS_KEPT));
    appendLineIfPositive(text, "journal bytes", pipeline.get(Metric.JOURNAL_BYTES));
    pipeline
        .passedThrough()
        .forEach((reason, calls) ->
            appendLine(text, "straight through", formatCount(calls) + " calls: " + reason));
    String label = "cause";
    for (MatchResult line :
        WRAPPED_LINE.matcher(CommandOutput.toSingleLine(pipeline.diagnosis())).results().toList()) {
      appendLine(text, label, line.group().strip());
      label = "";
    }
  }

  private static String formatFlow(PipelineStatus pipeline, Metric records, Metric regressions) {
    long recordCount = pipeline.get(records).longValue();
    return "%s records, %s older than the one before"
        .formatted(
            formatCount(recordCount),
            formatPercent(pipeline.get(regressions).longValue(), recordCount));
  }

  private static void appendLineIfPositive(StringBuilder text, String label, Number amount) {
    if (amount.longValue() > 0) {
      appendLine(text, label, formatCount(amount.longValue()));
    }
  }

  private static void appendLine(StringBuilder text, String label, String value) {
    text.append("  %-17s %s".formatted(label, CommandOutput.toSingleLine(value))).append('\n');
  }
}
