package io.inorder.bench.service;

import io.inorder.bench.BaselineWriter;
import io.inorder.sample.Reading;
import io.inorder.sample.ReadingWriter;
import io.inorder.sample.RunCommand;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import picocli.CommandLine;

/** The sample service with {@link BaselineWriter} in front of its JDBC writer. */
final class BaselineService implements ReadingWriter {
  private final ReadingWriter delegate;
  private final BaselineWriter<Reading> queue;

  private BaselineService(ReadingWriter delegate) {
    this.delegate = delegate;
    queue =
        new BaselineWriter<>(
            Duration.ofSeconds(2), Reading::takenAtMicros, Reading::id, this::writeBatch);
  }

  public static void main(String[] arguments) {
    System.exit(new CommandLine(new RunCommand(BaselineService::new)).execute(arguments));
  }

  @Override
  public void write(List<Reading> batch) {
    queue.offer(batch);
  }

  @Override
  public void close() throws SQLException {
    queue.close();
    delegate.close();
  }

  private void writeBatch(List<Reading> batch) {
    try {
      delegate.write(batch);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }
}
