package io.inorder.it.support;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.awaitility.pollinterval.PollInterval;

/** The Awaitility settings of all tests and scenarios. */
public final class Polling {
  public static final Duration TIMEOUT = Duration.ofMinutes(2);

  /** Most waits are short, and a long one should not take CPU time from what it awaits. */
  private static final PollInterval INTERVAL =
      (pollCount, _) -> Duration.ofMillis(Math.min(2L * pollCount, 100));

  private Polling() {}

  /**
   * Polls on the calling thread, and ignores uncaught exceptions, which may belong to concurrent
   * tests.
   */
  public static ConditionFactory await(String description) {
    return Awaitility.await(description)
        .pollInSameThread()
        .dontCatchUncaughtExceptions()
        .pollDelay(Duration.ZERO)
        .pollInterval(INTERVAL)
        .atMost(TIMEOUT);
  }

  /** Waits until {@code thread} has ended, or is parked in the agent to wait for its turn. */
  public static void awaitTurnOrEnd(Thread thread) {
    await(thread + " waits or ends").until(() -> !thread.isAlive() || isWaitingForTurn(thread));
  }

  public static boolean isWaitingForTurn(Thread thread) {
    Object blocker = LockSupport.getBlocker(thread);
    return blocker != null && blocker.getClass().getName().startsWith("io.inorder.");
  }
}
