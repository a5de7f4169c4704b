package io.inorder.it.kafka;

import static io.inorder.it.kafka.KafkaScenarioContext.createRevokeListener;
import static io.inorder.it.kafka.KafkaScenarioContext.pollUntil;
import static io.inorder.it.kafka.KafkaScenarioContext.pollValues;
import static io.inorder.it.support.Polling.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.inorder.it.kafka.KafkaScenarioContext.Event;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.WakeupException;

/**
 * Scenarios for {@code durability = kafka}: each non-private instance method is one. Those that
 * take a group protocol run with both. The pipeline {@code ties} has the topic {@code ties} and the
 * writer {@code writeTies}, and so on.
 */
final class DeferredScenarios {
  static final List<String> PIPELINES =
      List.of(
          "buffered",
          "ties",
          "deduplicated",
          "lagging",
          "opaque",
          "first",
          "failing",
          "transactional",
          "latest",
          "headers");

  private static final int EVENT_COUNT = 60;
  private static final long START_MILLIS = System.currentTimeMillis() - 600_000;
  private static final List<Event> EVENTS = createEvents(EVENT_COUNT, 1);
  private static final Duration POLL_TIMEOUT = Duration.ofMillis(300);
  private static final List<Event> store = Collections.synchronizedList(new ArrayList<>());
  private static volatile boolean storeUnavailable;

  DeferredScenarios() {
    store.clear();
  }

  static void writeBuffered(List<Event> batch) {
    store.addAll(batch);
  }

  static void writeTies(List<Event> batch) {
    store.addAll(batch);
  }

  static void writeDeduplicated(List<Event> batch) {
    store.addAll(batch);
  }

  static void writeLagging(List<Event> batch) {
    store.addAll(batch);
  }

  static void writeOpaque(List<Event> batch) {
    store.addAll(batch);
  }

  static void writeFirst(List<Event> batch) {
    store.addAll(batch);
  }

  static void writeLatest(List<Event> batch) {
    store.addAll(batch);
  }

  static void writeTransactional(List<Event> batch) {
    store.addAll(batch);
  }

  static void writeFailing(List<Event> batch) {
    if (storeUnavailable) {
      throw new IllegalStateException("the store is unavailable");
    }
    store.addAll(batch);
  }

  static void writeHeaders(List<Event> batch) {
    store.addAll(batch);
  }

  /** Named by {@code drain-on}. */
  static void flush() {}

  static void setUp() {
    completeProbes();
    for (String pipeline :
        List.of("buffered", "deduplicated", "lagging", "failing", "transactional")) {
      KafkaScenarioContext.create(pipeline, "classic").sendEvents(EVENTS, 2);
    }
    KafkaScenarioContext.create("ties", "classic").sendEvents(createEvents(EVENT_COUNT, 0), 3);
    KafkaScenarioContext.create("opaque", "classic").sendEvents(createEvents(6_000, 1), 3);
  }

  void defersCommitSyncUntilTheWrite(String protocol) {
    var context = KafkaScenarioContext.create("buffered", protocol);
    try (var consumer = context.createSubscriber()) {
      List<Event> polled = pollValues(consumer, EVENT_COUNT);
      assertThat(polled).as("the order without the agent").isNotEqualTo(EVENTS);
      writeBuffered(polled);
      consumer.commitSync();
      assertNothingWrittenOrCommitted(context, consumer);
      assertThat(consumer.committed(context.listPartitions()).get(context.getPartition(0)).offset())
          .as("the offset visible to the application")
          .isEqualTo(EVENT_COUNT / 2);
    }
    assertAllWrittenAndCommitted(context);
  }

  void completesCommitAsyncAfterTheWrite(String protocol) {
    var context = KafkaScenarioContext.create("buffered", protocol);
    try (var consumer = context.createSubscriber()) {
      writeBuffered(pollValues(consumer, EVENT_COUNT));
      var offsets = createEndOffsets(context);
      var result = new CompletableFuture<Object>();
      consumer.commitAsync(
          offsets, (committed, failure) -> result.complete(failure == null ? committed : failure));
      assertNothingWrittenOrCommitted(context, consumer);
      assertThat(result).isNotDone();

      flush();
      pollUntil(consumer, "the callback", result::isDone);
      assertThat(result).isCompletedWithValue(offsets);
      assertAllWrittenAndCommitted(context);
    }
  }

