package io.inorder.it.synchronous;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.ScenarioRunner;
import io.inorder.it.support.ScriptedAppDriver;
import io.inorder.it.support.TestConfigs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * After a crash, each store contains exactly the rows that its writer wrote, and a restart adds
 * none.
 */
@ParameterizedClass(name = "withAgent = {0}")
@ValueSource(booleans = {false, true})
class CrashIT {
  @Parameter boolean withAgent;
  @TempDir Path directory;

  /**
   * Appends ids to a file. With {@code uniqueKey}, it rejects a batch that contains a stored id.
   */
  record FileStore(Path file, boolean uniqueKey) {
    void write(List<Scenario.Row> rows) throws IOException {
      List<String> ids = rows.stream().map(row -> Integer.toString(row.id())).toList();
      if (uniqueKey && Files.exists(file) && !Collections.disjoint(Files.readAllLines(file), ids)) {
        throw new IOException("Duplicate key in " + ids);
      }
      Files.write(file, ids, CREATE, APPEND);
      if (ids.contains(System.getProperty("halt.after.id"))) {
        Runtime.getRuntime().halt(0);
      }
    }
  }

  static final class Application {
    /** Writes the ids from {@code fromId} to {@code toId}, exclusive, in reversed pairs. */
    void writePairs(String file, String fromId, String toId) throws IOException {
      FileStore store = new FileStore(Path.of(file), Boolean.getBoolean("unique.key"));
      for (int id = Integer.parseInt(fromId); id < Integer.parseInt(toId); id += 2) {
        store.write(Scenario.createRows(id + 1, id));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void storesRowsOnceWhenJvmHaltsAfterCommit(boolean uniqueKey) {
    createJvm(createCommand("a", 0, 8))
        .property("unique.key", uniqueKey)
        .property("halt.after.id", 5)
        .run()
        .awaitSuccess();
    createJvm(createCommand("a", 6, 10)).property("unique.key", uniqueKey).run().awaitSuccess();

    assertStored("a", 0, 10);
  }

  @Test
  void storesRowsWithoutRestartAndNeverInAnotherStore() {
    createJvm(createCommand("a", 0, 6), "halt").run().awaitSuccess();
    assertStored("a", 0, 6);

    createJvm(createCommand("b", 10, 12), createCommand("a", 6, 8)).run().awaitSuccess();

    assertStored("a", 0, 8);
    assertStored("b", 10, 12);
  }

  @Test
  void keepsStoresApartWhenTwoJvmsShareDirectory() {
    try (var first = new ScriptedAppDriver(createJvm());
        var second = new ScriptedAppDriver(createJvm())) {
      first.execute(createCommand("a", 0, 6));
      second.execute(createCommand("b", 10, 12));
      first.app.kill();
      second.execute(createCommand("b", 12, 16)).finish();
    }
    createJvm(createCommand("a", 6, 8)).run().awaitSuccess();

    assertStored("a", 0, 8);
    assertStored("b", 10, 16);
  }

  private static String createCommand(String file, int fromId, int toId) {
    return ScenarioRunner.createCommand(
        Application.class, "writePairs", file, "" + fromId, "" + toId);
  }

  private JvmBuilder createJvm(String... commands) {
    JvmBuilder jvm = ScriptedAppDriver.createScenarioJvm(directory).args(commands);
    return withAgent
        ? jvm.agent("mode = order\n" + TestConfigs.createPipeline("rows", FileStore.class, "write"))
        : jvm;
  }

  /** Sorted pairs show that the agent intercepted the calls. */
  private void assertStored(String file, int fromId, int toId) {
    assertThat(directory.resolve(file))
        .hasContent(
            IntStream.range(fromId, toId)
                .mapToObj(id -> Integer.toString(withAgent ? id : id ^ 1))
                .collect(joining("\n")));
  }
}
