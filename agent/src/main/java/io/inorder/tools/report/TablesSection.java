package io.inorder.tools.report;

import static io.inorder.tools.report.NumberFormats.formatCount;
import static io.inorder.tools.report.NumberFormats.formatDuration;
import static io.inorder.tools.report.NumberFormats.formatPercent;

import io.inorder.metrics.TableObservation.Column;
import io.inorder.tools.suggest.Prediction;
import io.inorder.tools.suggest.TableAnalysis;
import io.inorder.tools.suggest.TableAnalysis.Replay;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The part of the HTML report that shows the observed tables. */
final class TablesSection {
  private TablesSection() {}

  static HtmlBuilder render(List<TableAnalysis> analyses) {
    long proposedCount = analyses.stream().filter(TableAnalysis::isProposed).count();
    HtmlBuilder cards = new HtmlBuilder();
    HtmlBuilder otherRows = new HtmlBuilder();
    for (TableAnalysis analysis : analyses) {
      Column column = analysis.column();
      Replay replay = analysis.replay();
      if (column != null && replay != null) {
        cards.add(
            HtmlReport.CARD,
            "wide",
            analysis.observation().table(),
            "%s, by %s. %s"
                .formatted(
                    TableSummary.describeSample(analysis),
                    TableSummary.describeColumn(column),
                    TableSummary.describeVerdict(analysis)),
            renderPredictions(analysis, column, replay));
      } else {
        otherRows.add(
            "<tr><th>%s<td>%s<td>%s<td>%s",
            analysis.observation().table(),
            formatCount(analysis.observation().rowCount()),
            column == null ? "none" : TableSummary.describeColumn(column),
            column == null ? "" : formatPercent(column.getBehindMaxFraction()));
      }
    }
    if (proposedCount > 0) {
      List<String> settings =
          SuggestedConfig.toLines(analyses, Optional.empty()).stream()
              .filter(line -> !line.startsWith("#  "))
              .toList();
      cards.add(
          HtmlReport.CARD,
          "wide",
          "Suggested configuration",
          "The suggest command prints it.",
          new HtmlBuilder().add("<pre>%s</pre>", String.join("\n", settings)));
    }
    if (analyses.stream().anyMatch(analysis -> analysis.replay() == null)) {
      cards.add(
          HtmlReport.CARD,
          "wide",
          "Tables with nothing to fix",
          "At most 0.5% of their rows are behind a newer one.",
          new HtmlBuilder()
              .add(
                  "<table><tr><th>Table<th>Rows sampled<th>Time<th>Behind a newer row%s</table>",
                  otherRows));
    }
    return new HtmlBuilder()
        .add(
            """
            <section>
            <h1>Observed tables</h1>
            <p class='source'>JDBC inserts without a pipeline. Predictions come from a replay of a sample, and include the agent's first seconds, when it waits longest.</p>
            <p class='verdict %s'>Ordering would improve %s of %s.</p>
            <div class='cards'>%s</div>
            </section>\
            """,
            analyses.stream().allMatch(analysis -> analysis.replay() == null)
                ? "in_order"
                : "worth_fixing",
            proposedCount,
            analyses.size() + (analyses.size() == 1 ? " table" : " tables"),
            cards);
  }

  private static HtmlBuilder renderPredictions(
      TableAnalysis analysis, Column column, Replay replay) {
    HtmlBuilder rows =
        new HtmlBuilder()
            .add(
                "<tr><th><th>Behind a newer row<th>Older than the row before<th>Median added latency<th>P99 added latency")
            .add(
                "<tr><th>measured<td>%s<td>%s<td><td>",
                formatPercent(column.getBehindMaxFraction()),
                formatPercent(column.getAdjacentFraction()));
    addPrediction(
        rows,
        "synchronous",
        replay.synchronous(),
        analysis.isProposed() && !replay.favorsDeferred());
    addPrediction(rows, "deferred", replay.deferred(), replay.favorsDeferred());
    HtmlBuilder notes =
        new HtmlBuilder()
            .add(
                "<li>The largest regression is %s.</li>",
                formatDuration(column.maxRegressionNanos()));
    TableSummary.listNotes(analysis).forEach(note -> notes.add("<li>%s</li>", note));
    return new HtmlBuilder().add("<table>%s</table><ul class='notes'>%s</ul>", rows, notes);
  }

  private static void addPrediction(
      HtmlBuilder rows, String delivery, @Nullable Prediction prediction, boolean isBest) {
    if (prediction == null) {
      rows.add(
          "<tr><th>%s<td colspan='4'>the same, since these inserts cannot be buffered", delivery);
    } else {
      rows.add(
          "<tr class='%s'><th>%s<td>%s<td>%s<td>%s<td>%s",
          isBest ? "chosen" : "",
          delivery,
          formatPercent(prediction.behindMaxFraction()),
          formatPercent(prediction.adjacentFraction()),
          formatDuration(prediction.medianDelayNanos()),
          formatDuration(prediction.p99DelayNanos()));
    }
  }
}
