package io.inorder.delivery.scheduler;

import static io.inorder.delivery.scheduler.SimulatedApplication.MAX_WINDOW_NANOS;
import static io.inorder.delivery.scheduler.SimulatedApplication.MILLIS;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Optional;
import java.util.Random;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Seeded random schedules; {@link SimulatedApplication} checks each grant against its model. */
class TurnQueueTest {
  private static final int SEED_COUNT = Integer.getInteger("simulation.seeds", 10);

  @ParameterizedTest
  @CsvSource({"false, false", "true, false", "false, true", "true, true"})
  void ordersFifoBatchesExactly(boolean tracksEnqueues, boolean mergesOverlapping) {
    forEachSeed(
        app -> {
          app.tracksEnqueues = tracksEnqueues;
          app.merges = mergesOverlapping;
          app.overlaps = mergesOverlapping;
          app.batchCount = 200;
        },
        (unordered, ordered) -> {
          assertThat(unordered.countRegressions()).isPositive();
          assertThat(ordered.countRegressions()).isZero();
          assertThat(ordered.admissionCounts).doesNotContainKey(Admission.OVERLOADED);
        });
  }

  /** A backlog makes each worker return at once, which must not be taken for a small pool. */
  @ParameterizedTest
  @CsvSource({"5, 20", "6, 15", "8, 10", "12, 15"})
  void ordersBacklogOfFirstWindowExactly(int workerCount, int batchIntervalMillis) {
    forEachSeed(
        app -> {
          app.fixedWindow = Optional.of(Duration.ofSeconds(2));
          app.workerCount = workerCount;
          app.batchCount = 90;
          app.batchIntervalNanos = batchIntervalMillis * MILLIS;
          app.maxProcessingNanos = MILLIS;
          app.periodicDelayNanos = 35 * MILLIS;
          app.writeNanos = MILLIS / 10;
        },
        (unordered, ordered) -> {
          assertThat(unordered.countRegressions()).isPositive();
          assertThat(ordered.countRegressions()).isZero();
        });
  }

  @Test
  void loneCallerWaitsOnlyDuringFirstWindow() {
    forEachSeed(
        app -> {
          app.workerCount = 1;
          app.maxProcessingNanos = MILLIS;
        },
        (_, ordered) -> {
          assertThat(ordered.admissionCounts.getOrDefault(Admission.TIMEOUT, 0)).isLessThan(2);
          assertThat(ordered.lastLatencyNanos).isLessThan(4 * MILLIS);
        });
  }

  @Test
  void saturatedFifoWorkersKeepMostOfTheirThroughput() {
    forEachSeed(
        app -> {
          app.workerCount = 8;
          app.batchCount = 1500;
          app.batchIntervalNanos = 16 * MILLIS;
        },
        (unordered, ordered) -> {
          assertThat(unordered.countRegressions()).isPositive();
          assertThat(ordered.countRegressions()).isZero();
          assertThat(ordered.maxLatencyNanos).isLessThan(MAX_WINDOW_NANOS);
        });
  }

  @ParameterizedTest
  @CsvSource({"1, false", "2, false", "1, true", "2, true"})
  void keepsUpWithFewerConnectionsThanWorkers(int connectionCount, boolean tracksEnqueues) {
    forEachSeed(
        app -> {
          app.workerCount = 6;
          app.connectionCount = connectionCount;
          app.tracksEnqueues = tracksEnqueues;
          app.batchIntervalNanos = 20 * MILLIS;
          app.batchCount = 1000;
        },
        (_, ordered) -> {
          assertThat(ordered.maxWaitNanos).isLessThan(1500 * MILLIS);
          assertThat(ordered.maxLatencyNanos).isLessThan(MAX_WINDOW_NANOS);
          assertThat(ordered.lastLatencyNanos).isLessThan(1500 * MILLIS);
        });
  }

