package io.inorder.delivery.deferred.journal;

import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/** Encodes checksummed frames, and the field types that their payloads share. */
final class FrameCodec {
  /** The file's marker, the payload's length, its complement, and the payload's checksum. */
  static final int HEADER_BYTES = 20;

  static final int MAX_PAYLOAD_BYTES = 1 << 30;

  private FrameCodec() {}

  /**
   * Returns a buffer positioned for a payload of at most {@code maxPayloadBytes}, with space for a
   * terminator.
   */
  static ByteBuffer allocateFrame(long maxPayloadBytes) throws IOException {
    if (maxPayloadBytes > MAX_PAYLOAD_BYTES) {
      throw new IOException("A call of " + maxPayloadBytes + " bytes exceeds the limit of 1 GiB");
    }
    return ByteBuffer.allocate(HEADER_BYTES + (int) maxPayloadBytes + Long.BYTES)
        .position(HEADER_BYTES);
  }

  /** Ends the frame at the buffer's position. {@link FrameWriter} sets the marker. */
  static ByteBuffer finishFrame(ByteBuffer frame) {
    int length = frame.position() - HEADER_BYTES;
    frame.putInt(8, length).putInt(12, ~length);
    return frame.putInt(16, computeChecksum(frame.slice(HEADER_BYTES, length))).flip();
  }

  static int computeChecksum(ByteBuffer payload) {
    CRC32C crc = new CRC32C();
    crc.update(payload.duplicate());
    return (int) crc.getValue();
  }

  static void putBytes(ByteBuffer out, byte[] bytes) {
    out.putInt(bytes.length).put(bytes);
  }

  static byte[] getBytes(ByteBuffer in) {
    byte[] bytes = new byte[getCount(in, 1)];
    in.get(bytes);
    return bytes;
  }

  /** Reads an element count, and throws if the remaining bytes cannot hold that many elements. */
  static int getCount(ByteBuffer in, int minElementBytes) {
    int count = in.getInt();
    if (count < 0 || count > in.remaining() / minElementBytes) {
      throw new BufferUnderflowException();
    }
    return count;
  }
}
