package io.inorder.delivery.deferred;

import io.inorder.delivery.Clock;
import io.inorder.delivery.deferred.SinkResolver.RestoredCall;
import io.inorder.delivery.deferred.SinkResolver.UnrecoverableCallException;
import io.inorder.delivery.deferred.buffer.PendingCall;
import io.inorder.delivery.deferred.buffer.ReorderBuffer;
import io.inorder.delivery.deferred.buffer.StreamState;
import io.inorder.delivery.deferred.journal.Checkpoint;
import io.inorder.delivery.deferred.journal.DeadLetter;
import io.inorder.delivery.deferred.journal.DirectoryUnavailableException;
import io.inorder.delivery.deferred.journal.Journal;
import io.inorder.delivery.deferred.journal.RecoveredCall;
import io.inorder.delivery.deferred.journal.SerializedCall;
import io.inorder.passthrough.PassThroughException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Resubmits stored calls to the buffer: those in a previous run's journal, and handed-back dead
 * letters. Each waits until the {@link SinkResolver} has a sink for it. A call that cannot be
 * restored becomes, or remains, a dead letter. Thread-safe.
 */
final class RecoveryManager {
  private static final Logger log = LoggerFactory.getLogger("inorder");

  private record Resubmission(PendingCall call, RestoredCall restored) {}

  private final String pipelineName;
  private final ReorderBuffer buffer;
  private final BufferLock lock;
  private final LaneExecutor lanes;
  private final DurabilityManager durability;
  private final SinkResolver sinks;
  private final Clock clock;

  private final List<RecoveredCall> waitingCalls = new ArrayList<>();
  private final List<DeadLetter> waitingDeadLetters = new ArrayList<>();
  private final List<Resubmission> resubmissions = new ArrayList<>();
  private final Set<Path> resubmittedFiles = new HashSet<>();
  private final Set<DeadLetter> finishedDeadLetters = ConcurrentHashMap.newKeySet();
  private volatile boolean loadAttempted;
  private volatile boolean journalLoaded;
  private volatile boolean waiting;
  private boolean closed;

  RecoveryManager(
      String pipelineName,
      ReorderBuffer buffer,
      BufferLock lock,
      LaneExecutor lanes,
      DurabilityManager durability,
      SinkResolver sinks,
      Clock clock) {
    this.pipelineName = pipelineName;
    this.buffer = buffer;
    this.lock = lock;
    this.lanes = lanes;
    this.durability = durability;
    this.sinks = sinks;
    this.clock = clock;
  }

  /** Whether stored calls may be waiting for a sink. */
  boolean needsSink() {
    return waiting || !loadAttempted;
  }

  /**
   * If stored calls are waiting, resubmits them to the sink of a {@code call} that is not deferred.
   */
  void offerSink(DeferrableCall call) {
    if (!loadAttempted) {
      pollDeadLetters();
    }
    if (waiting) {
      try {
        call.registerSink();
        resubmitIfWaiting();
      } catch (PassThroughException _) {
        // The calls stay stored, and are reported at exit.
      }
    }
  }

  void resubmitIfWaiting() {
    if (!journalLoaded && durability.hasJournal()) {
      loadJournal();
      resubmitAll();
    }
    if (needsSink() && (sinks.dependsOnCalls() || !loadAttempted)) {
      resubmitAll();
    }
  }

  /** Deletes finished dead letters, and resubmits those that were handed back. */
  synchronized void pollDeadLetters() {
    try {
      deleteFinishedDeadLetters();
      durability.getDeadLetters().refresh();
      List<DeadLetter> handedBack = durability.getDeadLetters().readHandedBack();
      waitingDeadLetters.clear();
      handedBack.stream()
          .filter(letter -> !resubmittedFiles.contains(letter.file()))
          .forEach(waitingDeadLetters::add);
    } catch (IOException e) {
      log.debug("Pipeline {}: cannot list the dead letters: {}", pipelineName, e.getMessage());
    }
    resubmitAll();
  }

  /** Does nothing until the previous checkpoint has been restored. */
  void saveCheckpoint() {
    if (journalLoaded) {
      durability.saveCheckpoint(lock.callLocked(buffer.getProgress()::createCheckpoint));
    }
  }

  /** If the buffer is empty, stops resubmitting and returns true. */
  synchronized boolean tryClose() {
    if (!buffer.isEmpty()) {
      return false;
    }
    closed = true;
    deleteFinishedOrWarn();
    return true;
  }

  synchronized void finishExit() {
    loadJournal();
    deleteFinishedOrWarn();
    if (!waitingCalls.isEmpty()) {
      log.warn(
          "Pipeline {}: {} records of an earlier run stay in the journal, until {}",
          pipelineName,
          countWaitingRecords(),
          sinks.describeRecoveryCondition());
    }
  }

  private void deleteFinishedOrWarn() {
    try {
      deleteFinishedDeadLetters();
    } catch (IOException e) {
      log.warn(
          "Pipeline {}: cannot delete a dead letter that was written: {}",
          pipelineName,
          e.getMessage());
    }
  }

  private void deleteFinishedDeadLetters() throws IOException {
    for (DeadLetter letter : List.copyOf(finishedDeadLetters)) {
      durability.getDeadLetters().remove(letter);
      finishedDeadLetters.remove(letter);
      resubmittedFiles.remove(letter.file());
    }
  }

