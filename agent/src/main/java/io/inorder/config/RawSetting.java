package io.inorder.config;

import java.util.regex.Pattern;

/** A key (in lower case) and its unparsed value, with the origin that error messages name. */
record RawSetting(String key, String value, String origin) {
  /** Deliberately broad: a mistyped key may still hold a password. */
  private static final Pattern SECRET =
      Pattern.compile("(?i)pas+w|pass|pwd|secret|token|url|jdbc|.key|^seq(?!uence\\.chunk$)");

  private static final Pattern CREDENTIALS =
      Pattern.compile("(?i)jdbc:|://|(password|pwd)\\s*[=:]");
  private static final int MAX_DISPLAY_LENGTH = 200;

  /**
   * Returns one line with the origin, the key, the value unless it may be secret, and the remedy.
   */
  String formatError(String remedy) {
    String lastSegment =
        key.startsWith(KeyNames.PIPELINE) ? key.substring(key.lastIndexOf('.') + 1) : key;
    boolean secret = SECRET.matcher(lastSegment).find() || CREDENTIALS.matcher(value).find();
    return origin
        + ": "
        + sanitize(key)
        + " = "
        + (secret ? "(hidden)" : sanitize(value))
        + ": "
        + remedy;
  }

  private static String sanitize(String text) {
    String truncated =
        text.length() > MAX_DISPLAY_LENGTH ? text.substring(0, MAX_DISPLAY_LENGTH) + "..." : text;
    return truncated.replaceAll("\\p{Cntrl}", "?");
  }

  boolean isOff() {
    return value.equalsIgnoreCase("off");
  }

  @Override
  public String toString() {
    return origin + ": " + key;
  }
}
