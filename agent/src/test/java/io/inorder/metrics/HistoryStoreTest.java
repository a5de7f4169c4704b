package io.inorder.metrics;

import static io.inorder.metrics.FakePipeline.MS;
import static io.inorder.metrics.FakePipeline.START;
import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.inorder.config.Mode;
import io.inorder.metrics.MetricsAccumulator.Count;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HistoryStoreTest {
  @TempDir Path dir;
  private final List<HistoryBucket> buckets = new ArrayList<>();

  /** The file is as release 0.1.0 wrote it. Never regenerate it: every release must open it. */
  @Test
  void opensVersionOne() throws IOException {
    Files.createDirectory(getDayFile().getParent());
    try (InputStream stored =
        HistoryStoreTest.class.getResourceAsStream("history-version-1.jsonl")) {
      Files.copy(stored, getDayFile());
    }

    assertThat(readHistory()).isEqualTo(new HistoryStore.Skipped(0, 0));
    assertThat(buckets).extracting(HistoryBucket::mode).containsExactly(Mode.OBSERVE, Mode.ORDER);
    HistoryBucket observed = buckets.get(0);
    assertThat(observed.pipeline()).isEqualTo("orders");
    assertThat(observed.startMillis()).isEqualTo(START.toEpochMilli());
    assertThat(observed.windowNanos()).isEqualTo(300 * MS);
    assertThat(observed.metrics().getInputDisorder().getRowCount()).isEqualTo(40);
    assertThat(observed.metrics().getInputDisorder().getRegressions().countAbove(100 * MS))
        .isEqualTo(10);
    assertThat(observed.metrics().getLateness().countAbove(100 * MS)).isEqualTo(10);
    assertThat(observed.samples().get(0))
        .isEqualTo(new HistorySample(START.toEpochMilli(), 5000, 20, 5, 20, 5, 1250 * MS));
    MetricsAccumulator ordered = buckets.get(1).metrics();
    assertThat(ordered.getOutputDisorder().getBehindMaxCount()).isZero();
    assertThat(ordered.get(Count.LATE)).isEqualTo(3);
    assertThat(ordered.getHoldTime().getMaxNanos()).isEqualTo(300 * MS);
    assertThat(ordered.getPassedThrough()).isEqualTo(Map.of("transaction", 1L));
  }

  @Test
  void aBucketSurvivesARoundTrip() throws IOException {
    FakePipeline pipeline = new FakePipeline("a \"name\"\nin two lines", START).run(12, 250);
    pipeline.save(dir);

    readHistory();

    assertThat(buckets).hasSize(1);
    assertThat(HistoryBucketCodec.write(buckets.get(0)))
        .isEqualTo(HistoryBucketCodec.write(pipeline.buckets.get(0)))
        .contains("\"above_ms\":{\"0\":12,\"10\":12,\"50\":12,\"100\":12,\"250\":0");
  }

  @Test
  void aCountThatALineLacksIsZero() throws IOException {
    String line =
        HistoryBucketCodec.write(new FakePipeline("orders", START).run(1, 1).finish().getFirst());

    HistoryBucket bucket = HistoryBucketCodec.read(line.replace("\"writer_calls\":1,", ""));

    assertThat(bucket.metrics().get(Count.WRITER_CALLS)).isZero();
    assertThat(bucket.metrics().get(Count.WRITER_RECORDS)).isEqualTo(4);
  }

  @Test
  void keepsTheLastTwoWeeks() throws IOException {
    for (int day = 0; day < 40; day++) {
      new FakePipeline("orders", START.plus(Duration.ofDays(day))).run(1, 1).save(dir);
    }

    readHistory();

    assertThat(buckets).hasSize(14);
    assertThat(buckets.get(0).startMillis())
        .isEqualTo(START.plus(Duration.ofDays(26)).toEpochMilli());
  }

  @Test
  void rejectsAppendsToAFullDayFile() throws IOException {
    new FakePipeline("orders", START).run(1, 1).save(dir);
    try (var file = new RandomAccessFile(getDayFile().toFile(), "rw")) {
      file.setLength(HistoryStore.MAX_DAY_BYTES + 1);
    }

    assertThatIOException()
        .isThrownBy(() -> new FakePipeline("orders", START).run(1, 1).save(dir))
        .withMessageContaining("is full");
    assertThat(getDayFile()).hasSize(HistoryStore.MAX_DAY_BYTES + 1);
  }

  @Test
  void skipsOnlyTruncatedLinesAndUnknownVersions() throws IOException {
    new FakePipeline("orders", START).run(1, 1).save(dir);
    String line = Files.readString(getDayFile());
    Files.writeString(getDayFile(), line.replace("\"version\":1", "\"version\":2"), APPEND);
    Files.writeString(getDayFile(), line.substring(0, line.length() / 2), APPEND);
    new FakePipeline("orders", START.plusSeconds(60)).run(1, 1).save(dir);

    assertThat(readHistory()).isEqualTo(new HistoryStore.Skipped(1, 1));
    assertThat(buckets).hasSize(2);
  }

  @Test
  void toleratesRandomBitFlips() throws IOException {
    new FakePipeline("orders", START).run(6, 1).save(dir);
    byte[] original = Files.readAllBytes(getDayFile());
    Random random = new Random(1);
    int damaged = 0;
    for (int trial = 0; trial < 500; trial++) {
      byte[] changed = original.clone();
      changed[random.nextInt(changed.length)] ^= (byte) (1 << random.nextInt(8));
      Files.write(getDayFile(), changed);
      damaged += readHistory().damaged();
    }

    assertThat(damaged).isGreaterThan(250);
  }

  @Test
  void theBucketOfAKilledAgentIsKeptOnce() throws IOException {
    FakePipeline pipeline = new FakePipeline("orders", START).run(3, 1);
    new HistoryStore(dir)
        .replaceOpenBuckets(List.of(pipeline.collector.getOpenBucket().orElseThrow()));
    readHistory();
    assertThat(buckets).as("while it is open").hasSize(1);

    new HistoryStore(dir).recover();
    readHistory();

    assertThat(buckets)
        .extracting(bucket -> bucket.metrics().getInputDisorder().getRowCount())
        .containsExactly(12L);
    assertThat(getDayFile()).exists();
  }

  @Test
  void anAppendedBucketSupersedesItsOpenCopy() throws IOException {
    FakePipeline pipeline = new FakePipeline("orders", START).run(3, 1);
    new HistoryStore(dir)
        .replaceOpenBuckets(List.of(pipeline.collector.getOpenBucket().orElseThrow()));
    pipeline.run(2, 1).save(dir);

    readHistory();

    assertThat(buckets)
        .extracting(bucket -> bucket.metrics().getInputDisorder().getRowCount())
        .containsExactly(20L);
  }

  private Path getDayFile() {
    return dir.resolve("history/2026-03-02.jsonl");
  }

  private HistoryStore.Skipped readHistory() throws IOException {
    buckets.clear();
    return new HistoryStore(dir).read(Instant.EPOCH, buckets::add);
  }
}
