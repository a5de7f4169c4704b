package io.inorder.tools.measure;

/** Text that is invalid if quotes delimit fields, and may be valid if they are literal. */
final class QuotingException extends InputException {
  private static final long serialVersionUID = 1;

  QuotingException(String message) {
    super(message);
  }

  static QuotingException forUnclosedQuote(long line) {
    return new QuotingException(
        "Line "
            + line
            + " opens a quote that does not close at the end of its field, or is over 16 MB long. Correct it.");
  }
}
