package io.inorder.it.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.Postgres;
import io.inorder.it.support.ProjectPaths;
import io.inorder.it.support.RowOrder;
import io.inorder.it.support.RunningJvm;
import io.inorder.it.support.StatusReader;
import io.inorder.metrics.Metric;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@Tag("postgres")
@ExtendWith(SharedServers.class)
class SpringKafkaIT {
  private static final int EVENT_COUNT = 12_000;

  private final Broker broker;
  private final Postgres postgres;

  @TempDir Path directory;

  SpringKafkaIT(Broker broker, Postgres postgres) {
    this.broker = broker;
    this.postgres = postgres;
  }

  @Test
  void ordersABatchListenerAndCommitsAfterItsWrites() throws SQLException {
    broker.createTopic("events");
    String config = ProjectPaths.readRecipe("spring-kafka") + "pipeline.events.window = 10m\n";
    try (RunningJvm baseline = createListenerApp("spring_baseline").start();
        RunningJvm agent = createListenerApp("spring").agent(config).start()) {
      broker.awaitMembers("spring_baseline", 3);
      broker.awaitMembers("spring", 3);
      long startMillis = System.currentTimeMillis() - EVENT_COUNT;
      broker.send(
          IntStream.range(0, EVENT_COUNT).mapToObj(i -> createEvent(i, startMillis + i)).toList());

      baseline.waitUntil(
          "all commits", () -> broker.sumCommittedOffsets("spring_baseline") == EVENT_COUNT);
      assertThat(queryRowOrder("spring_baseline").behindMaxCount()).isPositive();

      StatusReader.awaitStatus(
          agent,
          directory.resolve("spring"),
          "events",
          status -> status.get(Metric.RECORDS_IN).longValue() == EVENT_COUNT);
      assertThat(broker.sumCommittedOffsets("spring"))
          .isLessThanOrEqualTo(queryRowOrder("spring").rowCount());
      assertThat(queryRowOrder("spring").rowCount()).isLessThan(EVENT_COUNT);

      agent.terminate().awaitExit();
      assertThat(agent.findLines("ERROR inorder")).as(agent::getOutput).isEmpty();
      assertThat(queryRowOrder("spring")).isEqualTo(new RowOrder(EVENT_COUNT, 0, 0));
      assertThat(broker.sumCommittedOffsets("spring")).isEqualTo(EVENT_COUNT);
    }
  }

  private JvmBuilder createListenerApp(String table) throws SQLException {
    postgres.execute("CREATE TABLE " + table + " (arrival BIGSERIAL, event JSONB)");
    return Broker.createKafkaApp(directory.resolve(table), "SpringListenerApp")
        .property("broker", broker.getAddress())
        .property("topic", "events")
        .property("url", postgres.getUrl())
        .property("table", table);
  }

  private RowOrder queryRowOrder(String table) throws SQLException {
    return RowOrder.query(
        postgres.getUrl(),
        "SELECT (event->>'createdAt')::bigint FROM " + table + " ORDER BY arrival");
  }

  private static ProducerRecord<byte[], byte[]> createEvent(int id, long createdAt) {
    String json = "{\"id\": %d, \"createdAt\": %d}".formatted(id, createdAt);
    return new ProducerRecord<>("events", id % Broker.PARTITION_COUNT, null, json.getBytes(UTF_8));
  }
}
