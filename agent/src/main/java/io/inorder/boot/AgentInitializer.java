package io.inorder.boot;

import io.inorder.jvm.ModuleAccess;
import io.inorder.runtime.Agent;
import io.inorder.tools.cli.Cli;
import java.lang.instrument.Instrumentation;
import java.lang.invoke.MethodHandles;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The entry point inside the {@link AgentClassLoader}. Starts the agent at most once per JVM. */
public final class AgentInitializer {
  /** The agent property that tells {@code attach} that the agent has started. */
  private static final String CONFIG_PATH_PROPERTY = "inorder.config";

  private static boolean startAttempted;

  private AgentInitializer() {}

  /**
   * Starts the agent with the file {@code argument}, or else with {@code agent.properties} if that
   * exists.
   */
  public static synchronized void startAgent(
      @Nullable String argument, Instrumentation instrumentation)
      throws ReflectiveOperationException {
    ModuleAccess.setInstrumentation(instrumentation);
    Properties agentProperties = JdkInternals.getAgentProperties();
    String activeConfigPath = agentProperties.getProperty(CONFIG_PATH_PROPERTY);
    if (activeConfigPath != null) {
      LoggerFactory.getLogger("inorder")
          .warn(
              "Already running in this JVM; nothing changed. To reconfigure, edit {}",
              activeConfigPath);
      return;
    }
    // A failed start may have installed advice, which a second start would duplicate.
    if (startAttempted) {
      throw new IllegalStateException("An earlier start failed; restart the JVM");
    }
    String fileName = Objects.requireNonNullElse(argument, "");
    Path configFile = Path.of(fileName.isBlank() ? "agent.properties" : fileName).toAbsolutePath();
    // Without this, Fory falls back on Unsafe, for which the JVM prints a warning.
    ModuleAccess.openPackage(MethodHandles.class);
    ModuleAccess.openPackage(Object.class);
    JdkInternals.loadModules();
    startAttempted = true;
    Agent.start(instrumentation, configFile, /* isFileOptional= */ fileName.isBlank());
    agentProperties.setProperty(CONFIG_PATH_PROPERTY, configFile.toString());
  }

  /** Runs a command and returns its exit code. */
  public static int runCommand(String[] args) {
    return Cli.run(args);
  }
}
