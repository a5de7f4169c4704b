package io.inorder.log;

import java.util.Locale;
import org.slf4j.event.Level;

/** The level of the agent's log, which the key {@code log-level} sets. */
public final class AgentLog {
  private static volatile int threshold = Level.INFO.toInt();

  private AgentLog() {}

  /** Accepts trace, debug, info, warn, error or off, in any letter case. Takes effect at once. */
  public static void setLevel(String level) {
    String name = level.toUpperCase(Locale.ROOT);
    threshold = name.equals("OFF") ? Integer.MAX_VALUE : Level.valueOf(name).toInt();
  }

  static int getThreshold() {
    return threshold;
  }
}
