package io.inorder.it.support;

import io.inorder.metrics.AgentStatus;
import io.inorder.metrics.PipelineStatus;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Predicate;

/**
 * Reads the status file, which an agent with {@code dir = inorder-data} writes every second and at
 * exit.
 */
public final class StatusReader {
  private StatusReader() {}

  /** Returns the status of {@code pipeline}; {@code directory} is the JVM's working directory. */
  public static PipelineStatus readStatus(Path directory, String pipeline) {
    try {
      return AgentStatus.read(getDataDirectory(directory)).pipelines().stream()
          .filter(status -> status.name().equals(pipeline))
          .findFirst()
          .orElseThrow(() -> new AssertionError("No status of pipeline " + pipeline));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static void awaitStatus(
      RunningJvm app, Path directory, String pipeline, Predicate<PipelineStatus> condition) {
    app.waitUntil(
        "a status of " + pipeline,
        () ->
            Files.exists(AgentStatus.getFile(getDataDirectory(directory)))
                && condition.test(readStatus(directory, pipeline)));
  }

  private static Path getDataDirectory(Path directory) {
    return directory.resolve("inorder-data");
  }
}
