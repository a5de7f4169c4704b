package io.inorder.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.delivery.deferred.journal.DataDirectory;
import io.inorder.delivery.deferred.journal.DeduplicationCache;
import io.inorder.delivery.deferred.journal.DeduplicationLog;
import io.inorder.delivery.deferred.journal.Journal;
import io.inorder.delivery.deferred.journal.JournalEntry;
import io.inorder.delivery.deferred.journal.RecoveredCall;
import io.inorder.delivery.deferred.journal.SerializedCall;
import io.inorder.delivery.deferred.journal.SerializedValues;
import io.inorder.intercept.method.codec.CodecException;
import io.inorder.intercept.method.codec.RecordCodec;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Measures the journal on the disk of {@code java.io.tmpdir}. */
class JournalBenchmark {
  private static final int BATCH_SIZE = 500;
  private static final int CALL_COUNT = 1000;
  private static final List<Integer> SIZES = List.of(100_000, 1_000_000);
  private static final String PIPELINE = "rows";
  private static final String RAW_WRITE = "raw write and force";

  private final RecordCodec codec = new RecordCodec(getClass().getClassLoader());

  @TempDir Path temporaryDirectory;

  record Flat(long id, String device, long takenAtMicros, double celsius) {}

  record Nested(long id, long takenAtMicros, Map<String, String> tags, List<Double> values) {}

  private record Cost(double p50Millis, double p99Millis, double cpuNanosPerRecord) {}

  private interface Step {
    void run() throws IOException, CodecException;
  }

  @Test
  void compareAppendWithRawWrite() throws Exception {
    MarkdownTable table =
        new MarkdownTable(
            "Journaling a batch of 500: encode, snapshot, append, force. CPU includes the completion marker.",
            "Records",
            "Bytes",
            "P50 ms",
            "P99 ms",
            "Raw write P50 ms",
            "P50 / raw write",
            "CPU ns per record");
    addRow(table, "flat", JournalBenchmark::createFlatRecord);
    addRow(
        table,
        "with a map and a list",
        id -> new Nested(id, id, Map.of("host", "h" + id % 64), List.of(0.5, 1.5)));
    table.print();
  }

  @Test
  void measureRecovery() throws Exception {
    MarkdownTable table =
        new MarkdownTable(
            "Recovery: open, check and decode", "Records held", "ms", "ns per record");
    for (int size : SIZES) {
      DataDirectory directory = createDataDirectory();
      try (Journal journal = Journal.open(directory, PIPELINE, false)) {
        for (int first = 0; first < size; first += BATCH_SIZE) {
          journal.append(
              createCall(codec.encode(createBatch(first, JournalBenchmark::createFlatRecord))));
        }
      }
      Samples nanos = measureNanos(() -> assertThat(recoverJournal(directory)).isEqualTo(size));
      table.addRow(
          Samples.formatNumber(size, 0),
          Samples.formatNumber(nanos.getMedian() / 1e6, 0),
          Samples.formatNumber(nanos.getMedian() / size, 0));
    }
    table.print();
  }

  @Test
  void measureDeduplication() throws Exception {
    MarkdownTable table =
        new MarkdownTable(
            "id: text ids, in ns per id", "Ids", "Check and log", "Load at a restart");
    long maxAgeNanos = Duration.ofMinutes(10).toNanos();
    long bytes = 1 << 30;
    for (int size : SIZES) {
      List<String> ids = IntStream.range(0, size).mapToObj(n -> "order-" + n).toList();
      DataDirectory[] lastDirectory = new DataDirectory[1];
      Samples adding =
          measureNanos(() -> {
            lastDirectory[0] = createDataDirectory();
            try (DeduplicationLog log =
                new DeduplicationLog(lastDirectory[0], PIPELINE, maxAgeNanos, bytes)) {
              assertThat(addIds(ids, new DeduplicationCache(maxAgeNanos, bytes), log))
                  .isEqualTo(size);
            }
          });
      Samples loading =
          measureNanos(() -> {
            DeduplicationCache cache = new DeduplicationCache(maxAgeNanos, bytes);
            try (DeduplicationLog log =
                new DeduplicationLog(lastDirectory[0], PIPELINE, maxAgeNanos, bytes)) {
              log.loadInto(cache, 0);
            }
            assertThat(cache.add(codec.encodeId(ids.get(size - 1)), 0)).isFalse();
          });
      table.addRow(
          Samples.formatNumber(size, 0),
          Samples.formatNumber(adding.getMedian() / size, 0),
          Samples.formatNumber(loading.getMedian() / size, 0));
    }
    table.print();
  }

