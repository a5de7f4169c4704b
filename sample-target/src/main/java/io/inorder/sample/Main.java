package io.inorder.sample;

import java.io.IOException;
import java.sql.SQLException;
import java.util.function.UnaryOperator;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ScopeType;

/** Runs the service, or the subcommand that the first argument names. */
public final class Main {
  private Main() {}

  static void main(String[] arguments) {
    CommandLine command =
        new CommandLine(new RunCommand(UnaryOperator.identity()))
            .addSubcommand(new CompareCommand())
            .addSubcommand(new ProduceCommand())
            .addSubcommand(new ConsumeCommand())
            .setExecutionExceptionHandler((failure, _, _) -> handleFailure(failure));
    command
        .getCommandSpec()
        .addOption(
            OptionSpec.builder("-h", "--help")
                .usageHelp(true)
                .scopeType(ScopeType.INHERIT)
                .description("Show this help.")
                .build());
    System.exit(command.execute(arguments));
  }

  private static int handleFailure(Exception failure) throws Exception {
    if (failure instanceof SQLException || failure instanceof IOException) {
      System.err.println("sample-target: " + failure);
      return 1;
    }
    throw failure;
  }
}
