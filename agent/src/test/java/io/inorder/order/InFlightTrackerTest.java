package io.inorder.order;

import static io.inorder.order.TestDurations.at;
import static io.inorder.order.TestDurations.ms;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class InFlightTrackerTest {
  private static final int COPY = -1;

  private InFlightTracker inFlight =
      new InFlightTracker(1 << 16, Window.MIN_WINDOW_NANOS, ms(5_000));

  @Test
  void reportsArrivalsUpToOldestInFlightRecord() {
    addEnqueue(10, 1);
    addEnqueue(20, 2);
    addEnqueue(30, 3);

    assertThat(arrive(30, 3)).isEqualTo(3);
    assertThat(arrive(10, 1)).isEqualTo(1);
    assertThat(survey(40).arrivedThrough()).isEqualTo(new SortKey(at(20), 1));

    arrive(20, 2);
    assertThat(survey(40))
        .returns(SortKey.END, InFlightSnapshot::arrivedThrough)
        .matches(InFlightSnapshot::complete);
  }

  @Test
  void aTieEnqueuedEarlierDoesNotWaitForOneEnqueuedLater() {
    addEnqueue(10, 1);
    addEnqueue(10, 2);
    arrive(10, 1);

    SortKey clear = survey(20).arrivedThrough();
    assertThat(clear.covers(at(10), 1)).isTrue();
    assertThat(clear.covers(at(10), 2)).isFalse();
  }

  @Test
  void waitsForAllTiesAfterSequenceDecreases() {
    addEnqueue(10, 9);
    addEnqueue(10, 2);

    assertThat(survey(20).arrivedThrough()).isEqualTo(SortKey.before(at(10)));
  }

  @Test
  void matchesCopyToOneEnqueueOfItsTimestamp() {
    addEnqueue(10, 1);
    addEnqueue(10, 2);

    assertThat(arrive(10, COPY)).isEqualTo(InFlightTracker.UNKNOWN);
    assertThat(survey(20).arrivedThrough().timestamp()).isEqualTo(at(10));
    arrive(10, COPY);
    assertThat(survey(20))
        .returns(SortKey.END, InFlightSnapshot::arrivedThrough)
        .matches(InFlightSnapshot::complete);
  }

  @Test
  void aRetriedOfferCountsOnceAndKeepsItsSequence() {
    addEnqueue(10, 1);
    inFlight.addEnqueue(at(10), 2, 1, ms(11), at(11));

    assertThat(arrive(10, 1)).isEqualTo(1);
    assertThat(survey(20).arrivedThrough()).isEqualTo(SortKey.END);
  }

  @Test
  void marksTrackingIncompleteAfterUnmatchedArrival() {
    assertThat(survey(0).complete()).isFalse();
    addEnqueue(10, 1);
    arrive(10, 1);
    arrive(15, COPY);

    assertThat(survey(20).complete()).isFalse();
    assertThat(survey(30_020).complete()).isTrue();
  }

  @Test
  void reportsDropsUntilTimedOutRecordArrives() {
    addEnqueue(10, 1);

    assertThat(inFlight.takeSnapshot(SortKey.after(at(10)), ms(6_000)))
        .returns(SortKey.END, InFlightSnapshot::arrivedThrough)
        .matches(InFlightSnapshot::dropsSeen);
    assertThat(arrive(10, 1)).isEqualTo(1);
    assertThat(survey(7_000).dropsSeen()).isFalse();
  }

  @Test
  void holdsForTimestampsTakenBeforeTheirEnqueue() {
    addEnqueue(0, 1);
    assertThat(survey(99).enqueuedThrough()).isEqualTo(SortKey.START);
    assertThat(survey(100).enqueuedThrough()).isEqualTo(SortKey.after(at(0)));

    inFlight.addEnqueue(at(-1), 2, 2, ms(400), at(400));
    addEnqueue(1_000, 3);
    assertThat(survey(1_599).enqueuedThrough()).isEqualTo(SortKey.after(at(0)));
    assertThat(survey(1_600).enqueuedThrough()).isEqualTo(SortKey.after(at(1_000)));
  }

  @Test
  void skipsClockReadOnlyRightAfterTimedEnqueue() {
    assertThat(inFlight.tryAddUntimedEnqueue(at(10), 1, 1)).isFalse();
    addEnqueue(10, 1);

    assertThat(inFlight.tryAddUntimedEnqueue(at(10) + 1_000, 2, 2)).isTrue();
    assertThat(inFlight.tryAddUntimedEnqueue(at(10), 3, 3)).isFalse();
    assertThat(inFlight.tryAddUntimedEnqueue(at(11), 3, 3)).isFalse();
    assertThat(inFlight.addArrival(at(10) + 1_000, 2, at(11))).isEqualTo(2);
  }

  @Test
  void holdsUntimedEnqueueFromNextClockRead() {
    addEnqueue(10, 1);
    inFlight.tryAddUntimedEnqueue(at(10) + 1_000, 2, 2);

    assertThat(survey(500).enqueuedThrough()).isEqualTo(SortKey.after(at(10)));
    assertThat(survey(599).enqueuedThrough()).isEqualTo(SortKey.after(at(10)));
    assertThat(survey(600).enqueuedThrough()).isEqualTo(SortKey.after(at(10) + 1_000));
  }

  @Test
  void ignoresRecordsDatedFarAhead() {
    addEnqueue(0, 1);
    inFlight.addEnqueue(at(3_600_000), 2, 2, 0, at(0));
    arrive(0, 1);
    inFlight.addArrival(at(3_600_000), 2, at(0));

    assertThat(survey(1_000))
        .isEqualTo(new InFlightSnapshot(SortKey.after(at(0)), SortKey.END, true, false));
  }

  @Test
  void marksTrackingIncompleteAtCapacity() {
    inFlight = new InFlightTracker(256, Window.MIN_WINDOW_NANOS, ms(5_000));
    for (int number = 0; number < 300; number++) {
      addEnqueue(number, number);
    }

    assertThat(arrive(0, 0)).isEqualTo(InFlightTracker.UNKNOWN);
    assertThat(arrive(299, 299)).isEqualTo(299);
    assertThat(survey(300).complete()).isFalse();
  }

  @Test
  void discardsAllTicketsOnClear() {
    addEnqueue(10, 1);
    inFlight.clear();

    assertThat(survey(1_000)).isEqualTo(InFlightSnapshot.NONE);
    assertThat(arrive(10, 1)).isEqualTo(InFlightTracker.UNKNOWN);
  }

  @Test
  void reportsOldestInFlightTimestampForRandomOperations() {
    record InFlightRecord(long millis, int number) {}
    for (int seed = 0; seed < 20; seed++) {
      Random random = new Random(seed);
      boolean copies = seed % 2 == 1;
      inFlight = new InFlightTracker(1 << 16, Window.MIN_WINDOW_NANOS, ms(5_000));
      List<InFlightRecord> model = new ArrayList<>();
      int number = 0;
      for (int now = 0; now < 100; now++) {
        for (int i = random.nextInt(1 << random.nextInt(10)); i >= 0; i--) {
          InFlightRecord next = new InFlightRecord(now - random.nextInt(1 + seed), ++number);
          if (!inFlight.tryAddUntimedEnqueue(at(next.millis), next.number, next.number)) {
            inFlight.addEnqueue(at(next.millis), next.number, next.number, ms(now), at(now));
          }
          model.add(next);
          if (!copies && random.nextInt(20) == 0) {
            InFlightRecord retried = model.get(random.nextInt(model.size()));
            inFlight.addEnqueue(at(retried.millis), ++number, retried.number, ms(now), at(now));
          }
        }
        for (int i = random.nextInt(model.size() + 1); i > 0; i--) {
          InFlightRecord done = model.remove(random.nextInt(model.size()));
          assertThat(inFlight.addArrival(at(done.millis), copies ? COPY : done.number, at(now)))
              .isEqualTo(copies ? InFlightTracker.UNKNOWN : done.number);
        }
        assertThat(survey(now).arrivedThrough().timestamp())
            .as("seed %d at %d", seed, now)
            .isEqualTo(model.stream().mapToLong(f -> at(f.millis)).min().orElse(Long.MAX_VALUE));
      }
      assertThat(survey(100).complete()).as("seed %d", seed).isTrue();
    }
  }

  /** The number serves as both sequence and identity. */
  private void addEnqueue(long millis, int number) {
    inFlight.addEnqueue(at(millis), number, number, ms(millis), at(millis));
  }

  private long arrive(long millis, int identity) {
    return inFlight.addArrival(at(millis), identity, at(millis));
  }

  private InFlightSnapshot survey(long now) {
    return inFlight.takeSnapshot(SortKey.START, ms(now));
  }
}
