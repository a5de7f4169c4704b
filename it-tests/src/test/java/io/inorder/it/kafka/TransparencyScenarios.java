package io.inorder.it.kafka;

import static io.inorder.it.kafka.KafkaScenarioContext.createRevokeListener;
import static io.inorder.it.kafka.KafkaScenarioContext.pollUntil;
import static io.inorder.it.kafka.KafkaScenarioContext.pollValues;
import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.kafka.KafkaScenarioContext.Event;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** Scenarios that describe Kafka's own behaviour, so they pass without the agent too. */
final class TransparencyScenarios {
  static final String TOPIC = "plain";

  private static final int EVENT_COUNT = 6;
  private static final List<Event> store = new ArrayList<>();
  private static Object configuredAutoCommit;
  private static int consumedCount;

  /** Records what the client does, as an application's own interceptor would observe it. */
  public static final class RecordingInterceptor implements ConsumerInterceptor<Object, Object> {
    @Override
    public void configure(Map<String, ?> settings) {
      configuredAutoCommit = settings.get("enable.auto.commit");
      consumedCount = 0;
    }

    @Override
    public ConsumerRecords<Object, Object> onConsume(ConsumerRecords<Object, Object> records) {
      consumedCount += records.count();
      return records;
    }

    @Override
    public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {}

    @Override
    public void close() {}
  }

  static void setUp() {
    long startMillis = System.currentTimeMillis();
    KafkaScenarioContext.create(TOPIC, "classic")
        .sendEvents(
            IntStream.range(0, EVENT_COUNT)
                .mapToObj(id -> new Event(id, startMillis + id))
                .toList(),
            2);
  }

  static void write(List<Event> batch) {
    store.addAll(batch);
  }

  void keepsAutoCommitEnabled(String protocol) {
    var context = KafkaScenarioContext.create(TOPIC, protocol);
    context
        .createConsumer(
            "enable.auto.commit", true, "interceptor.classes", List.of(RecordingInterceptor.class))
        .close();
    assertThat(configuredAutoCommit).isEqualTo(true);
  }

  void consumesEachMessageOnceAndCommitsImmediately(String protocol) {
    store.clear();
    var context = KafkaScenarioContext.create(TOPIC, protocol);
    try (var consumer =
        context.createSubscriber(
            "max.poll.records", 2, "interceptor.classes", List.of(RecordingInterceptor.class))) {
      for (int polledCount = 0; polledCount < EVENT_COUNT; ) {
        List<Event> polled = pollValues(consumer, 1);
        if (polledCount == 0) {
          assertThat(context.sumCommittedOffsets()).isZero();
        }
        polledCount += polled.size();
        write(polled);
        consumer.commitSync();
        assertThat(consumedCount).isEqualTo(polledCount);
        assertThat(store).hasSize(polledCount);
        assertThat(context.sumCommittedOffsets()).isEqualTo(polledCount);
      }
    }
  }

  void releasesAnUnclosedConsumer(String protocol) {
    var consumer = KafkaScenarioContext.create(TOPIC, protocol).createSubscriber();
    pollValues(consumer, EVENT_COUNT);
    var reference = new WeakReference<>(consumer);
    consumer = null;
    KafkaScenarioContext.awaitCollected(reference);
  }

  void autoCommitsAtIntervalRevokeAndClose(String protocol) {
    var periodic = KafkaScenarioContext.create(TOPIC, protocol);
    try (var consumer =
        periodic.createSubscriber("enable.auto.commit", true, "auto.commit.interval.ms", 20)) {
      pollUntil(consumer, "the auto-commit", () -> periodic.sumCommittedOffsets() == EVENT_COUNT);
    }

    List<Long> offsetsInListener = new ArrayList<>();
    var revoked = KafkaScenarioContext.create(TOPIC, protocol);
    try (var consumer = pollWithoutAutoCommit(revoked, offsetsInListener)) {
      consumer.subscribe(
          List.of("absent"),
          createRevokeListener(() -> offsetsInListener.add(revoked.sumCommittedOffsets())));
      pollUntil(consumer, "the revoke", () -> consumer.assignment().isEmpty());
    }

    var closed = KafkaScenarioContext.create(TOPIC, protocol);
    pollWithoutAutoCommit(closed, offsetsInListener).close();
    assertThat(offsetsInListener)
        .as("at the revoke and at the close")
        .containsExactly((long) EVENT_COUNT, (long) EVENT_COUNT);
  }

  /**
   * Returns a consumer that has polled all events, and whose auto-commit interval has not elapsed.
   */
  private static Consumer<?, ?> pollWithoutAutoCommit(
      KafkaScenarioContext context, List<Long> offsetsInListener) {
    var consumer =
        context.createConsumer("enable.auto.commit", true, "auto.commit.interval.ms", 600_000);
    consumer.subscribe(
        List.of(context.topic()),
        createRevokeListener(() -> offsetsInListener.add(context.sumCommittedOffsets())));
    pollValues(consumer, EVENT_COUNT);
    assertThat(context.sumCommittedOffsets()).isZero();
    return consumer;
  }
}
