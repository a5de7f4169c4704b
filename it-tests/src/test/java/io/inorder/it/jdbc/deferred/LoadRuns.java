package io.inorder.it.jdbc.deferred;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.Database;
import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.RestartableScriptedApp;
import io.inorder.it.support.RowOrder;
import io.inorder.it.support.RunningJvm;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Runs of {@link InsertLoad} that share a table and a journal. */
final class LoadRuns {
  private static final int NUMBERS_PER_RUN = 10_000_000;

  private final Path directory;
  private final String applicationUrl;
  private final List<RunningJvm> runs = new ArrayList<>();

  LoadRuns(Path directory, String applicationUrl) {
    this.directory = directory;
    this.applicationUrl = applicationUrl;
  }

  JvmBuilder createJvm(int rowsPerSecond) {
    return JvmBuilder.main(directory, InsertLoad.class)
        .librariesOf(Database.forUrl(applicationUrl).getDriverClass())
        .heap("128m")
        .agent(
            "mode = order\ndir = inorder-data\n"
                + DeferredTablesIT.createPipeline("events", InsertLoad.TABLE, "window = 200ms"))
        .args(
            applicationUrl,
            Long.toString((long) NUMBERS_PER_RUN * runs.size()),
            Integer.toString(rowsPerSecond));
  }

  /** Returns once the first single rows, which are not deferred, have been inserted. */
  RunningJvm startLoad(Consumer<JvmBuilder> customizer) {
    JvmBuilder jvm = createJvm(2000);
    customizer.accept(jvm);
    RunningJvm app = jvm.start();
    runs.add(app);
    app.waitUntil(
        "single rows to be deferred",
        () -> app.findLines("ACK ").stream().filter(line -> line.endsWith(" 1")).count() > 8);
    return app;
  }

  /** Returns the number of rows that the application's first statement sees. */
  long recoverRows() {
    RunningJvm app = createJvm(0).run().awaitSuccess();
    return Long.parseLong(app.awaitLine("STORED ").substring("STORED ".length()));
  }

  long countJournaledRows() throws IOException {
    return RestartableScriptedApp.countUnwrittenRecords(directory, "events");
  }

  /** Checks that no acknowledged row is missing, and returns the number of repeated rows. */
  long countRepeatedRows(String url) throws SQLException, IOException {
    long[] stored = RowOrder.queryColumn(url, "select num from " + InsertLoad.TABLE);
    Set<Long> distinct = LongStream.of(stored).boxed().collect(Collectors.toSet());
    List<Long> acknowledged =
        runs.stream()
            .flatMap(app -> app.findLines("ACK ").stream())
            .flatMap(LoadRuns::parseNumbers)
            .toList();
    assertThat(acknowledged).isNotEmpty();
    assertThat(acknowledged.stream().filter(number -> !distinct.contains(number)).limit(20))
        .as("lost rows")
        .isEmpty();
    assertThat(countJournaledRows()).isZero();
    assertThat(RestartableScriptedApp.openDeadLetters(directory, "events").listFiles()).isEmpty();
    System.out.printf(
        "%d runs acknowledged %d rows; %d are stored, %d of them repeats%n",
        runs.size(), acknowledged.size(), stored.length, stored.length - distinct.size());
    return (long) stored.length - distinct.size();
  }

  private static Stream<Long> parseNumbers(String line) {
    String[] fields = line.split(" ", -1);
    long first = Long.parseLong(fields[1]);
    return LongStream.range(first, first + Long.parseLong(fields[2])).boxed();
  }
}