  /** The offsets are sent during a poll with an infinite timeout. */
  void defersAutoCommitUntilTheWrite(String protocol) {
    var context = KafkaScenarioContext.create("buffered", protocol);
    try (var consumer =
        context.createConsumer("enable.auto.commit", true, "auto.commit.interval.ms", 20)) {
      consumer.subscribe(Pattern.compile(context.topic()));
      for (int polledCount = 0; polledCount < EVENT_COUNT; ) {
        List<Event> polled = pollValues(consumer, 1);
        writeBuffered(polled);
        polledCount += polled.size();
      }
      assertNothingWrittenOrCommitted(context, consumer);

      flush();
      var check =
          CompletableFuture.runAsync(() ->
                  await("the commit").until(() -> context.sumCommittedOffsets() == EVENT_COUNT))
              .whenComplete((_, _) -> consumer.wakeup());
      assertThatThrownBy(() -> consumer.poll(Duration.ofMillis(Long.MAX_VALUE)))
          .isInstanceOf(WakeupException.class);
      check.join();
      assertAllWrittenAndCommitted(context);
    }
  }

  /** The application writes and commits only in its listener. */
  void writesAndCommitsBeforeARevoke(String protocol) {
    var context = KafkaScenarioContext.create("buffered", protocol);
    List<Event> unwritten = new ArrayList<>();
    try (var first = context.createConsumer();
        var second = context.createConsumer()) {
      first.subscribe(
          List.of(context.topic()),
          createRevokeListener(() -> {
            if (!unwritten.isEmpty()) {
              writeBuffered(List.copyOf(unwritten));
              unwritten.clear();
              first.commitSync();
            }
          }));
      unwritten.addAll(pollValues(first, EVENT_COUNT));
      second.subscribe(List.of(context.topic()));
      await("the rebalance")
          .until(() -> {
            assertThat(first.poll(Duration.ofMillis(20))).isEmpty();
            assertThat(second.poll(Duration.ofMillis(20))).isEmpty();
            return !second.assignment().isEmpty();
          });
      assertAllWrittenAndCommitted(context);
    }
  }

  void preservesAWakeupAcrossTheAgentsCommit(String protocol) {
    var context = KafkaScenarioContext.create("buffered", protocol);
    try (var consumer = context.createConsumer()) {
      consumer.assign(context.listPartitions());
      writeBuffered(pollValues(consumer, EVENT_COUNT));
      consumer.commitSync();
      consumer.wakeup();
      consumer.assign(List.of(context.getPartition(0)));
      assertAllWrittenAndCommitted(context);
      assertThatThrownBy(() -> consumer.poll(Duration.ofSeconds(30)))
          .isInstanceOf(WakeupException.class);
    }
  }

  void restartsTheOrderAfterASeekBack(String protocol) {
    var context = KafkaScenarioContext.create("buffered", protocol);
    try (var consumer = context.createSubscriber()) {
      writeBuffered(pollValues(consumer, EVENT_COUNT));
      consumer.commitSync();
      flush();
      consumer.seek(context.getPartition(0), 0);
      consumer.seek(context.getPartition(1), 0);
      List<Event> replayed = pollValues(consumer, EVENT_COUNT);
      writeBuffered(replayed.subList(0, EVENT_COUNT / 2));
      writeBuffered(replayed.subList(EVENT_COUNT / 2, EVENT_COUNT));
      consumer.commitSync(Map.of(context.getPartition(0), new OffsetAndMetadata(7)));
    }
    assertThat(store.subList(EVENT_COUNT, store.size())).isEqualTo(EVENTS);
    assertThat(context.sumCommittedOffsets())
        .as("the last commit wins")
        .isEqualTo(7 + EVENT_COUNT / 2);
  }

