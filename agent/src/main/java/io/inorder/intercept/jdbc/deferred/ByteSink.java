package io.inorder.intercept.jdbc.deferred;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** A growing buffer, with the field types of docs/formats.md. Not thread-safe. */
final class ByteSink {
  private ByteBuffer buffer;

  ByteSink(int initialCapacity) {
    buffer = ByteBuffer.allocate(initialCapacity);
  }

  int size() {
    return buffer.position();
  }

  /** Returns the buffer, with room for {@code byteCount} more bytes. */
  ByteBuffer reserve(int byteCount) {
    if (buffer.remaining() < byteCount) {
      buffer = ByteBuffer.allocate(Math.addExact(2 * size(), byteCount)).put(buffer.flip());
    }
    return buffer;
  }

  void putByte(int value) {
    reserve(1).put((byte) value);
  }

  void putBytes(byte[] bytes) {
    reserve(Integer.BYTES + bytes.length).putInt(bytes.length).put(bytes);
  }

  /** Uses UTF-16 for text with surrogates, because UTF-8 would replace an unpaired one. */
  void putText(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))) {
        ByteBuffer out = reserve(Integer.BYTES + 2 * text.length()).putInt(-text.length());
        text.chars().forEach(character -> out.putChar((char) character));
        return;
      }
    }
    putBytes(text.getBytes(UTF_8));
  }

  @SuppressWarnings("ByteBufferBackingArray") // This class allocates the buffer.
  byte[] toArray() {
    return Arrays.copyOf(buffer.array(), size());
  }

  static byte[] getBytes(ByteBuffer in) {
    byte[] bytes = new byte[in.getInt()];
    in.get(bytes);
    return bytes;
  }

  static String getText(ByteBuffer in) {
    if (in.getInt(in.position()) >= 0) {
      return new String(getBytes(in), UTF_8);
    }
    char[] characters = new char[-in.getInt()];
    for (int i = 0; i < characters.length; i++) {
      characters[i] = in.getChar();
    }
    return new String(characters);
  }
}
