package io.inorder.it.kafka;

import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.ProjectPaths;
import io.inorder.it.support.ScriptedAppDriver;
import java.nio.file.Path;

/** The versions of Kafka's client library that scenarios run on. */
enum KafkaClient {
  OLDEST("3.9", "it-tests/kafka-apps/target/kafka-clients-3.9.jar"),
  LATEST("4.", "sample-target/target/sample-target.jar");

  private final String version;
  private final String jar;

  KafkaClient(String version, String jar) {
    this.version = version;
    this.jar = jar;
  }

  /**
   * Returns a JVM for {@link KafkaScenarioContext}. The sample's jar provides the client's
   * dependencies.
   */
  JvmBuilder createJvm(Path directory, Broker broker, String topicPrefix) {
    return ScriptedAppDriver.createScenarioJvm(directory)
        .classPath(ProjectPaths.resolveFile(jar), ProjectPaths.getSampleTargetJar())
        .property("client.version", version)
        .property("broker", broker.getAddress())
        .property("topic.prefix", topicPrefix);
  }
}
