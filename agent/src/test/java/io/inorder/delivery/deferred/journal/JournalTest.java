package io.inorder.delivery.deferred.journal;

import static io.inorder.delivery.deferred.journal.TestCalls.createCall;
import static io.inorder.delivery.deferred.journal.TestCalls.createIndexRange;
import static io.inorder.delivery.deferred.journal.TestCalls.getRecoveredNumbers;
import static io.inorder.delivery.deferred.journal.TestCalls.markFinished;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JournalTest {
  private static final Checkpoint CHECKPOINT = new Checkpoint(-5, 300, true);

  @TempDir Path directory;

  private final AtomicInteger syncCount = new AtomicInteger();
  private final Semaphore syncPermits = new Semaphore(Integer.MAX_VALUE);
  private volatile boolean syncFails;
  private volatile boolean diskFull;
  private long diskBytes = Long.MAX_VALUE;
  private Journal journal;

  /** Writes real files, with injectable failures. */
  private final class FaultyWriter extends FrameWriter {
    FaultyWriter(FrameFile file, long end) throws IOException {
      super(file, end);
    }

    @Override
    void write(long offset, byte[] bytes, int size) throws IOException {
      if (diskFull && offset + size > getLength()) {
        super.write(offset, bytes, (int) Math.max(0, getLength() - offset));
        throw new IOException("No space left on device");
      }
      super.write(offset, bytes, size);
    }

    @Override
    void sync() throws IOException {
      syncCount.incrementAndGet();
      syncPermits.acquireUninterruptibly();
      if (syncFails) {
        throw new IOException("Input/output error");
      }
    }
  }

  @BeforeEach
  void openJournal() throws IOException {
    journal = new Journal(directory, true, FaultyWriter::new, this::getUsableBytes);
  }

  @AfterEach
  void closeJournal() {
    journal.closeWithoutFlush();
  }

  @Test
  void recoversUnfinishedRecordsAndCheckpointAfterCrash() throws IOException {
    JournalEntry first = journal.append(createCall(1, 3));
    JournalEntry second = journal.append(createCall(2, 1));
    journal.append(createCall(3, 2));
    journal.markFinished(Map.of(first, TestCalls.toBitSet(1), second, TestCalls.toBitSet(0)));
    journal.saveCheckpoint(CHECKPOINT);

    crashAndReopen();

    assertThat(getRecoveredNumbers(journal)).containsExactly(1L, 3L);
    assertThat(journal.getRecoveredCalls())
        .allMatch(recovered -> TestCalls.isIntact(recovered.call()));
    assertThat(journal.getRecoveredCalls().get(0).indexes()).containsExactly(0, 2);
    assertThat(journal.getCheckpoint()).isEqualTo(CHECKPOINT);
    assertThat(journal.getDamagedFiles()).isEmpty();
  }

  @Test
  void recoversTheLastTransactionOfEachRecordAfterItsSegmentIsDeleted() throws IOException {
    JournalEntry entry = journal.append(createCall(1, 4));
    int syncCountBefore = syncCount.get();
    journal.recordCommit("aborted", Map.of(entry, TestCalls.toBitSet(0, 1, 2)));
    journal.recordCommit("retried", Map.of(entry, TestCalls.toBitSet(0, 1)));
    assertThat(syncCount).hasValue(syncCountBefore + 2);
    markFinished(journal, entry, 0);
    Path firstSegment = FileOperations.listDirectory(directory).getFirst();
    while (Files.exists(firstSegment)) {
      markFinished(journal, journal.append(createCall(2, 10_000)), createIndexRange(10_000));
    }

    crashAndReopen();

    assertThat(journal.getRecoveredCalls().getFirst().transactionIds())
        .containsExactly(null, "retried", "aborted", null);
  }

  @Test
  void closeRetainsCheckpointAndDeletesFinishedRecords() throws IOException {
    while (!Files.exists(directory.resolve("spare"))) {
      markFinished(journal, journal.append(createCall(1, 5000)), createIndexRange(5000));
    }
    journal.saveCheckpoint(CHECKPOINT);

    journal.close();

    assertThatThrownBy(() -> journal.append(createCall(2, 1))).hasMessageContaining("closed");
    assertThat(TestCalls.getTotalBytes(directory)).isLessThan(20_000);
    openJournal();
    assertThat(journal.getCheckpoint()).isEqualTo(CHECKPOINT);
    assertThat(journal.getRecoveredCalls()).isEmpty();
    assertThat(journal.getDamagedFiles()).isEmpty();
  }

  @Test
  void marksOnlyCurrentRunAsMultipleReceivers() throws IOException {
    journal.append(createCall(1, 1));
    crashAndReopen();
    journal.append(createCall(2, 1));
    journal.append(createCall(3, 1, 1));
    journal.append(createCall(4, 1));

    crashAndReopen();

    assertThat(journal.getRecoveredCalls())
        .map(RecoveredCall::multipleReceivers)
        .containsExactly(false, true, true, true);
  }

  @Test
  void reclaimsSpaceDespiteOldUnfinishedEntry() throws IOException {
    markFinished(journal, journal.append(createCall(0, 2)), 0);
    long peakBytes = 0;
    for (int number = 1; number <= 400; number++) {
      markFinished(journal, journal.append(createCall(number, 4000)), createIndexRange(4000));
      peakBytes = Math.max(peakBytes, TestCalls.getTotalBytes(directory));
    }

    assertThat(peakBytes)
        .as("peak size while 90 MB are appended")
        .isLessThan(5L * SegmentLog.SEGMENT_BYTES);
    assertThat(journal.getSizeBytes()).isEqualTo(TestCalls.getTotalBytes(directory));
    crashAndReopen();
    assertThat(getRecoveredNumbers(journal)).containsExactly(0L);
    assertThat(journal.getRecoveredCalls().get(0).indexes()).containsExactly(1);
  }

  @Test
  void recycledSegmentHidesItsPreviousContentsAndReportsDamage() throws IOException {
    Path spare = directory.resolve("spare");
    while (!Files.exists(spare)) {
      markFinished(journal, journal.append(createCall(1, 10_000)), createIndexRange(10_000));
    }
    JournalEntry entry = journal.append(createCall(2, 10_000));
    while (Files.exists(spare)) {
      markFinished(journal, entry, createIndexRange(10_000));
      entry = journal.append(createCall(2, 10_000));
    }
    Path recycled = entry.segment.file.path();
    assertThat(Files.size(recycled)).isGreaterThan(SegmentLog.SEGMENT_BYTES);

    crashAndReopen();
    journal.append(createCall(3, 1));
    crashAndReopen();

    assertThat(getRecoveredNumbers(journal)).containsExactly(2L, 3L);
    assertThat(journal.getDamagedFiles()).isEmpty();

    try (FileChannel channel = FileChannel.open(recycled, WRITE)) {
      channel.write(ByteBuffer.allocate(entry.frameBytes), entry.offset);
    }
    crashAndReopen();

    assertThat(getRecoveredNumbers(journal)).containsExactly(3L);
    assertThat(journal.getDamagedFiles()).containsExactly(recycled);
  }

  @Test
  void concurrentAppendsShareOneForce() throws Exception {
    journal.append(createCall(0, 1));
    syncPermits.drainPermits();
    syncCount.set(0);
    List<FutureTask<JournalEntry>> appends = new ArrayList<>();
    for (int number = 1; number <= 8; number++) {
      SerializedCall call = createCall(number, 1);
      appends.add(new FutureTask<>(() -> journal.append(call)));
      new Thread(appends.get(number - 1)).start();
    }
    await().until(() -> new JournalReader(directory).countLiveRecords() == 9);
    assertThat(appends).noneMatch(FutureTask::isDone);

    syncPermits.release(100);

    for (FutureTask<JournalEntry> append : appends) {
      append.get();
    }
    assertThat(syncCount.get()).isBetween(1, 3);
  }

  @Test
  void skipsSyncWhenForceIsDisabled() throws IOException {
    journal = new Journal(directory, false, FaultyWriter::new, this::getUsableBytes);

    journal.append(createCall(1, 1));

    assertThat(syncCount).hasValue(0);
    crashAndReopen();
    assertThat(getRecoveredNumbers(journal)).containsExactly(1L);
  }

  @Test
  void appendsOnInterruptedThreadAndPreservesInterrupt() throws IOException {
    journal = new Journal(directory.resolve("new"), true, FrameWriter::new, this::getUsableBytes);
    Thread.currentThread().interrupt();
    try {
      for (int number = 0; number < 3; number++) {
        markFinished(journal, journal.append(createCall(number, 50_000)), createIndexRange(50_000));
      }
      journal.append(createCall(3, 1));
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }

    assertThat(new JournalReader(directory.resolve("new")).countLiveRecords()).isEqualTo(1);
  }

  @Test
  void omitsOnlyTheCallWhoseForceFailed() throws IOException {
    journal.append(createCall(1, 1));
    syncFails = true;
    assertThatThrownBy(() -> journal.append(createCall(2, 1))).hasMessageContaining("Input/output");
    syncFails = false;
    journal.append(createCall(3, 1));

    crashAndReopen();

    assertThat(getRecoveredNumbers(journal)).containsExactly(1L, 3L);
  }

  @Test
  void rejectsAppendsButRecordsProgressOnFullDisk() throws IOException {
    List<JournalEntry> accepted = new ArrayList<>(List.of(journal.append(createCall(0, 10))));
    diskFull = true;
    assertThatThrownBy(
            () -> {
              while (true) {
                accepted.add(journal.append(createCall(accepted.size(), 10)));
              }
            })
        .hasMessageContaining("No space");
    accepted
        .subList(1, accepted.size())
        .forEach(entry -> markFinished(journal, entry, createIndexRange(10)));
    assertThat(new JournalReader(directory).countLiveRecords()).isEqualTo(10);
    diskFull = false;
    journal.append(createCall(1000, 10));

    crashAndReopen();

    assertThat(getRecoveredNumbers(journal)).containsExactly(0L, 1000L);
    assertThat(journal.getDamagedFiles()).isEmpty();
  }

  @Test
  void recoversCompleteFramesOfTruncatedFile() throws IOException {
    journal.append(createCall(1, 1));
    JournalEntry last = journal.append(createCall(2, 1));
    Path file = FileOperations.listDirectory(directory).get(0);
    byte[] original = Files.readAllBytes(file);
    for (int length = (int) last.offset; length < last.offset + last.frameBytes; length++) {
      Files.write(file, Arrays.copyOf(original, length));

      crashAndReopen();

      assertThat(getRecoveredNumbers(journal)).as("cut at %d", length).containsExactly(1L);
      assertThat(journal.getDamagedFiles()).containsExactly(file);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 100_000})
  void reportsEmptyOrZeroedFileOnceAndContinues(int zeroCount) throws IOException {
    journal.append(createCall(1, 1));
    Path file = Files.write(FileOperations.listDirectory(directory).get(0), new byte[zeroCount]);

    crashAndReopen();
    assertThat(journal.getDamagedFiles()).containsExactly(file);
    journal.append(createCall(2, 1));
    journal.close();
    openJournal();

    assertThat(getRecoveredNumbers(journal)).containsExactly(2L);
    assertThat(journal.getDamagedFiles()).isEmpty();
  }

  @Test
  void rejectsNewerFormatWithoutModifyingIt() throws IOException {
    journal.append(createCall(1, 1));
    Path file = FileOperations.listDirectory(directory).get(0);
    try (FileChannel channel = FileChannel.open(file, WRITE)) {
      channel.write(ByteBuffer.allocate(8).putInt(3).putInt(~3).flip(), 8);
    }
    byte[] before = Files.readAllBytes(file);

    assertThatThrownBy(this::crashAndReopen)
        .hasMessageContaining("format 3")
        .hasMessageContaining("newer agent");
    assertThat(file).hasBinaryContent(before);
  }

  @ParameterizedTest
  @ValueSource(ints = {1 << 20, 4 << 20, 24 << 20})
  void leavesHalfOfSmallDiskFreeAndResumesWhenEntriesFinish(int capacityBytes) throws IOException {
    diskBytes = capacityBytes;
    List<JournalEntry> entries = new ArrayList<>();
    assertThatThrownBy(
            () -> {
              for (int number = 0; number < 2000; number++) {
                entries.add(journal.append(createCall(number, 500)));
              }
            })
        .hasMessageContaining("half of the available disk space");
    assertThat(getUsableBytes()).isBetween(diskBytes * 45 / 100, diskBytes * 55 / 100);

    entries.forEach(entry -> markFinished(journal, entry, createIndexRange(500)));
    journal.append(createCall(0, 1));
    for (int number = 1; number < 2 * entries.size(); number++) {
      markFinished(journal, journal.append(createCall(number, 500)), createIndexRange(500));
    }
    crashAndReopen();

    assertThat(getRecoveredNumbers(journal)).containsExactly(0L);
  }

  @Test
  void reclaimsActiveSegmentWhenOtherFilesFillDisk() throws IOException {
    for (int number = 0; number < 100; number++) {
      markFinished(journal, journal.append(createCall(number, 500)), createIndexRange(500));
    }
    diskBytes = journal.getSizeBytes() + 500_000;

    for (int number = 0; number < 100; number++) {
      markFinished(journal, journal.append(createCall(number, 500)), createIndexRange(500));
    }

    assertThat(getUsableBytes()).isGreaterThan(diskBytes / 2);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void matchesModelUnderRandomOperationsAndCrashes(long seed) throws IOException {
    Random random = new Random(seed);
    TreeMap<Long, BitSet> model = new TreeMap<>();
    Map<Long, JournalEntry> entries = new HashMap<>();
    for (long step = 0; step < 600; step++) {
      int choice = random.nextInt(100);
      if (choice < 40 || model.isEmpty()) {
        int size = 1 + random.nextInt(random.nextBoolean() ? 5 : 8000);
        entries.put(step, journal.append(createCall(step, size)));
        model.computeIfAbsent(step, number -> new BitSet()).set(0, size);
      } else if (choice < 97) {
        // Mostly finish the newest call, so that old calls remain and must be copied.
        long number = random.nextInt(8) == 0 ? model.firstKey() : model.lastKey();
        boolean all = random.nextInt(3) > 0;
        int[] indexes =
            model.get(number).stream().filter(i -> all || random.nextBoolean()).toArray();
        markFinished(journal, entries.get(number), indexes);
        Arrays.stream(indexes).forEach(model.get(number)::clear);
        model.values().removeIf(BitSet::isEmpty);
      } else {
        if (random.nextBoolean()) {
          journal.close();
        }
        crashAndReopen();
        assertThat(getRecoveredNumbers(journal)).containsExactlyElementsOf(model.keySet());
        for (RecoveredCall recovered : journal.getRecoveredCalls()) {
          long number = TestCalls.getNumber(recovered.call());
          assertThat(TestCalls.isIntact(recovered.call())).isTrue();
          assertThat(recovered.indexes()).isEqualTo(model.get(number).stream().toArray());
          entries.put(number, recovered.entry());
        }
      }
    }
  }

  private long getUsableBytes() {
    return assertDoesNotThrow(() -> diskBytes - TestCalls.getTotalBytes(directory));
  }

  private void crashAndReopen() throws IOException {
    journal.closeWithoutFlush();
    openJournal();
  }
}