  void lowersTheOffsetWhileAReplayIsBuffered(String protocol) {
    var context = KafkaScenarioContext.create("buffered", protocol);
    try (var consumer = context.createSubscriber()) {
      pollValues(consumer, EVENT_COUNT);
      consumer.commitSync();
      consumer.seekToBeginning(List.of());
      writeBuffered(pollValues(consumer, EVENT_COUNT));
      assertNothingWrittenOrCommitted(context, consumer);
      assertThat(consumer.committed(context.listPartitions()).get(context.getPartition(0)).offset())
          .as("the offset visible to the application")
          .isEqualTo(EVENT_COUNT / 2);
    }
    assertAllWrittenAndCommitted(context);
  }

  void commitsTheStartOffsetOfANewGroup(String protocol) {
    var context = KafkaScenarioContext.create("latest", protocol);
    context.sendEvents(EVENTS, 1);
    try (var consumer = context.createSubscriber("auto.offset.reset", "latest")) {
      pollUntil(consumer, "the assignment", () -> !consumer.assignment().isEmpty());
      long startOffset = consumer.position(context.getPartition(0));
      context.sendEvents(EVENTS, 1);
      writeLatest(pollValues(consumer, EVENT_COUNT));
      assertThat(store).isEmpty();
      assertThat(context.sumCommittedOffsets()).isPositive().isEqualTo(startOffset);
    }
  }

  void replacesAnOutOfRangeOffset(String protocol) {
    var context = KafkaScenarioContext.create("latest", protocol);
    TopicPartition partition = context.getPartition(0);
    try (var consumer = context.createConsumer("auto.offset.reset", "latest")) {
      consumer.assign(List.of(partition));
      long end = consumer.endOffsets(List.of(partition)).get(partition);
      consumer.commitSync(Map.of(partition, new OffsetAndMetadata(end + 1_000)));
      pollUntil(consumer, "the reset", () -> consumer.position(partition) == end);
      context.sendEvents(EVENTS, 1);
      writeLatest(pollValues(consumer, EVENT_COUNT));
      assertThat(context.sumCommittedOffsets()).isEqualTo(end);
    }
  }

  void deduplicatesAfterASeekBack() {
    var context = KafkaScenarioContext.create("deduplicated", "classic");
    try (var consumer = context.createSubscriber()) {
      writeDeduplicated(pollValues(consumer, EVENT_COUNT));
      consumer.commitSync();
      consumer.seekToBeginning(List.of());
      writeDeduplicated(pollValues(consumer, EVENT_COUNT));
      consumer.commitSync();
    }
    assertAllWrittenAndCommitted(context);
  }

  /** All events have the same timestamp, and are spread over three partitions. */
  void breaksTiesBySequenceHeader(String protocol) {
    var context = KafkaScenarioContext.create("ties", protocol);
    try (var consumer = context.createSubscriber()) {
      List<Event> polled = pollValues(consumer, EVENT_COUNT);
      assertThat(polled).isNotEqualTo(createEvents(EVENT_COUNT, 0));
      writeTies(polled);
    }
    assertThat(store).isEqualTo(createEvents(EVENT_COUNT, 0));
  }

  /** The window is 50 ms and {@code max-window} 3 s. */
  void waitsForALaggingPartition(String protocol) {
    var context = KafkaScenarioContext.create("lagging", protocol);
    try (var slow = context.createConsumer("max.poll.records", 1);
        var fast = context.createConsumer()) {
      slow.assign(List.of(context.getPartition(0)));
      fast.assign(List.of(context.getPartition(1)));
      writeLagging(pollValues(slow, 1));
      long startNanos = System.nanoTime();
      writeLagging(pollValues(fast, EVENT_COUNT / 2));
      pollUntil(fast, "the write after max-window", () -> store.size() == 1 + EVENT_COUNT / 2);
      assertThat(Duration.ofNanos(System.nanoTime() - startNanos))
          .isGreaterThan(Duration.ofSeconds(2));
    }
  }

