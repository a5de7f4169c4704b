package io.inorder.passthrough;

import org.jspecify.annotations.Nullable;

/** Signals that a call must be passed through. Has no stack trace. */
public final class PassThroughException extends Exception {
  private static final long serialVersionUID = 1;

  private final transient PassThroughCause passThroughCause;

  public PassThroughException(PassThroughCause passThroughCause) {
    super(passThroughCause.explanation(), null, false, false);
    this.passThroughCause = passThroughCause;
  }

  public static void throwIfPresent(@Nullable PassThroughCause passThroughCause)
      throws PassThroughException {
    if (passThroughCause != null) {
      throw new PassThroughException(passThroughCause);
    }
  }

  public PassThroughCause getPassThroughCause() {
    return passThroughCause;
  }
}
