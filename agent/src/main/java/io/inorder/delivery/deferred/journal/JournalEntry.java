package io.inorder.delivery.deferred.journal;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * A journaled call, to be passed to {@link Journal#markFinished}. Guarded by the journal's lock.
 */
public final class JournalEntry {
  static final byte FRAME_TYPE = 1;

  /** The id, the flag and the length of the bitmap. */
  static final int MIN_STATE_BYTES = 13;

  final long id;

  /** The indexes of the records that are not finished. */
  BitSet liveIndexes;

  boolean multipleReceivers;

  /** True if the state has changed since it was last written. */
  boolean dirty;

  /** The segment with the newest copy of the call; null once the entry is finished. */
  @Nullable Segment segment;

  long offset;
  int frameBytes;

  /** Set only while an entry from an earlier run is unfinished. */
  @Nullable SerializedCall recoveredCall;

  JournalEntry(long id, BitSet liveIndexes, boolean multipleReceivers) {
    this.id = id;
    this.liveIndexes = liveIndexes;
    this.multipleReceivers = multipleReceivers;
  }

  static JournalEntry readState(ByteBuffer in) {
    long id = in.getLong();
    boolean multipleReceivers = in.get() != 0;
    return new JournalEntry(id, BitSet.valueOf(FrameCodec.getBytes(in)), multipleReceivers);
  }

  void removeFromSegment() {
    if (segment != null) {
      segment.liveBytes -= frameBytes;
      segment = null;
    }
  }

  void releaseIfFinished() {
    if (liveIndexes.isEmpty()) {
      recoveredCall = null;
      removeFromSegment();
    }
  }

  int getStateBytes() {
    return MIN_STATE_BYTES + (liveIndexes.length() + 7) / 8;
  }

  void writeState(ByteBuffer out) {
    out.putLong(id).put((byte) (multipleReceivers ? 1 : 0));
    FrameCodec.putBytes(out, liveIndexes.toByteArray());
  }

  ByteBuffer encodeFrame(SerializedCall call) throws IOException {
    ByteBuffer frame =
        FrameCodec.allocateFrame(1 + getStateBytes() + call.getMaxBytes()).put(FRAME_TYPE);
    writeState(frame);
    call.writeTo(frame);
    return FrameCodec.finishFrame(frame);
  }
}
