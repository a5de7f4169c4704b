package io.inorder.delivery.deferred.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

/**
 * A frame with the records that a transaction of the store is about to commit. For each record, a
 * later frame overrides an earlier one.
 */
record CommitFrame(String transactionId, Map<Long, BitSet> indexesByEntryId) {
  static final byte FRAME_TYPE = 3;

  /** The id and the length of the bitmap. */
  private static final int MIN_ENTRY_BYTES = 12;

  ByteBuffer encodeFrame() throws IOException {
    byte[] id = transactionId.getBytes(UTF_8);
    long size = 1 + 2L * Integer.BYTES + id.length;
    for (BitSet indexes : indexesByEntryId.values()) {
      size += MIN_ENTRY_BYTES + (indexes.length() + 7) / 8;
    }
    ByteBuffer frame = FrameCodec.allocateFrame(size).put(FRAME_TYPE);
    FrameCodec.putBytes(frame, id);
    frame.putInt(indexesByEntryId.size());
    indexesByEntryId.forEach(
        (entryId, indexes) -> FrameCodec.putBytes(frame.putLong(entryId), indexes.toByteArray()));
    return FrameCodec.finishFrame(frame);
  }

  static CommitFrame readFrom(ByteBuffer in) {
    String transactionId = new String(FrameCodec.getBytes(in), UTF_8);
    Map<Long, BitSet> indexesByEntryId = new HashMap<>();
    for (int remaining = FrameCodec.getCount(in, MIN_ENTRY_BYTES); remaining > 0; remaining--) {
      indexesByEntryId.put(in.getLong(), BitSet.valueOf(FrameCodec.getBytes(in)));
    }
    return new CommitFrame(transactionId, indexesByEntryId);
  }
}
