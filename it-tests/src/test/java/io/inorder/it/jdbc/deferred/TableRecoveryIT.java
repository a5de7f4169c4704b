package io.inorder.it.jdbc.deferred;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.Database;
import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.Polling;
import io.inorder.it.support.Postgres;
import io.inorder.it.support.RestartableScriptedApp;
import io.inorder.it.support.RunningJvm;
import io.inorder.it.support.ScriptedAppDriver;
import io.inorder.it.support.StatusReader;
import io.inorder.it.support.TestConfigs;
import io.inorder.metrics.Metric;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Buffered rows survive a crash, a rejection, a full disk and a change of the table or the mode.
 */
@Tag("postgres")
class TableRecoveryIT {
  private static final String PASSWORD = "correct-horse";
  private static final String HEADER = "mode = order\ndir = inorder-data\n";

  @TempDir Path directory;

  @Test
  void recoversAtTheFirstConnectionOfTheSameDatabaseAndUser() throws Exception {
    String url = Database.POSTGRES.createDatabase() + "&password=" + PASSWORD;
    String otherDatabase = Database.POSTGRES.createDatabase();
    String otherUser = url.replace("user=" + Postgres.USER, "user=other_writer");
    Database.execute(url, "create role other_writer login superuser");
    Rows.createTable(url, "events");
    Rows.createTable(otherDatabase, "events");
    try (var crashed =
        startJvm(HEADER + DeferredTablesIT.createPipeline("events", "events", "window = 10m"))) {
      run(crashed, "insertRows", url, "events", "3,1");
      run(crashed, "insertRows", url, "events", "2");
    }
    assertThat(Rows.readNumbers(url, "events")).isEmpty();
    assertThat(readDataFiles()).contains("events").doesNotContain(PASSWORD);

    // Recovery depends on neither the mode nor the delivery.
    try (var restarted =
        startJvm(
            "mode = off\ndir = inorder-data\n"
                + TestConfigs.formatSettings(
                    "events", "table = events", "timestamp = created_at"))) {
      run(restarted, "checkRows", otherDatabase, "events", "none");
      run(restarted, "checkRows", otherUser, "events", "none");
      assertThat(RestartableScriptedApp.countUnwrittenRecords(directory, "events")).isEqualTo(3);

      run(restarted, "connect", url);

      Polling.await("the recovered rows")
          .untilAsserted(
              () -> assertThat(Rows.readNumbers(url, "events")).containsExactly(1L, 2L, 3L));
      assertThat(Rows.readNumbers(otherDatabase, "events")).isEmpty();
    }
  }

  @Test
  void keepsRowsThroughARejectionDdlAndAReload() throws Exception {
    String url = Database.POSTGRES.createDatabase();
    Rows.createTable(url, "checked", "constraint not_five check (num <> 5)");
    Rows.createTable(url, "altered");
    Rows.createTable(url, "dropped");
    String config =
        HEADER
            + DeferredTablesIT.createPipeline("checked", "checked", "window = 200ms")
            + DeferredTablesIT.createPipeline("altered", "altered, dropped", "window = 10m");
    try (var driver = startJvm(config)) {
      run(driver, "insertRows", url, "checked", "9,8,7,6,5,4,3,2,1");
      run(driver, "checkRows", url, "checked", "1,2,3,4,6,7,8,9");
      assertThat(driver.app.awaitLine("ERROR", "SQLSTATE 23514"))
          .contains("stored 1 records as dead letter");

      Database.execute(url, "alter table checked drop constraint not_five");
      JvmBuilder.cli(directory, "dead-letters", "--hand-back").run().awaitSuccess();
      Polling.await("the handed-back row")
          .untilAsserted(
              () -> assertThat(Rows.readNumbers(url, "checked")).hasSize(9).endsWith(5L));

      run(driver, "insertBeforeTypeChange", url, "altered");
      Database.execute(url, "alter table altered alter num type double precision");
      assertThat(Rows.readNumbers(url, "altered")).isEmpty();
      run(driver, "insertRows", url, "dropped", "1,2,3");
      Database.execute(url, "drop table dropped");
      driver.replaceConfig(config.replace("mode = order", "mode = off"));
      Polling.await("the buffered rows")
          .untilAsserted(() ->
              assertThat(Rows.readNumbers(url, "altered"))
                  .isEqualTo(LongStream.range(0, 100).boxed().toList()));
      assertThat(driver.app.awaitLine("ERROR", "SQLSTATE 42P01"))
          .contains("stored 3 records as dead letter");
    }
  }

  /** A file may not exceed 4 KiB, so the journal cannot be created. */
  @Test
  void callersWriteForThemselvesIfTheDiskIsFull() throws Exception {
    RunningJvm app = runLoad(jvm -> jvm.maxFileKibibytes(4));

    assertThat(app.findLines("WARN", "(journal)")).isNotEmpty();
  }

  @Test
  void callersWaitIfTheBufferIsFull() throws Exception {
    runLoad(jvm -> jvm.property("inorder.pipeline.events.max-buffered", 100));

    assertThat(
            StatusReader.readStatus(directory, "events")
                .get(Metric.RELEASED_EARLY_RECORDS)
                .longValue())
        .isPositive();
  }

  private RunningJvm runLoad(Consumer<JvmBuilder> customizer) throws Exception {
    String url = Database.POSTGRES.createDatabase();
    Rows.createTable(url, InsertLoad.TABLE);
    LoadRuns runs = new LoadRuns(directory, url);
    try (RunningJvm app = runs.startLoad(customizer)) {
      app.awaitLines(150, "ACK ");
      app.closeInput();
      assertThat(app.awaitSuccess().findLines("FAILED")).isEmpty();
      assertThat(runs.countRepeatedRows(url)).isZero();
      return app;
    }
  }

  private ScriptedAppDriver startJvm(String config) {
    return new ScriptedAppDriver(
        ScriptedAppDriver.createScenarioJvm(directory)
            .librariesOf(Database.POSTGRES.getDriverClass())
            .heap("128m")
            .agent(config));
  }

  private static void run(ScriptedAppDriver driver, String method, String... arguments) {
    driver.runScenario(RecoveryScenarios.class, method, arguments);
  }

  private String readDataFiles() throws IOException {
    StringBuilder contents = new StringBuilder();
    try (Stream<Path> files = Files.walk(directory.resolve("inorder-data/pipelines"))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        contents.append(new String(Files.readAllBytes(file), UTF_8));
      }
    }
    return contents.toString();
  }
}
