package io.inorder.config;

import java.util.Locale;

/** Whether each instance of the writer's class has streams of its own. */
public enum ReceiverMode {
  SEPARATE,
  SHARED;

  /** The spelling used in the configuration. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
