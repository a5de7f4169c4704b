package io.inorder.delivery.deferred.journal;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A frame with the checkpoint and the changed entries. It holds each entry's complete state, not a
 * delta, so the next frame for that entry replaces a lost one.
 */
record ProgressFrame(@Nullable Checkpoint checkpoint, List<JournalEntry> entries) {
  static final byte FRAME_TYPE = 2;

  private static final int MAX_FIXED_BYTES = 23;

  ByteBuffer encodeFrame() throws IOException {
    long size = MAX_FIXED_BYTES;
    for (JournalEntry entry : entries) {
      size += entry.getStateBytes();
    }
    ByteBuffer frame =
        FrameCodec.allocateFrame(size).put(FRAME_TYPE).put((byte) (checkpoint == null ? 0 : 1));
    if (checkpoint != null) {
      frame.putLong(checkpoint.watermarkNanos()).putLong(checkpoint.windowNanos());
      frame.put((byte) (checkpoint.dropsSeen() ? 1 : 0));
    }
    frame.putInt(entries.size());
    for (JournalEntry entry : entries) {
      entry.writeState(frame);
    }
    return FrameCodec.finishFrame(frame);
  }

  static ProgressFrame readFrom(ByteBuffer in) {
    Checkpoint checkpoint =
        in.get() == 0 ? null : new Checkpoint(in.getLong(), in.getLong(), in.get() != 0);
    List<JournalEntry> entries = new ArrayList<>();
    for (int remaining = FrameCodec.getCount(in, JournalEntry.MIN_STATE_BYTES);
        remaining > 0;
        remaining--) {
      entries.add(JournalEntry.readState(in));
    }
    return new ProgressFrame(checkpoint, entries);
  }
}
