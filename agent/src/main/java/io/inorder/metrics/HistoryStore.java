package io.inorder.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Stores the buckets of all pipelines, one file a day, in bounded space. Open buckets are in a
 * separate file, so that a report is current and a crash loses only seconds. A corrupt line loses
 * only its bucket. One agent writes; readers may run concurrently.
 */
public final class HistoryStore {
  /** Two weeks contain each weekday twice. */
  static final int RETENTION_DAYS = 14;

  /** A pipeline needs one or two megabytes a day. */
  static final long MAX_DAY_BYTES = 64L << 20;

  /** The numbers of lines that {@link #read} skipped. */
  public record Skipped(int damaged, int otherVersion) {}

  private record BucketId(String pipeline, long startMillis) {}

  private final Path historyDirectory;
  private final Path openBucketsFile;

  /** Opens the history in the data directory {@code dir}. */
  public HistoryStore(Path dir) {
    historyDirectory = dir.resolve("history");
    openBucketsFile = historyDirectory.resolve("open.jsonl");
  }

  /** Appends the buckets that a killed agent left open. */
  void recover() throws IOException {
    List<HistoryBucket> openBuckets = new ArrayList<>();
    read(openBucketsFile, openBuckets::add);
    for (HistoryBucket bucket : openBuckets) {
      append(bucket);
    }
    Files.deleteIfExists(openBucketsFile);
  }

  void append(HistoryBucket bucket) throws IOException {
    createDirectory();
    LocalDate day = LocalDate.ofInstant(Instant.ofEpochMilli(bucket.startMillis()), ZoneOffset.UTC);
    Path file = historyDirectory.resolve(day + ".jsonl");
    if (!Files.exists(file)) {
      List<Path> dayFiles = listDayFiles();
      for (Path old : dayFiles.subList(0, Math.max(0, dayFiles.size() + 1 - RETENTION_DAYS))) {
        Files.delete(old);
      }
    } else if (Files.size(file) > MAX_DAY_BYTES) {
      throw new IOException(file + " is full; history resumes tomorrow");
    }
    // The leading line break terminates a line that a crash or a full disk truncated.
    Files.writeString(file, "\n" + HistoryBucketCodec.write(bucket), CREATE, APPEND);
  }

  void replaceOpenBuckets(List<HistoryBucket> buckets) throws IOException {
    if (buckets.isEmpty()) {
      Files.deleteIfExists(openBucketsFile);
      return;
    }
    createDirectory();
    List<String> lines = new ArrayList<>();
    for (HistoryBucket bucket : buckets) {
      lines.add(HistoryBucketCodec.write(bucket));
    }
    AtomicFile.replace(openBucketsFile, String.join("\n", lines));
  }

  /**
   * Passes each bucket to {@code consumer} once, in the order of appending. May omit those that end
   * before {@code since}.
   */
  public Skipped read(Instant since, Consumer<HistoryBucket> consumer) throws IOException {
    // Read first and consumed last: a bucket appended concurrently is neither missed nor stale.
    List<HistoryBucket> open = new ArrayList<>();
    Skipped skipped = read(openBucketsFile, open::add);
    Set<BucketId> seen = new HashSet<>();
    Consumer<HistoryBucket> deduplicatingConsumer =
        bucket -> {
          if (seen.add(new BucketId(bucket.pipeline(), bucket.startMillis()))) {
            consumer.accept(bucket);
          }
        };
    // A bucket is in the file of the day on which it starts.
    String firstName = LocalDate.ofInstant(since, ZoneOffset.UTC).minusDays(1).toString();
    for (Path day : listDayFiles()) {
      if (day.getFileName().toString().compareTo(firstName) < 0) {
        continue;
      }
      Skipped more = read(day, deduplicatingConsumer);
      skipped =
          new Skipped(skipped.damaged + more.damaged, skipped.otherVersion + more.otherVersion);
    }
    open.forEach(deduplicatingConsumer);
    return skipped;
  }

  private static Skipped read(Path file, Consumer<HistoryBucket> consumer) throws IOException {
    int damaged = 0;
    int otherVersion = 0;
    try (var lines = new BufferedReader(new InputStreamReader(Files.newInputStream(file), UTF_8))) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        try {
          if (!line.isEmpty()) {
            consumer.accept(HistoryBucketCodec.read(line));
          }
        } catch (HistoryBucketCodec.UnknownVersionException e) {
          otherVersion++;
        } catch (IOException e) {
          damaged++;
        }
      }
    } catch (NoSuchFileException e) {
      return new Skipped(0, 0);
    }
    return new Skipped(damaged, otherVersion);
  }

  /** Never recreates the data directory, which would lose its owner-only permissions. */
  private void createDirectory() throws IOException {
    if (!Files.isDirectory(historyDirectory)) {
      Files.createDirectory(historyDirectory);
    }
  }

  private List<Path> listDayFiles() throws IOException {
    if (!Files.isDirectory(historyDirectory)) {
      return List.of();
    }
    try (Stream<Path> files = Files.list(historyDirectory)) {
      return files
          .filter(file -> file.getFileName().toString().matches("\\d{4}-\\d\\d-\\d\\d\\.jsonl"))
          .sorted()
          .toList();
    }
  }
}
