package io.inorder.it.durability;

import static io.inorder.it.support.WriterCall.getWrittenNames;
import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.RunningJvm;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReuseIT {
  @ParameterizedTest
  @ValueSource(strings = {"fsync", "none"})
  void copiesReusedRecordsAtCallTime(String durability, @TempDir Path directory) {
    RunningJvm app =
        DurabilityScenarios.createJvm(
                directory,
                "reuseRecords",
                "window = 10m",
                "max-window = 300ms",
                "durability = " + durability)
            .run();

    assertThat(getWrittenNames(app.awaitSuccess()))
        .containsExactly("warm", "r1[1]", "r2[2]", "r3[3]");
  }
}