  /** The payload is text that is not JSON, and one partition exceeds {@code max-buffered}. */
  void ordersABacklogOfOpaquePayloads(String protocol) {
    var context = KafkaScenarioContext.create("opaque", protocol);
    try (var consumer = context.createTextConsumer("max.poll.records", 20)) {
      consumer.subscribe(List.of(context.topic()));
      for (int polledCount = 0; polledCount < 6_000; ) {
        List<Event> polled = pollValues(consumer, 1).stream().map(Event::parse).toList();
        assertThat(consumer.paused()).isEmpty();
        writeOpaque(polled);
        polledCount += polled.size();
      }
    }
    assertThat(store).hasSize(6_000).isSortedAccordingTo(Comparator.comparingLong(Event::time));
  }

  /** The oldest record reaches its partition only after the others have been fetched. */
  void passesTheOldestRecordToTheFirstCall() {
    var context = KafkaScenarioContext.create("first", "consumer");
    try (var consumer = context.createSubscriber("max.poll.records", EVENT_COUNT / 3);
        var producer = context.createProducer()) {
      pollUntil(consumer, "the assignment", () -> !consumer.assignment().isEmpty());
      producer.partitionsFor(context.topic());
      context.sendEvents(EVENTS.subList(1, EVENT_COUNT), 3);
      var oldest = new ProducerRecord<>(context.topic(), 5, "key", EVENTS.get(0).toText());
      var sent =
          CompletableFuture.runAsync(
              () -> {
                var _ = producer.send(oldest);
              },
              CompletableFuture.delayedExecutor(100, TimeUnit.MILLISECONDS));
      for (int polledCount = 0; polledCount < EVENT_COUNT; ) {
        List<Event> polled = pollValues(consumer, 1);
        writeFirst(polled);
        consumer.commitSync();
        polledCount += polled.size();
      }
      sent.join();
    }
    assertAllWrittenAndCommitted(context);
  }

  void neverCommitsLostPartitions() throws InterruptedException {
    var context = KafkaScenarioContext.create("buffered", "classic");
    AtomicBoolean lost = new AtomicBoolean();
    try (var consumer = context.createConsumer("max.poll.interval.ms", 1_500)) {
      consumer.subscribe(List.of(context.topic()), createRevokeListener(() -> lost.set(true)));
      writeBuffered(pollValues(consumer, EVENT_COUNT));
      consumer.commitSync();
      Thread.sleep(2_000);
      pollUntil(consumer, "onPartitionsLost", lost::get);
      flush();
      consumer.poll(POLL_TIMEOUT);
    }
    assertThat(store).isEqualTo(EVENTS);
    assertThat(context.sumCommittedOffsets()).isZero();
  }

  void addsOnlyTheSequenceHeader() throws Exception {
    var context = KafkaScenarioContext.create("headers", "classic");
    var numbered = new ProducerRecord<>(context.topic(), 4, 1234L, "ключ", "\0 välue\r\n");
    numbered.headers().add("own", new byte[] {1}).add("inorder-seq", new byte[] {2});
    var other = new ProducerRecord<>(context.topic().replace("headers", "other"), 4, "k", "v");
    try (var producer = context.createProducer();
        var consumer = context.createTextConsumer()) {
      producer.send(numbered).get();
      producer.send(other).get();
      consumer.assign(List.of(context.getPartition(4), new TopicPartition(other.topic(), 4)));
      Map<String, ConsumerRecord<String, String>> received = new HashMap<>();
      await("both messages")
          .until(() -> {
            consumer.poll(POLL_TIMEOUT).forEach(message -> received.put(message.topic(), message));
            return received.size() == 2;
          });

      var copy = received.get(context.topic());
      assertThat(List.of(copy.key(), copy.value(), copy.timestamp()))
          .isEqualTo(List.of(numbered.key(), numbered.value(), 1234L));
      assertThat(copy.headers())
          .map(header -> header.key() + header.value().length)
          .containsExactly("own1", "inorder-seq8");
      assertThat(numbered.headers().lastHeader("inorder-seq").value()).containsExactly(2);
      assertThat(received.get(other.topic()).headers()).isEmpty();
    }
  }

