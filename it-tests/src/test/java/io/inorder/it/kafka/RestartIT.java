package io.inorder.it.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.RunningJvm;
import io.inorder.it.support.ScenarioRunner;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * With {@code durability = kafka}, buffered records survive a kill: in Kafka, or else in the
 * journal.
 */
@ExtendWith(SharedServers.class)
@Order(1)
class RestartIT {
  private final Broker broker;
  private final long startMillis = System.currentTimeMillis() - 60_000;

  @TempDir Path directory;

  RestartIT(Broker broker) {
    this.broker = broker;
  }

  @Test
  void redeliversToANewGroupThatStartsAtTheEnd() {
    String topic = broker.createTopic("newgroup");
    try (RunningJvm first = createConsumerJvm(topic, "first", "later", "committed").start()) {
      killWithBufferedRecords(first, topic);
    }
    try (RunningJvm second = createConsumerJvm(topic, "second", "later", "committed").start()) {
      second.awaitLine("reads from 0;");
      assertWritten(second, 0, 1, 2);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"auto", "always"})
  void journalsForAConsumerThatStoresItsOwnOffsets(String commitMode) {
    String topic = broker.createTopic("own-" + commitMode);
    try (RunningJvm first = createConsumerJvm(topic, "only", commitMode, "0").start()) {
      killWithBufferedRecords(first, topic);
    }
    try (RunningJvm second = createConsumerJvm(topic, "only", commitMode, "3").start()) {
      broker.send(createMessages(topic, 3));
      assertWritten(second, 1, 2, 3);
      assertThat(second.findLines("WARN", "sets its own start offset")).hasSize(1);
    }
  }

  @Test
  void commitsPastADeadLetterWithFsyncDurability() {
    String topic = broker.createTopic("rejected");
    String config = createConfig(topic).replace("durability = kafka", "durability = fsync");
    JvmBuilder jvm = createConsumerJvm(topic, "only", "later", "committed").agent(config);
    try (RunningJvm app = jvm.start()) {
      app.awaitLine("reads from 0;");
      broker.send(createMessages(topic, 0));
      app.awaitLine("handled 0;");
      broker.send(createMessages(topic, RestartScenarios.REJECTED_ID));
      app.awaitLine("handled " + RestartScenarios.REJECTED_ID);
      jvm.config(config.replace("mode = order", "mode = off"));
      app.awaitLine("ERROR", "dead");
      broker.send(createMessages(topic, 1));
      app.waitUntil("a commit past the dead letter", () -> broker.sumCommittedOffsets(topic) == 3);
    }
  }

  @Test
  void journalsForAConsumerCreatedBeforeTheAttach() {
    broker.createTopic("late");
    String config = createConfig("late");
    JvmBuilder app = createJvm("", "consume", "late", "auto", "committed").config(config);
    try (RunningJvm first = app.start()) {
      first.awaitLine("reads from 0;");
      broker.send(createMessages("late", 0));
      first.awaitLine("wrote 0;");
      JvmBuilder.cli(directory, "attach", Long.toString(first.pid()), JvmBuilder.CONFIG_FILE)
          .run()
          .awaitSuccess();
      broker.send(createMessages("late", 1));
      first.awaitLine("wrote 1;");
      broker.send(createMessages("late", 4, 3, 2));
      first.waitUntil("the client's own commit", () -> broker.sumCommittedOffsets("late") == 5);
      first.awaitLine("WARN", "stores buffered records in its journal");
      first.kill();
      assertThat(first.findLines("wrote")).hasSize(2);
    }
    try (RunningJvm second = app.agent(config).start()) {
      broker.send(createMessages("late", 5));
      second.awaitLine("wrote 4;");
      assertThat(second.findLines("wrote")).startsWith("wrote 2;", "wrote 3;", "wrote 4;");
    }
  }

  @Test
  void journalsForAnAutoCommitConsumerCreatedInObserveMode() {
    String topic = broker.createTopic("observed");
    JvmBuilder jvm = createConsumerJvm(topic, "only", "auto", "committed");
    try (RunningJvm first = startObservingThenOrder(jvm, topic, createConfig(topic))) {
      broker.send(createMessages(topic, 1));
      first.awaitLine("wrote 1;");
      broker.send(createMessages(topic, 3, 2));
      first.waitUntil("the client's own commit", () -> broker.sumCommittedOffsets(topic) == 4);
      first.awaitLine("WARN", "stores buffered records in its journal");
      first.awaitLine("handled 2;");
      first.kill();
      assertThat(first.findLines("wrote")).hasSize(2);
    }
    try (RunningJvm second = jvm.start()) {
      broker.send(createMessages(topic, 4));
      assertWritten(second, 2, 3, 4);
    }
  }

