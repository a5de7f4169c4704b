package io.inorder.delivery.deferred.journal;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Serialized values, compared by content. The array is shared and must not be modified. */
public final class SerializedValues {
  private final byte[] bytes;

  public SerializedValues(byte[] bytes) {
    this.bytes = bytes;
  }

  public byte[] bytes() {
    return bytes;
  }

  public int size() {
    return bytes.length;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof SerializedValues that && Arrays.equals(bytes, that.bytes);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(bytes);
  }
}
