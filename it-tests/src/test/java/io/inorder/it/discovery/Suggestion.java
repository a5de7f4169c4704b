package io.inorder.it.discovery;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.RowOrder;
import io.inorder.tools.suggest.TableAnalysis;
import io.inorder.tools.suggest.TableAnalyzer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** The output of {@code suggest} in an application's working directory, and its predictions. */
public record Suggestion(String config, List<TableAnalysis> tables) {
  public static Suggestion create(Path directory) throws IOException {
    return new Suggestion(
        JvmBuilder.cli(directory, "suggest").run().awaitSuccess().getStdout(),
        TableAnalyzer.analyzeTables(directory.resolve("inorder-data")));
  }

  public TableAnalysis.Replay getReplay(String table) {
    TableAnalysis analysis =
        tables.stream()
            .filter(candidate -> candidate.observation().table().equals(table))
            .findFirst()
            .orElseThrow();
    assertThat(analysis.replay()).as("the replay of %s in:%n%s", table, config).isNotNull();
    return analysis.replay();
  }

  /** Prints the measured, predicted and remaining disorder as a table row. */
  public void printComparison(String client, String table, RowOrder before, RowOrder after) {
    System.out.printf(
        Locale.ROOT,
        "| %s | `suggest` | %.1f%% | %.1f%% | %.1f%% |%n",
        client,
        100 * getBehindFraction(before),
        100 * getReplay(table).synchronous().behindMaxFraction(),
        100 * getBehindFraction(after));
  }

  public static double getBehindFraction(RowOrder order) {
    return (double) order.behindMaxCount() / order.rowCount();
  }
}
