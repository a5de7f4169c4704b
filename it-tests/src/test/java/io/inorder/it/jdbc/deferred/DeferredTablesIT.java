package io.inorder.it.jdbc.deferred;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.jdbc.faults.CancelScenarios;
import io.inorder.it.support.Database;
import io.inorder.it.support.ScriptedAppDriver;
import io.inorder.it.support.TestConfigs;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.FieldSource;

/** Deferred rows are stored in order, and the application can use them at once. */
@Order(1)
class DeferredTablesIT {
  /** Only a statement that needs the rows releases them, after max-window. */
  private static final String[] UNTIL_READ = {"window = 10m", "max-window = 200ms"};

  private static final String CONFIG =
      "mode = order\ndir = inorder-data\n"
          + createPipeline(
              "ordered",
              "ordered_batch, ordered_transaction, ordered_single_rows, ordered_multi_row, ordered_literals",
              "window = 2s")
          + createPipeline(
              "seen",
              VisibilityScenarios.NAMES.stream()
                  .filter(name -> !name.equals("other_session"))
                  .map(name -> "seen_" + name)
                  .collect(joining(", ")),
              UNTIL_READ)
          // This table is delivered synchronously, where a call would wait for a long window.
          + createPipeline("session", "seen_other_session", "window = 500ms")
          + createPipeline("child", "seen_child", "window = 1ms")
          + createPipeline("events", "events", "window = 1ms")
          + createPipeline("looped", "looped", "window = 1s")
          + createPipeline("late", "punctual", "window = 100ms", "late-table = tardy", "id = num")
          + createPipeline(
              "keyed", "keyed", UNTIL_READ[0], UNTIL_READ[1], "key = device", "lanes = 3");

  static String createPipeline(String name, String tables, String... settings) {
    return TestConfigs.formatSettings(
            name, "table = " + tables, "timestamp = created_at", "delivery = deferred")
        + TestConfigs.formatSettings(name, settings);
  }

  /** The runs without the agent are in this JVM, on a database of their own. */
  @TestInstance(TestInstance.Lifecycle.PER_CLASS)
  abstract static class Scenarios {
    private final Database database;
    String url;
    private String urlWithoutAgent;
    ScriptedAppDriver driver;

    Scenarios(Database database) {
      this.database = database;
    }

    @BeforeAll
    void startJvm(@TempDir Path directory) {
      url = database.createDatabase();
      urlWithoutAgent = database.createDatabase();
      driver =
          new ScriptedAppDriver(
              ScriptedAppDriver.createScenarioJvm(directory)
                  .librariesOf(database.getDriverClass())
                  .heap("128m")
                  .property("user.timezone", "America/St_Johns")
                  .agent(CONFIG));
    }

    @AfterAll
    void stopJvm() {
      try (ScriptedAppDriver _ = driver) {
        assertThat(driver.finish().app.findLines("ERROR")).isEmpty();
      }
    }

    @ParameterizedTest
    @EnumSource
    void ordersTheRowsOfOneConsumerBesideAPoller(OrderScenarios.Style style) throws Exception {
      new OrderScenarios().insertShuffledRows(urlWithoutAgent, style.name(), "false");

      driver.runScenario(OrderScenarios.class, "insertShuffledRows", url, style.name(), "true");
    }

    @ParameterizedTest
    @FieldSource("io.inorder.it.jdbc.deferred.VisibilityScenarios#NAMES")
    void applicationUsesItsOwnRowsAtOnce(String name) throws Exception {
      new VisibilityScenarios().runScenario(urlWithoutAgent, name, "false");

      driver.runScenario(VisibilityScenarios.class, "runScenario", url, name, "true");
    }

    @Test
    void readAfterWriteLoopBecomesSynchronous() {
      assertThat(driver.runScenario(VisibilityScenarios.class, "readAfterEachWrite", url))
          .anyMatch(line -> line.contains("are delivered synchronously while"));
    }

    @Test
    void lateRowsGoToTheLateTableAndRepeatedIdsAreDropped() {
      driver.runScenario(OrderScenarios.class, "separateLateAndRepeatedRows", url);
    }

    @Test
    void lanesKeepTheOrderOfEachKey() {
      driver.runScenario(OrderScenarios.class, "orderWithinKeys", url);
    }
  }

  @Nested
  class OnH2 extends Scenarios {
    OnH2() {
      super(Database.H2);
    }
  }

  @Nested
  @Tag("postgres")
  class OnPostgres extends Scenarios {
    OnPostgres() {
      super(Database.POSTGRES);
    }

    @Test
    void cancelEndsTheWaitForBufferedRows() {
      driver.runScenario(CancelScenarios.class, "cancelQueryOfDeferredRows", url);
    }
  }

  @Nested
  @Tag("mysql")
  @Tag("long")
  class OnMySql extends Scenarios {
    OnMySql() {
      super(Database.MYSQL);
    }
  }

  @Nested
  @Tag("mariadb")
  @Tag("long")
  class OnMariaDb extends Scenarios {
    OnMariaDb() {
      super(Database.MARIADB);
    }
  }
}
