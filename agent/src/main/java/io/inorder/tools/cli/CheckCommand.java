package io.inorder.tools.cli;

import io.inorder.config.Config;
import io.inorder.config.PipelineKeys;
import io.inorder.tools.scan.CheckResult;
import io.inorder.tools.scan.ConfigChecker;
import io.inorder.tools.scan.TableChecker;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Validates a configuration against an application's class files and its database. */
@Command(
    name = "check",
    description = "Validate a configuration against an application's jars or its database.",
    footer = {
      "",
      "Examples:",
      "  java -jar inorder-agent.jar check agent.properties app.jar",
      "  java -jar inorder-agent.jar check agent.properties --user app \\",
      "    --driver postgresql.jar --jdbc-url jdbc:postgresql://localhost/shop",
      "",
      "None of the application's code is run. Open transactions, thread-locals and real",
      "results show only at run time, in the status command. Exit code 1 means that a",
      "setting is wrong, or a writer is unreachable or would be refused."
    })
final class CheckCommand implements Callable<Integer> {
  @Parameters(index = "0", paramLabel = "FILE", description = "The configuration.")
  Path file = Path.of("");

  @Parameters(
      index = "1..*",
      arity = "0..*",
      paramLabel = "JAR",
      description = ApplicationReader.HELP)
  List<Path> paths = new ArrayList<>();

  @Mixin DatabaseOptions database = new DatabaseOptions();

  @Mixin CommandOutput output = new CommandOutput();

  @Override
  public Integer call() throws IOException {
    if (file.toString().matches(".*\\.[jwe]ar")) {
      throw new IllegalArgumentException(
          "Specify the configuration first, then the jars: check agent.properties " + file);
    }
    Config config = Config.load(file);
    if (config.getPipelines().isEmpty()) {
      throw new IllegalArgumentException(file + " names no pipeline. The scan command prints one.");
    }
    List<CheckResult> results = runChecks(config);
    long problemCount = results.stream().filter(result -> result.verdict().isFailure()).count();
    StringBuilder text = new StringBuilder();
    for (CheckResult result : results) {
      text.append(
              CommandOutput.toSingleLine(
                  "%-11s %s: %s".formatted(result.verdict(), result.key(), result.message())))
          .append('\n');
    }
    text.append(
        problemCount == 0
            ? "No problems."
            : problemCount == 1 ? "1 problem." : problemCount + " problems.");
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("problems", problemCount);
    json.put("findings", results.stream().map(CheckCommand::toJson).toList());
    output.printResult(json, text.toString());
    return problemCount == 0 ? Cli.EXIT_OK : Cli.EXIT_NEGATIVE;
  }

  private List<CheckResult> runChecks(Config config) throws IOException {
    boolean hasDatabase = database.isAnyOptionSet();
    boolean namesMethods =
        config.getPipelines().stream()
            .anyMatch(pipeline ->
                pipeline.get(PipelineKeys.WRITER).isPresent()
                    || !pipeline.get(PipelineKeys.ENQUEUE).isEmpty());
    if (paths.isEmpty() && (namesMethods || !hasDatabase)) {
      throw new IllegalArgumentException("Specify the application's jars after " + file + ".");
    }
    List<CheckResult> results = new ArrayList<>();
    if (hasDatabase) {
      results.addAll(
          database
              .toDatabase()
              .executeReadOnly(connection -> TableChecker.checkDatabase(connection, config)));
    }
    if (!paths.isEmpty()) {
      results.addAll(
          ApplicationReader.read(
              paths,
              output,
              application ->
                  Stream.concat(
                          hasDatabase
                              ? Stream.empty()
                              : TableChecker.checkClasses(application, config).stream(),
                          ConfigChecker.check(application, config).stream())
                      .toList()));
    }
    return results;
  }

  private static Map<String, String> toJson(CheckResult result) {
    Map<String, String> json = new LinkedHashMap<>();
    json.put("key", result.key());
    json.put("verdict", result.verdict().toString());
    json.put("message", result.message());
    return json;
  }
}
