package io.inorder.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import org.slf4j.LoggerFactory;

/** Outside the agent's class loader, the log follows {@code System.err}. */
public final class CapturedLog {
  private CapturedLog() {}

  /** Returns the lines that are logged while {@code action} runs. */
  public static List<String> captureLines(Runnable action) {
    // Initializes SLF4J, whose own messages are not part of the log.
    LoggerFactory.getILoggerFactory();
    PrintStream original = System.err;
    var log = new ByteArrayOutputStream();
    System.setErr(new PrintStream(log, true, UTF_8));
    try {
      action.run();
    } finally {
      System.setErr(original);
    }
    return log.toString(UTF_8).lines().toList();
  }
}
