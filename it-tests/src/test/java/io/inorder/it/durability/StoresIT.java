package io.inorder.it.durability;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.RunningJvm;
import io.inorder.it.support.ScenarioRunner;
import io.inorder.it.support.ScriptedAppDriver;
import io.inorder.it.support.StatusReader;
import io.inorder.it.support.TestConfigs;
import io.inorder.metrics.Metric;
import io.inorder.metrics.PipelineStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Deferred records reach only the store that they were meant for, and each row once. */
class StoresIT {
  @TempDir Path directory;

  @Test
  void recoveredRecordsAndIdsBelongToTheirOwnStore() throws IOException {
    String config = createConfig(StoreScenarios.Collection.class, "id = id");
    runScenario(config, "writeFirstStoreAndHalt");
    assertThat(readIds("first")).as("written before the halt").hasSizeLessThan(10);

    assertThat(runScenario(config, "writeSecondStore").getOutput()).contains("stay in the journal");
    assertThat(readIds("second")).containsExactly(0, 1, 2);

    runScenario(config, "writeSecondStoreThenFirst");
    assertThat(readIds("first")).isEqualTo(IntStream.range(0, 12).boxed().toList());
    assertThat(readIds("second")).containsExactly(0, 1, 2, 20, 21);
  }

  @Test
  void sharedReceiversWithDifferentNamesStaySeparate() throws IOException {
    runScenario(null, "writeTwoStoresThroughNewReceivers");
    List<Integer> unordered = readIds("first");
    List<Integer> second = readIds("second");
    Files.delete(directory.resolve("first"));
    Files.delete(directory.resolve("second"));

    runScenario(
        createConfig(StoreScenarios.Collection.class, "receivers = shared"),
        "writeTwoStoresThroughNewReceivers");

    assertThat(unordered.subList(3, 6)).containsExactly(5, 6, 4);
    assertThat(readIds("first")).containsExactlyInAnyOrderElementsOf(unordered);
    // The first call is written before the agent has seen any other.
    assertThat(readIds("first").stream().filter(id -> id > 2).toList()).isSorted();
    assertThat(readIds("second")).isEqualTo(second);
  }

  @Test
  void replayLeavesOutOnlyRowsThatUniqueKeyRejects() throws SQLException {
    runScenario(createConfig(StoreScenarios.UniqueTable.class), "haltAfterCommit");
    assertThat(countRows()).isEqualTo(6);

    runScenario(
        createConfig(StoreScenarios.UniqueTable.class, "max-batch = 50"), "writeAfterRestart");

    assertThat(countRows()).isEqualTo(52);
    PipelineStatus status = StatusReader.readStatus(directory, "rows");
    assertThat(status.get(Metric.DUPLICATE_RECORDS).longValue()).isEqualTo(5);
    assertThat(status.get(Metric.DEAD_LETTER_RECORDS).longValue()).isZero();
  }

  private static String createConfig(Class<?> writerClass, String... settings) {
    return TestConfigs.deferAll(
        "mode = order\n"
            + TestConfigs.createPipeline("rows", writerClass, "write", settings)
            + TestConfigs.formatSettings("rows", "window = 10m", "max-window = 100ms"));
  }

  /** Runs without the agent if {@code config} is null. */
  private RunningJvm runScenario(String config, String scenario) {
    JvmBuilder jvm =
        ScriptedAppDriver.createScenarioJvm(directory)
            .librariesOf(org.h2.Driver.class)
            .args(ScenarioRunner.createCommand(StoreScenarios.class, scenario));
    return (config == null ? jvm : jvm.agent(config)).run().awaitSuccess();
  }

  private List<Integer> readIds(String store) throws IOException {
    return Files.readAllLines(directory.resolve(store)).stream().map(Integer::valueOf).toList();
  }

  private int countRows() throws SQLException {
    try (Connection connection =
            DriverManager.getConnection("jdbc:h2:" + directory.resolve("unique"));
        Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery("select count(*) from item")) {
      result.next();
      return result.getInt(1);
    }
  }
}
