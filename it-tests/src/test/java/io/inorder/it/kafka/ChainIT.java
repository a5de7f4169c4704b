package io.inorder.it.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.Postgres;
import io.inorder.it.support.RunningJvm;
import io.inorder.it.support.StatusReader;
import io.inorder.metrics.Metric;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Producer JVMs, six partitions, and one consumer JVM with four threads, into PostgreSQL. */
@Tag("postgres")
@ExtendWith(SharedServers.class)
@Order(1)
class ChainIT {
  private static final String SHORT_HEARTBEAT = "-Kheartbeat.interval.ms=200";

  /** Covers a producer or consumer thread that the machine delays. */
  private static final String LONG_WINDOW = "window = 4s";

  private static final String LONG_MAX_WINDOW = "max-window = 1m";
  private static final Duration LONG_TIMEOUT = Duration.ofMinutes(10);

  private final Broker broker;
  private final Postgres postgres;

  @TempDir Path directory;

  ChainIT(Broker broker, Postgres postgres) {
    this.broker = broker;
    this.postgres = postgres;
  }

  /** If the idle partition were waited for, no row would be written for ten minutes. */
  @Test
  void ordersLiveTrafficWithASlowClockAndAnIdlePartition() {
    SampleTopology topology = createTopology("live");
    try (RunningJvm baseline =
            topology.createConsumer("baseline", "live_baseline", SHORT_HEARTBEAT).start();
        RunningJvm agent =
            createOrderingConsumer(topology, "live", LONG_WINDOW, "max-window = 10m").start()) {
      broker.awaitMembers("live_baseline", 4);
      broker.awaitMembers("live", 4);
      // The first write waits at most 2 s for older messages, and a producer's start can take
      // longer.
      broker.send(Backlog.generateMessages(topology.topic(), 1));
      topology.awaitRows(agent, "live", 1);
      long sentCount =
          runProducers(
              topology, "--rate=1000", "--duration=6s", "--clock-behind=300ms", "--partitions=5");
      stopAtRowCount(baseline, topology, "live_baseline", sentCount);
      stopAtRowCount(agent, topology, "live", sentCount);

      assertThat(topology.queryRowOrder("live_baseline").behindMaxCount())
          .isGreaterThan(sentCount / 10);
      assertInputWasDisordered(sentCount);
      assertComplete(topology, "live", sentCount);
      assertThat(broker.sumCommittedOffsets("live")).isEqualTo(sentCount);
    }
  }

  @Test
  @Tag("long")
  void learnsASlowClock() {
    SampleTopology topology = createTopology("slow");
    try (RunningJvm agent = createOrderingConsumer(topology, "slow").start()) {
      broker.awaitMembers("slow", 4);
      long sentCount =
          runProducers(topology, "--rate=1000", "--duration=90s", "--clock-behind=300ms");
      stopAtRowCount(agent, topology, "slow", sentCount);

      System.out.printf(
          "Slow clock: %d rows, window %s s%n", sentCount, readMetric(Metric.WINDOW_SECONDS));
      assertThat(readMetric(Metric.WINDOW_SECONDS).doubleValue())
          .isGreaterThan(0.3)
          .isNotEqualTo(2.0);
      assertInputWasDisordered(sentCount);
      assertComplete(topology, "slow", sentCount);
    }
  }

  /** Each partition's first fetch alone exceeds {@code max-buffered}. */
  @Test
  void ordersABacklogOfUnevenPartitionsWithoutHeaders() {
    SampleTopology topology = createTopology("uneven");
    broker.send(Backlog.generateMessages(topology.topic(), 150_000));
    consumeBacklog(
        topology, "uneven", 150_000, "max-buffered = 15000", LONG_WINDOW, LONG_MAX_WINDOW);
  }

  @Test
  @Tag("long")
  void ordersABacklogOfAMillion() {
    SampleTopology topology = createTopology("million");
    long sentCount = runProducers(topology, "--rate=10000", "--duration=50s", "--clock-behind=0");
    assertThat(sentCount).isEqualTo(1_000_000);
    consumeBacklog(topology, "million", sentCount);
  }

  @Test
  void writesNothingTwiceAfterAnOffsetRewind() {
    SampleTopology topology = createTopology("rewind");
    int count = 5_000;
    broker.send(Backlog.generateMessages(topology.topic(), count));
    createOrderingConsumer(topology, "rewind", "id = id", LONG_WINDOW, LONG_MAX_WINDOW)
        .args("--messages=" + count)
        .run()
        .awaitSuccess();
    assertThat(broker.sumCommittedOffsets("rewind")).isEqualTo(count);

    broker.resetOffsets("rewind", topology.topic());
    createOrderingConsumer(topology, "rewind", "id = id", LONG_WINDOW, LONG_MAX_WINDOW)
        .args("--messages=" + count, "--append")
        .run()
        .awaitSuccess();

    assertThat(readMetric(Metric.DUPLICATE_RECORDS).longValue()).isEqualTo(count);
    assertComplete(topology, "rewind", count);
    assertThat(broker.sumCommittedOffsets("rewind")).isEqualTo(count);
  }

  private void consumeBacklog(
      SampleTopology topology, String table, long count, String... settings) {
    try (RunningJvm agent = createOrderingConsumer(topology, table, settings).start()) {
      agent.awaitLine(" reads ");
      stopAtRowCount(agent, topology, table, count);
      System.out.printf(
          "Backlog of %d: %s%n",
          count, StatusReader.readStatus(directory.resolve("agent"), "readings").metrics());
      assertInputWasDisordered(count);
      assertComplete(topology, table, count);
    }
  }

  private SampleTopology createTopology(String topic) {
    return new SampleTopology(broker, postgres, directory, topic);
  }

  private static JvmBuilder createOrderingConsumer(
      SampleTopology topology, String table, String... settings) {
    return topology
        .createConsumer("agent", table, SHORT_HEARTBEAT)
        .agent(topology.getConsumerConfig(settings));
  }

  /**
   * Runs two producers, of which only the second gets the clock option, and counts the messages.
   */
  private long runProducers(
      SampleTopology topology,
      String rate,
      String duration,
      String clock,
      String... extraArguments) {
    String config = topology.getProducerConfig();
    try (RunningJvm first =
            topology.createProducer(1, rate, duration).args(extraArguments).agent(config).start();
        RunningJvm second =
            topology
                .createProducer(2, rate, duration, clock)
                .args(extraArguments)
                .agent(config)
                .start()) {
      first.withTimeout(LONG_TIMEOUT).awaitSuccess();
      second.awaitSuccess();
    }
    return broker.countMessages(topology.topic());
  }

  private static void stopAtRowCount(
      RunningJvm consumer, SampleTopology topology, String table, long rowCount) {
    topology.awaitRows(consumer, table, rowCount);
    consumer.terminate().awaitExit();
    assertThat(consumer.findLines("ERROR inorder")).isEmpty();
  }

  private void assertInputWasDisordered(long count) {
    assertThat(readMetric(Metric.BEHIND_MAX_IN).longValue()).isGreaterThan(count / 10);
  }

  private void assertComplete(SampleTopology topology, String table, long count) {
    assertThat(topology.queryRowOrder(table).behindMaxCount())
        .as(
            "rows out of order, with %s",
            StatusReader.readStatus(directory.resolve("agent"), "readings"))
        .isZero();
    assertThat(topology.countDistinctRows(table)).as("distinct rows").isEqualTo(count);
    assertThat(topology.countRows(table)).as("rows").isEqualTo(count);
  }

  private Number readMetric(Metric metric) {
    return StatusReader.readStatus(directory.resolve("agent"), "readings").get(metric);
  }
}
