package io.inorder.config;

import java.util.Locale;

/** What protects a record between the return of its call and its real write. */
public enum Durability {
  FSYNC,
  OS,
  NONE,
  KAFKA;

  /** The spelling used in the configuration. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
