package io.inorder.tools.cli;

import io.inorder.config.GlobalKeys;
import io.inorder.tools.report.SuggestedConfig;
import io.inorder.tools.report.TableSummary;
import io.inorder.tools.suggest.TableAnalysis;
import io.inorder.tools.suggest.TableAnalyzer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Prints a configuration for the observed tables that are out of order. */
@Command(
    name = "suggest",
    description = "Print a configuration for the tables that the agent saw out of order.",
    footer = {
      "",
      "Example:",
      "  java -javaagent:inorder-agent.jar -jar app.jar",
      "  java -jar inorder-agent.jar suggest > agent.properties",
      "",
      "The agent observes all tables while it has no pipeline. Exit code 1 means that",
      "there is nothing to fix; standard output is then empty."
    })
final class SuggestCommand implements Callable<Integer> {
  @Mixin DataDirectoryOption directoryOption = new DataDirectoryOption();
  @Mixin CommandOutput output = new CommandOutput();

  @Override
  public Integer call() throws IOException {
    Path directory = directoryOption.resolve().toAbsolutePath().normalize();
    List<TableAnalysis> analyses = TableAnalyzer.analyzeTables(directory);
    Optional<String> customDirectory =
        Optional.of(directory)
            .filter(path -> !path.endsWith(GlobalKeys.DIR.getDefaultText()))
            .map(Path::toString);
    String configuration =
        CommandOutput.joinLines(SuggestedConfig.toLines(analyses, customDirectory));
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("tables", analyses.stream().map(TableSummary::toJson).toList());
    json.put("configuration", configuration);
    output.printResult(json, configuration);
    analyses.stream()
        .filter(analysis -> !analysis.isProposed())
        .flatMap(analysis -> TableSummary.toLines(analysis).stream())
        .forEach(output::printNote);
    if (configuration.isEmpty()) {
      output.printNote(
          analyses.isEmpty()
              ? "Nothing to fix: no JDBC insert has been observed in "
                  + directory
                  + ". Run the application under the agent with no pipeline, or use scan for other stores."
              : "Nothing to fix: ordering would improve no observed table.");
      return Cli.EXIT_NEGATIVE;
    }
    return Cli.EXIT_OK;
  }
}
