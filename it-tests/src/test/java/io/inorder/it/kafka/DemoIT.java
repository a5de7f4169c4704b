package io.inorder.it.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.ProjectPaths;
import io.inorder.it.support.RunningJvm;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DemoIT {
  @Test
  void showsDisorderWithoutTheAgentAndNoneWithIt(@TempDir Path directory) {
    RunningJvm demo =
        Broker.createKafkaApp(directory, "KafkaDemo")
            .args(ProjectPaths.resolveFile(".").toString(), "2")
            // The forked JVMs inherit this, so that a producer that the machine delays is awaited.
            .env("INORDER_PIPELINE_READINGS_WINDOW", "10s")
            .run();

    assertThat(demo.awaitSuccess().getStdout())
        .containsPattern("rows +8,000 +8,000")
        .containsPattern("lost +0 +0")
        .containsPattern("older than any earlier row +[1-9][\\d,]+ +0\\R");
  }
}
