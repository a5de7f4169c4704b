package io.inorder.clients;

import static java.time.temporal.ChronoUnit.MICROS;
import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;

/** The event stream, the delays that reorder it, and the output format of all applications. */
public final class Workload {
  public static final int THREAD_COUNT = 4;
  public static final int BATCH_SIZE = 4;

  /** The stream lasts over 3 s, so that it continues after the agent's initial window. */
  static final int BATCH_COUNT = 150;

  private static final Duration BATCH_INTERVAL = Duration.ofMillis(20);
  private static final Duration SLOW_LOOKUP_DELAY = Duration.ofMillis(60);
  private static final double SLOW_LOOKUP_PROBABILITY = 0.125;

  private Workload() {}

  /** Passes {@code BATCH_COUNT} batches to {@code consumer}, in timestamp order at a fixed rate. */
  public static void produceBatches(int batchSize, Consumer<List<Event>> consumer) {
    long nextId = 0;
    for (int batchIndex = 0; batchIndex < BATCH_COUNT; batchIndex++) {
      List<Event> batch = new ArrayList<>();
      while (batch.size() < batchSize) {
        batch.add(new Event(nextId++, MICROS.between(Instant.EPOCH, Instant.now())));
      }
      consumer.accept(batch);
      sleep(BATCH_INTERVAL);
    }
  }

  /** Like {@link #produceBatches}, with one call of {@code consumer} per event. */
  public static void produceEvents(Consumer<Event> consumer) {
    produceBatches(BATCH_SIZE, batch -> batch.forEach(consumer));
  }

  /** Returns the latency of a simulated lookup between dequeuing a batch and writing it. */
  static Duration sampleLookupDelay() {
    return ThreadLocalRandom.current().nextDouble() < SLOW_LOOKUP_PROBABILITY
        ? SLOW_LOOKUP_DELAY
        : Duration.ZERO;
  }

  public static void simulateLookup() {
    sleep(sampleLookupDelay());
  }

  /** Prints {@code events} as one line: {@code rows NAME ID:TIMESTAMP ID:TIMESTAMP ...}. */
  public static void printRows(String name, List<Event> events) {
    System.out.println(
        events.stream()
            .map(event -> " " + event.id() + ":" + event.createdAt())
            .collect(joining("", "rows " + name, "")));
  }

  static void sleep(Duration duration) {
    try {
      Thread.sleep(duration);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }
}
