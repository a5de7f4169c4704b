package io.inorder.it.jdbc.deferred;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.Database;
import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.ProjectPaths;
import io.inorder.it.support.RowOrder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Replays the recorded streams, each from one thread into its own table, 100 times as fast. */
@Tag("shared-data")
@Tag("postgres")
@Tag("long")
class RecordedTablesIT {
  private static final Map<String, Integer> BEHIND_COUNT_BY_FILE =
      Map.of("d-1.csv", 1544, "d-2.csv", 3666, "d-3.csv", 3277, "access.csv", 200);

  @Test
  void storesNoRowBehindANewerOne(@TempDir Path directory) throws Exception {
    String url = Database.POSTGRES.createDatabase();
    String tables =
        BEHIND_COUNT_BY_FILE.keySet().stream().map(Replay::getTable).collect(joining(", "));
    BEHIND_COUNT_BY_FILE.keySet().forEach(file -> Rows.createTable(url, Replay.getTable(file)));

    JvmBuilder.main(directory, Replay.class)
        .librariesOf(Database.POSTGRES.getDriverClass())
        .agent(
            "mode = order\ndir = inorder-data\n"
                + DeferredTablesIT.createPipeline("recorded", tables, "window = 2s"))
        .args(url)
        .args(
            BEHIND_COUNT_BY_FILE.keySet().stream()
                .map(file -> ProjectPaths.resolveSharedData(file).toString())
                .toArray(String[]::new))
        .run()
        .awaitSuccess();

    for (var recording : BEHIND_COUNT_BY_FILE.entrySet()) {
      List<Long> input =
          Replay.readEvents(ProjectPaths.resolveSharedData(recording.getKey())).stream()
              .map(Replay.Event::timeMillis)
              .toList();
      assertThat(RowOrder.of(input).behindMaxCount()).isEqualTo((long) recording.getValue());
      assertThat(Rows.readNumbers(url, Replay.getTable(recording.getKey())))
          .as(recording.getKey())
          .isEqualTo(input.stream().sorted().toList());
    }
  }

  /** The application. Its arguments are a URL and the recordings. */
  public static final class Replay {
    private static final int SPEED = 100;
    private static final int BATCH_SIZE = 20;

    record Event(long timeMillis, long arrivalMillis) {}

    private Replay() {}

    public static void main(String[] arguments) throws Exception {
      try (ExecutorService threads = Executors.newCachedThreadPool()) {
        List<Callable<Void>> replays =
            Stream.of(arguments)
                .skip(1)
                .<Callable<Void>>map(file -> () -> replayFile(arguments[0], Path.of(file)))
                .toList();
        for (Future<Void> replay : threads.invokeAll(replays)) {
          replay.get();
        }
      }
    }

    static String getTable(String fileName) {
      return fileName.replaceAll("\\W", "_");
    }

    /** The access log has no arrival times, so its rows arrive 100 ms apart. */
    static List<Event> readEvents(Path file) throws IOException {
      return Files.readAllLines(file).stream()
          .skip(1)
          .map(line -> line.split(",", -1))
          .map(cells ->
              cells.length == 2
                  ? new Event(
                      OffsetDateTime.parse(cells[1]).toInstant().toEpochMilli(),
                      100 * Long.parseLong(cells[0]))
                  : new Event(Long.parseLong(cells[2]), Long.parseLong(cells[3])))
          .toList();
    }

    private static Void replayFile(String url, Path file) throws IOException, SQLException {
      List<Event> events = readEvents(file);
      try (Connection connection = DriverManager.getConnection(url)) {
        long startNanos = System.nanoTime();
        for (int start = 0; start < events.size(); start += BATCH_SIZE) {
          List<Event> batch = events.subList(start, Math.min(events.size(), start + BATCH_SIZE));
          long offsetMillis = batch.getLast().arrivalMillis - events.getFirst().arrivalMillis;
          LockSupport.parkNanos(startNanos + offsetMillis * 1_000_000 / SPEED - System.nanoTime());
          Rows.insertBatch(
              connection,
              getTable(file.getFileName().toString()),
              Instant.EPOCH,
              batch.stream().mapToLong(Event::timeMillis).toArray());
        }
      }
      return null;
    }
  }
}
