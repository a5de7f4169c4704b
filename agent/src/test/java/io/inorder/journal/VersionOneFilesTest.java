package io.inorder.journal;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.delivery.deferred.journal.Checkpoint;
import io.inorder.delivery.deferred.journal.DataDirectory;
import io.inorder.delivery.deferred.journal.DeadLetter;
import io.inorder.delivery.deferred.journal.DeadLetterStore;
import io.inorder.delivery.deferred.journal.DeduplicationCache;
import io.inorder.delivery.deferred.journal.DeduplicationLog;
import io.inorder.delivery.deferred.journal.Journal;
import io.inorder.delivery.deferred.journal.RecoveredCall;
import io.inorder.delivery.deferred.journal.SerializedCall;
import io.inorder.delivery.deferred.journal.TestCalls;
import io.inorder.intercept.method.codec.CodecException;
import io.inorder.intercept.method.codec.RecordCodec;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Opens files written by earlier releases. Never regenerate the files or rename the nested types
 * and their fields: the files contain those names.
 */
class VersionOneFilesTest {
  static final Instant WRITTEN = Instant.parse("2025-01-01T00:00:00Z");
  static final UUID ID = new UUID(1, 2);

  static final Object[] FLAT = {
    new Flat(
        true,
        (byte) 1,
        'c',
        (short) 2,
        3,
        4L,
        5f,
        6.0,
        "é",
        Side.SELL,
        new BigDecimal("7.80"),
        ID,
        WRITTEN,
        LocalDateTime.parse("2025-02-03T04:05:06")),
    new Flat(false, (byte) 0, '€', (short) 0, 0, null, 0f, 0.0, "€", null, null, null, null, null)
  };

  @SuppressWarnings("JavaUtilDate")
  static final Object[] TREE = {
    new Nested(List.of(FLAT), Map.of("date", new Date(9))),
    null,
    new Nested(
        new ArrayList<>(
            List.of(Locale.UK, ZonedDateTime.parse("2024-10-27T02:30+01:00[Europe/Berlin]"))),
        null)
  };

  static final List<Integer> SHARED = IntStream.range(0, 40).boxed().toList();
  static final Object[] GRAPH = {new Nested(SHARED, null), new Nested(SHARED, null)};
  static final List<Object> IDS = List.of(7L, "é", "😀", ID, new byte[] {1}, FLAT[1]);

  private final RecordCodec codec = new RecordCodec(getClass().getClassLoader());
  private DataDirectory directory;

  enum Side {
    BUY,
    SELL
  }

  record Flat(
      boolean flag,
      byte tiny,
      char letter,
      short small,
      int number,
      Long big,
      float ratio,
      double amount,
      String text,
      Side side,
      BigDecimal price,
      UUID id,
      Instant at,
      LocalDateTime local) {}

  record Nested(List<?> parts, Map<String, ?> extras) {}

  /** A mutable bean with nested fields, which Fory encodes. */
  static final class Bean {
    long time;
    String name;
    Side side;
    List<String> tags = new ArrayList<>();
    Map<String, BigDecimal> prices = new HashMap<>();
    Bean parent;
  }

  static Bean createBean(int number) {
    Bean bean = new Bean();
    bean.time = 1_735_689_600_000L + number;
    bean.name = "é" + number;
    bean.side = Side.SELL;
    bean.tags.add("tag" + number);
    bean.prices.put("net", new BigDecimal("7.80"));
    bean.parent = number > 1 ? createBean(number - 1) : null;
    return bean;
  }

  @BeforeEach
  void copyFiles(@TempDir Path copy) throws IOException, URISyntaxException {
    Path original = Path.of(getClass().getResource("/format-1").toURI());
    try (Stream<Path> files = Files.walk(original).skip(1)) {
      for (Path file : files.toList()) {
        Files.copy(file, copy.resolve(original.relativize(file)));
      }
    }
    directory = DataDirectory.openReadOnly(copy);
  }

  @Test
  void opensJournal() throws IOException, CodecException {
    try (Journal journal = Journal.open(directory, "orders", false)) {
      List<RecoveredCall> calls = journal.getRecoveredCalls();

      assertThat(journal.getDamagedFiles()).isEmpty();
      assertThat(journal.getCheckpoint()).isEqualTo(new Checkpoint(10, 300_000_000, true));
      assertThat(calls)
          .map(RecoveredCall::indexes)
          .containsExactly(new int[] {1}, new int[] {0, 1, 2}, new int[] {0, 1});
      assertThat(calls).allMatch(RecoveredCall::multipleReceivers);
      assertIsFlatCall(calls.get(0).call());
      assertThat(codec.decode(calls.get(1).call().records())).isEqualTo(TREE);
      assertThat(codec.decode(calls.get(2).call().records())).isEqualTo(GRAPH);
      assertThat(calls.get(2).call().receiver()).isEqualTo(1);
    }
  }

  @Test
  void opensDeadLetter() throws IOException, CodecException {
    DeadLetterStore store = new DeadLetterStore(directory, "orders");
    DeadLetter deadLetter = TestCalls.readDeadLetters(store).get(0);

    assertThat(store.getRecordCount()).isEqualTo(1);
    assertThat(deadLetter.reason()).isEqualTo("the writer threw java.sql.SQLException");
    assertThat(deadLetter.indexes()).containsExactly(1);
    assertIsFlatCall(deadLetter.call());
  }

  @Test
  void recognizesIds() throws CodecException {
    long maxAgeNanos = Duration.ofMinutes(10).toNanos();
    DeduplicationCache cache = new DeduplicationCache(maxAgeNanos, 1 << 20);
    try (DeduplicationLog log =
        new DeduplicationLog(
            directory, "orders", maxAgeNanos, 1 << 20, () -> WRITTEN.plusSeconds(60))) {
      log.loadInto(cache, 0);
    }

    for (Object id : IDS) {
      assertThat(cache.add(codec.encodeId(id), 0)).as("%s is new", id).isFalse();
    }
    assertThat(cache.add(codec.encodeId(8L), 0)).isTrue();
  }

  /** Release 0.2.0 wrote this journal with Fory 1.7.8. */
  @Test
  void opensJournalWithMutableBeans() throws IOException, CodecException {
    try (Journal journal = Journal.open(directory, "beans", false)) {
      assertThat(journal.getRecoveredCalls()).hasSize(1);
      SerializedCall call = journal.getRecoveredCalls().getFirst().call();

      assertThat(codec.decode(call.records()))
          .usingRecursiveComparison()
          .isEqualTo(new Object[] {createBean(3), createBean(2)});
      assertThat(codec.decode(call.context())).containsExactly("table", List.of());
      assertThat(codec.encodeKey(new Object[] {"table", new ArrayList<>()}))
          .as("ids that are scoped by arguments keep their keys")
          .isEqualTo(call.context());
    }
  }

  private void assertIsFlatCall(SerializedCall call) throws CodecException {
    assertThat(codec.decode(call.records())).isEqualTo(FLAT);
    assertThat(codec.decode(call.context())).containsExactly("table");
    assertThat(call.timestamps()).containsExactly(10, 20);
    assertThat(call.sequences()).containsExactly(1, 2);
    assertThat(call.writer()).isEqualTo("com.acme.Dao#insert(java.util.List)");
  }
}
