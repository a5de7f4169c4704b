package io.inorder.tools.measure;

/** Invalid input. The message names the position, the cause and the remedy. */
public class InputException extends RuntimeException {
  private static final long serialVersionUID = 1;
  private static final int MAX_QUOTED_LENGTH = 60;

  InputException(String message) {
    super(message);
  }

  static String quote(String value) {
    return "'"
        + (value.length() > MAX_QUOTED_LENGTH
            ? value.substring(0, MAX_QUOTED_LENGTH) + "..."
            : value)
        + "'";
  }
}
