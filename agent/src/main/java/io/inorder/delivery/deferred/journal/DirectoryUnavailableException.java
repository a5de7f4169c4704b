package io.inorder.delivery.deferred.journal;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The data directory cannot be used. The message states the cause and the remedy. */
public final class DirectoryUnavailableException extends IOException {
  private static final long serialVersionUID = 1;

  private final boolean inUse;

  DirectoryUnavailableException(String message, boolean inUse, @Nullable Throwable cause) {
    super(message, cause);
    this.inUse = inUse;
  }

  /** Returns true if another agent has locked the directory. */
  public boolean isInUse() {
    return inUse;
  }
}
