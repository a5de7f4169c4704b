package io.inorder.tools.report;

import io.inorder.config.Config;
import io.inorder.config.ConfigException;
import io.inorder.config.PipelineConfig;
import io.inorder.config.PipelineKeys;
import io.inorder.tools.scan.Log4jAppender;
import io.inorder.tools.suggest.TableAnalysis;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Formats a configuration for the observed tables that ordering would improve. */
public final class SuggestedConfig {
  private static final int MAX_NAME_LENGTH = 48;

  private static final List<String> DEFERRED_DECLARATION =
      List.of(
          "# deferred would do better: a commit then returns before its rows are written. It declares that",
          "# nothing outside this JVM depends on when a row appears, or together with which others, and that",
          "# callers need nothing from the outcome: a rejected row becomes a dead letter. Set dir to a",
          "# directory that outlives the JVM.");

  private SuggestedConfig() {}

  /**
   * Returns no lines if no table is proposed. {@code directory} is the value to give {@code dir},
   * if any.
   */
  public static List<String> toLines(List<TableAnalysis> analyses, Optional<String> directory) {
    List<TableAnalysis> proposed = analyses.stream().filter(TableAnalysis::isProposed).toList();
    if (proposed.isEmpty()) {
      return List.of();
    }
    List<String> lines = new ArrayList<>();
    lines.add(
        "# The tables that are out of order, worst first. Predictions come from a replay of a sample,");
    lines.add("# and include the agent's first seconds, when it waits longest.");
    lines.add(
        "# Restart the application with this file: earlier connections cannot merge their rows.");
    lines.add("mode = order");
    directory.ifPresent(path -> lines.add("dir = " + path));
    if (directory.isEmpty() && proposed.stream().anyMatch(SuggestedConfig::favorsDeferred)) {
      lines.add("#dir = inorder-data");
    }
    Set<String> names = new HashSet<>();
    for (TableAnalysis analysis : proposed) {
      lines.add("");
      TableSummary.toLines(analysis).forEach(line -> lines.add("# " + line));
      addSettings(
          analysis, "pipeline." + createName(analysis.observation().table(), names) + ".", lines);
    }
    return lines;
  }

  private static boolean favorsDeferred(TableAnalysis analysis) {
    return Objects.requireNonNull(analysis.replay()).favorsDeferred();
  }

  private static void addSettings(TableAnalysis analysis, String prefix, List<String> lines) {
    if (Log4jAppender.isLockClass(analysis.observation().sharedLockClass())) {
      addLog4jSettings(prefix, lines);
      return;
    }
    String table = analysis.observation().table();
    String column = Objects.requireNonNull(analysis.column()).name();
    // The parser removes one pair of quotes around a whole value, so they are written as escapes.
    List<String> settings =
        List.of(
            prefix + "table = " + table.replace("\"", "\\u0022"), prefix + "timestamp = " + column);
    if (!isReadBackAs(settings, table, column)) {
      lines.add("# A properties file cannot express the name of this table or column.");
      return;
    }
    if (Objects.requireNonNull(analysis.replay()).isSynchronousHarmful()) {
      lines.add(
          "# The default delivery would only add latency here, so the pipeline is commented out.");
      settings.forEach(setting -> lines.add("#" + setting));
    } else {
      lines.addAll(settings);
    }
    if (favorsDeferred(analysis)) {
      lines.addAll(DEFERRED_DECLARATION);
      lines.add("#" + prefix + "delivery = deferred");
    }
  }

  /** One pipeline orders all JDBC appenders, and a writer can belong to only one. */
  private static void addLog4jSettings(String prefix, List<String> lines) {
    lines.add(
        "# Log4j2's JDBC appender inserts under a lock, so its calls are ordered before that.");
    if (lines.stream().noneMatch(line -> line.endsWith(".writer = " + Log4jAppender.WRITER))) {
      lines.add(prefix + "writer = " + Log4jAppender.WRITER);
      lines.add(prefix + "timestamp = " + Log4jAppender.TIMESTAMP);
    }
  }

  /** Names come from the application's SQL, and must not add or alter settings. */
  private static boolean isReadBackAs(List<String> settings, String table, String column) {
    try {
      PipelineConfig parsed = Config.parse(String.join("\n", settings)).getPipelines().getFirst();
      return parsed.get(PipelineKeys.TABLE).equals(List.of(table))
          && parsed.get(PipelineKeys.TIMESTAMP).equals(Optional.of(column));
    } catch (ConfigException _) {
      return false;
    }
  }

  private static String createName(String table, Set<String> usedNames) {
    String words = table.replaceAll("[^a-z0-9]+", "-").replaceAll("^-|-$", "");
    String truncated = words.substring(0, Math.min(words.length(), MAX_NAME_LENGTH));
    String base = Config.isPipelineName(truncated) ? truncated : "rows";
    String name = base;
    for (int suffix = 2; !usedNames.add(name); suffix++) {
      name = base + "-" + suffix;
    }
    return name;
  }
}
