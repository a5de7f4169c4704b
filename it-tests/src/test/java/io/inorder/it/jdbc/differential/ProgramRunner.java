package io.inorder.it.jdbc.differential;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.inorder.it.support.Database;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;

/**
 * Runs a program in the forked JVM. Writes all that the application can observe to {@link
 * #TRANSCRIPT_FILE}, and prints how the rows were written, which only their ids reveal.
 */
final class ProgramRunner {
  static final String TRANSCRIPT_FILE = "transcript";
  static final String MERGED_ROUND = "MERGED ROUND ";
  static final String NOT_IN_BULK = "NOT IN BULK ";
  private static final int MAX_CLIENT_COUNT = 4;

  /** Advances across programs, like the timestamps of one stream. */
  private static Instant roundStart = Instant.parse("2025-01-15T00:00:00Z");

  void runRandomProgram(String url, String seed) throws Exception {
    try (Tables tables = new Tables(url, MAX_CLIENT_COUNT)) {
      runProgram(url, tables, new RandomProgram(tables, Long.parseLong(seed)));
    }
  }

  void runValueMatrix(String url) throws Exception {
    try (Tables tables = new Tables(url, MAX_CLIENT_COUNT)) {
      ValueMatrix matrix = new ValueMatrix(tables.database);
      List<Long> keys = runProgram(url, tables, matrix);
      Set<Long> sortedRounds = new HashSet<>();
      for (int i = 1; i < keys.size(); i++) {
        if (keys.get(i) % Client.KEYS_PER_ROUND == 2
            && keys.subList(i, Math.min(keys.size(), i + 3)).contains(keys.get(i) - 1)) {
          sortedRounds.add(keys.get(i) / Client.KEYS_PER_ROUND);
        }
      }
      Set<Long> copiedRounds = findCopiedRounds(tables);
      for (int i = 0; i < matrix.rounds.size(); i++) {
        ValueMatrix.Round round = matrix.rounds.get(i);
        boolean isSorted = sortedRounds.contains((long) i);
        if ((round.path() == ValueMatrix.Path.VALUES && !isSorted)
            || (round.path() == ValueMatrix.Path.COPY
                && !(isSorted && copiedRounds.contains((long) i)))) {
          System.out.println(NOT_IN_BULK + round.path() + ": " + round.binding().getLabel());
        }
      }
    }
  }

  /** Returns the rounds in which one command wrote all rows of the first client. */
  private static Set<Long> findCopiedRounds(Tables tables) throws SQLException {
    if (tables.database != Database.POSTGRES) {
      return Set.of();
    }

    return Set.copyOf(
        tables.queryNumbers(
            "select item_key / %d from items group by 1, xmin::text, cmin::text having count(*) = %d"
                .formatted(Client.KEYS_PER_ROUND, ValueMatrix.COPY_ROW_COUNT)));
  }

  /** Returns the keys of the main table in the order of their ids. */
  private static List<Long> runProgram(String url, Tables tables, Program program)
      throws Exception {
    List<Client> clients = new ArrayList<>();
    List<ExecutorService> threads = new ArrayList<>();
    try {
      for (int i = 0; i < program.getClientCount(); i++) {
        clients.add(new Client(i, url));
        threads.add(Executors.newSingleThreadExecutor());
      }
      for (int round = 0; round < program.getRoundCount(); round++) {
        runRound(program, round, clients, threads);
      }
    } finally {
      threads.forEach(ExecutorService::close);
      for (Client client : clients) {
        client.close();
      }
    }
    Stream<String> transcripts =
        clients.stream().flatMap(client -> client.getTranscript().stream());
    List<String> lines =
        Stream.concat(transcripts, tables.readContents().stream())
            .map(line -> line.replace("\n", "\\n").replace("\r", "\\r"))
            .toList();
    // Unlike Files.writeString, getBytes accepts an unpaired surrogate.
    Files.write(Path.of(TRANSCRIPT_FILE), String.join("\n", lines).getBytes(UTF_8));
    List<Long> keys = tables.queryNumbers("select item_key from items order by id");
    printMergedRounds(keys);
    return keys;
  }

  private static void runRound(
      Program program, int round, List<Client> clients, List<ExecutorService> threads)
      throws Exception {
    // Timestamps that advance more slowly than the clock would count as an overload.
    roundStart = roundStart.plusSeconds(60);
    List<Future<?>> results = new ArrayList<>();
    for (Client client : clients) {
      client.beginRound(round, roundStart);
      results.add(
          threads
              .get(client.getIndex())
              .submit(() -> {
                program.runRound(client, round);
                return null;
              }));
    }
    for (Future<?> result : results) {
      result.get();
    }
  }

  /** In a group, the rows of two clients alternate, each in the reverse of the client's order. */
  private static void printMergedRounds(List<Long> keys) {
    Set<Long> rounds = new HashSet<>();
    for (int i = 0; i + 3 < keys.size(); i++) {
      long key = keys.get(i);
      List<Long> following = keys.subList(i + 1, Math.min(keys.size(), i + 2 * MAX_CLIENT_COUNT));
      long round = key % Client.KEYS_PER_CLIENT / Client.KEYS_PER_ROUND;
      if (following.indexOf(key - 1) > 0
          && following.indexOf(following.getFirst() - 1) > 1
          && rounds.add(round)) {
        System.out.println(MERGED_ROUND + round);
      }
    }
  }
}
