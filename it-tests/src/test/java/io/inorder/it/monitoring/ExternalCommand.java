package io.inorder.it.monitoring;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** An external program, whose output is stored in its working directory. */
final class ExternalCommand implements AutoCloseable {
  private final Process process;
  private final Path stdoutFile;
  private final Path stderrFile;

  ExternalCommand(Path directory, String input, List<String> command) throws IOException {
    stdoutFile = Files.createTempFile(directory, "out", ".log");
    stderrFile = Files.createTempFile(directory, "err", ".log");
    process =
        new ProcessBuilder(command)
            .directory(directory.toFile())
            .redirectInput(
                Files.writeString(Files.createTempFile(directory, "in", ""), input).toFile())
            .redirectOutput(stdoutFile.toFile())
            .redirectError(stderrFile.toFile())
            .start();
  }

  /** Runs a program that must succeed, and returns its standard output. */
  static String run(Path directory, String input, String... command)
      throws IOException, InterruptedException {
    try (ExternalCommand tool = new ExternalCommand(directory, input, List.of(command))) {
      assertThat(tool.awaitExit()).as(tool::readOutput).isZero();
      return Files.readString(tool.stdoutFile);
    }
  }

  int awaitExit() throws InterruptedException {
    assertThat(process.waitFor(2, MINUTES)).as(this::readOutput).isTrue();
    return process.exitValue();
  }

  String readOutput() {
    try {
      return Files.readString(stdoutFile) + Files.readString(stderrFile);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.destroyForcibly().onExit().join();
  }
}
