package io.inorder.delivery.deferred.journal;

import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Reads every intact frame of a possibly corrupt file, in linear time and one frame's memory. */
final class FrameReader implements Closeable {
  private static final int WINDOW_BYTES = 64 << 10;

  /** Receives a payload, which is valid only during the call. */
  interface Visitor {
    void visitFrame(long offset, ByteBuffer payload);
  }

  /**
   * @param end the end offset of the last intact frame
   * @param damaged true if the file contains more than a header, intact frames and trailing zeros
   *     before any terminator
   */
  record ScanResult(long end, long length, boolean damaged, boolean terminated) {}

  private final FrameFile file;
  private final RandomAccessFile in;
  private final long length;
  private ByteBuffer window = ByteBuffer.allocate(0);
  private long windowStart;

  FrameReader(FrameFile file) throws IOException {
    this.file = file;
    in = new RandomAccessFile(file.path().toFile(), "r");
    length = in.length();
  }

  /** Visits the frames in order. Throws if the file has a newer format version. */
  static ScanResult scan(FrameFile file, Visitor visitor) throws IOException {
    try (FrameReader reader = new FrameReader(file)) {
      return reader.scan(visitor);
    }
  }

  /**
   * Returns the payload of the frame at {@code offset}, or null if no intact frame starts there.
   */
  @Nullable ByteBuffer readPayload(long offset) throws IOException {
    if (offset + FrameCodec.HEADER_BYTES > length) {
      return null;
    }
    int windowIndex = loadWindow(offset, FrameCodec.HEADER_BYTES);
    int size = window.getInt(windowIndex + 8);
    int checksum = window.getInt(windowIndex + 16);
    if (window.getLong(windowIndex) != file.marker()
        || size != ~window.getInt(windowIndex + 12)
        || size < 0
        || size > length - offset - FrameCodec.HEADER_BYTES) {
      return null;
    }
    windowIndex = loadWindow(offset + FrameCodec.HEADER_BYTES, size);
    ByteBuffer payload = window.slice(windowIndex, size);
    return FrameCodec.computeChecksum(payload) == checksum ? payload : null;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }

  private ScanResult scan(Visitor visitor) throws IOException {
    boolean damaged = !hasHeader();
    long end = damaged ? 0 : FrameFile.HEADER_BYTES;
    long offset = end;
    while (!(offset == end && isTerminator(offset)) && (offset = skipZeros(offset)) < length) {
      ByteBuffer payload = readPayload(offset);
      if (payload == null) {
        damaged = true;
        offset++;
        continue;
      }
      damaged |= offset != end;
      end = offset + FrameCodec.HEADER_BYTES + payload.remaining();
      try {
        visitor.visitFrame(offset, payload);
      } catch (BufferUnderflowException _) {
        damaged = true;
      }
      offset = end;
    }
    return new ScanResult(end, length, damaged, isTerminator(end));
  }

  private boolean isTerminator(long offset) throws IOException {
    if (offset + Long.BYTES > length) {
      return false;
    }
    int windowIndex = loadWindow(offset, Long.BYTES);
    return window.getLong(windowIndex) == ~file.marker();
  }

  private boolean hasHeader() throws IOException {
    if (length < FrameFile.HEADER_BYTES) {
      return false;
    }
    loadWindow(0, FrameFile.HEADER_BYTES);
    int version = window.getInt(8);
    boolean intact = window.getLong(0) == FrameFile.MAGIC && version == ~window.getInt(12);
    if (intact && version > FrameFile.RECYCLED_VERSION) {
      throw new IOException(
          "%s is in format %d and this agent reads format %d; run the newer agent that wrote it"
              .formatted(file.path(), version, FrameFile.RECYCLED_VERSION));
    }
    return intact;
  }

  private long skipZeros(long from) throws IOException {
    long offset = from;
    while (offset < length) {
      int windowIndex = loadWindow(offset, 1);
      for (byte[] bytes = window.array(); windowIndex < bytes.length; windowIndex++, offset++) {
        if (bytes[windowIndex] != 0) {
          return offset;
        }
      }
    }
    return offset;
  }

  /** Loads {@code size} bytes at {@code offset} and returns their index in {@code window}. */
  private int loadWindow(long offset, int size) throws IOException {
    if (offset < windowStart || offset + size > windowStart + window.limit()) {
      byte[] bytes = new byte[(int) Math.min(Math.max(size, WINDOW_BYTES), length - offset)];
      in.seek(offset);
      in.readFully(bytes);
      window = ByteBuffer.wrap(bytes);
      windowStart = offset;
    }
    return (int) (offset - windowStart);
  }
}
