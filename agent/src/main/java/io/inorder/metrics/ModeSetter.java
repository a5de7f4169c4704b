package io.inorder.metrics;

import io.inorder.config.Mode;
import org.jspecify.annotations.Nullable;

/** Changes the mode of a running agent. */
@FunctionalInterface
public interface ModeSetter {
  /** Sets the mode of one pipeline or, given null, of all. */
  void setMode(@Nullable String pipeline, Mode mode);
}
