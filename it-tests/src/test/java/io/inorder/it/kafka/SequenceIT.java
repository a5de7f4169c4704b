package io.inorder.it.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.Polling;
import io.inorder.it.support.Postgres;
import io.inorder.it.support.RunningJvm;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@Tag("postgres")
@ExtendWith(SharedServers.class)
class SequenceIT {
  /** Set in local numbers, and clear in table numbers. */
  private static final long LOCAL_BIT = 1L << 31;

  private static final int JVM_COUNT = 4;

  @Test
  void fourJvmsGenerateUniqueNumbersThroughADatabaseOutage(Broker broker, @TempDir Path directory) {
    List<RunningJvm> producers = new ArrayList<>();
    try (Postgres postgres = Postgres.create()) {
      SampleTopology topology = new SampleTopology(broker, postgres, directory, "numbered");
      for (int site = 0; site < JVM_COUNT; site++) {
        producers.add(
            topology
                .createProducer(site, "--rate=500", "--duration=1h")
                .agent(topology.getProducerConfig() + "sequence.chunk = 50\n")
                .start());
      }
      Polling.await("many chunks at every site")
          .pollInterval(Duration.ofMillis(500))
          .until(() -> countSitesUsingTheTable(broker) == JVM_COUNT);

      postgres.stop();
      producers.forEach(producer -> producer.awaitLine("WARN", "sequence table cannot be used"));
      awaitMoreMessages(broker, producers.get(0));
      postgres.start();
      producers.forEach(producer -> producer.awaitLine("sequence table is available again"));
      awaitMoreMessages(broker, producers.get(0));
    } finally {
      producers.forEach(RunningJvm::close);
    }

    List<Long> numbers = broker.readAll("numbered").stream().map(SequenceIT::readSequence).toList();
    assertThat(numbers.stream().distinct().count()).isEqualTo(numbers.size());
    assertThat(numbers).anyMatch(number -> (number & LOCAL_BIT) != 0);
  }

  private static void awaitMoreMessages(Broker broker, RunningJvm producer) {
    long target = broker.countMessages("numbered") + 1_000;
    producer.waitUntil("more messages", () -> broker.countMessages("numbered") > target);
  }

  private static long countSitesUsingTheTable(Broker broker) {
    long[] tableNumberCounts = new long[JVM_COUNT];
    for (var message : broker.readAll("numbered")) {
      if ((readSequence(message) & LOCAL_BIT) == 0) {
        tableNumberCounts[message.key()[0] - '0']++;
      }
    }
    return Arrays.stream(tableNumberCounts).filter(count -> count >= 500).count();
  }

  private static long readSequence(ConsumerRecord<?, ?> message) {
    return ByteBuffer.wrap(message.headers().lastHeader("inorder-seq").value()).getLong();
  }
}
