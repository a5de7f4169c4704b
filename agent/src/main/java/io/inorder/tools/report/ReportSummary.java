package io.inorder.tools.report;

import static io.inorder.tools.report.NumberFormats.formatCount;
import static io.inorder.tools.report.NumberFormats.formatDuration;
import static io.inorder.tools.report.NumberFormats.formatPercent;
import static io.inorder.tools.report.NumberFormats.toMillis;

import io.inorder.metrics.DisorderStats;
import io.inorder.metrics.HistorySample;
import io.inorder.tools.report.ReportData.WindowOption;
import io.inorder.tools.report.ReportData.WriterLoad;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Formats a report as text and as JSON. */
public final class ReportSummary {
  private static final String ROW_FORMAT = "  %-10s %10s %9s %10s";

  private ReportSummary() {}

  public static List<String> toLines(ReportData report) {
    List<String> lines = new ArrayList<>();
    lines.add(
        "%s: %s records, %s older than the one before."
            .formatted(
                report.name(),
                formatCount(report.before().getRowCount()),
                formatPercent(report.before().getAdjacentFraction())));
    lines.add(report.getVerdict().getDescription());
    lines.add(describeWriterLoad(report));
    lines.addAll(report.notes());
    lines.add("");
    lines.add(ROW_FORMAT.formatted("", "window", "late", "held"));
    for (WindowOption option : report.windowOptions()) {
      lines.add(
          ROW_FORMAT.formatted(
              option.name().replace('×', 'x'),
              formatDuration(option.windowNanos()),
              formatPercent(option.lateFraction()),
              formatCount(option.heldCount())));
    }
    lines.add("");
    lines.addAll(report.recommendation().lines());
    return lines;
  }

  static String describeWriterLoad(ReportData report) {
    WriterLoad writer = report.writer();
    if (writer == null) {
      return "One writer must sustain %s records a second. mode = observe measures its utilization."
          .formatted(formatCount(Math.round(report.tradeoff().peakRate())));
    }
    return "One writer would be %s busy on average and %s at peak. %s"
        .formatted(
            formatPercent(writer.mean()),
            formatPercent(writer.peak()),
            writer.peak() < HistorySample.SATURATION_FRACTION
                ? "It can keep up."
                : "Callers would wait, and a queue that drops when full may drop.");
  }

  public static Map<String, @Nullable Object> toJson(ReportData report) {
    DisorderStats after = report.after();
    WriterLoad writer = report.writer();
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    fields.put("name", report.name());
    fields.put("verdict", report.getVerdict().getKey());
    fields.put("before", toJson(report.before()));
    fields.put("after", after == null ? null : toJson(after));
    fields.put("peak_rate", Math.round(report.tradeoff().peakRate()));
    fields.put("writer_busy_mean", writer == null ? null : writer.mean());
    fields.put("writer_busy_peak", writer == null ? null : writer.peak());
    fields.put("windows", report.windowOptions().stream().map(ReportSummary::toJson).toList());
    fields.put(
        "curve", report.tradeoff().computePoints().stream().map(ReportSummary::toJson).toList());
    fields.put("configuration", String.join("\n", report.recommendation().lines()));
    fields.put("notes", report.notes());
    return fields;
  }

  private static Map<String, Object> toJson(DisorderStats disorder) {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("rows", disorder.getRowCount());
    fields.put("adjacent_regressions", disorder.getAdjacentRegressions());
    fields.put("behind_max", disorder.getBehindMaxCount());
    return fields;
  }

  private static Map<String, Object> toJson(WindowOption option) {
    Map<String, Object> fields = new LinkedHashMap<>();
    if (!option.name().isEmpty()) {
      fields.put("name", option.name());
    }
    fields.put("window_ms", toMillis(option.windowNanos()));
    fields.put("late_share", option.lateFraction());
    fields.put("held", option.heldCount());
    return fields;
  }
}
