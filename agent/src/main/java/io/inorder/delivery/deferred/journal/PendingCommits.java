package io.inorder.delivery.deferred.journal;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The last {@link CommitFrame} of each unfinished record that has one. Not thread-safe. */
final class PendingCommits {
  private final List<CommitFrame> frames = new ArrayList<>();

  /** Takes the records of {@code frame} out of all earlier frames. */
  void addFrame(CommitFrame frame) {
    frame.indexesByEntryId().forEach(this::removeRecords);
    frames.add(frame);
  }

  /** Keeps only the records of entry {@code entryId} that are in {@code liveIndexes}. */
  void retainRecords(long entryId, BitSet liveIndexes) {
    if (!frames.isEmpty()) {
      frames.removeIf(frame -> updateIndexes(frame, entryId, indexes -> indexes.and(liveIndexes)));
    }
  }

  private void removeRecords(long entryId, BitSet removed) {
    frames.removeIf(frame -> updateIndexes(frame, entryId, indexes -> indexes.andNot(removed)));
  }

  /** Returns whether {@code frame} has no record left. */
  private static boolean updateIndexes(CommitFrame frame, long entryId, Consumer<BitSet> update) {
    BitSet indexes = frame.indexesByEntryId().get(entryId);
    if (indexes != null) {
      update.accept(indexes);
      if (indexes.isEmpty()) {
        frame.indexesByEntryId().remove(entryId);
      }
    }
    return frame.indexesByEntryId().isEmpty();
  }

  /** Removes the records of all entries that are not in {@code liveEntries}, or are finished. */
  void retainEntries(Map<Long, JournalEntry> liveEntries) {
    frames.forEach(frame -> frame.indexesByEntryId().keySet().retainAll(liveEntries.keySet()));
    frames.removeIf(frame -> frame.indexesByEntryId().isEmpty());
    liveEntries.forEach((id, entry) -> retainRecords(id, entry.liveIndexes));
  }

  List<CommitFrame> getFrames() {
    return Collections.unmodifiableList(frames);
  }

  /** Returns each record's transaction id, or null if none of the {@code size} records has one. */
  @Nullable String @Nullable [] findTransactionIds(long entryId, int size) {
    @Nullable String[] ids = null;
    for (CommitFrame frame : frames) {
      BitSet indexes = frame.indexesByEntryId().get(entryId);
      if (indexes != null) {
        ids = ids == null ? new String[size] : ids;
        for (int i = indexes.nextSetBit(0); i >= 0; i = indexes.nextSetBit(i + 1)) {
          ids[i] = frame.transactionId();
        }
      }
    }
    return ids;
  }
}
