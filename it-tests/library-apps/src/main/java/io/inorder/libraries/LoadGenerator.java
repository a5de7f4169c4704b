package io.inorder.libraries;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Emits record 0, waits for a line on standard input, then emits 400 more from four threads. */
final class LoadGenerator {
  private static final int THREAD_COUNT = 4;
  private static final int RECORDS_PER_THREAD = 100;
  private static final Duration MAX_DELAY = Duration.ofMillis(10);

  private LoadGenerator() {}

  static void emitRecords(IntConsumer emitter) throws IOException {
    emitter.accept(0);
    if (System.in.read() < 0) {
      return;
    }
    try (var executor = Executors.newFixedThreadPool(THREAD_COUNT)) {
      for (int threadIndex = 0; threadIndex < THREAD_COUNT; threadIndex++) {
        int firstId = 1 + threadIndex * RECORDS_PER_THREAD;
        executor.execute(
            () -> IntStream.range(firstId, firstId + RECORDS_PER_THREAD).forEach(emitter));
      }
    }
  }

  /** A random delay between taking a timestamp and submitting the record, which causes disorder. */
  static void sleepRandomly() {
    LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(MAX_DELAY.toNanos()));
  }
}
