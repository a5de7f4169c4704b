package io.inorder.source.kafka.client;

import io.inorder.source.ProgressTracker;
import java.nio.ByteBuffer;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;

/**
 * A message's sequence number. Version 1 of the value is eight bytes, big-endian, with the sign bit
 * clear. Other values are reserved for later versions, and are ignored.
 */
final class SequenceHeader implements Header {
  static final String KEY = "inorder-seq";

  private final byte[] value;

  SequenceHeader(long sequence) {
    value = ByteBuffer.allocate(Long.BYTES).putLong(sequence).array();
  }

  /** Returns the sequence number, or {@link ProgressTracker#NO_SEQUENCE}. */
  static long readSequence(Headers headers) {
    Header header = headers.lastHeader(KEY);
    byte[] value = header == null ? null : header.value();
    return value == null || value.length != Long.BYTES || value[0] < 0
        ? ProgressTracker.NO_SEQUENCE
        : ByteBuffer.wrap(value).getLong();
  }

  @Override
  public String key() {
    return KEY;
  }

  @Override
  public byte[] value() {
    return value;
  }

  @Override
  public String toString() {
    return KEY;
  }
}
