package io.inorder.tools.scan;

import java.util.Locale;

/** The result of checking one key of one pipeline. */
public record CheckResult(String key, Verdict verdict, String message) {
  /** From best to worst. */
  public enum Verdict {
    OK,
    /** Cannot be determined statically. */
    UNKNOWN,
    /** The method exists, but the agent would pass its calls through. */
    REFUSED,
    /** The method exists, but the application never calls it. */
    UNREACHABLE,
    /** The setting matches nothing in the jars, or a member of the wrong type. */
    WRONG;

    public boolean isFailure() {
      return this != OK && this != UNKNOWN;
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}
