package io.inorder.it.discovery;

import static io.inorder.it.discovery.InsertingApp.ROW_COUNT;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.Database;
import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.RunningJvm;
import io.inorder.metrics.AgentStatus;
import io.inorder.metrics.ObservationStore;
import io.inorder.metrics.TableObservation;
import io.inorder.metrics.TableObservation.Column;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The agent with no configuration file. */
class DiscoveryIT {
  private static final List<String> TABLES_WITH_TIME =
      List.of(
          "with_timestamp",
          "with_local_time",
          "with_millis",
          "with_text",
          "with_wrapper",
          "with_literals",
          "with_many_rows");

  @TempDir Path directory;

  @Test
  void measuresEveryTimeColumnWithoutExecutingStatementsOrStoringOtherValues() throws IOException {
    String[] commands = {
      "set query_statistics_max_entries 1000", "set query_statistics true", "shapes", "print-sql"
    };
    RunningJvm withoutAgent = runCommands(createJvm(Database.H2), commands);
    RunningJvm withAgent = runCommands(createJvm(Database.H2).agentWithoutFile(), commands);

    assertThat(withAgent.findLines("sql "))
        .hasSizeGreaterThan(ROW_COUNT)
        .isEqualTo(withoutAgent.findLines("sql "));
    assertMeasuredAllShapes();
    String phoneNanos =
        new String(
            ByteBuffer.allocate(Long.BYTES)
                .putLong(TimeUnit.SECONDS.toNanos(InsertingApp.PHONE_NUMBER))
                .array(),
            ISO_8859_1);
    try (Stream<Path> files = Files.walk(getDataDirectory())) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        assertThat(file)
            .content(ISO_8859_1)
            .doesNotContain(InsertingApp.SECRET_TEXT, phoneNanos, "jdbc:");
      }
    }
  }

  @Test
  void attachesWithoutFileAndObservesEarlierStatements() {
    assertObservedAfterAttach(Database.H2);
  }

  @Tag("long")
  @ParameterizedTest
  @EnumSource(names = "H2", mode = EnumSource.Mode.EXCLUDE)
  void observesOtherDriversAfterAttach(Database database) {
    assertObservedAfterAttach(database);
  }

  @Test
  void appliesASuggestionThatAppearsLaterIncludingItsDirectory() throws IOException {
    // A shell creates the file before suggest starts.
    JvmBuilder jvm = createJvm(Database.H2).config("").agentWithoutFile();
    String suggestion;
    try (RunningJvm app = jvm.start()) {
      app.send("long-lived").waitUntil("a saved sample", () -> !readObservations().isEmpty());
      suggestion = JvmBuilder.cli(directory, "suggest").run().awaitSuccess().getStdout();
      assertThat(suggestion)
          .contains(
              "\npipeline.long-lived.table = long_lived\n", "\npipeline.long-lived.timestamp = 2");

      jvm.config(suggestion + "\ndir = elsewhere");
      app.waitUntil(
          "a status in the new dir",
          () -> Files.exists(AgentStatus.getFile(directory.resolve("elsewhere"))));
      app.send("long-lived", "print-order").closeInput();
      assertThat(app.awaitSuccess().findLines("order 1")).hasSize(2 * ROW_COUNT);
      assertThat(app.findLines("ERROR")).isEmpty();
    }
    assertThat(findObservation("long_lived").rowCount())
        .as("rows sampled before the file appeared")
        .isEqualTo(ROW_COUNT);

    assertThat(runCommands(jvm, "long-lived", "print-order").findLines("order 1"))
        .hasSize(ROW_COUNT)
        .isSorted();
  }

  @Test
  void limitsTablesAndMemory() {
    try (RunningJvm app = createJvm(Database.H2).heap("32m").agentWithoutFile().start()) {
      app.send("long-lived", "many-tables").closeInput();
      assertThat(app.awaitSuccess().findLines("WARN"))
          .singleElement()
          .asString()
          .contains("limited to 200 tables");
    }
    assertThat(readObservations()).hasSize(200).allMatch(table -> !table.trace().isEmpty());
    assertThat(readObservations().stream().mapToInt(table -> table.trace().size()).sum())
        .as("retained inserts, of 20,000")
        .isLessThan(10_000);
  }

  private void assertObservedAfterAttach(Database database) {
    try (RunningJvm app = createJvm(database).start()) {
      app.awaitLine("ready");
      assertThat(
              JvmBuilder.cli(directory.resolve("shell"), "attach", Long.toString(app.pid()))
                  .run()
                  .awaitSuccess()
                  .getStdout())
          .contains("observes all tables", directory.getFileName() + ".");
      // The first execution identifies the statement.
      app.send("long-lived", "long-lived", "shapes").closeInput();
      app.awaitSuccess();
    }
    assertThat(findObservation("long_lived").columns()).containsExactly(createExpectedColumn("2"));
    assertMeasuredAllShapes();
  }

  private void assertMeasuredAllShapes() {
    for (String table : TABLES_WITH_TIME) {
      assertThat(findObservation(table).columns())
          .as(table)
          .containsExactly(createExpectedColumn("x"));
    }
    assertThat(findObservation("without_time"))
        .isEqualTo(new TableObservation("without_time", ROW_COUNT, "", List.of(), List.of()));
  }

  private static Column createExpectedColumn(String name) {
    return new Column(
        name, ROW_COUNT, ROW_COUNT / 2, ROW_COUNT / 2, TimeUnit.MILLISECONDS.toNanos(10));
  }

  private JvmBuilder createJvm(Database database) {
    return JvmBuilder.main(directory, InsertingApp.class)
        .librariesOf(database.getDriverClass())
        .args(database.createDatabase());
  }

  private static RunningJvm runCommands(JvmBuilder jvm, String... commands) {
    try (RunningJvm app = jvm.start()) {
      app.send(commands).closeInput();
      assertThat(app.awaitSuccess().getLines()).noneMatch(line -> line.matches(".*(WARN|ERROR).*"));
      return app;
    }
  }

  private Path getDataDirectory() {
    return directory.resolve("inorder-data");
  }

  private TableObservation findObservation(String table) {
    return readObservations().stream()
        .filter(observation -> observation.table().equals(table))
        .findFirst()
        .orElseThrow(() -> new AssertionError(table + " was not observed"));
  }

  private List<TableObservation> readObservations() {
    try {
      return new ObservationStore(getDataDirectory()).readAll();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
