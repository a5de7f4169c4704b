package io.inorder.jvm;

import java.io.IOException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.LoggerFactory;

/**
 * Runs agent code whose failure must not reach the application. Only the first failure of each task
 * is logged. A task is a verb phrase from a bounded set, such as "write the status file".
 */
public final class BestEffort {
  private static final Set<String> FAILED_TASKS = ConcurrentHashMap.newKeySet();

  /** A {@link Runnable} that may throw a checked exception. */
  @FunctionalInterface
  public interface Action {
    void run() throws Exception;
  }

  private BestEffort() {}

  /** Runs {@code action} and passes anything that it throws to {@link #logFailure}. */
  public static void run(String task, Action action) {
    try {
      action.run();
    } catch (Exception | Error failure) {
      logFailure(task, failure);
    }
  }

  /**
   * Logs an I/O failure as a warning with its message, and any other as an error with its stack.
   */
  public static void logFailure(String task, Throwable failure) {
    if (!FAILED_TASKS.add(task)) {
      return;
    }
    var log = LoggerFactory.getLogger("inorder");
    if (failure instanceof IOException) {
      log.warn("Cannot {}: {}", task, failure.toString());
    } else {
      log.error("Internal error: cannot {}. The application is not affected", task, failure);
    }
  }
}
