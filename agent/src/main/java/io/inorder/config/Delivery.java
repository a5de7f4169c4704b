package io.inorder.config;

import java.util.Locale;

/** Whether a call in {@code mode = order} returns after its real write or before it. */
public enum Delivery {
  SYNCHRONOUS,
  DEFERRED;

  /** Follows each message that advises {@code delivery = deferred}. */
  public static final String DEFERRED_DECLARES =
      "which declares that nothing outside this JVM depends on when a record is stored, that callers need nothing from the outcome, and that a writer method depends only on its arguments and accepts any regrouping, and a repeated batch after a crash";

  /** The spelling used in the configuration. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
