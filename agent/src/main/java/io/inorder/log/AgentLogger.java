package io.inorder.log;

import java.io.PrintStream;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import org.slf4j.simple.SimpleLogger;

/**
 * A {@link SimpleLogger} that follows {@link AgentLog#setLevel} and writes {@code TIME LEVEL
 * inorder - message}. The bundled libraries' loggers are limited to WARN and ERROR.
 */
final class AgentLogger extends SimpleLogger {
  private static final long serialVersionUID = 1;
  private static final String AGENT_LOGGER_NAME = "inorder";

  /** Causes can form a cycle. */
  private static final int MAX_CAUSE_DEPTH = 5;

  private final int minLevel;

  AgentLogger(String name) {
    super(AGENT_LOGGER_NAME);
    minLevel = name.equals(AGENT_LOGGER_NAME) ? LOG_LEVEL_TRACE : LOG_LEVEL_WARN;
  }

  @Override
  protected boolean isLevelEnabled(int level) {
    return level >= Math.max(minLevel, AgentLog.getThreshold());
  }

  /**
   * Adds the time. SimpleLogger's own date format would initialize the JVM's default time zone
   * before the application's {@code main} can set {@code user.timezone}.
   */
  @Override
  protected String renderLevel(int level) {
    return Instant.ofEpochMilli(System.currentTimeMillis()) + " " + super.renderLevel(level);
  }

  /** Omits the exceptions' messages, which may contain a record or a password. */
  @Override
  protected void writeThrowable(@Nullable Throwable thrown, PrintStream stream) {
    Throwable cause = thrown;
    for (int depth = 0; cause != null && depth < MAX_CAUSE_DEPTH; depth++) {
      stream.println("  caused by " + cause.getClass().getName());
      for (StackTraceElement frame : cause.getStackTrace()) {
        stream.println("    at " + frame);
      }
      cause = cause.getCause();
    }
  }
}
