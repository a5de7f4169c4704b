package io.inorder.it.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.Polling;
import io.inorder.it.support.Postgres;
import io.inorder.it.support.ProjectPaths;
import io.inorder.it.support.RowOrder;
import io.inorder.it.support.RunningJvm;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;

/**
 * sample-target's producers and consumers for one topic. A consumer's group and table share a name,
 * and each JVM has its own working directory.
 */
public record SampleTopology(Broker broker, Postgres postgres, Path directory, String topic) {
  private static final Duration COUNT_INTERVAL = Duration.ofMillis(250);

  public SampleTopology {
    broker.createTopic(topic);
  }

  public JvmBuilder createProducer(int site, String... arguments) {
    return createSampleJvm("site-" + site, "produce").args("--site=" + site).args(arguments);
  }

  public JvmBuilder createConsumer(String instance, String table, String... arguments) {
    return createSampleJvm(instance, "consume")
        .args("--url=" + postgres.getUrl(), "--table=" + table, "--group=" + table)
        .args(arguments);
  }

  /** The shipped configuration of producers, with a sequence table. */
  public String getProducerConfig() {
    return readConfig("producer") + "sequence.jdbc-url = " + postgres.getUrl() + "\n";
  }

  /** The shipped configuration of consumers, with further settings of its pipeline. */
  public String getConsumerConfig(String... settings) {
    StringBuilder config = new StringBuilder(readConfig("consumer"));
    for (String setting : settings) {
      config.append("pipeline.readings.").append(setting).append('\n');
    }
    return config.toString();
  }

  /** Like {@link #getConsumerConfig}, with {@code table} in place of the writer. */
  String getTableConsumerConfig(String table) {
    return getConsumerConfig(
            "table = " + table, "timestamp = taken_at", "enqueue-timestamp = takenAtMicros")
        .replaceAll("(?m)^.*\\.(writer = .*|timestamp = takenAtMicros)\n", "");
  }

  /** Waits until the table holds {@code count} distinct readings, while the consumer runs. */
  void awaitRows(RunningJvm consumer, String table, long count) {
    Polling.await(count + " rows in " + table)
        .pollInterval(COUNT_INTERVAL)
        .atMost(Polling.TIMEOUT.plusMillis(count / 2))
        .failFast(() -> assertThat(consumer.isAlive()).as(consumer::getOutput).isTrue())
        .until(() -> countRows(table) >= count && countDistinctRows(table) >= count);
  }

  public RowOrder queryRowOrder(String table) {
    return RowOrder.of(queryColumn("SELECT taken_at FROM " + table + " ORDER BY arrival"));
  }

  public long countRows(String table) {
    return queryColumn("SELECT count(*) FROM " + table)[0];
  }

  public long countDistinctRows(String table) {
    return queryColumn("SELECT count(DISTINCT id) FROM " + table)[0];
  }

  /** Counts the rows that are older than their device's previous row. */
  public long countRegressionsWithinKeys(String table) {
    return queryRegressionsWithinKeys(table).length;
  }

  /** Distinguishes redelivery from reordering, and locates the first regressions. */
  String describeAnomalies(String table) {
    long[] arrivals = queryRegressionsWithinKeys(table);
    return "%d rows, %d distinct; first regressions at arrival %s"
        .formatted(
            countRows(table),
            countDistinctRows(table),
            Arrays.stream(arrivals).limit(20).boxed().toList());
  }

  private long[] queryRegressionsWithinKeys(String table) {
    return queryColumn(
        "SELECT arrival FROM (SELECT arrival, taken_at, lag(taken_at) OVER (PARTITION BY device"
            + " ORDER BY arrival) AS before FROM "
            + table
            + ") AS pairs WHERE taken_at < before ORDER BY arrival");
  }

  private long[] queryColumn(String query) {
    try {
      return RowOrder.queryColumn(postgres.getUrl(), query);
    } catch (SQLException e) {
      throw new AssertionError(query, e);
    }
  }

  private JvmBuilder createSampleJvm(String instance, String command) {
    return JvmBuilder.jar(directory.resolve(instance), ProjectPaths.getSampleTargetJar())
        .heap("512m")
        .args(command, "--broker=" + broker.getAddress(), "--topic=" + topic);
  }

  private String readConfig(String role) {
    return ProjectPaths.readText("sample-target/kafka-" + role + ".properties")
        .replace("kafka-topics = readings", "kafka-topics = " + topic);
  }
}
