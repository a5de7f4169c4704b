package io.inorder.delivery;

import org.jspecify.annotations.Nullable;

/**
 * Identifies the calls that are ordered together.
 *
 * @param signature the target of the writes, such as a method's name and parameter types
 * @param receiver the receiver's number in this run, or 0 if all receivers are shared
 * @param values anything else that separates streams, compared with {@code equals}
 */
public record StreamKey(String signature, int receiver, @Nullable Object values) {
  private static final char STORE_SEPARATOR = '@';

  /** Appends {@code storeId}, which identifies the store across runs, unless it is empty. */
  public static String qualifySignature(String target, String storeId) {
    return storeId.isEmpty() ? target : target + STORE_SEPARATOR + storeId;
  }

  /** Returns {@code signature} without its store id. */
  public static String getTarget(String signature) {
    int end = signature.lastIndexOf(STORE_SEPARATOR);
    return end < 0 ? signature : signature.substring(0, end);
  }

  /** Returns an empty string if {@code signature} has no store id. */
  public static String getStoreId(String signature) {
    int end = signature.lastIndexOf(STORE_SEPARATOR);
    return end < 0 ? "" : signature.substring(end + 1);
  }
}
