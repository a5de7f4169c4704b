package io.inorder.sample;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;

/**
 * Simulates the latency of one remote lookup per batch, with occasional timeouts and retries. At a
 * mean of 5 ms, the 99th percentile is about 200 ms and the maximum 0.8 s. Not thread-safe.
 */
public final class Jitter {
  private static final double FIRST_TIMEOUT_PROBABILITY = 0.02;
  private static final double SECOND_TIMEOUT_PROBABILITY = 0.1;
  private static final int TIMEOUT_IN_MEANS = 38;
  private static final double SLOW_RESPONSE_PROBABILITY = 0.015;
  private static final int MAX_DISPLACEMENT = 10;

  private final long meanNanos;
  private final SplittableRandom random;

  public Jitter(Duration mean, long seed) {
    meanNanos = mean.toNanos();
    random = new SplittableRandom(seed);
  }

  public void simulateLookup() throws InterruptedException {
    double delayInMeans = random.nextExponential();
    if (random.nextDouble() < FIRST_TIMEOUT_PROBABILITY) {
      delayInMeans += sampleTimeoutInMeans();
      if (random.nextDouble() < SECOND_TIMEOUT_PROBABILITY) {
        delayInMeans += 2 * sampleTimeoutInMeans();
      }
    }
    NANOSECONDS.sleep((long) (delayInMeans * meanNanos));
  }

  /** Moves a few readings toward the end of {@code batch}, as slow responses would. */
  void shuffleByResponseOrder(List<Reading> batch) {
    for (int i = 0; meanNanos > 0 && i < batch.size(); i++) {
      if (random.nextDouble() < SLOW_RESPONSE_PROBABILITY) {
        int end = Math.min(batch.size(), i + 2 + random.nextInt(MAX_DISPLACEMENT));
        Collections.rotate(batch.subList(i, end), -1);
      }
    }
  }

  private double sampleTimeoutInMeans() {
    return TIMEOUT_IN_MEANS * random.nextDouble(0.75, 1.25);
  }
}
