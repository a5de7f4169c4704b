package io.inorder.boot;

import java.lang.instrument.Instrumentation;
import java.lang.reflect.InvocationTargetException;
import java.security.ProtectionDomain;
import java.time.Instant;

/**
 * The jar's entry point. As an agent it never throws or exits. It is compiled for Java 8, so that
 * an older JVM logs why the agent is disabled and runs the application.
 */
public final class AgentMain {
  private static final int MIN_JAVA_VERSION = 25;

  private static Class<?> initializer;

  private AgentMain() {}

  /** Called for {@code -javaagent}. */
  public static void premain(String configFile, Instrumentation instrumentation) {
    try {
      if (isSupported()) {
        loadInitializer()
            .getMethod("startAgent", String.class, Instrumentation.class)
            .invoke(null, configFile, instrumentation);
      } else {
        logError(describeVersionMismatch() + " The application runs without ordering.");
      }
    } catch (Throwable failure) {
      Throwable cause = failure instanceof InvocationTargetException ? failure.getCause() : failure;
      logError("The agent could not start (" + cause + "). The application runs without ordering.");
    }
  }

  /** Called on dynamic attach. */
  public static void agentmain(String configFile, Instrumentation instrumentation) {
    premain(configFile, instrumentation);
  }

  /** Called for {@code java -jar}. */
  public static void main(String[] args) throws ReflectiveOperationException {
    if (!isSupported()) {
      logError(describeVersionMismatch());
      System.exit(2);
    }
    System.exit(
        (Integer)
            loadInitializer().getMethod("runCommand", String[].class).invoke(null, (Object) args));
  }

  private static synchronized Class<?> loadInitializer() throws ReflectiveOperationException {
    if (initializer == null) {
      ClassLoader loader =
          (ClassLoader)
              Class.forName("io.inorder.boot.AgentClassLoader")
                  .getConstructor(ProtectionDomain.class)
                  .newInstance(AgentMain.class.getProtectionDomain());
      initializer = loader.loadClass("io.inorder.boot.AgentInitializer");
    }
    return initializer;
  }

  private static boolean isSupported() {
    return Double.parseDouble(getJavaVersion()) >= MIN_JAVA_VERSION;
  }

  private static String describeVersionMismatch() {
    return "inorder needs Java "
        + MIN_JAVA_VERSION
        + " or newer, and this is Java "
        + getJavaVersion()
        + ".";
  }

  private static String getJavaVersion() {
    return System.getProperty("java.specification.version");
  }

  private static void logError(String message) {
    System.err.println(Instant.now() + " ERROR inorder - " + message);
  }
}
