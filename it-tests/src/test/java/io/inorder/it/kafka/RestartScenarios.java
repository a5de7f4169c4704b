package io.inorder.it.kafka;

import io.inorder.it.kafka.KafkaScenarioContext.Event;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/**
 * Consumers of a topic's first partition that run until they are killed. The group has the topic's
 * name, and the store is standard output.
 */
final class RestartScenarios {
  static final int REJECTED_ID = 13;

  private static final Duration POLL_TIMEOUT = Duration.ofMillis(50);

  /**
   * Consumes with a {@code KafkaConsumer}.
   *
   * @param commitMode {@code auto}; {@code always}, after each write; or {@code later}, after each
   *     write except the first
   * @param startOffset the offset to seek to after the assignment, or {@code committed}
   */
  void consume(String topic, String commitMode, String startOffset) {
    var context = new KafkaScenarioContext(System.getProperty("broker"), "classic", topic, topic);
    TopicPartition partition = context.getPartition(0);
    try (var consumer =
        context.createConsumer(
            "enable.auto.commit",
            commitMode.equals("auto"),
            "auto.commit.interval.ms",
            20,
            "auto.offset.reset",
            "latest",
            "group.instance.id",
            "1")) {
      consumer.subscribe(
          List.of(topic),
          new ConsumerRebalanceListener() {
            @Override
            public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
              if (!startOffset.equals("committed")) {
                consumer.seek(partition, Long.parseLong(startOffset));
              }
              System.out.println("reads from " + consumer.position(partition) + ";");
            }

            @Override
            public void onPartitionsRevoked(Collection<TopicPartition> partitions) {}
          });
      boolean commits = commitMode.equals("always");
      while (true) {
        if (handleRecords(consumer.poll(POLL_TIMEOUT), commits ? consumer::commitSync : () -> {})) {
          commits = !commitMode.equals("auto");
        }
      }
    }
  }

  void consumeShared(String topic) {
    try (var consumer =
        new KafkaShareConsumer<>(
            Map.of("bootstrap.servers", System.getProperty("broker"), "group.id", topic),
            new StringDeserializer(),
            KafkaScenarioContext.EVENT_DESERIALIZER)) {
      consumer.subscribe(List.of(topic));
      while (true) {
        handleRecords(consumer.poll(POLL_TIMEOUT), consumer::commitSync);
      }
    }
  }

  /** Returns false if there are no records. */
  private static boolean handleRecords(ConsumerRecords<String, Event> records, Runnable commit) {
    List<Event> batch = new ArrayList<>();
    records.forEach(message -> batch.add(message.value()));
    if (!batch.isEmpty()) {
      write(List.copyOf(batch));
      commit.run();
      batch.forEach(event -> System.out.println("handled " + event.id() + ";"));
    }
    return !batch.isEmpty();
  }

  static void write(List<Event> batch) {
    for (Event event : batch) {
      if (event.id() == REJECTED_ID) {
        throw new IllegalArgumentException("the store rejects " + event);
      }
      System.out.println("wrote " + event.id() + ";");
    }
  }
}
