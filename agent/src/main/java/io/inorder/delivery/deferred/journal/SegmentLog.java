package io.inorder.delivery.deferred.journal;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Allocates and reclaims the segments of a journal. Not thread-safe.
 *
 * <p>A progress frame refers to entries in its own segment or earlier ones, so segments are deleted
 * oldest first. An unfinished entry that prevents a deletion is copied to the newest segment.
 *
 * <p>A sync of newly allocated blocks takes about twice as long, so one finished segment is kept as
 * the <i>spare</i>, and recycled as the next segment.
 */
final class SegmentLog {
  static final int SEGMENT_BYTES = 4 << 20;

  private static final Logger LOG = LoggerFactory.getLogger("inorder");
  private static final int MIN_GROWTH_BYTES = 16 << 10;
  private static final int MAX_GROWTH_BYTES = 1 << 20;

  private final Path directory;
  private final boolean force;
  private final FrameWriter.Opener opener;
  private final LongSupplier usableBytes;
  private final Deque<Segment> segments;

  /** Half of the space that would be free without the journal, as of the last allocation. */
  private long maxBytes = Long.MAX_VALUE;

  private final Path spareFile;

  /** 0 if there is no spare. */
  private long spareBytes;

  private boolean recycles;

  /** Writes the last segment. Null until there is a segment that can be appended to. */
  private @Nullable FrameWriter writer;

  /** Written at the start of each new segment, so that it survives the deletion of old ones. */
  @Nullable Checkpoint checkpoint;

  /** Written at the start of each new segment, like the checkpoint. */
  final PendingCommits commits;

  SegmentLog(
      Path directory,
      boolean force,
      FrameWriter.Opener opener,
      LongSupplier usableBytes,
      JournalReader journalReader)
      throws IOException {
    this.directory = directory;
    this.force = force;
    this.opener = opener;
    this.usableBytes = usableBytes;
    segments = new ArrayDeque<>(journalReader.segments);
    checkpoint = journalReader.checkpoint;
    commits = journalReader.commits;
    recycles = force;
    spareFile = directory.resolve("spare");
    deleteSpare();
    if (journalReader.appendOffset >= 0) {
      writer = opener.open(segments.getLast().file, journalReader.appendOffset);
    }
  }

  /**
   * Writes an entry's frame, preallocates {@code reserveBytes} after it, and returns its writer.
   */
  FrameWriter append(JournalEntry entry, ByteBuffer frame, long reserveBytes) throws IOException {
    if (writer != null && (writer.getEnd() > SEGMENT_BYTES || writer.hasFailed())) {
      rollSegment(frame.limit() + reserveBytes);
    }
    FrameWriter target = ensureCapacity(frame.limit() + reserveBytes);
    segments.getLast().add(entry, write(target, frame), frame.limit());
    return target;
  }

  /** Throws if a new entry would leave less free space than the journal itself occupies. */
  void requireDiskSpace(int frameBytes, long reserveBytes) throws IOException {
    if (getMissingBytes(frameBytes + reserveBytes) <= 0) {
      return;
    }
    maxBytes = getSizeBytes() / 2 + usableBytes.getAsLong() / 2;
    boolean canRoll = getLiveBytes() == 0 || getSizeBytes() + frameBytes + reserveBytes <= maxBytes;
    if (canRoll && writer != null && writer.getEnd() > getMaxSegmentBytes()) {
      rollSegment(reserveBytes);
      deleteFinishedSegments();
    }
    if (getSizeBytes() + getMissingBytes(frameBytes + reserveBytes) > maxBytes) {
      throw new IOException(
          "it would exceed %d bytes, half of the available disk space".formatted(maxBytes));
    }
  }

  private long getMissingBytes(long bytes) {
    return writer == null ? bytes : writer.getEnd() + bytes + 1 - writer.getLength();
  }

  /** Smaller on a small disk, so that finished entries are deleted before the limit is reached. */
  private long getMaxSegmentBytes() {
    return Math.clamp(maxBytes / 8, MIN_GROWTH_BYTES, SEGMENT_BYTES);
  }

  /** Writes a progress frame, using the reserve if necessary. */
  void append(ByteBuffer frame) throws IOException {
    write(ensureCapacity(frame.limit()), frame);
  }

  /** Writes a commit frame, using the reserve if necessary, and returns its writer. */
  FrameWriter appendCommit(CommitFrame commit) throws IOException {
    ByteBuffer frame = commit.encodeFrame();
    FrameWriter target =
        writer != null && writer.hasFailed()
            ? rollSegment(frame.limit())
            : ensureCapacity(frame.limit());
    write(target, frame);
    commits.addFrame(commit);
    return target;
  }

  /** Deletes finished segments, and compacts the oldest one if most of the log is finished. */
  void reclaimSpace(long reserveBytes) throws IOException {
    if (writer != null && writer.getEnd() > 2 * getMaxSegmentBytes()) {
      rollSegment(reserveBytes); // Filled by progress frames or by one large call.
    }
    if (writer == null || segments.size() == 1) {
      return;
    }
    Segment oldest = segments.getFirst();
    if (oldest.liveBytes > 0 && getSizeBytes() > 2 * getLiveBytes() + 3 * getMaxSegmentBytes()) {
      copyLiveEntries(oldest, reserveBytes);
    }
    deleteFinishedSegments();
  }

  /**
   * If all entries are finished, replaces all segments by an empty one to delete record contents.
   */
  void shrink() throws IOException {
    recycles = false;
    deleteSpare();
    if (!segments.isEmpty() && getLiveBytes() == 0) {
      rollSegment(0);
    }
    deleteFinishedSegments();
  }

