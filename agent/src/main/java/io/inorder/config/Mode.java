package io.inorder.config;

import java.util.Locale;

/** What the agent does with a pipeline's writes. */
public enum Mode {
  OFF,
  OBSERVE,
  SORT,
  ORDER;

  /** The spelling used in the configuration. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
