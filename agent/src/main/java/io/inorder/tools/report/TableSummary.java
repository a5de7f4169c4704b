package io.inorder.tools.report;

import static io.inorder.tools.report.NumberFormats.formatCount;
import static io.inorder.tools.report.NumberFormats.formatDuration;
import static io.inorder.tools.report.NumberFormats.formatPercent;
import static io.inorder.tools.report.NumberFormats.toMillis;
import static java.util.stream.Collectors.joining;

import io.inorder.metrics.TableObservation;
import io.inorder.metrics.TableObservation.Column;
import io.inorder.tools.suggest.Prediction;
import io.inorder.tools.suggest.TableAnalysis;
import io.inorder.tools.suggest.TableAnalysis.Replay;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Formats the analysis of an observed table as text and as JSON. */
public final class TableSummary {
  private TableSummary() {}

  /** Returns a headline, and indented lines of details. */
  public static List<String> toLines(TableAnalysis analysis) {
    TableObservation observation = analysis.observation();
    Column column = analysis.column();
    List<String> lines = new ArrayList<>();
    lines.add(
        "%s: %s. %s"
            .formatted(observation.table(), describeSample(analysis), describeVerdict(analysis)));
    if (column == null || column.behindMaxCount() == 0) {
      return lines;
    }
    lines.add(
        formatLine(
            "measured",
            "%s behind a newer row by %s, at most %s"
                .formatted(
                    formatPercent(column.getBehindMaxFraction()),
                    describeColumn(column),
                    formatDuration(column.maxRegressionNanos()))));
    lines.add(
        formatLine("", formatPercent(column.getAdjacentFraction()) + " older than the row before"));
    Replay replay = analysis.replay();
    if (replay != null) {
      lines.add(formatLine("synchronous", formatPrediction(replay.synchronous())));
      Prediction deferred = replay.deferred();
      lines.add(
          formatLine(
              "deferred",
              deferred == null
                  ? "the same, since these inserts cannot be buffered"
                  : formatPrediction(deferred)));
    }
    if (observation.columns().size() > 1) {
      lines.add(
          formatLine(
              "other times",
              observation.columns().stream()
                  .filter(other -> !other.equals(column))
                  .map(other ->
                      describeColumn(other) + " " + formatPercent(other.getBehindMaxFraction()))
                  .collect(joining(", "))));
    }
    listNotes(analysis).forEach(note -> lines.add("  " + note));
    return lines;
  }

  private static String formatLine(String label, String text) {
    return "  %-12s %s".formatted(label, text);
  }

  private static String formatPrediction(Prediction prediction) {
    return "would leave %s behind, and add %s (P99: %s)"
        .formatted(
            formatPercent(prediction.behindMaxFraction()),
            formatDuration(prediction.medianDelayNanos()),
            formatDuration(prediction.p99DelayNanos()));
  }

  static String describeSample(TableAnalysis analysis) {
    long rowCount = analysis.observation().rowCount();
    return formatCount(rowCount) + (rowCount == 1 ? " row" : " rows") + " sampled";
  }

  static String describeColumn(Column column) {
    return column.name().matches("\\d+") ? "column " + column.name() : column.name();
  }

  static String describeVerdict(TableAnalysis analysis) {
    Column column = analysis.column();
    if (column == null) {
      return "The application supplies no event time.";
    } else if (analysis.replay() == null) {
      return column.behindMaxCount() == 0
          ? "In order by " + describeColumn(column) + "."
          : "At most 0.5% are out of order.";
    }
    return analysis.isProposed()
        ? "Out of order."
        : "Out of order, but no delivery would repair it.";
  }

  /** Returns the reasons why synchronous delivery cannot merge this table's transactions. */
  static List<String> listNotes(TableAnalysis analysis) {
    Replay replay = analysis.replay();
    if (replay == null) {
      return List.of();
    }
    List<String> notes = new ArrayList<>();
    String cause =
        switch (replay.obstacle()) {
          case NONE -> null;
          case UNSUPPORTED_DRIVER -> "the driver is not supported";
          case UNSUPPORTED_STATEMENT -> "the statement is not a plain INSERT ... VALUES";
          case GENERATED_KEYS -> "the statement returns generated keys";
          case OTHER_STATEMENTS -> "the transactions have other statements";
        };
    if (cause != null) {
      notes.add("Batches are ordered only as a whole: " + cause + ".");
    }
    if (TableAnalysis.waitsUnderLock(analysis.observation())) {
      notes.add(
          "Threads insert under one lock. For synchronous delivery, name a writer outside it.");
    }
    return notes;
  }

  public static Map<String, @Nullable Object> toJson(TableAnalysis analysis) {
    TableObservation observation = analysis.observation();
    Column column = analysis.column();
    Replay replay = analysis.replay();
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    fields.put("table", observation.table());
    fields.put("rows", observation.rowCount());
    fields.put("proposed", analysis.isProposed());
    fields.put("timestamp", column == null ? null : column.name());
    fields.put("columns", observation.columns().stream().map(TableSummary::toJson).toList());
    fields.put("synchronous", replay == null ? null : toJson(replay.synchronous()));
    fields.put("deferred", replay == null ? null : toJson(replay.deferred()));
    fields.put(
        "obstacle", replay == null ? null : replay.obstacle().name().toLowerCase(Locale.ROOT));
    fields.put("shared_lock", !observation.sharedLockClass().isEmpty());
    return fields;
  }

  private static Map<String, Object> toJson(Column column) {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("name", column.name());
    fields.put("rows", column.rowCount());
    fields.put("adjacent_share", column.getAdjacentFraction());
    fields.put("behind_max_share", column.getBehindMaxFraction());
    fields.put("max_regression_ms", toMillis(column.maxRegressionNanos()));
    return fields;
  }

  private static @Nullable Map<String, Object> toJson(@Nullable Prediction prediction) {
    if (prediction == null) {
      return null;
    }
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("adjacent_share", prediction.adjacentFraction());
    fields.put("behind_max_share", prediction.behindMaxFraction());
    fields.put("median_delay_ms", toMillis(prediction.medianDelayNanos()));
    fields.put("p99_delay_ms", toMillis(prediction.p99DelayNanos()));
    return fields;
  }
}
