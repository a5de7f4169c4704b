package io.inorder.tools.cli;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/**
 * The command line. Results go to standard output and diagnostics to standard error. A command
 * returns an exit code, or throws an exception whose message names the cause and the remedy.
 */
@Command(
    name = "inorder",
    customSynopsis = "java -jar inorder-agent.jar COMMAND [OPTIONS]",
    description = "Detects, analyzes and monitors out-of-order writes.",
    subcommands = {
      SuggestCommand.class,
      MeasureCommand.class,
      ReportCommand.class,
      StatusCommand.class,
      DeadLettersCommand.class,
      ScanCommand.class,
      CheckCommand.class,
      AttachCommand.class
    },
    footer = {
      "",
      "Examples:",
      "  java -jar inorder-agent.jar measure rows.csv --time created_at",
      "  java -javaagent:inorder-agent.jar -jar app.jar",
      "  java -jar inorder-agent.jar suggest > agent.properties",
      "  java -jar inorder-agent.jar report agent.properties",
      "",
      "Exit codes: 0 success; 1 negative result; 2 invalid usage or input.",
      "Run COMMAND --help for its options."
    })
public final class Cli {
  /** The command succeeded. */
  static final int EXIT_OK = 0;

  /** The command completed with a negative result, such as a failed check. */
  static final int EXIT_NEGATIVE = 1;

  /** The usage or the input is invalid. */
  static final int EXIT_ERROR = 2;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  private Cli() {}

  /** Runs one command and returns its exit code. */
  public static int run(String[] args) {
    return run(
        args,
        new PrintWriter(System.out, true, StandardCharsets.UTF_8),
        new PrintWriter(System.err, true, StandardCharsets.UTF_8));
  }

  static int run(String[] args, PrintWriter out, PrintWriter err) {
    CommandLine commandLine =
        new CommandLine(new Cli())
            .setOut(out)
            .setErr(err)
            // A column name may start with @, as in @timestamp.
            .setExpandAtFiles(false)
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setParameterExceptionHandler((e, _) -> printError(err, describeUsageError(e)))
            .setExecutionExceptionHandler((e, _, _) -> printError(err, describeException(e)));
    if (args.length == 0) {
      commandLine.usage(err);
      return EXIT_ERROR;
    }
    try {
      return commandLine.execute(args);
    } catch (OutOfMemoryError e) {
      return printError(err, "Out of memory. Increase the heap size, as in: java -Xmx4g -jar ...");
    } finally {
      out.flush();
    }
  }

  private static String describeUsageError(ParameterException e) {
    String suggestion =
        e instanceof UnmatchedArgumentException unmatched && !unmatched.getSuggestions().isEmpty()
            ? " Did you mean " + unmatched.getSuggestions().getFirst() + "?"
            : "";
    return "%s.%s See '%s --help'."
        .formatted(
            String.valueOf(e.getMessage()).replaceFirst("\\.$", ""),
            suggestion,
            e.getCommandLine().getCommandName());
  }

  private static String describeException(Exception thrown) {
    Exception e =
        thrown instanceof UncheckedIOException && thrown.getCause() instanceof IOException cause
            ? cause
            : thrown;
    if (e instanceof NoSuchFileException missing) {
      return "No such file or directory: " + missing.getFile();
    }
    if (e instanceof AccessDeniedException denied) {
      return "Permission denied: " + denied.getFile() + ". Run this as the user who owns it.";
    }
    return e.getMessage() == null ? e.toString() : e.getMessage();
  }

  private static int printError(PrintWriter err, String message) {
    err.println("error: " + CommandOutput.toSingleLine(message));
    return EXIT_ERROR;
  }
}
