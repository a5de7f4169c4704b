package io.inorder.delivery.deferred;

import static java.util.Objects.requireNonNull;

import io.inorder.config.Durability;
import io.inorder.config.PipelineConfig;
import io.inorder.delivery.StreamKey;
import io.inorder.delivery.deferred.buffer.BatchSink;
import io.inorder.delivery.deferred.buffer.BufferedRecord;
import io.inorder.delivery.deferred.buffer.CommitTracker;
import io.inorder.delivery.deferred.buffer.PendingCall;
import io.inorder.delivery.deferred.buffer.WriteBatch;
import io.inorder.delivery.deferred.journal.Checkpoint;
import io.inorder.delivery.deferred.journal.DataDirectory;
import io.inorder.delivery.deferred.journal.DeadLetterStore;
import io.inorder.delivery.deferred.journal.DirectoryUnavailableException;
import io.inorder.delivery.deferred.journal.Journal;
import io.inorder.delivery.deferred.journal.JournalEntry;
import io.inorder.delivery.deferred.journal.SerializedCall;
import io.inorder.delivery.deferred.journal.SerializedValues;
import io.inorder.metrics.PipelineStats;
import io.inorder.passthrough.PassThroughCause;
import io.inorder.passthrough.PassThroughException;
import io.inorder.passthrough.PassThroughReason;
import java.io.IOException;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Owns a pipeline's journal and dead letters, which it opens on first use. A record leaves the
 * journal only after it is written or stored as a dead letter. Thread-safe.
 */
final class DurabilityManager {
  private static final Logger log = LoggerFactory.getLogger("inorder");

  /** After a journal failure, calls pass through for this long, so that they do not queue on it. */
  private static final long JOURNAL_RETRY_DELAY_NANOS = 1_000_000_000;

  private static final PassThroughCause DEAD_LETTERS_FULL =
      new PassThroughCause(
          PassThroughReason.JOURNAL,
          "its dead letters have reached 1 GiB or the free disk space; hand them back with the dead-letters command, or"
              + " delete them");

  private record JournalFailure(PassThroughCause cause, long timeNanos) {}

  private final String pipelineName;
  private final Durability level;
  private final SourceState source;
  private final SinkResolver sinks;
  private final Deduplicator deduplicator;
  private final PipelineStats stats;
  private final DeferredEnvironment environment;

  private volatile @Nullable Journal journal;
  private volatile @Nullable DeadLetterStore deadLetters;
  private volatile @Nullable JournalFailure lastFailure;

  private @Nullable Checkpoint savedCheckpoint;

  DurabilityManager(
      PipelineConfig config,
      SourceState source,
      SinkResolver sinks,
      Deduplicator deduplicator,
      PipelineStats stats,
      DeferredEnvironment environment) {
    this.pipelineName = config.getName();
    this.level = config.getDurability();
    this.source = source;
    this.sinks = sinks;
    this.deduplicator = deduplicator;
    this.stats = stats;
    this.environment = environment;
  }

  /** Whether a source may acknowledge journaled records, because the disk outlives the JVM. */
  boolean isJournalPersistent() {
    return level == Durability.FSYNC || level == Durability.OS;
  }

  private boolean reliesOnSource() {
    return !isJournalPersistent() && level != Durability.NONE;
  }

  private boolean isJournalRequired() {
    return isJournalPersistent() || (reliesOnSource() && !source.areCommitsDeferred());
  }

  /** The records of a thread that does not poll may not come from the source. */
  private boolean isOriginUnknown() {
    return reliesOnSource() && !source.isPollingThread();
  }

  /** Returns the requirement for the current thread's call. */
  JournalRequirement getJournalRequirement() {
    if (isJournalRequired()) {
      return JournalRequirement.REQUIRED;
    }
    return isOriginUnknown() && hasJournal()
        ? JournalRequirement.IF_POSSIBLE
        : JournalRequirement.NONE;
  }

  /** Throws if the source would acknowledge records before they are written. */
  void checkSource() throws PassThroughException {
    source.checkDeferrable();
  }

  /** Throws unless a call can be made as durable as configured. */
  void checkUsable() throws PassThroughException {
    JournalFailure failure = lastFailure;
    if (failure != null
        && environment.getClock().getNanos() - failure.timeNanos < JOURNAL_RETRY_DELAY_NANOS) {
      throw new PassThroughException(failure.cause);
    }
    try {
      if (getDeadLetters().isFull()) {
        throw new PassThroughException(DEAD_LETTERS_FULL);
      }
      if (isJournalRequired() || isOriginUnknown()) {
        getJournal();
      }
    } catch (IOException e) {
      if (isJournalRequired()
          || (e instanceof DirectoryUnavailableException unavailable && unavailable.isInUse())) {
        throw recordFailure(e);
      }
    }
  }

