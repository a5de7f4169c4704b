package io.inorder.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.kafka.Backlog;
import io.inorder.it.kafka.Broker;
import io.inorder.it.kafka.SampleTopology;
import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.Postgres;
import io.inorder.it.support.ProjectPaths;
import io.inorder.it.support.RunningJvm;
import io.inorder.sample.ResultMetric;
import io.inorder.sample.RunResult;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Measures the throughput of a producer and of sample-target's consumer, with and without the
 * agent. Broker, database and clients share the machine. Warm producers alternate in short rounds,
 * since broker throughput varies too much to compare full runs. Consumer results include warm-up.
 */
class KafkaBenchmark {
  private static final String NO_AGENT = "no agent";
  private static final String MANUAL_HEADER = "manual header";
  private static final String AGENT = "agent";
  private static final int WARM_UP_ROUNDS = 24;
  private static final int MEASURED_ROUNDS = 40;
  private static final Duration TIMEOUT = Duration.ofMinutes(10);

  @TempDir static Path directory;
  private static Broker broker;
  private static Postgres postgres;
  private static int runCount;

  @BeforeAll
  static void startServers() {
    broker = new Broker(directory.resolve("broker"), "-XX:TieredStopAtLevel=4");
    postgres = Postgres.create();
  }

  @AfterAll
  static void stopServers() {
    broker.close();
    postgres.close();
  }

  @Test
  void producer() throws Exception {
    var table =
        new MarkdownTable(
            "Kafka producer",
            "Load",
            "Messages/s without the header",
            "Manual header / no header",
            "Agent / no header",
            "Agent / manual header");
    for (String load :
        InterleavedBenchmark.selectCases(List.of("26000 50", "0 50", "0 500", "0 5000"))) {
      int rate = Integer.parseInt(load.substring(0, load.indexOf(' ')));
      int bytes = Integer.parseInt(load.substring(load.indexOf(' ') + 1));
      try (var withoutAgent = new Producer(NO_AGENT, rate, bytes);
          var manualHeader = new Producer(MANUAL_HEADER, rate, bytes);
          var agent = new Producer(AGENT, rate, bytes)) {
        InterleavedBenchmark<Double> benchmark =
            new InterleavedBenchmark<Double>()
                .add(NO_AGENT, withoutAgent::runRound)
                .add(MANUAL_HEADER, manualHeader::runRound)
                .add(AGENT, agent::runRound)
                .warmUp(WARM_UP_ROUNDS)
                .run(MEASURED_ROUNDS);
        table.addRow(
            (rate == 0 ? "saturated" : rate + "/s offered") + ", " + bytes + " bytes",
            benchmark.getSamples(NO_AGENT, each -> each).format(0),
            benchmark.getRatio(MANUAL_HEADER, NO_AGENT, each -> each).formatWithQuartiles(2),
            benchmark.getRatio(AGENT, NO_AGENT, each -> each).formatWithQuartiles(2),
            benchmark.getRatio(AGENT, MANUAL_HEADER, each -> each).formatWithQuartiles(2));
      }
    }
    table.print();
  }

  @Test
  void consumer() throws Exception {
    MarkdownTable table = createTable("Kafka consumer, four threads into PostgreSQL", "rows/s");
    for (String size : InterleavedBenchmark.selectCases(List.of("200000", "2000000"))) {
      int count = Integer.parseInt(size);
      SampleTopology topology = createTopology();
      broker.send(Backlog.generateMessages(topology.topic(), count));
      String totalOrderConfig = topology.getConsumerConfig();
      String keyOrderConfig = topology.getConsumerConfig("key = device", "lanes = 4");
      addRows(
          table,
          "backlog of " + Samples.formatNumber(count, 0),
          new InterleavedBenchmark<Double>()
              .add(NO_AGENT, () -> measureConsumeRate(topology, count, jvm -> jvm))
              .add(
                  "total order",
                  () ->
                      assertTotalOrder(
                          topology,
                          measureConsumeRate(topology, count, j -> j.agent(totalOrderConfig))))
              .add(
                  "key and lanes",
                  () ->
                      assertKeyOrder(
                          topology,
                          measureConsumeRate(topology, count, j -> j.agent(keyOrderConfig))))
              .run(3));
    }
    table.print();
  }

  /** A {@link ProducerApp} with its own topic, which must contain every message sent. */
  private static final class Producer implements AutoCloseable {
    private final String topic = broker.createTopic("topic-" + ++runCount);
    private final RunningJvm running;
    private int roundCount;
    private long sentCount;

    Producer(String name, int rate, int bytes) {
      JvmBuilder jvm =
          JvmBuilder.main(directory.resolve(topic), ProducerApp.class)
              .classPath(ProjectPaths.getSampleTargetJar())
              .property("broker", broker.getAddress())
              .property("topic", topic)
              .property("rate", rate)
              .property("bytes", bytes)
              .property("manualHeader", name.equals(MANUAL_HEADER))
              .options("-Xms512m", "-Xmx512m", "-XX:+AlwaysPreTouch")
              .fullSpeed();
      if (name.equals(AGENT)) {
        jvm.agent(
            "pipeline.p.kafka-topics = %s\nsequence.jdbc-url = %s\n"
                .formatted(topic, postgres.getUrl()));
      }
      running = jvm.start();
    }

    double runRound() {
      String[] fields =
          running.send("go").awaitLines(++roundCount, "round ").get(roundCount - 1).split(" ", -1);
      sentCount = Long.parseLong(fields[2]);
      return Double.parseDouble(fields[1]);
    }

    @Override
    public void close() {
      running.close();
      assertThat(broker.countMessages(topic)).isEqualTo(sentCount);
      broker.deleteTopic(topic);
    }
  }

  private static double measureConsumeRate(
      SampleTopology topology, int count, UnaryOperator<JvmBuilder> agent) throws IOException {
    String name = "run_" + ++runCount;
    JvmBuilder jvm =
        topology
            .createConsumer(name, name, "--messages=" + count, "--result=result")
            .args("-Kheartbeat.interval.ms=200")
            .fullSpeed();
    try (RunningJvm consumer = agent.apply(jvm).start()) {
      consumer.withTimeout(TIMEOUT).awaitSuccess();
    }
    RunResult result = RunResult.load(jvm.getDirectory().resolve("result"));
    assertThat(topology.countDistinctRows(name)).isEqualTo(count);
    return result.get(ResultMetric.ROWS_PER_SECOND);
  }

  private static double assertTotalOrder(SampleTopology topology, double rate) {
    assertThat(topology.queryRowOrder("run_" + runCount).behindMaxCount()).isZero();
    return rate;
  }

  private static double assertKeyOrder(SampleTopology topology, double rate) {
    assertThat(topology.countRegressionsWithinKeys("run_" + runCount)).isZero();
    return rate;
  }

  private static SampleTopology createTopology() {
    String name = "topic-" + ++runCount;
    return new SampleTopology(broker, postgres, directory.resolve(name), name);
  }

  private static MarkdownTable createTable(String title, String unit) {
    return new MarkdownTable(title, "Load", "Agent", unit, "Rate / rate without agent");
  }

  private static void addRows(
      MarkdownTable table, String load, InterleavedBenchmark<Double> benchmark) {
    for (String name : benchmark.getNames()) {
      table.addRow(
          load,
          name,
          benchmark.getSamples(name, rate -> rate).formatWithRange(0),
          name.equals(NO_AGENT)
              ? ""
              : benchmark.getRatio(name, NO_AGENT, rate -> rate).formatWithRange(2));
    }
  }
}