  private void addRow(MarkdownTable table, String name, LongFunction<Object> recordFactory)
      throws Exception {
    Object[] records = createBatch(0, recordFactory);
    int bytes = codec.encode(records).size() + 2 * Long.BYTES * BATCH_SIZE;
    var benchmark =
        new InterleavedBenchmark<Cost>()
            .add(name, () -> measureJournalAppend(records))
            .add(RAW_WRITE, () -> measureRawWrite(bytes))
            .warmUp(2)
            .run(7);
    table.addRow(
        name,
        Samples.formatNumber(bytes, 0),
        benchmark.getSamples(name, Cost::p50Millis).formatWithRange(2),
        benchmark.getSamples(name, Cost::p99Millis).format(2),
        benchmark.getSamples(RAW_WRITE, Cost::p50Millis).formatWithRange(2),
        benchmark.getRatio(name, RAW_WRITE, Cost::p50Millis).formatWithRange(2),
        benchmark.getSamples(name, Cost::cpuNanosPerRecord).format(0));
  }

  private Cost measureJournalAppend(Object[] records) throws IOException, CodecException {
    var indexes = new BitSet();
    indexes.set(0, BATCH_SIZE);
    JournalEntry[] entry = new JournalEntry[1];
    try (Journal journal = Journal.open(createDataDirectory(), PIPELINE, true)) {
      return measureCost(
          () -> {
            SerializedValues encoded = codec.encode(records);
            codec.createSnapshot(records, encoded);
            entry[0] = journal.append(createCall(encoded));
          },
          () -> journal.markFinished(Map.of(entry[0], indexes)));
    }
  }

  /** Measures the lower bound: writes to a preallocated file. */
  private Cost measureRawWrite(int size) throws IOException, CodecException {
    byte[] bytes = new byte[size];
    Path path = temporaryDirectory.resolve("raw");
    try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
      for (int i = 0; i < CALL_COUNT; i++) {
        file.write(bytes);
      }
      file.getChannel().force(true);
      file.seek(0);
      Arrays.fill(bytes, (byte) 1);
      return measureCost(
          () -> {
            file.write(bytes);
            file.getChannel().force(false);
          },
          () -> {});
    } finally {
      Files.delete(path);
    }
  }

  private static Cost measureCost(Step timedStep, Step untimedStep)
      throws IOException, CodecException {
    long[] nanos = new long[CALL_COUNT];
    long cpuNanos = -ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    for (int i = 0; i < CALL_COUNT; i++) {
      long startNanos = System.nanoTime();
      timedStep.run();
      nanos[i] = System.nanoTime() - startNanos;
      untimedStep.run();
    }
    cpuNanos += ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    Arrays.sort(nanos);
    return new Cost(
        nanos[CALL_COUNT / 2] / 1e6,
        nanos[CALL_COUNT * 99 / 100] / 1e6,
        (double) cpuNanos / CALL_COUNT / BATCH_SIZE);
  }

  private static Samples measureNanos(Step step) throws Exception {
    InterleavedBenchmark<Long> benchmark = new InterleavedBenchmark<>();
    benchmark.add(
        "step",
        () -> {
          long startNanos = System.nanoTime();
          step.run();
          return System.nanoTime() - startNanos;
        });
    return benchmark.warmUp(3).run(5).getSamples("step", nanos -> nanos);
  }

  private int recoverJournal(DataDirectory directory) throws IOException, CodecException {
    int records = 0;
    try (Journal journal = Journal.open(directory, PIPELINE, false)) {
      for (RecoveredCall recovered : journal.getRecoveredCalls()) {
        records += codec.decode(recovered.call().records()).length;
      }
    }
    return records;
  }

  private int addIds(List<String> ids, DeduplicationCache cache, DeduplicationLog log)
      throws CodecException {
    int added = 0;
    for (int first = 0; first < ids.size(); first += BATCH_SIZE) {
      List<byte[]> keys = new ArrayList<>();
      for (String id : ids.subList(first, first + BATCH_SIZE)) {
        byte[] key = codec.encodeId(id);
        added += cache.add(key, 0) ? 1 : 0;
        keys.add(key);
      }
      log.append(keys);
    }
    return added;
  }

  private DataDirectory createDataDirectory() throws IOException {
    return DataDirectory.openReadOnly(Files.createTempDirectory(temporaryDirectory, "data"));
  }

  private static Object createFlatRecord(long id) {
    return new Flat(id, "device-" + id % 64, 1_700_000_000_000_000L + id, id * 0.1);
  }

  private static Object[] createBatch(long first, LongFunction<Object> recordFactory) {
    return LongStream.range(first, first + BATCH_SIZE).mapToObj(recordFactory).toArray();
  }

  private static SerializedCall createCall(SerializedValues records) {
    return new SerializedCall(
        records, null, new long[BATCH_SIZE], new long[BATCH_SIZE], "Store#write", 0);
  }
}
