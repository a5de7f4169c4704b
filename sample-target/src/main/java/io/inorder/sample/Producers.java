package io.inorder.sample;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import picocli.CommandLine.Option;

/** Threads that create timestamped readings at {@code --rate} and pass them to a {@link Sink}. */
public final class Producers {
  private static final int THREAD_COUNT = 2;
  private static final long TICK_MILLIS = 2;
  private static final List<String> DEVICES =
      IntStream.range(0, 1_000).mapToObj(index -> "device-" + index).toList();

  /** Receives readings. Implementations must be thread-safe. */
  public interface Sink {
    void accept(Reading reading) throws InterruptedException;
  }

  @Option(
      names = "--rate",
      converter = Converters.NonNegativeIntConverter.class,
      defaultValue = "10000",
      description = "Readings per second; 0 for no limit.")
  private int rate;

  @Option(
      names = "--duration",
      converter = Converters.DurationConverter.class,
      defaultValue = "10s",
      description = "How long to produce, as in 30s or 10m.")
  private Duration duration = Duration.ZERO;

  /**
   * Produces readings for {@code --duration}, with ids from {@code firstId}, and returns their
   * count.
   */
  public long run(long firstId, Sink sink) throws InterruptedException {
    AtomicLong nextId = new AtomicLong(firstId);
    long startNanos = System.nanoTime();
    WorkerGroup.start(
            "producer",
            THREAD_COUNT,
            index -> {
              if (rate == 0) {
                produceAtMaxRate(startNanos, index, nextId, sink);
              } else {
                produceAtFixedRate(startNanos, index, nextId, sink);
              }
            })
        .join();
    return nextId.get() - firstId;
  }

  private void produceAtMaxRate(long startNanos, int threadIndex, AtomicLong nextId, Sink sink)
      throws InterruptedException {
    while (System.nanoTime() - startNanos < duration.toNanos()) {
      sink.accept(createReading(nextId.getAndIncrement(), threadIndex));
    }
  }

  /** Produces one reading in every {@code THREAD_COUNT}th slot, and catches up after a delay. */
  private void produceAtFixedRate(long startNanos, int threadIndex, AtomicLong nextId, Sink sink)
      throws InterruptedException {
    long slotCount = rate * duration.toMillis() / 1_000;
    double nanosPerSlot = 1e9 / rate;
    for (long slot = threadIndex; slot < slotCount; slot += THREAD_COUNT) {
      while (System.nanoTime() - startNanos < slot * nanosPerSlot) {
        Thread.sleep(TICK_MILLIS);
      }
      sink.accept(createReading(nextId.getAndIncrement(), threadIndex));
    }
  }

  /** Each device belongs to one thread, so its readings reach the sink in timestamp order. */
  private static Reading createReading(long id, int threadIndex) {
    String device = DEVICES.get(Math.floorMod(id * THREAD_COUNT + threadIndex, DEVICES.size()));
    return new Reading(id, device, Reading.currentTimeMicros(), 18 + id % 70 / 10.0);
  }
}