  private PassThroughException recordFailure(IOException exception) {
    PassThroughCause cause =
        exception instanceof DirectoryUnavailableException
            ? new PassThroughCause(
                PassThroughReason.JOURNAL, String.valueOf(exception.getMessage()))
            : PassThroughReason.JOURNAL.withDetail(
                "the journal cannot be written: " + exception.getMessage());
    lastFailure = new JournalFailure(cause, environment.getClock().getNanos());
    return new PassThroughException(cause);
  }

  DeadLetterStore getDeadLetters() throws DirectoryUnavailableException {
    DeadLetterStore opened = deadLetters;
    return opened != null ? opened : openDeadLetters();
  }

  private synchronized DeadLetterStore openDeadLetters() throws DirectoryUnavailableException {
    DeadLetterStore opened = deadLetters;
    if (opened == null) {
      DataDirectory directory = environment.getDirectory();
      deduplicator.openLog(directory, /* load= */ !sinks.hasMultipleReceivers());
      checkReceivers();
      opened = new DeadLetterStore(directory, pipelineName);
      deadLetters = opened;
    }
    return opened;
  }

  Journal getJournal() throws IOException {
    Journal opened = journal;
    return opened != null ? opened : openJournal();
  }

  private synchronized Journal openJournal() throws IOException {
    Journal opened = journal;
    if (opened == null) {
      opened = Journal.open(environment.getDirectory(), pipelineName, level != Durability.OS);
      savedCheckpoint = opened.getCheckpoint();
      journal = opened;
      checkReceivers();
    }
    return opened;
  }

  boolean hasJournal() {
    return journal != null;
  }

  /** Returns the journal if it is open or holds records of a previous run, otherwise null. */
  @Nullable Journal getJournalIfInUse() throws IOException {
    return hasJournal()
            || Journal.countUnfinishedRecords(environment.getDirectory(), pipelineName) > 0
        ? getJournal()
        : null;
  }

  /** Marks the open files if a later run could confuse the receivers. Must precede each call. */
  void checkReceivers() {
    if (sinks.hasMultipleReceivers()) {
      deduplicator.discardLog();
      Journal opened = journal;
      if (opened != null) {
        opened.markMultipleReceivers();
      }
    }
  }

  /** See {@link Deduplicator#addScope}. */
  byte @Nullable [] @Nullable [] addScope(byte @Nullable [] @Nullable [] ids, StreamKey key) {
    return deduplicator.addScope(ids, key);
  }

  /** Returns once {@code call} is durable. */
  void appendCall(PendingCall call, SerializedValues records, BatchSink sink)
      throws PassThroughException {
    try {
      call.journalEntry =
          getJournal()
              .append(
                  serializeCall(
                      records, call.timestamps, call.sequences, call.getStream().key, sink));
    } catch (IOException e) {
      throw recordFailure(e);
    }
  }

  private SerializedCall serializeCall(
      SerializedValues records,
      long[] timestamps,
      long[] sequences,
      StreamKey key,
      BatchSink sink) {
    return new SerializedCall(
        records,
        sink.getContext(),
        timestamps,
        sequences,
        key.signature(),
        sinks.getTag(key.receiver()));
  }

  /**
   * Excludes duplicates, and removes all excluded records from the journal. Must follow the append,
   * so that no duplicate is dropped in favour of a record that is not durable yet.
   */
  void dropDuplicates(PendingCall call) {
    if (call.ids != null) {
      deduplicator.claimIds(call, call.included);
    }
    if (call.included.cardinality() < call.size()) {
      var excluded = (BitSet) call.included.clone();
      excluded.flip(0, call.size());
      markFinished(call.journalEntry, excluded);
    }
  }

  /** Removes the records of {@code entry} at {@code indexes} from the journal. */
  void markFinished(@Nullable JournalEntry entry, BitSet indexes) {
    if (entry != null) {
      requireNonNull(journal).markFinished(Map.of(entry, indexes));
    }
  }

  /** Implements {@link CommitTracker#recordTransactionId}. */
  void recordCommit(Map<PendingCall, BitSet> indexesByCall, String transactionId) {
    indexesByCall.forEach((call, indexes) -> call.setTransactionId(indexes, transactionId));
    updateJournal(indexesByCall, (opened, indexes) -> opened.recordCommit(transactionId, indexes));
  }

