package io.inorder.delivery.deferred;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.inorder.log.AgentLog;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SimulationTest {
  private static final int SEED_COUNT = Integer.getInteger("simulation.seeds", 40);
  private static final int STEP_COUNT = 1500;

  @Test
  void invariantsHoldAfterEveryStep(@TempDir Path directory) {
    Set<String> events = new HashSet<>();
    AgentLog.setLevel("off");
    try {
      for (int i = 0; i < SEED_COUNT; i++) {
        long seed = i * 0x9E3779B97F4A7C15L;
        Path dataDirectory = directory.resolve("seed" + i);
        assertThatCode(
                () -> {
                  try (var simulation = new Simulation(seed, dataDirectory, events)) {
                    simulation.runSteps(STEP_COUNT);
                  }
                })
            .as("seed %d", i)
            .doesNotThrowAnyException();
      }
    } finally {
      AgentLog.setLevel("info");
    }
    assertThat(events)
        .contains(
            "in order",
            "late",
            "waited for capacity",
            "released early",
            "writer-failing",
            "RETRY",
            "DEAD_LETTER",
            "switched off",
            "crashed");
  }
}