  private long countWaitingRecords() {
    return waitingCalls.stream().mapToLong(call -> call.indexes().length).sum();
  }

  private synchronized void loadJournal() {
    if (journalLoaded || closed) {
      return;
    }
    try {
      Journal journal = durability.getJournalIfInUse();
      if (journal != null) {
        Checkpoint checkpoint = journal.getCheckpoint();
        if (checkpoint != null) {
          lock.updateAndSignal(() -> buffer.restoreCheckpoint(checkpoint));
        }
        waitingCalls.addAll(journal.getRecoveredCalls());
        waiting |= !waitingCalls.isEmpty();
        journalLoaded = true;
      }
    } catch (DirectoryUnavailableException _) {
      // The environment logs this once, and each pass-through call is counted.
    } catch (IOException e) {
      if (!loadAttempted) {
        log.error("Pipeline {}: cannot read the journal: {}", pipelineName, e.getMessage());
      }
    }
    if (!waitingCalls.isEmpty()) {
      log.info(
          "Pipeline {}: recovered {} records from the journal; they are written once {}",
          pipelineName,
          countWaitingRecords(),
          sinks.describeRecoveryCondition());
    }
    loadAttempted = true;
  }

  synchronized void resubmitAll() {
    if (!loadAttempted) {
      loadJournal();
    }
    if (!closed) {
      try {
        waitingCalls.removeIf(this::resubmitCall);
        waitingDeadLetters.removeIf(this::resubmitDeadLetter);
      } finally {
        admitResubmissions();
      }
    }
    waiting = !waitingCalls.isEmpty() || !waitingDeadLetters.isEmpty();
  }

  /** Admits all under one lock, so that their records are ordered together. */
  private void admitResubmissions() {
    if (resubmissions.isEmpty()) {
      return;
    }
    resubmissions.forEach(resubmission -> durability.dropDuplicates(resubmission.call));
    lock.updateAndSignal(() -> {
      for (Resubmission resubmission : resubmissions) {
        RestoredCall restored = resubmission.restored;
        buffer.admitCall(
            resubmission.call,
            restored.records(),
            restored.sink(),
            /* recovered= */ true,
            clock.getNanos());
      }
    });
    resubmissions.clear();
  }

  /** Returns false if {@code recovered} must keep waiting. */
  private boolean resubmitCall(RecoveredCall recovered) {
    SerializedCall call = recovered.call();
    int tag = recovered.multipleReceivers() ? SinkResolver.UNKNOWN_TAG : 0;
    try {
      return registerCall(
          call,
          recovered.indexes(),
          sinks.restoreCall(call, tag),
          pending -> {
            pending.journalEntry = recovered.entry();
            pending.mayBeWritten = true;
            pending.transactionIds = recovered.transactionIds();
          });
    } catch (UnrecoverableCallException e) {
      // A non-zero tag keeps a hand-back from being written by an arbitrary receiver.
      int storedTag = tag == 0 ? call.receiver() : Math.max(1, call.receiver());
      try {
        durability.storeDeadLetter(
            new SerializedCall(
                call.records(),
                call.context(),
                call.timestamps(),
                call.sequences(),
                call.writer(),
                storedTag),
            recovered.indexes(),
            "records of an earlier run cannot be written: " + e.getMessage());
        durability.markFinished(recovered.entry(), toBitSet(recovered.indexes()));
      } catch (IOException _) {
        log.error(
            "Pipeline {}: {} records of an earlier run stay in the journal: {}",
            pipelineName,
            recovered.indexes().length,
            e.getMessage());
      }
      return true;
    }
  }

  /** Returns false if {@code letter} must keep waiting. */
  private boolean resubmitDeadLetter(DeadLetter letter) {
    try {
      return registerCall(
              letter.call(),
              letter.indexes(),
              sinks.restoreHandedBack(letter.call()),
              pending -> pending.finishCallback = () -> finishedDeadLetters.add(letter))
          && resubmittedFiles.add(letter.file());
    } catch (UnrecoverableCallException e) {
      log.error(
          "Pipeline {}: cannot retry dead letter {}: {}",
          pipelineName,
          letter.file().getFileName(),
          e.getMessage());
      try {
        durability.getDeadLetters().cancelHandBack(letter);
      } catch (IOException _) {
        resubmittedFiles.add(letter.file());
      }
      return true;
    }
  }

  private static BitSet toBitSet(int[] indexes) {
    return Arrays.stream(indexes).collect(BitSet::new, BitSet::set, BitSet::or);
  }

  /** Returns false if there is no sink yet, or too many streams are active. */
  private boolean registerCall(
      SerializedCall stored,
      int[] indexes,
      @Nullable RestoredCall restored,
      Consumer<PendingCall> linkToStorage) {
    if (restored == null) {
      return false;
    }
    byte[] @Nullable [] ids = durability.addScope(restored.ids(), restored.streamKey());
    var call = new PendingCall(stored.timestamps(), stored.sequences(), restored.lanes(), ids);
    call.included.and(toBitSet(indexes));
    linkToStorage.accept(call);
    return lock.callLocked(() -> {
      StreamState stream = buffer.getStream(restored.streamKey());
      if (stream != null) {
        lanes.startLanes();
        buffer.registerCall(stream, call, clock.getNanos(), clock.getWallNanos());
        buffer.assignWeight(call, stored.records().size());
        resubmissions.add(new Resubmission(call, restored));
      }
      return stream != null;
    });
  }
}