  void drainsBeforeATransactionalCommit() {
    var context = KafkaScenarioContext.create("transactional", "classic");
    try (var consumer = context.createSubscriber();
        var producer = context.createProducer("transactional.id", context.group())) {
      producer.initTransactions();
      writeTransactional(pollValues(consumer, EVENT_COUNT));
      assertThat(store).isEmpty();
      producer.beginTransaction();
      producer.sendOffsetsToTransaction(createEndOffsets(context), consumer.groupMetadata());
      assertThat(store).isEqualTo(EVENTS);
      producer.commitTransaction();

      writeTransactional(List.of(new Event(EVENT_COUNT, START_MILLIS + EVENT_COUNT)));
      assertThat(store).as("later calls pass through").hasSize(EVENT_COUNT + 1);
    }
  }

  void blocksCommitsBehindADeadLetter() {
    var context = KafkaScenarioContext.create("failing", "classic");
    var other = new TopicPartition(context.topic().replace("failing", "other"), 0);
    try (var consumer = context.createConsumer()) {
      consumer.assign(List.of(context.getPartition(0), context.getPartition(1), other));
      writeFailing(pollValues(consumer, EVENT_COUNT));
      consumer.commitSync();
      storeUnavailable = true;
      flush();
      storeUnavailable = false;
      writeFailing(List.of(new Event(EVENT_COUNT, START_MILLIS + EVENT_COUNT)));
      consumer.commitSync();
      consumer.commitSync(Map.of(other, new OffsetAndMetadata(1)));
      consumer.poll(POLL_TIMEOUT);
    }
    assertThat(store).hasSize(1);
    assertThat(context.sumCommittedOffsets()).isZero();
    assertThat(
            new KafkaScenarioContext(context.broker(), "classic", other.topic(), context.group())
                .sumCommittedOffsets())
        .as("the offset of a topic without a pipeline")
        .isOne();
  }

  void releasesAnUnclosedConsumerWithAPendingCommit(String protocol) {
    var context = KafkaScenarioContext.create("buffered", protocol);
    var consumer = context.createConsumer();
    consumer.assign(context.listPartitions());
    writeBuffered(pollValues(consumer, EVENT_COUNT));
    consumer.commitSync();
    assertNothingWrittenOrCommitted(context, consumer);

    var reference = new WeakReference<>(consumer);
    consumer = null;
    KafkaScenarioContext.awaitCollected(reference);
    flush();
    assertThat(store).isEqualTo(EVENTS);
  }

  /** Each writer's first call is synchronous, and also sets the batch size. */
  private static void completeProbes() {
    List<Event> old =
        IntStream.range(-EVENT_COUNT, 0).mapToObj(id -> new Event(id, START_MILLIS + id)).toList();
    List<java.util.function.Consumer<List<Event>>> writers =
        List.of(
            DeferredScenarios::writeBuffered,
            DeferredScenarios::writeTies,
            DeferredScenarios::writeDeduplicated,
            DeferredScenarios::writeLagging,
            DeferredScenarios::writeOpaque,
            DeferredScenarios::writeLatest,
            DeferredScenarios::writeFailing,
            DeferredScenarios::writeTransactional);
    writers.stream()
        .map(writer -> CompletableFuture.runAsync(() -> writer.accept(old)))
        .toList()
        .forEach(CompletableFuture::join);
  }

  private static void assertNothingWrittenOrCommitted(
      KafkaScenarioContext context, Consumer<?, ?> consumer) {
    assertThat(consumer.poll(POLL_TIMEOUT)).isEmpty();
    assertThat(store).isEmpty();
    assertThat(context.sumCommittedOffsets()).isZero();
  }

  private static void assertAllWrittenAndCommitted(KafkaScenarioContext context) {
    assertThat(store).isEqualTo(EVENTS);
    assertThat(context.sumCommittedOffsets()).isEqualTo(EVENT_COUNT);
  }

  private static Map<TopicPartition, OffsetAndMetadata> createEndOffsets(
      KafkaScenarioContext context) {
    OffsetAndMetadata end = new OffsetAndMetadata(EVENT_COUNT / 2, "application metadata");
    return Map.of(context.getPartition(0), end, context.getPartition(1), end);
  }

  private static List<Event> createEvents(int count, int intervalMillis) {
    return IntStream.range(0, count)
        .mapToObj(id -> new Event(id, START_MILLIS + (long) id * intervalMillis))
        .toList();
  }
}
