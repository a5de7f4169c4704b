package io.inorder.sequence;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.inorder.config.Config;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SequenceGeneratorTest {
  private static final Duration TIMEOUT = Duration.ofSeconds(60);
  private static final ClassLoader DRIVER_LOADER = SequenceGeneratorTest.class.getClassLoader();

  private final AtomicLong millis = new AtomicLong(1_800_000_000_000L);

  @Test
  void localNumbersIncreaseForAnyClockAndCount() {
    Random random = new Random(1);
    SequenceGenerator sequences = createLocalGenerator(7);
    long end = 0;
    for (int i = 0; i < 20_000; i++) {
      millis.addAndGet(random.nextInt(2_001) - 1_000);
      int count = random.nextInt(50) == 0 ? 1 + random.nextInt(200_000) : 1 + random.nextInt(500);
      long first = sequences.next(count);
      assertThat(first).isGreaterThanOrEqualTo(end);
      end = first + count;
      assertThat(SequenceLayout.isTableNumber(first) || SequenceLayout.isTableNumber(end - 1))
          .isFalse();
    }
  }

  @Test
  void adjacentNodesGenerateDisjointNumbers() {
    long[] both =
        LongStream.concat(
                generateNumbers(createLocalGenerator(7), 200_000),
                generateNumbers(createLocalGenerator(8), 200_000))
            .toArray();
    assertThat(Arrays.stream(both).distinct().count()).isEqualTo(both.length);
  }

  @Test
  void numbersIncreaseAcrossARestartInALaterSecond() {
    long before =
        generateNumbers(createLocalGenerator(SequenceLayout.NODE_COUNT - 1), 1_000)
            .max()
            .orElseThrow();
    millis.addAndGet(1_000);
    assertThat(createLocalGenerator(0).next()).isGreaterThan(before);
  }

  @Test
  void threadsNeverGetTheSameNumber() {
    SequenceGenerator sequences = createLocalGenerator(7);
    List<CompletableFuture<long[]>> threads =
        Stream.generate(() ->
                CompletableFuture.supplyAsync(
                    () -> generateNumbers(sequences, 100_000).toArray(),
                    job -> new Thread(job).start()))
            .limit(4)
            .toList();
    assertThat(threads.stream().flatMapToLong(t -> Arrays.stream(t.join())).distinct().count())
        .isEqualTo(400_000);
  }

  @Test
  void theTableNeverReservesARangeTwiceNorBelowTheFloor() throws SQLException {
    String url = createUrl("ranges");
    Range first = new SequenceTable(url, null, null).reserveRange(DRIVER_LOADER, 1_000, 10);
    SequenceTable other = new SequenceTable(url, null, null);

    assertThat(first).isEqualTo(new Range(1_000, 1_010));
    assertThat(other.reserveRange(DRIVER_LOADER, 0, 5)).isEqualTo(new Range(1_010, 1_015));
    assertThat(other.reserveRange(DRIVER_LOADER, 2_000, 5)).isEqualTo(new Range(2_000, 2_005));
  }

  @Test
  void throwsNoDriverExceptionForAnUnknownUrl() {
    assertThatThrownBy(
            () -> new SequenceTable("jdbc:none:x", null, null).reserveRange(DRIVER_LOADER, 0, 1))
        .isInstanceOf(SequenceTable.NoDriverException.class);
  }

  @Test
  void fallsBackToLocalNumbersWhileTheTableIsLocked() throws SQLException {
    String url = createUrl("locked");
    SequenceGenerator sequences =
        SequenceGenerator.from(Config.parse("sequence.chunk = 10\nsequence.jdbc-url = " + url));
    AtomicLong last = new AtomicLong(sequences.next());
    assertThat(SequenceLayout.isTableNumber(last.get())).as("before a driver is known").isFalse();
    sequences.setDriverLoader(DRIVER_LOADER);
    generateUntil(sequences, last, true);

    try (Connection lockOwner = DriverManager.getConnection(url);
        Statement statement = lockOwner.createStatement()) {
      lockOwner.setAutoCommit(false);
      statement.execute("UPDATE inorder_sequence SET next_value = next_value + 1");
      generateUntil(sequences, last, false);
      lockOwner.commit();
    }
    generateUntil(sequences, last, true);
  }

  @Test
  void releasesTheDriverLoaderAndUsesTheNextOne() {
    SequenceGenerator sequences =
        SequenceGenerator.from(
            Config.parse("sequence.chunk = 10\nsequence.jdbc-url = " + createUrl("redeployed")));
    AtomicLong last = new AtomicLong();
    ClassLoader loader = new ClassLoader(DRIVER_LOADER) {};
    var reference = new WeakReference<>(loader);
    sequences.setDriverLoader(loader);
    try {
      generateUntil(sequences, last, true);
    } finally {
      Reference.reachabilityFence(loader);
    }

    loader = null;
    await()
        .atMost(TIMEOUT)
        .until(() -> {
          System.gc();
          return reference.refersTo(null);
        });
    generateUntil(sequences, last, false);

    sequences.setDriverLoader(DRIVER_LOADER);
    generateUntil(sequences, last, true);
  }

  private static void generateUntil(
      SequenceGenerator sequences, AtomicLong last, boolean fromTable) {
    await()
        .atMost(TIMEOUT)
        .pollInterval(Duration.ofMillis(2))
        .until(() -> {
          long next = sequences.next();
          assertThat(next).isGreaterThan(last.getAndSet(next));
          return SequenceLayout.isTableNumber(next) == fromTable;
        });
  }

  private SequenceGenerator createLocalGenerator(int node) {
    return new SequenceGenerator(new SequenceLayout(node, millis::get), 10_000, null);
  }

  private static LongStream generateNumbers(SequenceGenerator sequences, int count) {
    return LongStream.generate(sequences::next).limit(count);
  }

  private static String createUrl(String name) {
    return "jdbc:h2:mem:" + name + ";DB_CLOSE_DELAY=-1;LOCK_TIMEOUT=600000";
  }
}
