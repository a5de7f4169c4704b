package io.inorder.it.kafka;

import io.inorder.it.support.TestConfigs;

/** Builds configurations of pipelines with {@code kafka-topics}. */
final class KafkaConfigs {
  private KafkaConfigs() {}

  /** Returns a pipeline with deferred delivery and {@code durability = kafka}. */
  static String createDeferredPipeline(
      String name, String topic, Class<?> type, String method, String... settings) {
    return TestConfigs.createPipeline(name, type, method, settings)
        + TestConfigs.formatSettings(
            name, "kafka-topics = " + topic, "delivery = deferred", "durability = kafka");
  }
}
