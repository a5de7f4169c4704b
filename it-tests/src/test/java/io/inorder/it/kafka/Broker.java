package io.inorder.it.kafka;

import static java.util.stream.Collectors.toMap;

import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.Polling;
import io.inorder.it.support.ProjectPaths;
import io.inorder.it.support.RunningJvm;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** A real Kafka broker in its own JVM on loopback, with admin operations for tests. */
public final class Broker implements AutoCloseable {
  public static final int PARTITION_COUNT = 6;

  private final RunningJvm jvm;
  private final String address;
  private final Admin admin;

  /** Starts the broker; {@code options} are for its JVM. */
  public Broker(Path directory, String... options) {
    jvm =
        createKafkaApp(directory, "LocalBroker")
            .heap("1g")
            .options(options)
            .args(directory.resolve("data").toString())
            .start();
    address = jvm.awaitLine("Kafka listens on ").replaceAll(".* ", "");
    admin = Admin.create(getClientSettings());
  }

  /** One of the main classes of kafka-apps. */
  static JvmBuilder createKafkaApp(Path directory, String mainClass) {
    Path targetDirectory = ProjectPaths.resolveFile("it-tests/kafka-apps/target");
    return JvmBuilder.main(directory, "io.inorder.kafkaapps." + mainClass)
        .classPath(targetDirectory.resolve("kafka-apps.jar"), targetDirectory.resolve("lib/*"));
  }

  public String getAddress() {
    return address;
  }

  /** Returns the name, once every partition has a leader. */
  public String createTopic(String topic) {
    awaitResult(admin.createTopics(List.of(new NewTopic(topic, PARTITION_COUNT, (short) 1))).all());
    Polling.await("the leaders of " + topic)
        .ignoreExceptions()
        .until(() -> countMessages(topic) == 0);
    return topic;
  }

  public void deleteTopic(String topic) {
    awaitResult(admin.deleteTopics(List.of(topic)).all());
  }

  /** Returns the sum of the topic's end offsets. */
  public long countMessages(String topic) {
    var latest =
        listPartitions(topic).stream().collect(toMap(key -> key, key -> OffsetSpec.latest()));
    return awaitResult(admin.listOffsets(latest).all()).values().stream()
        .mapToLong(end -> end.offset())
        .sum();
  }

  /** The sum of a group's committed offsets. */
  long sumCommittedOffsets(String group) {
    return awaitResult(admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata())
        .values()
        .stream()
        .mapToLong(OffsetAndMetadata::offset)
        .sum();
  }

  void resetOffsets(String group, String topic) {
    awaitResult(
        admin
            .alterConsumerGroupOffsets(
                group,
                listPartitions(topic).stream()
                    .collect(toMap(key -> key, key -> new OffsetAndMetadata(0))))
            .all());
  }

  void startShareGroupAtEarliest(String group) {
    var setting =
        new AlterConfigOp(
            new ConfigEntry("share.auto.offset.reset", "earliest"), AlterConfigOp.OpType.SET);
    awaitResult(
        admin
            .incrementalAlterConfigs(
                Map.of(new ConfigResource(ConfigResource.Type.GROUP, group), List.of(setting)))
            .all());
  }

  /** Waits until the group has {@code count} members, each with its partitions. */
  void awaitMembers(String group, int count) {
    Polling.await("members of " + group)
        .ignoreExceptions()
        .until(() -> {
          ConsumerGroupDescription state =
              awaitResult(admin.describeConsumerGroups(List.of(group)).all()).get(group);
          return state.groupState() == GroupState.STABLE
              && state.members().size() == count
              && state.members().stream()
                  .noneMatch(member -> member.assignment().topicPartitions().isEmpty());
        });
  }

  /** Sends messages from this JVM, which has no agent, and checks each send. */
  public void send(Iterable<ProducerRecord<byte[], byte[]>> messages) {
    List<Exception> failures = new ArrayList<>();
    try (var producer =
        new KafkaProducer<>(
            getClientSettings(), new ByteArraySerializer(), new ByteArraySerializer())) {
      for (ProducerRecord<byte[], byte[]> message : messages) {
        var _ =
            producer.send(
                message,
                (_, failure) -> {
                  if (failure != null) {
                    failures.add(failure);
                  }
                });
      }
    }
    if (!failures.isEmpty()) {
      throw new AssertionError("A send failed", failures.get(0));
    }
  }

  List<ConsumerRecord<byte[], byte[]>> readAll(String topic) {
    long size = countMessages(topic);
    List<ConsumerRecord<byte[], byte[]>> all = new ArrayList<>();
    try (var consumer =
        new KafkaConsumer<>(
            getClientSettings(), new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      consumer.assign(listPartitions(topic));
      consumer.seekToBeginning(List.of());
      Polling.await("all messages of " + topic)
          .pollInterval(Duration.ofMillis(1))
          .until(() -> {
            consumer.poll(Duration.ofMillis(100)).forEach(all::add);
            return all.size() >= size;
          });
    }
    return all;
  }

  @Override
  public void close() {
    admin.close();
    jvm.close();
  }

  private Map<String, Object> getClientSettings() {
    return Map.of("bootstrap.servers", address);
  }

  private static List<TopicPartition> listPartitions(String topic) {
    return IntStream.range(0, PARTITION_COUNT).mapToObj(i -> new TopicPartition(topic, i)).toList();
  }

  private static <T> T awaitResult(KafkaFuture<T> future) {
    return future.toCompletionStage().toCompletableFuture().join();
  }
}
