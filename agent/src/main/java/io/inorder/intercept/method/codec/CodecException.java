package io.inorder.intercept.method.codec;

/** Values cannot be encoded or decoded without loss. The message contains no record contents. */
public final class CodecException extends Exception {
  private static final long serialVersionUID = 1;

  CodecException(String message) {
    // No stack trace: an unsupported type causes this exception on every call.
    super(message, null, false, false);
  }
}
