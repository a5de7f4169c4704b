package io.inorder.intercept.method.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Encodes ids as the tagged keys that docs/formats.md specifies. */
public final class IdEncoder {
  private IdEncoder() {}

  static byte[] encode(Object id, RecordCodec codec) throws CodecException {
    byte[] encoded = encodeBuiltIn(id);
    return encoded != null ? encoded : prependTag('o', codec.encodeKey(new Object[] {id}).bytes());
  }

  /** Returns null unless {@code id} is an integer, text, a UUID or bytes. */
  public static byte @Nullable [] encodeBuiltIn(Object id) {
    return switch (id) {
      case Long _, Integer _, Short _, Byte _ ->
          prependTag('n', BigInteger.valueOf(((Number) id).longValue()).toByteArray());
      case BigInteger number -> prependTag('n', number.toByteArray());
      case String text -> encodeText(text);
      case UUID uuid ->
          ByteBuffer.allocate(17)
              .put((byte) 'u')
              .putLong(uuid.getMostSignificantBits())
              .putLong(uuid.getLeastSignificantBits())
              .array();
      case byte[] bytes -> prependTag('b', bytes);
      default -> null;
    };
  }

  private static byte[] encodeText(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))) {
        // UTF-8 would encode every unpaired surrogate as the same replacement character.
        ByteBuffer chars = ByteBuffer.allocate(1 + 2 * text.length()).put((byte) 'c');
        chars.asCharBuffer().put(text);
        return chars.array();
      }
    }
    return prependTag('s', text.getBytes(UTF_8));
  }

  private static byte[] prependTag(char tag, byte[] bytes) {
    return ByteBuffer.allocate(1 + bytes.length).put((byte) tag).put(bytes).array();
  }
}
