package io.inorder.record;

import io.inorder.config.Config;
import io.inorder.config.PipelineConfig;

/** Creates the configuration of a pipeline named {@code p}, with a placeholder writer. */
public final class TestConfigs {
  private TestConfigs() {}

  public static PipelineConfig createConfig(String timestamp, String... settings) {
    StringBuilder text =
        new StringBuilder("pipeline.p.writer = a.B#c\npipeline.p.timestamp = " + timestamp);
    for (String setting : settings) {
      text.append("\npipeline.p.").append(setting);
    }
    return Config.parse(text.toString()).getPipelines().get(0);
  }
}
