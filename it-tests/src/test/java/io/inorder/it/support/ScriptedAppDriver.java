package io.inorder.it.support;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.inorder.metrics.PipelineStatus;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import org.assertj.core.api.Assertions;
import org.awaitility.Awaitility;
import org.hamcrest.Matcher;

/**
 * Controls a running {@link ScriptedApp}. Queries of writer calls cover those since {@link
 * #beginScenario}, so tests can share one JVM.
 */
public final class ScriptedAppDriver implements AutoCloseable {
  public static final String WINDOW = "window = 300ms";

  /** With this window, only a drain releases a record. The probe waits for max-window. */
  public static final String LONG_WINDOW = "window = 10m\npipeline.events.max-window = 100ms";

  public final RunningJvm app;
  private final JvmBuilder jvm;
  private int commandCount;
  private int earlierCallCount;

  /** Starts {@code jvm}, which must have no commands as arguments. */
  public ScriptedAppDriver(JvmBuilder jvm) {
    this.jvm = jvm;
    app = jvm.start();
  }

  public static JvmBuilder createJvm(Path directory) {
    return JvmBuilder.main(directory, ScriptedApp.class);
  }

  /** Like {@link #createJvm}, with AssertJ and Awaitility on the class path for scenarios. */
  public static JvmBuilder createScenarioJvm(Path directory) {
    return createJvm(directory).librariesOf(Assertions.class, Awaitility.class, Matcher.class);
  }

  /**
   * Runs {@code method} on a new instance of {@code type} in the forked JVM, and returns the lines
   * printed meanwhile. If the method throws, the test fails with those lines and later scenarios
   * can still run.
   */
  public List<String> runScenario(Class<?> type, String method, String... arguments) {
    int earlierLineCount = app.getLines().size();
    String command = ScenarioRunner.createCommand(type, method, arguments);
    List<String> lines = execute(command).app.getLines().stream().skip(earlierLineCount).toList();
    if (!lines.contains(ScenarioRunner.PASSED)) {
      throw new AssertionError("Scenario failed: " + command + "\n" + String.join("\n", lines));
    }
    return lines;
  }

  /** Starts under the agent, and completes the probe. */
  public static ScriptedAppDriver startAndWarmUp(Path directory, String... settings) {
    return new ScriptedAppDriver(createJvm(directory).agent(ScriptedApp.createConfig(settings)))
        .warmUp();
  }

  public ScriptedAppDriver warmUp() {
    return execute("[v@0, w@0]", "await w").beginScenario();
  }

  /** Advances the epoch past all earlier timestamps, and excludes earlier calls from queries. */
  public ScriptedAppDriver beginScenario() {
    execute("later 1000");
    earlierCallCount = WriterCall.parseAll(app).size();
    return this;
  }

  /** Executes the commands of {@code script} in sequence, and waits for the last. */
  public ScriptedAppDriver execute(String... script) {
    commandCount += script.length;
    app.send(script).awaitLines(commandCount, "DONE ");
    return this;
  }

  /** Closes standard input, so that {@code main} returns, and waits for exit code 0. */
  public ScriptedAppDriver finish() {
    app.closeInput();
    app.awaitSuccess();
    return this;
  }

  public void replaceConfig(String config) {
    jvm.config(config);
  }

  public void awaitMode(String mode) {
    awaitStatus(status -> status.mode().equals(mode));
  }

  public void awaitStatus(Predicate<PipelineStatus> condition) {
    StatusReader.awaitStatus(app, jvm.getDirectory(), "events", condition);
  }

  public PipelineStatus readStatus() {
    return StatusReader.readStatus(jvm.getDirectory(), "events");
  }

  public ScriptedAppDriver awaitWritten(int recordCount) {
    app.waitUntil(recordCount + " records", () -> getWrittenNames().size() >= recordCount);
    return this;
  }

  public List<WriterCall> getCalls() {
    return WriterCall.parseAll(app).stream().skip(earlierCallCount).toList();
  }

  public WriterCall awaitWrite(String name) {
    app.waitUntil("the write of " + name, () -> getWrittenNames().contains(name));
    return getCalls().stream()
        .filter(call -> call.names().contains(name))
        .findFirst()
        .orElseThrow();
  }

  /**
   * Returns the time from the application's last call to the real write of the record {@code name}.
   */
  public long measureWriteDelayMillis(String name) {
    long callNanos = Long.parseLong(app.findLines("CALL ").getLast().split(" ", 3)[1]);
    return NANOSECONDS.toMillis(awaitWrite(name).startNanos() - callNanos);
  }

  public List<String> getWrittenNames() {
    return collectNames(call -> true);
  }

  public List<String> getMainChannelNames() {
    return collectNames(call -> !call.late());
  }

  public List<String> getLateChannelNames() {
    return collectNames(WriterCall::late);
  }

  private List<String> collectNames(Predicate<WriterCall> filter) {
    return getCalls().stream().filter(filter).flatMap(call -> call.names().stream()).toList();
  }

  @Override
  public void close() {
    app.close();
  }
}