  @Test
  void stopsBufferingForAnAutoCommitConsumerIfDirIsNotSet() {
    String topic = broker.createTopic("no-dir");
    JvmBuilder jvm = createConsumerJvm(topic, "only", "auto", "committed");
    try (RunningJvm app =
        startObservingThenOrder(jvm, topic, createConfig(topic).replace("dir = journal", ""))) {
      for (int id = 1; id <= 2; id++) {
        broker.send(createMessages(topic, id));
        app.awaitLine("handled " + id + ";");
      }
      assertThat(app.findLines("wrote")).hasSize(3);
      app.awaitLine("WARN", "dir is not set");
    }
  }

  @Test
  @Tag("long")
  void journalsForAShareConsumer() {
    String topic = broker.createTopic("shared");
    broker.startShareGroupAtEarliest(topic);
    JvmBuilder jvm = createJvm("only", "consumeShared", topic).agent(createConfig(topic));
    try (RunningJvm first = jvm.start()) {
      sendAndKill(first, topic);
      assertThat(first.findLines("WARN", "share consumer")).hasSize(1);
    }
    try (RunningJvm second = jvm.start()) {
      broker.send(createMessages(topic, 3));
      assertWritten(second, 1, 2, 3);
    }
  }

  /**
   * Returns a JVM that handled record 0 in {@code observe} mode, and then switched to {@code
   * config}.
   */
  private RunningJvm startObservingThenOrder(JvmBuilder jvm, String topic, String config) {
    RunningJvm app = jvm.config(config.replace("mode = order", "mode = observe")).start();
    try {
      app.awaitLine("reads from 0;");
      broker.send(createMessages(topic, 0));
      app.awaitLine("handled 0;");
      jvm.config(config);
      app.awaitLine("mode is order");
      return app;
    } catch (RuntimeException | AssertionError e) {
      app.close();
      throw e;
    }
  }

  /**
   * Stops {@code app} once it has handled the last of {@code ids}, and checks all of its writes.
   */
  private static void assertWritten(RunningJvm app, int... ids) {
    app.awaitLine("handled " + ids[ids.length - 1] + ";");
    app.terminate().awaitExit();
    assertThat(app.findLines("wrote"))
        .isEqualTo(Arrays.stream(ids).mapToObj(id -> "wrote " + id + ";").toList());
  }

  private void killWithBufferedRecords(RunningJvm app, String topic) {
    app.awaitLine("reads from 0;");
    sendAndKill(app, topic);
  }

  /** The first record is written synchronously, and the next two are buffered. */
  private void sendAndKill(RunningJvm app, String topic) {
    broker.send(createMessages(topic, 0));
    app.awaitLine("handled 0;");
    broker.send(createMessages(topic, 1, 2));
    app.awaitLine("handled 2;");
    app.kill();
    assertThat(app.findLines("wrote")).containsExactly("wrote 0;");
  }

  private JvmBuilder createConsumerJvm(
      String topic, String instance, String commitMode, String startOffset) {
    return createJvm(instance, "consume", topic, commitMode, startOffset)
        .agent(createConfig(topic));
  }

  private JvmBuilder createJvm(String instance, String scenario, String... arguments) {
    return KafkaClient.LATEST
        .createJvm(directory.resolve(instance), broker, "")
        .args(ScenarioRunner.createCommand(RestartScenarios.class, scenario, arguments));
  }

  private static String createConfig(String topic) {
    return "mode = order\nlog-level = info\ndir = journal\n"
        + KafkaConfigs.createDeferredPipeline(
            "p", topic, RestartScenarios.class, "write", "window = 10m", "max-window = 100ms");
  }

  private List<ProducerRecord<byte[], byte[]>> createMessages(String topic, int... ids) {
    return Arrays.stream(ids)
        .mapToObj(
            id -> new KafkaScenarioContext.Event(id, startMillis + id).toText().getBytes(UTF_8))
        .map(value -> new ProducerRecord<byte[], byte[]>(topic, 0, null, value))
        .toList();
  }
}
