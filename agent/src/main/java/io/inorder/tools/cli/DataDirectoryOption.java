package io.inorder.tools.cli;

import io.inorder.config.Config;
import io.inorder.config.GlobalKeys;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Parameters;

/** A picocli mixin for the argument that locates an agent's data directory. */
final class DataDirectoryOption {
  private static final Path DEFAULT_CONFIG_FILE = Path.of("agent.properties");

  @Parameters(
      index = "0",
      arity = "0..1",
      paramLabel = "CONFIG|DIRECTORY",
      description =
          "The agent's properties file, or its data directory ('dir'). Default:"
              + " agent.properties if it exists, else inorder-data.")
  @Nullable Path argument;

  /**
   * An empty file counts as missing, since {@code suggest > agent.properties} creates one first.
   */
  static @Nullable Path findDefaultConfigFile() {
    return DEFAULT_CONFIG_FILE.toFile().length() > 0 ? DEFAULT_CONFIG_FILE : null;
  }

  Path resolve() {
    return resolve(argument);
  }

  /** Returns the data directory that {@code argument} denotes; throws if it does not exist. */
  static Path resolve(@Nullable Path argument) {
    Path directory =
        argument == null
            ? Config.loadIfPresent(DEFAULT_CONFIG_FILE).get(GlobalKeys.DIR)
            : Files.isRegularFile(argument) ? Config.load(argument).get(GlobalKeys.DIR) : argument;
    if (!Files.isDirectory(directory)) {
      throw new IllegalArgumentException(
          "No data directory at "
              + directory.toAbsolutePath()
              + ". Run this in the application's working directory, or specify the value of 'dir'.");
    }
    return directory;
  }
}
