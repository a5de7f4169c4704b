package io.inorder.it.libraries;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.ProjectPaths;
import io.inorder.it.support.RowOrder;
import io.inorder.it.support.RunningJvm;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Runs the applications of the library-apps module and reads back what they stored. */
public final class LibraryApps {
  private static final int RECORD_COUNT = 401;

  /** An application's stored text, and a pattern with the groups {@code id} and {@code time}. */
  public record Store(Function<RunningJvm, String> text, String recordPattern) {
    private List<Row> parseRows(RunningJvm app) {
      var matcher = Pattern.compile(recordPattern).matcher(text.apply(app));
      List<Row> rows = new ArrayList<>();
      while (matcher.find()) {
        String time = matcher.group("time");
        rows.add(
            new Row(
                Integer.parseInt(matcher.group("id")),
                time.contains("T") ? Instant.parse(time).toEpochMilli() : Long.parseLong(time)));
      }
      return rows;
    }
  }

  private record Row(int id, long time) {}

  /** A finished JVM and the order of its stored records. */
  public record Outcome(RunningJvm app, RowOrder order) {}

  private LibraryApps() {}

  public static Path getBuildFile(String name) {
    return ProjectPaths.resolveFile("it-tests/library-apps/target/" + name);
  }

  public static JvmBuilder createJvm(Path directory, String app) {
    return JvmBuilder.main(directory, "io.inorder.libraries." + app)
        .classPath(getBuildFile("library-apps.jar"), getBuildFile("lib").resolve("*"));
  }

  /** Returns the Logback file of an application that runs in {@code directory}. */
  public static Store createLogFileStore(Path directory, String recordPattern) {
    Path log = directory.resolve("app.log");
    return new Store(
        _ -> {
          try {
            return Files.exists(log) ? Files.readString(log) : "";
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        },
        recordPattern);
  }

  /** Runs an application until it exits, and asserts that it stored each record exactly once. */
  public static Outcome runAndVerify(JvmBuilder jvm, Store store) {
    try (RunningJvm app = jvm.start()) {
      app.waitUntil("the first record", () -> !store.parseRows(app).isEmpty());
      app.send("go");
      app.waitUntil("every record", () -> store.parseRows(app).size() >= RECORD_COUNT);
      app.closeInput();
      app.awaitSuccess();
      List<Row> rows = store.parseRows(app);
      assertThat(rows.stream().map(Row::id).sorted().toList())
          .isEqualTo(IntStream.range(0, RECORD_COUNT).boxed().toList());
      return new Outcome(app, RowOrder.of(rows.stream().map(Row::time).toList()));
    }
  }
}
