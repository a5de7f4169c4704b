package io.inorder.sample;

import static org.apache.kafka.clients.consumer.ConsumerConfig.AUTO_OFFSET_RESET_CONFIG;
import static org.apache.kafka.clients.consumer.ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG;
import static org.apache.kafka.clients.consumer.ConsumerConfig.GROUP_ID_CONFIG;

import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.serialization.StringDeserializer;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * Threads that poll, write and commit, each with its own consumer. SIGTERM stops them gracefully.
 */
final class KafkaConsumers {
  private static final Duration POLL_TIMEOUT = Duration.ofMillis(100);

  enum CommitMode {
    SYNC,
    ASYNC,
    AUTO
  }

  @Mixin private KafkaTopic topic = new KafkaTopic();

  @Option(names = "--group", description = "Consumer group.")
  private String group = "sample-target";

  @Option(
      names = "--threads",
      converter = Converters.PositiveIntConverter.class,
      defaultValue = "4",
      description = "Consumers in this JVM.")
  private int threadCount;

  @Option(names = "--commit", description = "How offsets are committed: SYNC, ASYNC or AUTO.")
  private CommitMode commitMode = CommitMode.SYNC;

  @Option(
      names = "--jitter",
      converter = Converters.DurationConverter.class,
      defaultValue = "5ms",
      description = "Mean delay before each write.")
  private Duration meanDelay = Duration.ZERO;

  @Option(
      names = "--messages",
      converter = Converters.NonNegativeIntConverter.class,
      description = "Stop after this many messages; 0 for no limit.")
  private int maxMessageCount;

  private final AtomicLong messageCount = new AtomicLong();
  private volatile long firstMessageNanos = System.nanoTime();
  private volatile boolean stopping;

  /** Returns when the consumers are closed. */
  void run(ReadingWriter writer) throws InterruptedException {
    List<Consumer<String, Reading>> consumers =
        Stream.generate(this::createConsumer).limit(threadCount).toList();
    CountDownLatch closed = new CountDownLatch(threadCount);
    CountDownLatch stopped = new CountDownLatch(threadCount);
    Runtime.getRuntime().addShutdownHook(new Thread(() -> stopAndAwaitClose(closed)));
    WorkerGroup.start(
            "consumer",
            threadCount,
            threadIndex -> {
              try (Consumer<String, Reading> consumer = consumers.get(threadIndex)) {
                try {
                  consumeMessages(consumer, writer, new Jitter(meanDelay, threadIndex));
                } finally {
                  stopping = true;
                  stopped.countDown();
                }
                // A close starts a rebalance, so the other threads write their last batches first.
                stopped.await();
              } finally {
                closed.countDown();
              }
            })
        .join();
  }

  long getMessageCount() {
    return messageCount.get();
  }

  Duration getTimeSinceFirstMessage() {
    return Duration.ofNanos(System.nanoTime() - firstMessageNanos);
  }

  private Consumer<String, Reading> createConsumer() {
    return new KafkaConsumer<>(
        topic.createClientSettings(
            Map.of(
                GROUP_ID_CONFIG,
                group,
                AUTO_OFFSET_RESET_CONFIG,
                "earliest",
                ENABLE_AUTO_COMMIT_CONFIG,
                commitMode == CommitMode.AUTO)),
        new StringDeserializer(),
        (_, message) -> KafkaTopic.decodeReading(message));
  }

  private void consumeMessages(
      Consumer<String, Reading> consumer, ReadingWriter writer, Jitter jitter)
      throws SQLException, InterruptedException {
    consumer.subscribe(List.of(topic.getName()), new RebalanceListener(consumer));
    while (!stopping) {
      List<Reading> batch = new ArrayList<>();
      consumer.poll(POLL_TIMEOUT).forEach(message -> batch.add(message.value()));
      if (batch.isEmpty()) {
        continue;
      }
      long previousMessageCount = messageCount.getAndAdd(batch.size());
      if (previousMessageCount == 0) {
        firstMessageNanos = System.nanoTime();
      }
      jitter.simulateLookup();
      writer.write(batch);
      if (commitMode == CommitMode.SYNC) {
        commitOffsets(consumer);
      } else if (commitMode == CommitMode.ASYNC) {
        consumer.commitAsync();
      }
      if (maxMessageCount > 0 && previousMessageCount + batch.size() >= maxMessageCount) {
        stopping = true;
      }
    }
  }

  private static void commitOffsets(Consumer<?, ?> consumer) {
    try {
      consumer.commitSync();
    } catch (RebalanceInProgressException | CommitFailedException _) {
      // A later commit covers these offsets, or Kafka redelivers the messages.
    }
  }

  private void stopAndAwaitClose(CountDownLatch closed) {
    stopping = true;
    try {
      closed.await();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Commits offsets when partitions are revoked, and prints assigned partitions. */
  private final class RebalanceListener implements ConsumerRebalanceListener {
    private final Consumer<?, ?> consumer;

    RebalanceListener(Consumer<?, ?> consumer) {
      this.consumer = consumer;
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
      if (!partitions.isEmpty()) {
        System.err.println(Thread.currentThread().getName() + " reads " + partitions);
      }
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
      if (commitMode != CommitMode.AUTO) {
        commitOffsets(consumer);
      }
    }

    @Override
    public void onPartitionsLost(Collection<TopicPartition> partitions) {}
  }
}
