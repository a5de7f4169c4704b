package io.inorder.delivery;

import org.jspecify.annotations.Nullable;

/**
 * Marks the threads that are executing inside one pipeline. Their calls are not intercepted again,
 * so the original method can run, and only the outermost of several proxies is intercepted.
 */
public final class ReentrancyGuard {
  // The value is a JDK type, so that pooled threads do not retain the agent's class loader.
  @SuppressWarnings("ThreadLocalUsage") // One per pipeline.
  private final ThreadLocal<boolean[]> entered = ThreadLocal.withInitial(() -> new boolean[1]);

  /**
   * Returns the thread's flag, which the caller must clear on exit, or null if it is already set.
   */
  public boolean @Nullable [] enter() {
    boolean[] flag = entered.get();
    if (flag[0]) {
      return null;
    }
    flag[0] = true;
    return flag;
  }

  public boolean isEntered() {
    return entered.get()[0];
  }

  /** Runs {@code action} with the flag set. Does nothing if it is already set. */
  public void runGuarded(Runnable action) {
    boolean[] flag = enter();
    if (flag == null) {
      return;
    }
    try {
      action.run();
    } finally {
      flag[0] = false;
    }
  }
}
