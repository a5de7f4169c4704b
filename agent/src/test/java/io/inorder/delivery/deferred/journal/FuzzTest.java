package io.inorder.delivery.deferred.journal;

import static io.inorder.delivery.deferred.journal.TestCalls.createCall;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.log.AgentLog;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Corrupts stored files at random, in a JVM whose heap is too small to allocate an invalid length.
 */
class FuzzTest {
  private static final int SEED_COUNT = Integer.getInteger("fuzz.seeds", 3000);
  private static final int[] INVALID_LENGTHS = {
    -1, Integer.MIN_VALUE, Integer.MAX_VALUE, 1 << 30, 1 << 26, 0
  };
  private static final String PIPELINE = "orders";

  @Test
  void readersSurviveCorruptionAndReturnOnlyWrittenRecords(@TempDir Path directory)
      throws Exception {
    Path output = directory.resolve("output");
    Process fuzzer =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx24m",
                "-Dslf4j.internal.verbosity=ERROR",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-XX:+ExitOnOutOfMemoryError",
                "-Dfuzz.seeds=" + SEED_COUNT,
                "-cp",
                System.getProperty("java.class.path"),
                FuzzTest.class.getName(),
                directory.toString())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      assertThat(fuzzer.waitFor(2, MINUTES)).as("exits within the timeout").isTrue();
    } finally {
      fuzzer.destroyForcibly();
    }

    assertThat(output).content().isEqualToIgnoringNewLines("survived " + SEED_COUNT);
  }

  public static void main(String[] arguments) throws IOException {
    AgentLog.setLevel("off");
    DataDirectory directory = DataDirectory.openReadOnly(Path.of(arguments[0]));
    for (int seed = 0; seed < SEED_COUNT; seed++) {
      try {
        Random random = new Random(seed);
        switch (seed % 10) {
          case 0 -> fuzzDeadLetter(directory, random);
          case 1 -> fuzzIds(directory, random);
          default -> fuzzJournal(directory, random);
        }
      } catch (IOException | RuntimeException | AssertionError e) {
        throw new AssertionError("seed " + seed, e);
      }
      for (Path file : FileOperations.listDirectory(directory.getPipelineDirectory(PIPELINE))) {
        if (Files.isRegularFile(file)) {
          Files.delete(file);
        }
      }
    }
    System.out.println("survived " + SEED_COUNT);
  }

  private static void fuzzJournal(DataDirectory directory, Random random) throws IOException {
    Journal journal = Journal.open(directory, PIPELINE, false);
    List<JournalEntry> entries = new ArrayList<>();
    for (int number = 0; number < 12; number++) {
      entries.add(journal.append(createCall(number, 1 + number % 4)));
      TestCalls.markFinished(
          journal, entries.get(random.nextInt(entries.size())), random.nextInt(2));
    }
    journal.closeWithoutFlush();
    Path file =
        FileOperations.listDirectory(directory.getPipelineDirectory(PIPELINE)).stream()
            .filter(Files::isRegularFile)
            .findFirst()
            .orElseThrow();
    byte[] before = Files.readAllBytes(file);
    boolean validChecksum = random.nextInt(4) == 0;
    byte[] after =
        validChecksum ? corruptWithValidChecksum(before, random) : corruptBytes(before, random);
    Files.write(file, after);

    journal = Journal.open(directory, PIPELINE, false);
    if (!validChecksum) {
      assertThat(journal.getRecoveredCalls())
          .allMatch(recovered -> TestCalls.isIntact(recovered.call()));
      assertThat(TestCalls.getRecoveredNumbers(journal)).isSorted().doesNotHaveDuplicates();
      for (JournalEntry entry : entries) {
        int from = (int) entry.offset;
        int to = from + entry.frameBytes;
        if (!entry.liveIndexes.isEmpty()
            && to <= after.length
            && Arrays.equals(before, from, to, after, from, to)) {
          assertThat(journal.getRecoveredCalls())
              .as("unfinished records of an intact frame")
              .anyMatch(found ->
                  found.entry().id == entry.id
                      && entry.liveIndexes.stream().allMatch(found.entry().liveIndexes::get));
        }
      }
    }
    journal.append(createCall(99, 1));
    journal.closeWithoutFlush();
    journal = Journal.open(directory, PIPELINE, false);
    assertThat(journal.getRecoveredCalls())
        .anyMatch(recovered -> recovered.call().writer().equals(createCall(99, 1).writer()));
    journal.closeWithoutFlush();
  }

  private static void fuzzDeadLetter(DataDirectory directory, Random random) throws IOException {
    DeadLetterStore store = new DeadLetterStore(directory, PIPELINE);
    store.store(createCall(1, 3), new int[] {1}, "reason");
    DeadLetterStore.DeadLetterFile stored = store.listFiles().get(0);
    Files.write(stored.getPath(), corruptBytes(Files.readAllBytes(stored.getPath()), random));
    stored.handBack();

    assertThat(store.readHandedBack())
        .allMatch(letter ->
            TestCalls.isIntact(letter.call()) && Arrays.equals(letter.indexes(), new int[] {1}));
    store.refresh();
    assertThat(store.getRecordCount()).isEqualTo(1);
    Files.delete(store.listFiles().get(0).getPath());
  }

  /**
   * Writes only even one-byte ids; loading an odd one would drop a record that was never written.
   */
  private static void fuzzIds(DataDirectory directory, Random random) throws IOException {
    long hourNanos = MINUTES.toNanos(60);
    DeduplicationCache cache = new DeduplicationCache(hourNanos, 1 << 20);
    try (DeduplicationLog log = new DeduplicationLog(directory, PIPELINE, hourNanos, 1 << 20)) {
      for (int id = 0; id < 256; id += 4) {
        log.append(List.of(new byte[] {(byte) id}, new byte[] {(byte) (id + 2)}));
      }
      Path file =
          FrameFile.listFiles(directory.getPipelineDirectory(PIPELINE), "ids").get(0).path();
      Files.write(file, corruptBytes(Files.readAllBytes(file), random));
      log.loadInto(cache, 0);
    }
    for (int id = 1; id < 256; id += 2) {
      assertThat(cache.add(new byte[] {(byte) id}, 0)).isTrue();
    }
  }

  /** Applies bit flips, fills, misplaced copies and invalid lengths, and sometimes truncates. */
  private static byte[] corruptBytes(byte[] original, Random random) {
    byte[] bytes = original.clone();
    List<Integer> frameOffsets = findFrameOffsets(original);
    int usedBytes = frameOffsets.get(frameOffsets.size() - 1);
    for (int remaining = 1 + random.nextInt(3); remaining > 0; remaining--) {
      int offset = random.nextInt(usedBytes);
      int length = Math.min(1 + random.nextInt(600), usedBytes - offset);
      switch (random.nextInt(6)) {
        case 0, 1 -> bytes[offset] ^= (byte) (1 << random.nextInt(8));
        case 2 ->
            Arrays.fill(
                bytes,
                offset,
                offset + length,
                (byte) (random.nextBoolean() ? 0 : random.nextInt()));
        case 3 ->
            System.arraycopy(
                original, random.nextInt(usedBytes - length + 1), bytes, offset, length);
        default -> {
          int start = frameOffsets.get(random.nextInt(frameOffsets.size() - 1));
          int size =
              random.nextBoolean() ? pickInvalidLength(random) : random.nextInt(bytes.length);
          ByteBuffer.wrap(bytes).putInt(start + 8, size).putInt(start + 12, ~size);
        }
      }
    }
    return random.nextInt(3) == 0 ? Arrays.copyOf(bytes, random.nextInt(usedBytes)) : bytes;
  }

  /** Writes an invalid length into a payload and recomputes the frame's checksum. */
  private static byte[] corruptWithValidChecksum(byte[] original, Random random) {
    List<Integer> frameOffsets = findFrameOffsets(original);
    int index = random.nextInt(frameOffsets.size() - 1);
    int start = frameOffsets.get(index);
    ByteBuffer bytes = ByteBuffer.wrap(original.clone());
    ByteBuffer frame = bytes.slice(start, frameOffsets.get(index + 1) - start);
    int maxOffset = Math.min(60, frame.limit() - FrameCodec.HEADER_BYTES - 3);
    frame.putInt(FrameCodec.HEADER_BYTES + random.nextInt(maxOffset), pickInvalidLength(random));
    FrameCodec.finishFrame(frame.position(frame.limit()));
    return bytes.array();
  }

  /** Returns the start offsets, followed by the end offset of the last frame. */
  private static List<Integer> findFrameOffsets(byte[] file) {
    List<Integer> frameOffsets = new ArrayList<>();
    int offset = FrameFile.HEADER_BYTES;
    while (offset < file.length && file[offset] != 0) {
      frameOffsets.add(offset);
      offset += FrameCodec.HEADER_BYTES + ByteBuffer.wrap(file).getInt(offset + 8);
    }
    frameOffsets.add(offset);
    return frameOffsets;
  }

  private static int pickInvalidLength(Random random) {
    return INVALID_LENGTHS[random.nextInt(INVALID_LENGTHS.length)];
  }
}
