package io.inorder.sample;

import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import picocli.CommandLine.Option;

/**
 * Threads that poll batches and write them. A batch is dropped after {@code MAX_ATTEMPTS} failures.
 */
public final class Workers {
  private static final Duration LINGER = Duration.ofMillis(20);
  private static final int MAX_ATTEMPTS = 3;
  private static final long BACKOFF_MILLIS = 100;

  @Option(
      names = "--workers",
      converter = Converters.PositiveIntConverter.class,
      defaultValue = "4",
      description = "Number of writer threads.")
  private int workerCount;

  @Option(
      names = "--batch-size",
      converter = Converters.PositiveIntConverter.class,
      defaultValue = "500",
      description = "Maximum rows per write.")
  private int batchSize;

  @Option(
      names = "--jitter",
      converter = Converters.DurationConverter.class,
      defaultValue = "5ms",
      description = "Mean delay before each write; 2%% of delays are about 40 times as long.")
  private Duration meanDelay = Duration.ZERO;

  @Option(names = "--seed", defaultValue = "1", description = "Seed of the delays.")
  private long seed;

  /**
   * Starts the threads. They exit when {@code producersRunning} is false and the queue is empty.
   */
  public WorkerGroup start(
      ReadingQueue queue, ReadingWriter writer, BooleanSupplier producersRunning) {
    return WorkerGroup.start(
        "worker",
        workerCount,
        workerIndex -> {
          Jitter jitter = new Jitter(meanDelay, seed * workerCount + workerIndex);
          while (producersRunning.getAsBoolean() || !queue.isEmpty()) {
            List<Reading> batch = queue.pollBatch(batchSize, LINGER);
            if (!batch.isEmpty()) {
              jitter.simulateLookup();
              jitter.shuffleByResponseOrder(batch);
              writeWithRetries(writer, batch);
            }
          }
        });
  }

  private static void writeWithRetries(ReadingWriter writer, List<Reading> batch)
      throws InterruptedException {
    for (int attempt = 1; ; attempt++) {
      try {
        writer.write(batch);
        return;
      } catch (SQLException e) {
        if (attempt == MAX_ATTEMPTS) {
          System.err.printf("Dropped %d readings: SQL state %s%n", batch.size(), e.getSQLState());
          return;
        }
        Thread.sleep(BACKOFF_MILLIS * attempt);
      }
    }
  }
}
