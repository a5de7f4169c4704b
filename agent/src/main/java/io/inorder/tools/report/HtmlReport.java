package io.inorder.tools.report;

import static io.inorder.tools.report.NumberFormats.formatCount;
import static io.inorder.tools.report.NumberFormats.formatDuration;
import static io.inorder.tools.report.NumberFormats.formatPercent;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.inorder.metrics.DisorderStats;
import io.inorder.metrics.HistoryBucket;
import io.inorder.tools.report.ReportData.Point;
import io.inorder.tools.report.ReportData.WindowOption;
import io.inorder.tools.report.ReportData.WriterLoad;
import io.inorder.tools.suggest.TableAnalysis;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Objects;

/** The report as one HTML page, which has no script and loads nothing. */
public final class HtmlReport {
  /** Takes a class, a title, a description and the content. */
  static final String CARD = "<div class='card %s'><h2>%s</h2><p>%s</p>%s</div>\n";

  private static final String DATE_AND_TIME = "yyyy-MM-dd HH:mm:ss";

  private final ReportData report;

  private HtmlReport(ReportData report) {
    this.report = report;
  }

  public static String renderPage(List<ReportData> reports, List<TableAnalysis> tables)
      throws IOException {
    HtmlBuilder sections = new HtmlBuilder();
    reports.forEach(report -> sections.add("%s\n", new HtmlReport(report).renderSection()));
    if (!tables.isEmpty()) {
      sections.add("%s\n", TablesSection.render(tables));
    }
    try (InputStream template =
        Objects.requireNonNull(HtmlReport.class.getResourceAsStream("page.html"))) {
      return new String(template.readAllBytes(), UTF_8)
          .replace("<!--sections-->", sections.toString());
    }
  }

  private HtmlBuilder renderSection() {
    List<Point> timeline = report.timeline();
    HtmlBuilder notes = new HtmlBuilder();
    report.notes().forEach(note -> notes.add("<li>%s</li>", note));
    return new HtmlBuilder()
        .add(
            """
            <section>
            <h1>%s</h1>
            <p class='source'>%s, %s to %s UTC</p>
            <p class='verdict %s'>%s</p>
            <div class='tiles'>%s</div>
            <div class='cards'>%s</div>
            <ul class='notes'>%s</ul>
            </section>\
            """,
            report.name(),
            report.source(),
            Charts.formatTime(timeline.getFirst().startMillis(), DATE_AND_TIME),
            Charts.formatTime(timeline.getLast().endMillis(), DATE_AND_TIME),
            report.getVerdict().getKey(),
            report.getVerdict().getDescription(),
            renderTiles(),
            renderCards(),
            notes);
  }

  private HtmlBuilder renderTiles() {
    String tile = "<div><b>%s</b>%s</div>";
    DisorderStats after = report.after();
    WriterLoad writer = report.writer();
    HtmlBuilder tiles =
        new HtmlBuilder()
            .add(tile, formatCount(report.before().getRowCount()), "records")
            .add(
                tile,
                formatPercent(report.before().getAdjacentFraction()),
                "older than the one before");
    if (after != null) {
      tiles.add(
          tile,
          formatPercent(after.getAdjacentFraction()),
          writer == null ? "after ordering, in a replay" : "with ordering on");
    }
    tiles.add(
        tile,
        formatDuration(report.getLateness().getPercentileNanos(99)),
        "window for 99% of records");
    return writer == null
        ? tiles.add(
            tile, formatCount(Math.round(report.tradeoff().peakRate())), "records a second at peak")
        : tiles.add(tile, formatPercent(writer.peak()), "of one writer at peak");
  }

  private HtmlBuilder renderCards() {
    String key = "<span class='key %s'>%s</span>";
    HtmlBuilder disorderKeys =
        new HtmlBuilder()
            .add("Records older than the one before: ")
            .add(key, "before", "as the application writes them");
    if (report.after() != null) {
      disorderKeys.add(key, "after", "after ordering");
    }
    disorderKeys.add(
        key,
        "limit",
        "worth fixing above " + formatPercent(DisorderStats.SIGNIFICANT_DISORDER_FRACTION));
    HtmlBuilder disorder = Charts.renderDisorder(report.timeline(), report.writer() == null);
    HtmlBuilder curveKeys =
        new HtmlBuilder()
            .add(key, "late", "share late")
            .add(key, "held", "held at the peak rate (right)")
            .add(key, "auto", "auto or as run");
    return new HtmlBuilder()
        .add(CARD, "wide", "Disorder over time", disorderKeys, disorder)
        .add(
            CARD,
            "",
            "Lateness",
            "The window that a record requires. %s require none; the maximum is %s."
                .formatted(
                    formatPercent(1 - report.getLateness().getFractionAbove(0)),
                    formatDuration(report.getLateness().getMaxNanos())),
            Charts.renderLateness(report.tradeoff()))
        .add(
            CARD,
            "",
            "Late and held records by window",
            curveKeys,
            Charts.renderTradeoff(report.tradeoff(), report.windowOptions()))
        .add(
            CARD,
            "",
            "Windows compared",
            "Late records are still written, but out of order.",
            renderWindowOptions())
        .add(
            CARD,
            "",
            "Recommended configuration",
            "Set these in the agent's properties file.",
            new HtmlBuilder()
                .add("<pre>%s</pre>", String.join("\n", report.recommendation().lines())))
        .add(
            CARD,
            "wide",
            "A single writer",
            ReportSummary.describeWriterLoad(report),
            report.writer() == null ? "" : Charts.renderUtilization(report.timeline()))
        .add(
            CARD,
            "wide",
            "Regression sizes",
            "Distance behind the maximum preceding timestamp.",
            renderRegressions());
  }

  private HtmlBuilder renderWindowOptions() {
    HtmlBuilder rows = new HtmlBuilder().add("<tr><th><th>Window<th>Late<th>Records held");
    for (WindowOption option : report.windowOptions()) {
      rows.add(
          "<tr class='%s'><th>%s<td>%s<td>%s<td>%s",
          option.name().equals("auto") ? "chosen" : "",
          option.name(),
          formatDuration(option.windowNanos()),
          formatPercent(option.lateFraction()),
          formatCount(option.heldCount()));
    }
    return new HtmlBuilder().add("<table>%s</table>", rows);
  }

  private HtmlBuilder renderRegressions() {
    DisorderStats before = report.before();
    HtmlBuilder limits = new HtmlBuilder();
    HtmlBuilder counts = new HtmlBuilder();
    HtmlBuilder fractions = new HtmlBuilder();
    for (long millis : HistoryBucket.THRESHOLDS_MILLIS) {
      long nanos = millis * WindowTradeoff.MILLISECOND_NANOS;
      long records = before.getRegressions().countAbove(nanos);
      limits.add("<th>%s", formatDuration(nanos));
      counts.add("<td>%s", formatCount(records));
      fractions.add("<td>%s", formatPercent(records, before.getRowCount()));
    }
    return new HtmlBuilder()
        .add(
            "<table><tr><th>More than%s<tr><th>Records%s<tr><th>Share%s</table>",
            limits, counts, fractions);
  }
}
