package io.inorder.it.libraries;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.libraries.LibraryApps.Outcome;
import io.inorder.it.libraries.LibraryApps.Store;
import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.ProjectPaths;
import io.inorder.it.support.RunningJvm;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Published libraries that batch asynchronously, each ordered by its recipe alone. */
class LibrariesIT {
  @TempDir Path directory;

  @Test
  void influxDbPointsInsideAWrapper() throws IOException {
    assertOrderedOnlyWith("influxdb", "InfluxApp", LibrariesIT::runInfluxApp);
  }

  @Test
  void zipkinSpansAsJsonBytes() throws IOException {
    String record = "\"name\":\"job-(?<id>\\d+)\",\"timestamp\":(?<time>\\d+)";
    assertOrderedOnlyWith("zipkin", "ZipkinApp", jvm -> runWithHttpServer(jvm, record));
  }

  @Test
  void logbackEventsOnePerCall() throws IOException {
    String record = "(?<time>\\S+) INFO jobs job-(?<id>\\d+) done";
    assertOrderedOnlyWith(
        "logback",
        "LogbackApp",
        jvm ->
            LibraryApps.runAndVerify(
                jvm, LibraryApps.createLogFileStore(jvm.getDirectory(), record)));
  }

  @Test
  void openTelemetryLogsWithAResultThatReportsFailure() throws IOException {
    Store store = new Store(RunningJvm::getStdout, "(?<time>\\S+) \\S+ 'job-(?<id>\\d+)'");
    assertOrderedOnlyWith(
        "opentelemetry", "OpenTelemetryApp", jvm -> LibraryApps.runAndVerify(jvm, store));
  }

  private interface AppRunner {
    Outcome runApp(JvmBuilder jvm) throws IOException;
  }

  private void assertOrderedOnlyWith(String recipe, String app, AppRunner runner)
      throws IOException {
    Outcome without = runner.runApp(LibraryApps.createJvm(directory.resolve("without"), app));
    assertThat(without.order().getRegressionFraction()).isGreaterThan(0.05);

    String config = ProjectPaths.readRecipe(recipe);
    Outcome with =
        runner.runApp(LibraryApps.createJvm(directory.resolve("with"), app).agent(config));

    assertThat(with.order().behindMaxCount()).as(with.app().getStderr()).isZero();
    assertThat(with.app().getStderr().lines())
        .filteredOn(line -> !line.contains(" INFO inorder - "))
        .hasSize(config.contains("durability = none") ? 1 : 0)
        .allMatch(line -> line.contains("held by reference"));
  }

  private static Outcome runInfluxApp(JvmBuilder jvm) throws IOException {
    return runWithHttpServer(jvm, "reading id=(?<id>\\d+)i (?<time>\\d+)");
  }

  private static Outcome runWithHttpServer(JvmBuilder jvm, String recordPattern)
      throws IOException {
    try (RecordingServer server = new RecordingServer()) {
      return LibraryApps.runAndVerify(
          jvm.args(server.getUrl()), new Store(_ -> server.getReceivedText(), recordPattern));
    }
  }
}
