package io.inorder.delivery.deferred.journal;

import java.util.ArrayList;
import java.util.List;

/** One file of a journal, and the entries whose newest copy it holds. */
final class Segment {
  static final String SUFFIX = "journal";

  final FrameFile file;

  /** The file's length, preallocated zeros included. */
  long length;

  /** The total frame size of the unfinished entries. */
  long liveBytes;

  private final List<JournalEntry> entries = new ArrayList<>();

  Segment(FrameFile file) {
    this.file = file;
  }

  void add(JournalEntry entry, long offset, int frameBytes) {
    entry.removeFromSegment();
    entry.segment = this;
    entry.offset = offset;
    entry.frameBytes = frameBytes;
    entries.add(entry);
    liveBytes += frameBytes;
  }

  List<JournalEntry> getLiveEntries() {
    return entries.stream().filter(entry -> entry.segment == this).distinct().toList();
  }
}
