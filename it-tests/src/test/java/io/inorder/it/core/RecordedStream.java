package io.inorder.it.core;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.inorder.it.support.ProjectPaths;
import java.io.IOException;
import java.nio.file.Files;
import java.time.OffsetDateTime;
import java.util.Arrays;
import java.util.List;

/** A recorded stream in arrival order, with timestamps and arrival times in epoch nanoseconds. */
public final class RecordedStream {
  public final long[] timestamps;
  public final long[] arrivals;

  private RecordedStream(long[] timestamps, long[] arrivals) {
    this.timestamps = timestamps;
    this.arrivals = arrivals;
  }

  /** Reads the stream {@code name}: {@code d-1}, {@code d-2} or {@code d-3}. */
  public static RecordedStream readPhoneStream(String name) throws IOException {
    List<String[]> rows = readRows(name);
    return new RecordedStream(parseMillisColumn(rows, 2), parseMillisColumn(rows, 3));
  }

  /** The log has no arrival times, so each row's is the maximum timestamp so far. */
  public static RecordedStream readAccessLog() throws IOException {
    long[] timestamps =
        readRows("access").stream()
            .mapToLong(row -> SECONDS.toNanos(OffsetDateTime.parse(row[1]).toEpochSecond()))
            .toArray();
    long[] arrivals = timestamps.clone();
    Arrays.parallelPrefix(arrivals, Math::max);
    return new RecordedStream(timestamps, arrivals);
  }

  private static long[] parseMillisColumn(List<String[]> rows, int column) {
    return rows.stream()
        .mapToLong(row -> MILLISECONDS.toNanos(Long.parseLong(row[column])))
        .toArray();
  }

  private static List<String[]> readRows(String name) throws IOException {
    return Files.readAllLines(ProjectPaths.resolveSharedData(name + ".csv")).stream()
        .skip(1)
        .map(line -> line.split(",", -1))
        .toList();
  }
}
