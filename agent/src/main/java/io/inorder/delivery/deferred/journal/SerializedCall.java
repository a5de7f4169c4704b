package io.inorder.delivery.deferred.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of one intercepted call.
 *
 * @param context the extra arguments and carried values
 * @param timestamps one per record, as are {@code sequences}
 * @param writer the signature of the writer
 * @param receiver 0 for any receiver, otherwise the receiver's tag in the run that stored the call
 */
@SuppressWarnings("ArrayRecordComponent") // Copying would slow every call; never compared.
public record SerializedCall(
    SerializedValues records,
    @Nullable SerializedValues context,
    long[] timestamps,
    long[] sequences,
    String writer,
    int receiver) {

  public SerializedCall {
    if (timestamps.length != sequences.length) {
      throw new IllegalArgumentException(
          "timestamps has %d elements but sequences has %d"
              .formatted(timestamps.length, sequences.length));
    }
  }

  /** Returns the number of records. */
  public int size() {
    return timestamps.length;
  }

  /** Returns an upper bound on the bytes that {@link #writeTo} writes. */
  long getMaxBytes() {
    return 5L * Integer.BYTES
        + 3L * writer.length()
        + 2L * Long.BYTES * size()
        + records.size()
        + (context == null ? 0 : context.size());
  }

  void writeTo(ByteBuffer out) {
    FrameCodec.putBytes(out, writer.getBytes(UTF_8));
    out.putInt(receiver).putInt(size());
    out.asLongBuffer().put(timestamps).put(sequences);
    out.position(out.position() + 2 * Long.BYTES * size());
    FrameCodec.putBytes(out, records.bytes());
    FrameCodec.putBytes(out, context == null ? new byte[0] : context.bytes());
  }

  static SerializedCall readFrom(ByteBuffer in) {
    String writer = new String(FrameCodec.getBytes(in), UTF_8);
    int receiver = in.getInt();
    int size = FrameCodec.getCount(in, 2 * Long.BYTES);
    long[] timestamps = new long[size];
    long[] sequences = new long[size];
    in.asLongBuffer().get(timestamps).get(sequences);
    in.position(in.position() + 2 * Long.BYTES * size);
    SerializedValues records = new SerializedValues(FrameCodec.getBytes(in));
    byte[] context = FrameCodec.getBytes(in);
    return new SerializedCall(
        records,
        context.length == 0 ? null : new SerializedValues(context),
        timestamps,
        sequences,
        writer,
        receiver);
  }
}
