package io.inorder.bench.service;

import io.inorder.sample.Reading;
import io.inorder.sample.ReadingWriter;
import io.inorder.sample.RunCommand;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import picocli.CommandLine;

/**
 * The sample service with time recorders before and after the agent. For each row it saves the
 * timestamp, the time of the worker's call and the start of the real write.
 */
final class TimedService {
  static final String FILE = "times.bin";
  static final int TIMESTAMP_COLUMN = 0;
  static final int ARRIVAL_COLUMN = 1;
  static final int RELEASE_COLUMN = 2;
  static final int COLUMN_COUNT = 3;

  private static final long[] TIMES = new long[COLUMN_COUNT * Integer.getInteger("rows")];

  /** A group commit starts inside the writer, so only its end can be timed. */
  private static final boolean IS_SYNCHRONOUS =
      "synchronous".equals(System.getProperty("inorder.pipeline.readings.delivery"));

  private TimedService() {}

  public static void main(String[] arguments) throws IOException {
    var service = new RunCommand(database -> new ArrivalRecorder(new ReleaseRecorder(database)));
    int exitCode = new CommandLine(service).execute(arguments);
    ByteBuffer bytes = ByteBuffer.allocate(TIMES.length * Long.BYTES);
    bytes.asLongBuffer().put(TIMES);
    Files.write(Path.of(FILE), bytes.array());
    System.exit(exitCode);
  }

  private static void recordTimes(List<Reading> batch, int column) {
    long nowMicros = Reading.currentTimeMicros();
    for (Reading reading : batch) {
      TIMES[COLUMN_COUNT * (int) reading.id() + TIMESTAMP_COLUMN] = reading.takenAtMicros();
      TIMES[COLUMN_COUNT * (int) reading.id() + column] = nowMicros;
    }
  }

  private record ArrivalRecorder(ReadingWriter delegate) implements ReadingWriter {
    @Override
    public void write(List<Reading> batch) throws SQLException {
      recordTimes(batch, ARRIVAL_COLUMN);
      delegate.write(batch);
    }

    @Override
    public void close() throws SQLException {
      delegate.close();
    }
  }

  /** The writer that the agent intercepts. */
  record ReleaseRecorder(ReadingWriter delegate) implements ReadingWriter {
    @Override
    public void write(List<Reading> batch) throws SQLException {
      recordTimes(batch, RELEASE_COLUMN);
      delegate.write(batch);
      if (IS_SYNCHRONOUS) {
        recordTimes(batch, RELEASE_COLUMN);
      }
    }

    @Override
    public void close() throws SQLException {
      delegate.close();
    }
  }
}
