package io.inorder.log;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;
import org.slf4j.simple.SimpleLogger;

/**
 * Replaces {@link System} in the agent's copy of SLF4J, which {@code AgentClassLoader} links to
 * this class. SLF4J would otherwise read system properties that are meant for the application's
 * copy, and write to {@code System.err}, which an application may redirect into a log appender
 * whose writes the agent intercepts.
 */
public final class IsolatedSystem {
  /** The process's standard error. */
  public static final PrintStream err =
      new PrintStream(new FileOutputStream(FileDescriptor.err), true, Charset.defaultCharset());

  /** Standard output belongs to the application. */
  public static final PrintStream out = err;

  private IsolatedSystem() {}

  public static @Nullable String getProperty(String key) {
    return key.equals(SimpleLogger.SHOW_THREAD_NAME_KEY) ? "false" : null;
  }

  public static long currentTimeMillis() {
    return System.currentTimeMillis();
  }

  public static void arraycopy(Object source, int from, Object target, int to, int length) {
    System.arraycopy(source, from, target, to, length);
  }

  @SuppressWarnings("removal") // SLF4J links against this signature.
  public static @Nullable SecurityManager getSecurityManager() {
    return null;
  }
}
