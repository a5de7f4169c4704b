package io.inorder.source.kafka.client;

import io.inorder.instrument.Interceptor;
import java.util.ConcurrentModificationException;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Distinguishes the application's calls on a consumer from the agent's, which reach the same
 * advice. Rejects concurrent access, as the consumer does.
 */
final class ConsumerAccessLock {
  interface Call {
    @Nullable Object run() throws Throwable;
  }

  private final ReentrantLock lock = new ReentrantLock();
  private boolean insideAgent;

  /** Runs {@code handler} for a call by the application; a call by the agent proceeds. */
  @Nullable Object runExclusively(Call handler) throws Throwable {
    if (!lock.tryLock()) {
      throw new ConcurrentModificationException(
          "KafkaConsumer is not safe for multi-threaded access");
    }
    boolean wasInsideAgent = insideAgent;
    insideAgent = true;
    try {
      return wasInsideAgent ? Interceptor.PROCEED : handler.run();
    } finally {
      insideAgent = wasInsideAgent;
      lock.unlock();
    }
  }

  /** Runs a listener or callback, whose calls count as the application's. */
  void runAsApplication(Runnable code) {
    runAs(false, code);
  }

  /** For agent code in a callback, which the consumer may invoke from a call that proceeded. */
  void runAsAgent(Runnable code) {
    runAs(true, code);
  }

  private void runAs(boolean asAgent, Runnable code) {
    boolean wasInsideAgent = insideAgent;
    insideAgent = asAgent;
    try {
      code.run();
    } finally {
      insideAgent = wasInsideAgent;
    }
  }
}
