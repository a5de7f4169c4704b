package io.inorder.order;

import static io.inorder.order.TestDurations.at;
import static io.inorder.order.TestDurations.ms;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WatermarkTest {
  private static final long HOUR = 3_600_000;

  private long writtenTimestamp = Long.MIN_VALUE;
  private Watermark watermark =
      new Watermark(Window.fixed(ms(300), ms(5_000)), () -> writtenTimestamp);
  private final long[] lateness = new long[1];

  @Test
  void aRecordFallsDueOneWindowAfterItArrivedHoweverOldItIs() {
    addArrival(at(-HOUR), 10);

    assertThat(isDue(at(-HOUR), InFlightSnapshot.NONE, 309)).isFalse();
    assertThat(isDue(at(-HOUR), InFlightSnapshot.NONE, 310)).isTrue();
  }

  @Test
  void latenessCountsFromTheFirstNewerRecord() {
    addArrival(at(-50), 0);
    addArrival(at(20), 100);
    addArrival(at(30), 200);
    addArrival(at(10), 250);

    assertThat(lateness).containsExactly(ms(150));
    assertThat(isDue(at(10), InFlightSnapshot.NONE, 399)).isFalse();
    assertThat(isDue(at(10), InFlightSnapshot.NONE, 400)).isTrue();
  }

  @Test
  void aRecordDatedAheadWaitsForTheClock() {
    addArrival(at(1_000), 0);

    assertThat(isDue(at(1_000), InFlightSnapshot.NONE, 1_299)).isFalse();
    assertThat(isDue(at(1_000), InFlightSnapshot.NONE, 1_300)).isTrue();
  }

  @Test
  void recordsFarAheadOrUndatedMoveNothing() {
    for (long timestamp : new long[] {at(HOUR), Long.MAX_VALUE, Watermark.UNREADABLE}) {
      addArrival(timestamp, 0);
      assertThat(watermark.canOrder(timestamp, at(0))).isFalse();
    }
    assertThat(watermark.getDueKey(InFlightSnapshot.NONE, ms(2 * HOUR))).isEqualTo(SortKey.START);
  }

  @Test
  void restartsOnceWhenEveryRecordStaysLate() {
    writtenTimestamp = at(0);

    assertThat(countRestartsWithOffset(-HOUR, 10)).containsExactly(5_000L);
  }

  @Test
  void followsAClockThatStaysFarAhead() {
    assertThat(countRestartsWithOffset(HOUR, 10)).containsExactly(5_000L);
    assertThat(isDue(at(HOUR + 19_000), InFlightSnapshot.NONE, 19_300)).isTrue();
    assertThat(watermark.canOrder(at(2 * HOUR), at(20_000))).isFalse();
  }

  @Test
  void doesNotRestartForFewOutliers() {
    writtenTimestamp = at(0);
    assertThat(countRestartsWithOffset(-HOUR, 1_000)).isEmpty();
  }

  @Test
  void keepsWatermarkWhileSomeRecordsAreInOrder() {
    writtenTimestamp = at(0);
    for (long now = 0; now < 20_000; now += 10) {
      assertThat(addArrival(at(now % 4_000 == 0 ? now : -HOUR), now)).isFalse();
    }
  }

  @Test
  void autoReleasesAsSoonAsNothingOlderIsInFlight() {
    useAutoWindow();
    var known = new InFlightSnapshot(SortKey.after(at(0)), SortKey.END, true, false);
    var incomplete = new InFlightSnapshot(SortKey.after(at(0)), SortKey.END, false, false);

    assertThat(isDue(at(0), known, 1)).isTrue();
    assertThat(isDue(at(0), incomplete, 1)).isFalse();
  }

  @Test
  void autoWaitsForInFlightRecordUpToMaxWindow() {
    useAutoWindow();
    var flying = new InFlightSnapshot(SortKey.END, SortKey.before(at(-10)), true, false);

    assertThat(isDue(at(0), flying, 4_999)).isFalse();
    assertThat(isDue(at(0), flying, 5_000)).isTrue();
  }

  @Test
  void droppedRecordsCostOnlyTheLearnedWindow() {
    useAutoWindow();
    var dropping = new InFlightSnapshot(SortKey.END, SortKey.before(at(-10)), true, true);

    assertThat(isDue(at(0), dropping, 299)).isFalse();
    assertThat(isDue(at(0), dropping, 300)).isTrue();
  }

  @Test
  void fixedWindowIgnoresInFlightSnapshot() {
    addArrival(at(0), 0);

    assertThat(isDue(at(0), new InFlightSnapshot(SortKey.END, SortKey.END, true, false), 1))
        .isFalse();
  }

  /** A record is in order if it arrives within the window of the first newer record. */
  @Test
  void aRecordWithinTheWindowIsNeverLateAndEveryRecordIsWrittenOnce() {
    for (int seed = 0; seed < 20; seed++) {
      Random random = new Random(seed);
      long[] timestamps = new long[2_000];
      long[] arrivals = new long[timestamps.length];
      long age = seed % 2 * HOUR;
      for (int row = 0, now = 0; row < timestamps.length; row++) {
        now += random.nextInt(100) == 0 ? random.nextInt(10_000) : random.nextInt(4);
        arrivals[row] = at(now);
        timestamps[row] = at(now - age - (long) (100 * random.nextExponential()));
      }
      List<Integer> inOrder = new ArrayList<>();
      List<Integer> late = new ArrayList<>();

      ReplaySimulation.of(
          timestamps, arrivals, Window.fixed(ms(300), ms(5_000)), inOrder::add, late::add);

      assertThat(inOrder.stream().map(row -> timestamps[row])).as("seed %d", seed).isSorted();
      assertThat(late).isNotEmpty();
      for (int row : late) {
        int firstNewer =
            IntStream.range(0, row)
                .filter(other -> timestamps[other] > timestamps[row])
                .findFirst()
                .orElseThrow();
        assertThat(arrivals[row] - arrivals[firstNewer]).as("seed %d", seed).isGreaterThan(ms(300));
      }
      inOrder.addAll(late);
      assertThat(inOrder).hasSize(timestamps.length).doesNotHaveDuplicates();
    }
  }

  @Test
  void latenessOfWholeCallsAgreesWithASearchOfAllEarlierOnes() {
    record Call(long now, SortKey newest) {}
    for (int seed = 0; seed < 8; seed++) {
      Random random = new Random(seed);
      watermark = new Watermark(Window.fixed(ms(300), ms(5_000)));
      List<Call> calls = new ArrayList<>();
      long resolution = seed % 2 == 0 ? 1 : 1_000;
      for (long now = 0; now < 50_000; now += 2 + random.nextInt(60)) {
        long[] timestamps = new long[random.nextInt(12)];
        long[] sequences = random.longs(timestamps.length, 0, 50).toArray();
        long[] measured = random.longs(timestamps.length).toArray();
        int reach = 1 << random.nextInt(16);
        SortKey newest = SortKey.START;
        for (int i = 0; i < timestamps.length; i++) {
          timestamps[i] = at((now - random.nextInt(reach)) / resolution * resolution);
          newest = newest.max(new SortKey(timestamps[i], sequences[i]));
        }

        watermark.addArrivals(timestamps, sequences, measured, ms(now), at(now + 1_000));

        for (int i = 0; i < timestamps.length; i++) {
          SortKey place = new SortKey(timestamps[i], sequences[i]);
          long overtaken =
              calls.stream()
                  .filter(call -> !place.covers(call.newest.timestamp(), call.newest.sequence()))
                  .mapToLong(Call::now)
                  .findFirst()
                  .orElse(now);
          long expected = ms(now - overtaken);
          assertThat(measured[i])
              .as("seed %d at %d", seed, now)
              .isBetween(expected <= ms(5_000) ? expected : expected - expected / 32, expected);
        }
        calls.add(new Call(now, newest));
      }
    }
  }

  private void useAutoWindow() {
    watermark = new Watermark(Window.auto(ms(300), ms(5_000)));
    addArrival(at(0), 0);
  }

  private List<Long> countRestartsWithOffset(long offset, long every) {
    List<Long> restarts = new ArrayList<>();
    for (long now = 0; now < 20_000; now += every) {
      if (addArrival(at(now + offset), now)) {
        restarts.add(now);
        writtenTimestamp = Long.MIN_VALUE;
      }
    }
    return restarts;
  }

  private boolean addArrival(long timestamp, long now) {
    return watermark.addArrivals(new long[] {timestamp}, new long[1], lateness, ms(now), at(now));
  }

  private boolean isDue(long timestamp, InFlightSnapshot known, long now) {
    return watermark.getDueKey(known, ms(now)).covers(timestamp, 0);
  }
}
