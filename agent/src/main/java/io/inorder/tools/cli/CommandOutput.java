package io.inorder.tools.cli;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;
import tools.jackson.jr.ob.JSON;

/**
 * A picocli mixin for a command's output. With {@code --json}, standard output contains exactly one
 * JSON value.
 */
final class CommandOutput {
  private static final long PROGRESS_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(2);

  @Spec(Spec.Target.MIXEE)
  @SuppressWarnings("NullAway.Init") // Set by picocli.
  CommandSpec command;

  @Option(names = "--json", description = "Print the result as JSON.")
  boolean json;

  private long lastProgressNanos = System.nanoTime();

  /**
   * Prints {@code value} as JSON with {@code --json}, and otherwise {@code text}.
   *
   * @param value maps with snake_case keys, lists, text, numbers and booleans
   */
  void printResult(Object value, String text) throws IOException {
    String result =
        json
            ? JSON.std
                .with(JSON.Feature.PRETTY_PRINT_OUTPUT, JSON.Feature.WRITE_NULL_PROPERTIES)
                .asString(value)
            : text.stripTrailing();
    if (!result.isEmpty()) {
      command.commandLine().getOut().println(result);
    }
  }

  /** Prints {@code message} on standard error. */
  void printNote(String message) {
    command.commandLine().getErr().println(toSingleLine(message));
  }

  /** Prints {@code message} on standard error, rate-limited by {@code PROGRESS_INTERVAL_NANOS}. */
  void printProgress(String message) {
    if (System.nanoTime() - lastProgressNanos >= PROGRESS_INTERVAL_NANOS) {
      lastProgressNanos = System.nanoTime();
      printNote(message);
    }
  }

  /** Terminates each of {@code lines}, after {@link #toSingleLine}. */
  static String joinLines(List<String> lines) {
    return lines.stream().map(line -> toSingleLine(line) + "\n").collect(Collectors.joining());
  }

  /** Replaces control characters, so that input cannot inject line breaks or escape sequences. */
  static String toSingleLine(String text) {
    return text.replaceAll("\\p{Cc}+", " ");
  }
}
