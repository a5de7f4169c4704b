package io.inorder.delivery.deferred.journal;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stores one pipeline's calls until all of their records are finished. Thread-safe; ignores
 * interrupts.
 *
 * <p>An appended call survives a process crash and, if {@code force} is true, power loss. Progress
 * frames are not forced: after {@code kill -9} only unfinished records are recovered, after power
 * loss also those finished since the last append.
 */
public final class Journal implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger("inorder");

  /** Space that appends preallocate for progress frames, so that those succeed on a full disk. */
  private static final int RESERVE_BYTES_PER_RECORD = 16;

  private static final int MIN_RESERVE_BYTES = 4 << 10;
  private static final int MAX_RESERVE_BYTES = 2 << 20;

  private final Path directory;
  private final boolean force;
  private final SegmentLog log;
  private final List<Path> damagedFiles;

  /** Entries whose state has changed since the last progress frame. */
  private final List<JournalEntry> dirtyEntries = new ArrayList<>();

  private long nextId;
  private long liveRecordCount;

  private volatile boolean multipleReceivers;
  private boolean failing;
  private boolean closed;

  Journal(Path directory, boolean force, FrameWriter.Opener opener, LongSupplier usableBytes)
      throws IOException {
    this.directory = directory;
    this.force = force;
    JournalReader reader = new JournalReader(directory);
    log = new SegmentLog(directory, force, opener, usableBytes, reader);
    damagedFiles = List.copyOf(reader.damagedFiles);
    liveRecordCount = reader.countLiveRecords();
    nextId = reader.nextId;
    for (Path file : damagedFiles) {
      LOG.warn(
          "The journal file {} is damaged or was truncated by a crash; its intact frames are"
              + " recovered and the rest is skipped",
          file);
    }
  }

  /** Reads the existing segments. Throws, without modifying them, if their format is newer. */
  public static Journal open(DataDirectory directory, String pipeline, boolean force)
      throws IOException {
    Path path = directory.getPipelineDirectory(pipeline);
    return new Journal(path, force, FrameWriter::new, () -> FileOperations.getUsableBytes(path));
  }

  /** Counts the unfinished records of a journal without opening or modifying it. */
  public static long countUnfinishedRecords(DataDirectory directory, String pipeline)
      throws IOException {
    return new JournalReader(directory.getPipelineDirectory(pipeline)).countLiveRecords();
  }

  /** Returns once the call is durable. If this throws, the call will not be recovered. */
  public JournalEntry append(SerializedCall call) throws IOException {
    JournalEntry entry;
    FrameWriter file;
    synchronized (this) {
      if (closed) {
        throw new IOException("The journal is closed");
      }
      if (call.receiver() != 0) {
        markMultipleReceivers();
      }
      if (!dirtyEntries.isEmpty()) {
        writeProgress();
      }
      BitSet live = new BitSet(call.size());
      live.set(0, call.size());
      entry = new JournalEntry(nextId++, live, multipleReceivers);
      ByteBuffer frame = entry.encodeFrame(call);
      long reserveBytes = computeReserveBytes(call.size());
      log.requireDiskSpace(frame.limit(), reserveBytes);
      file = log.append(entry, frame, reserveBytes);
      liveRecordCount += call.size();
      entry.releaseIfFinished();
    }
    boolean durable = false;
    try {
      if (force) {
        file.forceInGroup();
      }
      durable = true;
      return entry;
    } finally {
      if (!durable) {
        markFinished(Map.of(entry, entry.liveIndexes));
      }
    }
  }

  /**
   * Flags all unfinished and future calls of this run as {@link RecoveredCall#multipleReceivers}.
   * Idempotent, and implied by appending a call with a receiver tag.
   */
  public void markMultipleReceivers() {
    if (multipleReceivers) {
      return;
    }
    synchronized (this) {
      if (!multipleReceivers && !closed) {
        multipleReceivers = true;
        for (JournalEntry entry : log.getLiveEntries()) {
          if (entry.recoveredCall == null) {
            entry.multipleReceivers = true;
            markDirty(entry);
          }
        }
        saveProgress();
      }
    }
  }

  /**
   * Marks records as finished, and returns after writing a progress frame to the operating system.
   * Never throws: a failed write is logged and retried with the next one.
   */
  public synchronized void markFinished(Map<JournalEntry, BitSet> indexesByEntry) {
    if (closed) {
      return;
    }
    indexesByEntry.forEach((entry, indexes) -> {
      liveRecordCount -= entry.liveIndexes.cardinality();
      entry.liveIndexes.andNot(indexes);
      liveRecordCount += entry.liveIndexes.cardinality();
      markDirty(entry);
      entry.releaseIfFinished();
    });
    saveProgress();
  }

  /**
   * Records that transaction {@code transactionId} is about to commit these records, and returns
   * once that is durable. Never throws: the records must be able to leave a full disk, so a failure
   * is only logged.
   */
  public void recordCommit(String transactionId, Map<JournalEntry, BitSet> indexesByEntry) {
    var frame = new CommitFrame(transactionId, new HashMap<>());
    indexesByEntry.forEach(
        (entry, indexes) -> frame.indexesByEntryId().put(entry.id, (BitSet) indexes.clone()));
    try {
      FrameWriter file;
      synchronized (this) {
        if (closed) {
          return;
        }
        file = log.appendCommit(frame);
      }
      if (force) {
        file.force();
      }
    } catch (IOException e) {
      logFirstFailure(e);
    }
  }

  /** Writes {@code checkpoint} in a progress frame, which is not forced. */
  public synchronized void saveCheckpoint(Checkpoint checkpoint) {
    if (!closed) {
      log.checkpoint = checkpoint;
      saveProgress();
    }
  }

  /** Returns the last checkpoint saved by this run or an earlier one. */
  public synchronized @Nullable Checkpoint getCheckpoint() {
    return log.checkpoint;
  }

  /** Returns the unfinished calls of earlier runs, in append order. */
  public synchronized List<RecoveredCall> getRecoveredCalls() {
    List<RecoveredCall> calls = new ArrayList<>();
    for (JournalEntry entry : log.getLiveEntries()) {
      if (entry.recoveredCall != null) {
        int[] indexes = entry.liveIndexes.stream().toArray();
        calls.add(
            new RecoveredCall(
                entry,
                entry.recoveredCall,
                indexes,
                entry.multipleReceivers,
                log.commits.findTransactionIds(entry.id, entry.recoveredCall.size())));
      }
    }
    calls.sort(Comparator.comparingLong(call -> call.entry().id));
    return calls;
  }

  /** Returns the files that were found damaged, and logged, when the journal was opened. */
  public List<Path> getDamagedFiles() {
    return damagedFiles;
  }

  public synchronized long getSizeBytes() {
    return log.getSizeBytes();
  }

  /** Forces the file for active appends too. Unfinished records remain for the next run. */
  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    try {
      if (!dirtyEntries.isEmpty() || failing) {
        saveProgress();
      }
      log.force();
      log.shrink();
    } catch (IOException e) {
      logFirstFailure(e);
    } finally {
      closeWithoutFlush();
    }
  }

  /** Closes the files in the state that {@code kill -9} would leave. */
  public synchronized void closeWithoutFlush() {
    closed = true;
    log.close();
  }

  private long computeReserveBytes(int newRecordCount) {
    long reserveBytes =
        MIN_RESERVE_BYTES + RESERVE_BYTES_PER_RECORD * (liveRecordCount + newRecordCount);
    return Math.min(reserveBytes, MAX_RESERVE_BYTES);
  }

  private void markDirty(JournalEntry entry) {
    if (!entry.dirty) {
      entry.dirty = true;
      dirtyEntries.add(entry);
    }
  }

  private void writeProgress() throws IOException {
    log.append(new ProgressFrame(log.checkpoint, dirtyEntries).encodeFrame());
    dirtyEntries.forEach(entry -> entry.dirty = false);
    dirtyEntries.clear();
  }

  private void saveProgress() {
    dirtyEntries.forEach(entry -> log.commits.retainRecords(entry.id, entry.liveIndexes));
    try {
      try {
        writeProgress();
      } finally {
        // Also after a failed write, which a full disk can cause.
        log.reclaimSpace(computeReserveBytes(0));
      }
      failing = false;
    } catch (IOException e) {
      logFirstFailure(e);
    }
  }

  private synchronized void logFirstFailure(IOException e) {
    if (!failing) {
      LOG.warn(
          "Cannot update the journal in {} ({}); until an update succeeds, a crash may repeat records"
              + " that are already written",
          directory,
          e.toString());
    }
    failing = true;
  }
}
