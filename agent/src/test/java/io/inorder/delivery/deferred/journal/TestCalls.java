package io.inorder.delivery.deferred.journal;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Creates calls whose content is derived from a number, so that corruption is detectable. */
public final class TestCalls {
  private TestCalls() {}

  /** Returns the dead letters that are not handed back, oldest first. */
  public static List<DeadLetter> readDeadLetters(DeadLetterStore store) throws IOException {
    List<DeadLetter> deadLetters = new ArrayList<>();
    for (DeadLetterStore.DeadLetterFile file : store.listFiles()) {
      if (!file.isHandedBack()) {
        deadLetters.add(file.read());
      }
    }
    return deadLetters;
  }

  static SerializedCall createCall(long number, int recordCount) {
    return createCall(number, recordCount, 0);
  }

  static SerializedCall createCall(long number, int recordCount, int receiver) {
    byte[] bytes = new byte[40 * recordCount];
    new Random(number).nextBytes(bytes);
    return new SerializedCall(
        new SerializedValues(bytes),
        number % 2 == 0 ? null : new SerializedValues(new byte[] {(byte) number}),
        LongStream.range(0, recordCount).map(i -> number * 1000 + i).toArray(),
        LongStream.range(0, recordCount).map(i -> number - i).toArray(),
        "Stóre#write" + number,
        receiver);
  }

  static long getNumber(SerializedCall call) {
    return call.sequences()[0];
  }

  static boolean isIntact(SerializedCall call) {
    SerializedCall original = createCall(getNumber(call), call.size(), call.receiver());
    return Arrays.deepEquals(getComponents(call), getComponents(original));
  }

  static List<Long> getRecoveredNumbers(Journal journal) {
    return journal.getRecoveredCalls().stream()
        .map(recovered -> getNumber(recovered.call()))
        .toList();
  }

  static void markFinished(Journal journal, JournalEntry entry, int... indexes) {
    journal.markFinished(Map.of(entry, toBitSet(indexes)));
  }

  static BitSet toBitSet(int... indexes) {
    return Arrays.stream(indexes).collect(BitSet::new, BitSet::set, BitSet::or);
  }

  static int[] createIndexRange(int count) {
    return IntStream.range(0, count).toArray();
  }

  static long getTotalBytes(Path directory) throws IOException {
    long bytes = 0;
    for (Path file : FileOperations.listDirectory(directory)) {
      bytes += Files.size(file);
    }
    return bytes;
  }

  private static Object[] getComponents(SerializedCall call) {
    return new Object[] {
      call.records(), call.context(), call.timestamps(), call.sequences(), call.writer()
    };
  }
}