  void markWritten(Map<PendingCall, BitSet> indexesByCall) {
    deduplicator.persistIds(indexesByCall);
    updateJournal(indexesByCall, Journal::markFinished);
  }

  private void updateJournal(
      Map<PendingCall, BitSet> indexesByCall,
      BiConsumer<Journal, Map<JournalEntry, BitSet>> update) {
    Map<JournalEntry, BitSet> indexesByEntry = new HashMap<>();
    indexesByCall.forEach((call, indexes) -> {
      if (call.journalEntry != null) {
        indexesByEntry.put(call.journalEntry, indexes);
      }
    });
    if (!indexesByEntry.isEmpty()) {
      update.accept(requireNonNull(journal), indexesByEntry);
    }
  }

  /**
   * Stores {@code batch} as a dead letter. If that fails, its records stay wherever they are
   * stored.
   */
  void writeDeadLetter(WriteBatch batch, String cause) {
    List<BufferedRecord> records = batch.records();
    Map<PendingCall, BitSet> indexesByCall = batch.groupByCall();
    indexesByCall.forEach(deduplicator::releaseIds);
    Set<PendingCall> calls = indexesByCall.keySet();
    OptionalLong barrierCallNumber =
        calls.stream()
            .filter(call -> !call.isDurable() || !isJournalPersistent())
            .mapToLong(PendingCall::getNumber)
            .min();
    barrierCallNumber.ifPresent(source::setCommitBarrier);
    try {
      SerializedCall call =
          serializeCall(
              batch.sink().encode(batch.getValues()),
              batch.getTimestamps(),
              records.stream().mapToLong(BufferedRecord::getSequence).toArray(),
              batch.getStream().key,
              batch.sink());
      Path file = storeDeadLetter(call, IntStream.range(0, records.size()).toArray(), cause);
      if (barrierCallNumber.isPresent()) {
        source.addDeadLetter(file);
      }
      updateJournal(indexesByCall, Journal::markFinished);
    } catch (IOException e) {
      String consequence =
          calls.stream().allMatch(PendingCall::isDurable)
              ? "they stay on disk and are written after a restart"
              : reliesOnSource()
                  ? "their offsets are not committed"
                  : "with durability = none they are lost";
      // Keeps the files of handed-back dead letters, so that the next run retries them.
      calls.forEach(call -> call.finishCallback = null);
      log.error(
          "Pipeline {}: {}, and its {} records cannot be stored as a dead letter ({}); {}",
          pipelineName,
          cause,
          records.size(),
          e.getMessage(),
          consequence);
    }
  }

  Path storeDeadLetter(SerializedCall call, int[] indexes, String cause) throws IOException {
    Path file = getDeadLetters().store(call, indexes, cause);
    stats.countDeadLetters(indexes.length);
    log.error(
        "Pipeline {}: {}; stored {} records as dead letter {}. Run dead-letters --hand-back to retry them",
        pipelineName,
        cause,
        indexes.length,
        file.getFileName());
    return file;
  }

  /** Stores a {@code batch} that was not written before exit, unless it is already durable. */
  void handleUnwrittenAtExit(WriteBatch batch) {
    if (level == Durability.NONE) {
      writeDeadLetter(batch, "the JVM exited before the records were written");
    } else {
      log.error(
          "Pipeline {}: {} records were not written before exit; they stay in {}",
          pipelineName,
          batch.records().size(),
          isJournalRequired() ? "the journal for the next start" : "their source, uncommitted");
    }
  }

  /** Clears the barrier once its dead letters are written or deleted. */
  void updateCommitBarrier() {
    DeadLetterStore opened = deadLetters;
    if (opened != null) {
      source.updateCommitBarrier(opened);
    }
  }

  synchronized void saveCheckpoint(Checkpoint checkpoint) {
    Journal opened = journal;
    if (opened != null && !checkpoint.equals(savedCheckpoint)) {
      opened.saveCheckpoint(checkpoint);
      savedCheckpoint = checkpoint;
    }
  }

  long getJournalBytes() {
    Journal opened = journal;
    return opened == null ? 0 : opened.getSizeBytes();
  }

  long countDeadLetters() {
    DeadLetterStore opened = deadLetters;
    if (opened == null) {
      return 0;
    }
    // The final metrics are read after the last periodic refresh.
    opened.refresh();
    return opened.getRecordCount();
  }

  synchronized void close() {
    Journal opened = journal;
    if (opened != null) {
      opened.close();
    }
    deduplicator.close();
  }
}
