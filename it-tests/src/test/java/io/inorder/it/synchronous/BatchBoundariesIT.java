package io.inorder.it.synchronous;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.List;
import java.util.TimeZone;
import java.util.stream.IntStream;

/** Calls are never split or merged, and one thread's calls keep their program order. */
class BatchBoundariesIT extends AbstractScenarioTest {
  /** Two threads write batches whose timestamps interleave. */
  abstract static class InterleavedBatches extends Scenario {
    private static final int ROW_COUNT = 80;

    abstract Row createRow(int id, int thread, int indexInBatch);

    abstract void checkBatch(List<Row> rows);

    void write(List<Row> rows) {
      checkBatch(rows);
      storedRows.addAll(rows);
    }

    @Override
    final void run() throws Exception {
      runConcurrently(
          2,
          thread -> {
            for (int id = thread; id < ROW_COUNT; id += 4) {
              write(List.of(createRow(id, thread, 0), createRow(id + 2, thread, 1)));
            }
          });
      assertStoredOnce(ROW_COUNT);
    }
  }

  /** Each batch is one posting, whose amounts sum to 0. */
  static final class AtomicPosting extends InterleavedBatches {
    @Override
    Row createRow(int id, int thread, int indexInBatch) {
      return new Row(id, Integer.toString(indexInBatch == 0 ? id : 2 - id));
    }

    @Override
    void checkBatch(List<Row> rows) {
      assertThat(rows.stream().mapToInt(row -> Integer.parseInt(row.label())).sum()).isZero();
    }
  }

  static final class PartitionFromFirstRecord extends InterleavedBatches {
    @Override
    Row createRow(int id, int thread, int indexInBatch) {
      return new Row(id, "customer" + thread);
    }

    @Override
    void checkBatch(List<Row> rows) {
      assertThat(rows).map(Row::label).containsOnly(rows.getFirst().label());
    }
  }

  /** A multi-row upsert fails if a key occurs twice in one statement. */
  static final class DistinctUpsertKeys extends InterleavedBatches {
    @Override
    Row createRow(int id, int thread, int indexInBatch) {
      return new Row(id, "key" + indexInBatch);
    }

    @Override
    void checkBatch(List<Row> rows) {
      assertThat(rows).map(Row::label).doesNotHaveDuplicates();
    }
  }

  static final class RequestSizeLimit extends InterleavedBatches {
    @Override
    Row createRow(int id, int thread, int indexInBatch) {
      return new Row(id, "x".repeat(indexInBatch == 0 ? 900 : 100));
    }

    @Override
    void checkBatch(List<Row> rows) {
      assertThat(rows.stream().mapToInt(row -> row.label().length()).sum())
          .isLessThanOrEqualTo(1000);
    }
  }

  /** Children reference parents that have newer timestamps. */
  static final class ParentsBeforeChildren extends Scenario {
    void write(String table, List<Row> rows) {
      rows.forEach(row -> storedRows.add(new Row(row.id(), table)));
    }

    @Override
    void run() {
      for (int id = 0; id < 3; id++) {
        write("parent", createRows(10 + id));
        write("child", createRows(id));
      }
      assertThat(getStoredIds()).containsExactly(10, 0, 11, 1, 12, 2);
    }
  }

  /** Local times repeat when daylight saving time ends, so they do not give the true order. */
  abstract static class RepeatedLocalHour extends Scenario {
    record Reading(int id, LocalDateTime time) {}

    abstract void writeReadings(List<Reading> readings);

    void write(List<Reading> readings) {
      readings.forEach(reading -> storedRows.add(new Row(reading.id())));
    }

    @Override
    final void run() {
      TimeZone originalZone = TimeZone.getDefault();
      ZoneId zone = ZoneId.of("America/New_York");
      Instant start = Instant.parse("2025-11-02T05:10:00Z");
      TimeZone.setDefault(TimeZone.getTimeZone(zone));
      try {
        writeReadings(
            IntStream.range(0, 5)
                .mapToObj(id ->
                    new Reading(id, LocalDateTime.ofInstant(start.plusSeconds(1500L * id), zone)))
                .toList());
      } finally {
        TimeZone.setDefault(originalZone);
      }
      assertThat(getStoredIds()).containsExactly(0, 1, 2, 3, 4);
    }
  }

  static final class RepeatedLocalHourAcrossCalls extends RepeatedLocalHour {
    @Override
    void writeReadings(List<Reading> readings) {
      readings.forEach(reading -> write(List.of(reading)));
    }
  }

  static final class RepeatedLocalHourInOneBatch extends RepeatedLocalHour {
    @Override
    void writeReadings(List<Reading> readings) {
      write(readings);
    }
  }
}