  List<JournalEntry> getLiveEntries() {
    return segments.stream().flatMap(segment -> segment.getLiveEntries().stream()).toList();
  }

  long getSizeBytes() {
    return spareBytes + segments.stream().mapToLong(segment -> segment.length).sum();
  }

  void force() throws IOException {
    if (force && writer != null) {
      writer.force();
    }
  }

  void close() {
    if (writer != null) {
      try {
        writer.close();
      } catch (IOException e) {
        LOG.warn("Could not close a file in {}: {}", directory, e.toString());
      }
      writer = null;
    }
  }

  private long getLiveBytes() {
    return segments.stream().mapToLong(segment -> segment.liveBytes).sum();
  }

  private long write(FrameWriter target, ByteBuffer frame) throws IOException {
    try {
      return target.append(frame);
    } catch (IOException e) {
      try {
        target.erase(frame.limit());
      } catch (IOException eraseFailure) {
        e.addSuppressed(eraseFailure);
      }
      throw e;
    }
  }

  /** Returns a writer with more than {@code bytes} preallocated after its end. */
  private FrameWriter ensureCapacity(long bytes) throws IOException {
    if (writer == null) {
      return rollSegment(bytes);
    }
    FrameWriter current = writer;
    Segment segment = segments.getLast();
    try {
      preallocate(current, bytes);
      return current;
    } catch (IOException _) {
      return rollSegment(bytes); // The failure may be a per-file size limit.
    } finally {
      segment.length = current.getLength();
    }
  }

  private void preallocate(FrameWriter target, long bytes) throws IOException {
    long requiredLength = target.getEnd() + bytes + 1;
    if (requiredLength <= target.getLength()) {
      return;
    }
    long growthBytes =
        Math.clamp(Math.min(target.getLength(), maxBytes / 32), MIN_GROWTH_BYTES, MAX_GROWTH_BYTES);
    try {
      target.allocate(requiredLength + growthBytes);
    } catch (IOException e) {
      if (target.getLength() < requiredLength) {
        throw e;
      }
    }
  }

  /**
   * Starts a segment with {@code bytes} preallocated. On failure the last segment remains active.
   */
  private FrameWriter rollSegment(long bytes) throws IOException {
    long number = segments.isEmpty() ? 0 : segments.getLast().file.number() + 1;
    Segment segment = new Segment(FrameFile.withRandomMarker(directory, number, Segment.SUFFIX));
    if (writer != null && !writer.hasFailed()) {
      force(); // Appends waiting for a force must not need this file after it is closed.
    }
    FileOperations.createDirectory(directory, force);
    // A file whose force failed may have bad blocks.
    recycles &= writer == null || !writer.hasFailed();
    boolean recycled = spareBytes > 0 && canRecycle();
    try {
      if (recycled) {
        FrameWriter.recycle(spareFile, segment.file);
      } else {
        FileOperations.createFile(segment.file.path());
      }
    } finally {
      deleteSpare();
    }
    FrameWriter next = null;
    try {
      next = opener.open(segment.file, recycled ? FrameFile.HEADER_BYTES : 0);
      next.append(new ProgressFrame(checkpoint, List.of()).encodeFrame());
      for (CommitFrame commit : commits.getFrames()) {
        next.append(commit.encodeFrame());
      }
      preallocate(next, bytes);
      if (force) {
        next.force();
        FileOperations.forceDirectory(directory);
      }
    } catch (IOException e) {
      if (next != null) {
        next.close();
      }
      Files.delete(segment.file.path());
      throw e;
    }
    close();
    writer = next;
    segment.length = next.getLength();
    segments.add(segment);
    return next;
  }

  private void copyLiveEntries(Segment segment, long reserveBytes) throws IOException {
    List<JournalEntry> entries = segment.getLiveEntries();
    long[] offsets = entries.stream().mapToLong(entry -> entry.offset).toArray();
    try (FrameReader reader = new FrameReader(segment.file)) {
      for (JournalEntry entry : entries) {
        ByteBuffer payload = reader.readPayload(entry.offset);
        if (payload == null) {
          LOG.error(
              "The journal file {} is damaged: {} held records would not survive a crash",
              segment.file.path(),
              entry.liveIndexes.cardinality());
          entry.removeFromSegment();
        } else {
          JournalEntry.readState(payload.position(1));
          append(entry, entry.encodeFrame(SerializedCall.readFrom(payload)), reserveBytes);
        }
      }
      force();
    } catch (IOException e) {
      // The copies may not be durable, so point the entries at the originals again.
      for (int i = 0; i < offsets.length; i++) {
        segment.add(entries.get(i), offsets[i], entries.get(i).frameBytes);
      }
      throw e;
    }
  }

  private void deleteFinishedSegments() throws IOException {
    while (segments.size() > 1 && segments.getFirst().liveBytes == 0) {
      force(); // An earlier run may have copied entries without forcing them.
      Segment oldest = segments.getFirst();
      boolean isFullSize = oldest.length >= SEGMENT_BYTES && oldest.length <= 2 * SEGMENT_BYTES;
      if (spareBytes == 0
          && isFullSize
          && canRecycle()
          && oldest.file.path().toFile().renameTo(spareFile.toFile())) {
        spareBytes = oldest.length;
      } else {
        Files.deleteIfExists(oldest.file.path());
      }
      segments.removeFirst();
    }
  }

  /** A small disk has no space for a spare. */
  private boolean canRecycle() {
    return recycles && getMaxSegmentBytes() == SEGMENT_BYTES;
  }

  private void deleteSpare() throws IOException {
    spareBytes = 0;
    Files.deleteIfExists(spareFile);
  }
}
