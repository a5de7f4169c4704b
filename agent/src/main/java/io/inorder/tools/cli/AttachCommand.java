package io.inorder.tools.cli;

import com.sun.tools.attach.AgentInitializationException;
import com.sun.tools.attach.AgentLoadException;
import com.sun.tools.attach.AttachNotSupportedException;
import com.sun.tools.attach.VirtualMachine;
import io.inorder.config.Config;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Loads the agent into a running JVM. Idempotent. */
@Command(
    name = "attach",
    description = "Load the agent into a running JVM.",
    footer = {
      "",
      "Examples:",
      "  java -jar inorder-agent.jar attach 4242",
      "  java -jar inorder-agent.jar attach 4242 agent.properties",
      "",
      "Run it with a JDK, as the user who owns the process. The agent logs to that",
      "process's standard error. Java 21 and later print a warning there too, unless",
      "started with -XX:+EnableDynamicAgentLoading."
    })
final class AttachCommand implements Callable<Integer> {
  /** The agent property in which a started agent publishes the path of its configuration. */
  private static final String CONFIG_PATH_PROPERTY = "inorder.config";

  @Parameters(index = "0", paramLabel = "PID", description = "The JVM's process id.")
  long pid;

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "FILE",
      description =
          "The configuration (default: agent.properties, if it exists). Without one, the agent observes all tables.")
  @Nullable Path file;

  @Mixin CommandOutput output = new CommandOutput();

  @Override
  public Integer call() throws IOException, URISyntaxException {
    Path config = findConfigFile();
    if (config != null) {
      Config.load(config);
    }
    if (ModuleLayer.boot().findModule("jdk.attach").isEmpty()) {
      throw new IOException(
          "This runtime has no jdk.attach module. Run the command with a full JDK.");
    }
    String activeConfigPath;
    try (var jvm = new RemoteJvm(pid)) {
      activeConfigPath = jvm.readActiveConfigPath();
      if (activeConfigPath != null) {
        return printResult(
            true,
            activeConfigPath,
            "already runs the agent, with " + activeConfigPath + ". Edit that file to change it.");
      }
      jvm.loadAgent(config);
      activeConfigPath = jvm.readActiveConfigPath();
    }
    if (activeConfigPath == null) {
      throw new IOException(
          "The agent did not start in process "
              + pid
              + ". See that process's standard error for the cause.");
    }
    Path activeFile = Path.of(activeConfigPath);
    return printResult(
        false,
        activeConfigPath,
        activeFile.toFile().length() > 0
            ? "now runs the agent, with " + activeFile + "."
            : "now runs the agent, which observes all tables. Run suggest in "
                + activeFile.getParent()
                + ".");
  }

  /** Returns null if the agent should use the default file in the process's working directory. */
  private @Nullable Path findConfigFile() {
    Path source = file != null ? file : DataDirectoryOption.findDefaultConfigFile();
    return source == null ? null : source.toAbsolutePath().normalize();
  }

  private int printResult(boolean wasRunning, String config, String text) throws IOException {
    output.printResult(
        Map.of("pid", pid, "config", config, "already_running", wasRunning),
        "Process " + pid + " " + text);
    return Cli.EXIT_OK;
  }

  /** A separate class, so that the other commands link on a runtime without jdk.attach. */
  private static final class RemoteJvm implements AutoCloseable {
    private final VirtualMachine jvm;

    RemoteJvm(long pid) throws IOException {
      requireJvm(pid);
      try {
        jvm = VirtualMachine.attach(Long.toString(pid));
      } catch (AttachNotSupportedException | IOException e) {
        throw new IOException(
            "Cannot attach to process %d (%s). Run this as the user who owns it, or restart it with -javaagent."
                .formatted(pid, e.getMessage()),
            e);
      }
    }

    @Nullable String readActiveConfigPath() throws IOException {
      return jvm.getAgentProperties().getProperty(CONFIG_PATH_PROPERTY);
    }

    void loadAgent(@Nullable Path config) throws IOException, URISyntaxException {
      Path jar =
          Path.of(AttachCommand.class.getProtectionDomain().getCodeSource().getLocation().toURI());
      try {
        jvm.loadAgent(jar.toString(), Objects.toString(config, null));
      } catch (AgentLoadException | AgentInitializationException e) {
        throw new IOException(
            "Process %s refused the agent. It must be able to read %s, and must not have been started with -XX:-EnableDynamicAgentLoading."
                .formatted(jvm.id(), jar),
            e);
      }
    }

    @Override
    public void close() throws IOException {
      jvm.detach();
    }

    /** The attach protocol sends SIGQUIT, which terminates a process that is not a JVM. */
    private static void requireJvm(long pid) throws IOException {
      ProcessHandle process =
          ProcessHandle.of(pid)
              .orElseThrow(
                  () -> new IOException("There is no process " + pid + ". jps -l lists the JVMs."));
      boolean isJvm =
          process.info().command().filter(command -> command.endsWith("/java")).isPresent()
              || VirtualMachine.list().stream()
                  .anyMatch(jvm -> jvm.id().equals(Long.toString(pid)));
      if (!isJvm) {
        throw new IOException("Process " + pid + " is not a JVM of this user. jps -l lists those.");
      }
    }
  }
}
