package io.inorder.delivery.deferred.journal;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Reconstructs a journal's state without modifying its files. Later frames override earlier ones.
 */
final class JournalReader {
  final List<Segment> segments = new ArrayList<>();

  /** The unfinished entries by id, which is append order. */
  final Map<Long, JournalEntry> entries = new TreeMap<>();

  final List<Path> damagedFiles = new ArrayList<>();
  final PendingCommits commits = new PendingCommits();
  @Nullable Checkpoint checkpoint;
  long nextId;

  /** The offset for appending to the last segment, or -1 if it is damaged, recycled or absent. */
  long appendOffset = -1;

  JournalReader(Path directory) throws IOException {
    for (FrameFile file : FrameFile.listFiles(directory, Segment.SUFFIX)) {
      try {
        readSegment(new Segment(file));
      } catch (FileNotFoundException e) {
        // The running agent may delete a segment while the command line reads.
        if (!Files.notExists(file.path())) {
          throw e;
        }
      }
    }
    commits.retainEntries(entries);
  }

  long countLiveRecords() {
    return entries.values().stream().mapToLong(entry -> entry.liveIndexes.cardinality()).sum();
  }

  private void readSegment(Segment segment) throws IOException {
    FrameReader.ScanResult scan =
        FrameReader.scan(segment.file, (offset, payload) -> applyFrame(segment, offset, payload));
    segment.length = scan.length();
    segments.add(segment);
    // A segment always ends with preallocated zeros, so one that ends with a frame is truncated.
    boolean intact = !scan.damaged() && scan.end() < scan.length();
    // A power loss can leave unacknowledged frames behind a terminator, which must keep hiding
    // them.
    appendOffset = intact && !scan.terminated() ? scan.end() : -1;
    if (!intact) {
      damagedFiles.add(segment.file.path());
    }
  }

  private void applyFrame(Segment segment, long offset, ByteBuffer payload) {
    switch (payload.get()) {
      case JournalEntry.FRAME_TYPE -> {
        JournalEntry entry = JournalEntry.readState(payload);
        SerializedCall call = SerializedCall.readFrom(payload);
        entry.recoveredCall = call;
        entry.liveIndexes = entry.liveIndexes.get(0, call.size());
        nextId = Math.max(nextId, entry.id + 1);
        removeEntry(entry.id);
        if (!entry.liveIndexes.isEmpty()) {
          entries.put(entry.id, entry);
          segment.add(entry, offset, FrameCodec.HEADER_BYTES + payload.limit());
        }
      }
      case ProgressFrame.FRAME_TYPE -> {
        ProgressFrame progress = ProgressFrame.readFrom(payload);
        checkpoint = progress.checkpoint() == null ? checkpoint : progress.checkpoint();
        progress.entries().forEach(this::applyState);
      }
      case CommitFrame.FRAME_TYPE -> {
        CommitFrame commit = CommitFrame.readFrom(payload);
        commit.indexesByEntryId().keySet().forEach(id -> nextId = Math.max(nextId, id + 1));
        commits.addFrame(commit);
      }
      default -> throw new BufferUnderflowException();
    }
  }

  private void applyState(JournalEntry state) {
    nextId = Math.max(nextId, state.id + 1);
    commits.retainRecords(state.id, state.liveIndexes);
    JournalEntry entry = entries.get(state.id);
    if (entry != null) {
      entry.liveIndexes.and(state.liveIndexes);
      entry.multipleReceivers |= state.multipleReceivers;
      if (entry.liveIndexes.isEmpty()) {
        removeEntry(entry.id);
      }
    }
  }

  private void removeEntry(long id) {
    JournalEntry entry = entries.remove(id);
    if (entry != null) {
      entry.liveIndexes.clear();
      entry.releaseIfFinished();
    }
  }
}
