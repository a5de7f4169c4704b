package io.inorder.it.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.ScriptedAppDriver;
import io.inorder.it.support.TestConfigs;
import java.nio.file.Path;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Unless a pipeline buffers records, a consumer behaves as it does without the agent. */
@ExtendWith(SharedServers.class)
@ParameterizedClass
@CsvSource({
  "OLDEST, baseline",
  "LATEST, baseline",
  "LATEST, observe",
  "OLDEST, off",
  "LATEST, synchronous"
})
class TransparencyIT {
  @TempDir static Path directory;
  private static ScriptedAppDriver driver;

  @Parameter(0)
  KafkaClient client;

  @Parameter(1)
  String variant;

  @BeforeParameterizedClassInvocation
  static void startJvm(KafkaClient client, String variant, Broker broker) {
    String prefix = client + "-" + variant + "-";
    String topic = broker.createTopic(prefix + TransparencyScenarios.TOPIC);
    JvmBuilder jvm = client.createJvm(directory.resolve(prefix), broker, prefix);
    switch (variant) {
      case "baseline" -> {}
      case "synchronous" ->
          jvm.agent(
              "mode = order\n"
                  + TestConfigs.createPipeline(
                      "p", TransparencyScenarios.class, "write", "kafka-topics = " + topic));
      default ->
          jvm.agent(
              "mode = "
                  + variant
                  + "\n"
                  + KafkaConfigs.createDeferredPipeline(
                      "p", topic, TransparencyScenarios.class, "write"));
    }
    driver = new ScriptedAppDriver(jvm);
    driver.runScenario(TransparencyScenarios.class, "setUp");
  }

  @AfterParameterizedClassInvocation
  static void stopJvm() {
    driver.close();
  }

  @ParameterizedTest(name = "{0} {1}")
  @CsvSource({
    "keepsAutoCommitEnabled, classic",
    "consumesEachMessageOnceAndCommitsImmediately, classic",
    "consumesEachMessageOnceAndCommitsImmediately, consumer",
    "autoCommitsAtIntervalRevokeAndClose, classic",
    "autoCommitsAtIntervalRevokeAndClose, consumer",
    "releasesAnUnclosedConsumer, classic",
    "releasesAnUnclosedConsumer, consumer"
  })
  void passesScenario(String scenario, String protocol) {
    assertThat(driver.runScenario(TransparencyScenarios.class, scenario, protocol))
        .noneMatch(line -> line.contains("ERROR inorder"));
  }
}