  @Test
  void hangingWriteDelaysOthersByMaxWindowAtMost() {
    forEachSeed(
        app -> app.hangingBatchIndex = 20,
        (_, ordered) ->
            assertThat(ordered.maxWaitNanos)
                .isBetween(MAX_WINDOW_NANOS - 200 * MILLIS, MAX_WINDOW_NANOS + 500 * MILLIS));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void suspendsOrderingWhenApplicationFallsBehind(boolean tracksEnqueues) {
    forEachSeed(
        app -> {
          app.tracksEnqueues = tracksEnqueues;
          app.maxProcessingNanos = MILLIS;
          app.writeNanos = 100 * MILLIS;
          app.batchIntervalNanos = 50 * MILLIS;
          app.batchCount = 2000;
        },
        (unordered, ordered) -> {
          assertThat(unordered.maxLatencyNanos).isLessThan(200 * MILLIS);
          assertThat(ordered.admissionCounts.get(Admission.OVERLOADED)).isGreaterThan(1000);
          assertThat(ordered.maxLatencyNanos).isLessThan(MAX_WINDOW_NANOS * 3 / 2);
        });
  }

  @Test
  void lanesWriteConcurrently() {
    forEachSeed(
        app -> {
          app.tracksEnqueues = true;
          app.laneCount = 4;
          app.maxProcessingNanos = MILLIS;
          app.writeNanos = 100 * MILLIS;
        },
        (_, ordered) -> assertThat(ordered.maxLatencyNanos).isLessThan(200 * MILLIS));
  }

  @Test
  void busyLaneDoesNotDelayOthers() {
    forEachSeed(
        app -> {
          app.tracksEnqueues = true;
          app.laneCount = 2;
          app.hasSlowLane = true;
          app.workerCount = 20;
          app.batchCount = 30;
          app.maxProcessingNanos = MILLIS;
          app.writeNanos = 20 * MILLIS;
        },
        (_, ordered) -> {
          assertThat(ordered.maxWaitByLaneMask.get(1L)).isGreaterThan(1000 * MILLIS);
          assertThat(ordered.maxWaitByLaneMask.get(2L)).isLessThan(50 * MILLIS);
        });
  }

  @Test
  void randomApplicationsNeverWaitWithoutBound() {
    for (int seed = 0; seed < 10 * SEED_COUNT; seed++) {
      var random = new Random(seed * 7919L);
      var app = new SimulatedApplication(seed);
      app.batchCount = 150;
      app.tracksEnqueues = random.nextBoolean();
      app.merges = random.nextBoolean();
      app.overlaps = random.nextBoolean();
      app.workerCount = random.nextInt(1, 40);
      app.connectionCount = random.nextInt(1, 60);
      app.laneCount = random.nextInt(1, 4);
      app.dropFraction = random.nextBoolean() ? 0 : 0.1;
      app.hangingBatchIndex = random.nextInt(600);
      app.batchIntervalNanos = MILLIS << random.nextInt(10);
      app.maxProcessingNanos = MILLIS << random.nextInt(12);
      app.writeNanos = MILLIS << random.nextInt(9);

      assertThat(app.run().maxWaitNanos)
          .as("seed %d", seed)
          .isLessThan(MAX_WINDOW_NANOS * 5 / 4 + 21 * MILLIS);
    }
  }

  private interface Comparison {
    void check(SimulatedApplication unordered, SimulatedApplication ordered);
  }

  private static void forEachSeed(Consumer<SimulatedApplication> settings, Comparison comparison) {
    for (int seed = 0; seed < SEED_COUNT; seed++) {
      var unordered = new SimulatedApplication(seed);
      var ordered = new SimulatedApplication(seed);
      settings.accept(unordered);
      settings.accept(ordered);
      unordered.ordered = false;
      try {
        comparison.check(unordered.run(), ordered.run());
      } catch (AssertionError failure) {
        throw new AssertionError("seed " + seed + ", " + ordered.admissionCounts, failure);
      }
    }
  }
}
