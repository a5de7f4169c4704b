package io.inorder.it.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.awaitility.core.ConditionTimeoutException;

/**
 * A forked JVM and its output. Every wait has a timeout, and its failure includes the last lines of
 * output. The process is killed by {@link #close} or by a shutdown hook.
 */
public final class RunningJvm implements AutoCloseable {
  private static final int FAILURE_TAIL_LINE_COUNT = 60;

  private record Line(boolean standardOutput, String text) {}

  private final Process process;
  private final PrintWriter input;
  private final List<Thread> readers;
  private final Thread shutdownHook = new Thread(this::kill);
  private final List<Line> lines = new ArrayList<>();
  private volatile Duration timeout = Polling.TIMEOUT;
  private volatile Duration cpuTime = Duration.ZERO;

  RunningJvm(Process process) {
    this.process = process;
    input = new PrintWriter(process.outputWriter(UTF_8), true);
    readers =
        List.of(
            startReader(process.inputReader(UTF_8), true),
            startReader(process.errorReader(UTF_8), false));
    Runtime.getRuntime().addShutdownHook(shutdownHook);
  }

  /** Sets the timeout of each wait; the default is {@link Polling#TIMEOUT}. */
  public RunningJvm withTimeout(Duration duration) {
    timeout = duration;
    return this;
  }

  public long pid() {
    return process.pid();
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  /** Writes lines to standard input. */
  public RunningJvm send(String... commands) {
    for (String command : commands) {
      input.println(command);
    }
    return this;
  }

  public void closeInput() {
    input.close();
  }

  /** Returns the lines of standard output and standard error so far. */
  public List<String> getLines() {
    return selectLines(line -> true);
  }

  /** Returns the lines so far that contain all {@code fragments}. */
  public List<String> findLines(String... fragments) {
    List<String> expected = List.of(fragments);
    return selectLines(line -> expected.stream().allMatch(line.text::contains));
  }

  public String getOutput() {
    return String.join("\n", getLines());
  }

  public String getStdout() {
    return String.join("\n", selectLines(Line::standardOutput));
  }

  public String getStderr() {
    return String.join("\n", selectLines(line -> !line.standardOutput));
  }

  /** Waits for the first line, past or future, that contains all {@code fragments}. */
  public String awaitLine(String... fragments) {
    return awaitLines(1, fragments).getFirst();
  }

  /** Waits until at least {@code count} lines contain all {@code fragments}. */
  public List<String> awaitLines(int count, String... fragments) {
    waitUntil(
        count + " line(s) with " + List.of(fragments), () -> findLines(fragments).size() >= count);
    return findLines(fragments);
  }

  /** Waits for {@code condition}, and fails immediately if the JVM exits before it is true. */
  public void waitUntil(String description, BooleanSupplier condition) {
    try {
      Polling.await(description)
          .atMost(timeout)
          .until(() -> checkCondition(description, condition));
    } catch (ConditionTimeoutException _) {
      throw createFailure(
          "Timed out after " + timeout.toSeconds() + " s waiting for " + description);
    }
  }

  /** Waits until the JVM has exited and its output has been read, and returns the exit code. */
  public int awaitExit() {
    waitUntil("the JVM's exit", this::hasExited);
    return process.exitValue();
  }

  /** Waits for exit code 0. */
  public RunningJvm awaitSuccess() {
    assertThat(awaitExit()).as(() -> "exit code after:\n" + getOutputTail()).isZero();
    return this;
  }

  /** Sends SIGTERM and does not wait. */
  public RunningJvm terminate() {
    // Process.destroy would also close the pipes, losing what is printed during shutdown.
    process.toHandle().destroy();
    return this;
  }

  /** Sends SIGKILL and waits for the exit. */
  public void kill() {
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.toHandle().destroyForcibly();
    awaitExit();
  }

  /** Returns the CPU time so far; after the exit, the value that a wait sampled last. */
  public Duration getCpuTime() {
    sampleCpuTime();
    return cpuTime;
  }

  @Override
  public void close() {
    kill();
    input.close();
    Runtime.getRuntime().removeShutdownHook(shutdownHook);
  }

  private boolean hasExited() {
    return !process.isAlive() && readers.stream().noneMatch(Thread::isAlive);
  }

  private void sampleCpuTime() {
    if (process.isAlive()) {
      process.info().totalCpuDuration().ifPresent(total -> cpuTime = total);
    }
  }

  private boolean checkCondition(String description, BooleanSupplier condition) {
    sampleCpuTime();
    // Read before the condition, so that the last lines of output are not missed.
    boolean exited = hasExited();
    boolean satisfied = condition.getAsBoolean();
    if (exited && !satisfied) {
      throw createFailure(
          "The JVM exited with code " + process.exitValue() + " before " + description);
    }
    return satisfied;
  }

  private synchronized List<String> selectLines(Predicate<Line> filter) {
    return lines.stream().filter(filter).map(Line::text).toList();
  }

  private synchronized void addLine(Line line) {
    lines.add(line);
  }

  private Thread startReader(BufferedReader stream, boolean standardOutput) {
    Thread reader =
        new Thread(() -> {
          try (stream) {
            stream.lines().forEach(text -> addLine(new Line(standardOutput, text)));
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
    reader.setDaemon(true);
    reader.start();
    return reader;
  }

  private AssertionError createFailure(String message) {
    return new AssertionError(message + ". Last lines of output:\n" + getOutputTail());
  }

  private String getOutputTail() {
    List<String> all = getLines();
    return all.stream()
        .skip(Math.max(0, all.size() - FAILURE_TAIL_LINE_COUNT))
        .collect(joining("\n"));
  }
}
