package io.inorder.it.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.Polling;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * Creates a scenario's clients: one group, on one topic. It runs in a JVM from {@link KafkaClient}.
 */
record KafkaScenarioContext(String broker, String protocol, String topic, String group) {
  static final Deserializer<Event> EVENT_DESERIALIZER =
      (_, value) -> Event.parse(new String(value, UTF_8));

  private static final AtomicInteger groupCount = new AtomicInteger();

  private static final class SharedAdmin {
    static final Admin CLIENT =
        Admin.create(Map.of("bootstrap.servers", System.getProperty("broker")));
  }

  record Event(int id, long time) {
    static Event parse(String text) {
      int comma = text.indexOf(',');
      return new Event(
          Integer.parseInt(text.substring(0, comma)), Long.parseLong(text.substring(comma + 1)));
    }

    String toText() {
      return id + "," + time;
    }
  }

  /**
   * Returns a context with a new group, and checks that the expected client is on the class path.
   */
  static KafkaScenarioContext create(String topicSuffix, String protocol) {
    assertThat(ClassLoader.getSystemResourceAsStream("kafka/kafka-version.properties"))
        .asString(UTF_8)
        .contains("version=" + System.getProperty("client.version"));
    String topic = System.getProperty("topic.prefix") + topicSuffix;
    return new KafkaScenarioContext(
        System.getProperty("broker"), protocol, topic, topic + groupCount.incrementAndGet());
  }

  /** Returns a subscribed consumer; {@code settings} alternate between key and value. */
  Consumer<String, Event> createSubscriber(Object... settings) {
    Consumer<String, Event> consumer = createConsumer(settings);
    consumer.subscribe(List.of(topic));
    return consumer;
  }

  Consumer<String, Event> createConsumer(Object... settings) {
    return new KafkaConsumer<>(
        createConsumerSettings(settings), new StringDeserializer(), EVENT_DESERIALIZER);
  }

  Consumer<String, String> createTextConsumer(Object... settings) {
    return new KafkaConsumer<>(
        createConsumerSettings(settings), new StringDeserializer(), new StringDeserializer());
  }

  KafkaProducer<String, String> createProducer(Object... settings) {
    return new KafkaProducer<>(
        createClientSettings(settings), new StringSerializer(), new StringSerializer());
  }

  /** Sends {@code events} in order, round-robin to the first {@code partitionCount} partitions. */
  void sendEvents(List<Event> events, int partitionCount) {
    try (var producer = createProducer()) {
      events.stream()
          .map(event ->
              producer.send(
                  new ProducerRecord<>(topic, event.id % partitionCount, "key", event.toText())))
          .toList()
          .forEach(sent -> assertThat(sent).succeedsWithin(Polling.TIMEOUT));
    }
  }

  /** Returns the sum of the group's committed offsets on the broker. */
  long sumCommittedOffsets() {
    return SharedAdmin.CLIENT
        .listConsumerGroupOffsets(group)
        .partitionsToOffsetAndMetadata()
        .toCompletionStage()
        .toCompletableFuture()
        .join()
        .entrySet()
        .stream()
        .filter(entry -> entry.getKey().topic().equals(topic) && entry.getValue() != null)
        .mapToLong(entry -> entry.getValue().offset())
        .sum();
  }

  Set<TopicPartition> listPartitions() {
    return IntStream.range(0, Broker.PARTITION_COUNT)
        .mapToObj(this::getPartition)
        .collect(Collectors.toSet());
  }

  TopicPartition getPartition(int index) {
    return new TopicPartition(topic, index);
  }

  /** Polls until at least {@code count} values have arrived. */
  static <V> List<V> pollValues(Consumer<?, V> consumer, int count) {
    List<V> values = new ArrayList<>();
    Polling.await(count + " messages")
        .pollInterval(Duration.ofMillis(1))
        .until(() -> {
          consumer.poll(Duration.ofMillis(20)).forEach(message -> values.add(message.value()));
          return values.size() >= count;
        });
    return values;
  }

  static void pollUntil(Consumer<?, ?> consumer, String description, BooleanSupplier condition) {
    Polling.await(description)
        .until(() -> {
          consumer.poll(Duration.ofMillis(50));
          return condition.getAsBoolean();
        });
  }

  static void awaitCollected(WeakReference<?> reference) {
    Polling.await("garbage collection")
        .pollInterval(Duration.ofMillis(200))
        .until(() -> {
          System.gc();
          return reference.refersTo(null);
        });
  }

  static ConsumerRebalanceListener createRevokeListener(Runnable action) {
    return new ConsumerRebalanceListener() {
      @Override
      public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
        action.run();
      }

      @Override
      public void onPartitionsAssigned(Collection<TopicPartition> partitions) {}
    };
  }

  private Map<String, Object> createConsumerSettings(Object... settings) {
    Map<String, Object> all = createClientSettings(settings);
    all.putIfAbsent("group.id", group);
    all.putIfAbsent("group.protocol", protocol);
    all.putIfAbsent("enable.auto.commit", false);
    all.putIfAbsent("auto.offset.reset", "earliest");
    all.put("fetch.max.wait.ms", 20);
    all.put("retry.backoff.ms", 20);
    if (all.get("group.protocol").equals("classic")) {
      all.put("heartbeat.interval.ms", 100);
    }
    return all;
  }

  private Map<String, Object> createClientSettings(Object... settings) {
    Map<String, Object> all = new HashMap<>(Map.of("bootstrap.servers", broker));
    for (int i = 0; i < settings.length; i += 2) {
      all.put((String) settings[i], settings[i + 1]);
    }
    return all;
  }
}
