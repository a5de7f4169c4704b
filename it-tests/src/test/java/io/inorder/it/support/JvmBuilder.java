package io.inorder.it.support;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.util.stream.Collectors.joining;

import io.inorder.config.Config;
import io.inorder.config.PipelineConfig;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Builds the command line of a forked JVM. Starting it again simulates a restart, because the
 * working directory keeps the configuration and the agent's data.
 *
 * <pre>{@code
 * try (RunningJvm app = JvmBuilder.main(directory, App.class).agent(config).start()) {
 *   app.awaitLine("ready");
 * }
 * }</pre>
 */
public final class JvmBuilder {
  /** Name of the configuration file in the working directory. */
  public static final String CONFIG_FILE = "agent.properties";

  private static final List<String> FAST_STARTUP_OPTIONS =
      List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");

  private final Path directory;
  private final List<String> target;
  private final List<Path> classPath = new ArrayList<>();
  private final List<String> launcher = new ArrayList<>();
  private final List<String> options = new ArrayList<>();
  private final List<String> arguments = new ArrayList<>();
  private final Map<String, String> environment = new HashMap<>();
  private Path javaHome = Path.of(System.getProperty("java.home"));
  private boolean fastStartup = true;
  private String agentOption;

  private JvmBuilder(Path directory, String... target) {
    this.directory = directory;
    this.target = List.of(target);
  }

  /** Runs {@code mainClass} with only its own code source on the class path. */
  public static JvmBuilder main(Path directory, Class<?> mainClass) {
    return main(directory, mainClass.getName()).librariesOf(mainClass);
  }

  /** Runs {@code mainClass} from the entries that {@link #classPath} adds. */
  public static JvmBuilder main(Path directory, String mainClass) {
    return new JvmBuilder(directory, mainClass);
  }

  public static JvmBuilder jar(Path directory, Path jar) {
    return new JvmBuilder(directory, "-jar", jar.toString());
  }

  /** Runs the agent jar's command-line interface. */
  public static JvmBuilder cli(Path directory, String... arguments) {
    return jar(directory, ProjectPaths.getAgentJar()).args(arguments);
  }

  /** Runs under the packaged agent with this configuration. */
  public JvmBuilder agent(String config) {
    agentOption = "-javaagent:" + ProjectPaths.getAgentJar() + "=" + CONFIG_FILE;
    return config(config);
  }

  /**
   * Like {@link #agent}, for a test that asserts the exact order of a concurrent load. System
   * properties lengthen each wait, so that a thread that the machine delays is still awaited. A
   * deferred pipeline keeps its window, since a fixed one would disable {@code enqueue}.
   */
  public JvmBuilder agentWithLongWaits(String config) {
    for (PipelineConfig pipeline : Config.parse(config).getPipelines()) {
      String prefix = "inorder.pipeline." + pipeline.getName();
      property(prefix + ".max-window", "20s");
      if (!pipeline.isDeferred()) {
        property(prefix + ".window", "2s");
      }
    }
    return agent(config);
  }

  /** Runs under the packaged agent, and names no configuration file. */
  public JvmBuilder agentWithoutFile() {
    agentOption = "-javaagent:" + ProjectPaths.getAgentJar();
    return this;
  }

  /** Replaces the configuration file atomically, so the JVM may be running. */
  public JvmBuilder config(String config) {
    try {
      Path temporaryFile = Files.createDirectories(directory).resolve(CONFIG_FILE + ".new");
      Files.move(
          Files.writeString(temporaryFile, config), directory.resolve(CONFIG_FILE), ATOMIC_MOVE);
      return this;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Adds the code sources of {@code classes} to the class path. */
  public JvmBuilder librariesOf(Class<?>... classes) {
    for (Class<?> type : classes) {
      classPath.add(getCodeSource(type));
    }
    return this;
  }

  /** Adds jars, directories or {@code lib/*} entries to the class path. */
  public JvmBuilder classPath(Path... entries) {
    classPath.addAll(List.of(entries));
    return this;
  }

  /** Adds JVM options, which precede {@code -javaagent}. */
  public JvmBuilder options(String... options) {
    this.options.addAll(List.of(options));
    return this;
  }

  public JvmBuilder property(String name, Object value) {
    return options("-D" + name + "=" + value);
  }

  /** Limits the heap, as in {@code 64m}. */
  public JvmBuilder heap(String size) {
    return options("-Xmx" + size);
  }

  /** Adds arguments for the application. */
  public JvmBuilder args(String... arguments) {
    this.arguments.addAll(List.of(arguments));
    return this;
  }

  public JvmBuilder env(String name, String value) {
    environment.put(name, value);
    return this;
  }

  public JvmBuilder jdk(Path javaHome) {
    this.javaHome = javaHome;
    return this;
  }

  /** Limits the size of each file to {@code size} KiB, which simulates a full disk. */
  public JvmBuilder maxFileKibibytes(long size) {
    // A POSIX shell counts blocks of 512 bytes.
    launcher.addAll(List.of("sh", "-c", "ulimit -f " + size * 2 + " && exec \"$@\"", "sh"));
    return this;
  }

  /** Uses the default JIT compiler and garbage collector, for benchmarks. */
  public JvmBuilder fullSpeed() {
    fastStartup = false;
    return this;
  }

  public Path getDirectory() {
    return directory;
  }

  public RunningJvm start() {
    ProcessBuilder builder = new ProcessBuilder(buildCommand()).directory(directory.toFile());
    builder.environment().keySet().removeIf(name -> name.startsWith("INORDER_"));
    builder.environment().putAll(environment);
    try {
      Files.createDirectories(directory);
      return new RunningJvm(builder.start());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Runs with empty standard input until the JVM exits, with any exit code. */
  public RunningJvm run() {
    try (RunningJvm jvm = start()) {
      jvm.closeInput();
      jvm.awaitExit();
      return jvm;
    }
  }

  /** Returns the jar or directory that {@code type} was loaded from. */
  public static Path getCodeSource(Class<?> type) {
    try {
      return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
    } catch (URISyntaxException e) {
      throw new IllegalArgumentException(type.getName(), e);
    }
  }

  private List<String> buildCommand() {
    List<String> command = new ArrayList<>(launcher);
    command.add(javaHome.resolve("bin/java").toString());
    if (fastStartup) {
      command.addAll(FAST_STARTUP_OPTIONS);
    }
    command.addAll(options);
    if (agentOption != null) {
      command.add(agentOption);
    }
    if (!classPath.isEmpty()) {
      command.add("-cp");
      command.add(classPath.stream().map(Path::toString).collect(joining(File.pathSeparator)));
    }
    command.addAll(target);
    command.addAll(arguments);
    return command;
  }
}
