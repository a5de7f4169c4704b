package io.inorder.order;

import static java.util.Comparator.comparingLong;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Compares the buffer and the sorter with a plain stable sort. */
class OrderedBufferTest {
  private static final int SEEDS = 12;
  private static final int ROWS = 6_000;

  private record Row(long timestamp, long sequence, int number) {}

  private static final Comparator<Row> ORDER =
      comparingLong(Row::timestamp).thenComparingLong(Row::sequence);

  @ParameterizedTest
  @EnumSource
  void matchesStableSort(TimestampPattern pattern) {
    for (int seed = 0; seed < SEEDS; seed++) {
      List<Row> rows = rows(pattern, seed);
      var buffer = new OrderedBuffer<Row>();
      rows.forEach(row -> buffer.add(row.timestamp, row.sequence, row));

      Row[] taken = new Row[ROWS];
      buffer.takeFirst(ROWS, taken);

      assertThat(List.of(taken)).as("seed %d", seed).isEqualTo(sorted(rows));
      assertThat(buffer.isEmpty()).isTrue();
    }
  }

  @ParameterizedTest
  @EnumSource
  void agreesWithAStableSortWhileAddsAndTakesAlternate(TimestampPattern pattern) {
    for (int seed = 0; seed < SEEDS; seed++) {
      Random random = new Random(seed);
      List<Row> rows = rows(pattern, seed);
      var buffer = new OrderedBuffer<Row>();
      List<Row> model = new ArrayList<>();
      for (int next = 0; next < ROWS; ) {
        int end = Math.min(ROWS, next + 1 + random.nextInt(1 << random.nextInt(12)));
        for (Row row : rows.subList(next, end)) {
          buffer.add(row.timestamp, row.sequence, row);
          model.add(row);
        }
        next = end;
        model.sort(ORDER);
        takeRandomCount(buffer, model, random, "seed " + seed);
      }
      for (Row row : model) {
        assertThat(new SortKey(buffer.getFirstTimestamp(), buffer.getFirstSequence()))
            .isEqualTo(new SortKey(row.timestamp, row.sequence));
        buffer.removeFirst();
      }
      assertThat(buffer.countUpTo(SortKey.END, ROWS)).isZero();
    }
  }

  @ParameterizedTest
  @EnumSource
  void sorterAgreesWithAStableSortAtEverySize(TimestampPattern pattern) {
    var sorter = new Sorter();
    for (int seed = 0; seed < SEEDS; seed++) {
      List<Row> rows = rows(pattern, seed).subList(0, ROWS >> (seed * 5 % 13));
      int[] order =
          sorter.sort(
              rows.stream().mapToLong(Row::timestamp).toArray(),
              rows.stream().mapToLong(Row::sequence).toArray(),
              rows.size());

      assertThat(order)
          .as("seed %d", seed)
          .startsWith(sorted(rows).stream().mapToInt(Row::number).toArray());
    }
  }

  @Test
  void staysInOrderWhileItsArraysShrinkAfterABurst() {
    var buffer = new OrderedBuffer<Integer>();
    int burst = 4_000;
    for (int row = 0; row < 12 * burst; row++) {
      buffer.add(row ^ 5, 0, row ^ 5);
    }
    buffer.takeFirst(burst, new Integer[burst]);

    Integer[] batch = new Integer[100];
    for (int next = burst; next < 12 * burst; next += batch.length) {
      buffer.takeFirst(batch.length, batch);
      assertThat(batch).isSorted().startsWith(next).endsWith(next + batch.length - 1);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {100, 5_000, 200_000})
  void allocatesNothingOnceWarm(int spread) {
    var thread = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    var buffer = new OrderedBuffer<String>();
    var random = new Random(spread);
    String[] batch = new String[100];
    int warm = 1_000_000;
    long allocated = 0;
    for (int row = 0; row < 2 * warm; row++) {
      if (row == warm) {
        allocated = thread.getCurrentThreadAllocatedBytes();
      }
      buffer.add(row - random.nextInt(spread), row, "");
      if (buffer.size() > spread / 2 + batch.length) {
        buffer.takeFirst(batch.length, batch);
      }
    }

    assertThat(thread.getCurrentThreadAllocatedBytes() - allocated).isLessThan(warm);
  }

  @Test
  void releasesReferencesToTakenRecords() {
    var buffer = new OrderedBuffer<Object>();
    List<WeakReference<Object>> references = new ArrayList<>();
    rows(TimestampPattern.NANOSECONDS, 0)
        .forEach(row -> {
          buffer.add(row.timestamp, row.sequence, row);
          references.add(new WeakReference<>(row));
        });
    while (buffer.size() > 100) {
      buffer.takeFirst(100, new Object[100]);
    }

    Awaitility.await()
        .until(() -> {
          System.gc();
          return references.stream().filter(row -> !row.refersTo(null)).count() == buffer.size();
        });
  }

  private static void takeRandomCount(
      OrderedBuffer<Row> buffer, List<Row> model, Random random, String seed) {
    Row pivot = model.get(random.nextInt(model.size()));
    SortKey upTo =
        switch (random.nextInt(3)) {
          case 0 -> SortKey.before(pivot.timestamp);
          case 1 -> SortKey.after(pivot.timestamp);
          default -> new SortKey(pivot.timestamp, pivot.sequence);
        };
    int limit = 1 << random.nextInt(13);
    List<Row> due =
        model.stream()
            .takeWhile(row -> upTo.covers(row.timestamp, row.sequence))
            .limit(limit)
            .toList();
    assertThat(buffer.countUpTo(upTo, limit)).as(seed).isEqualTo(due.size());
    if (!due.isEmpty() && random.nextInt(4) > 0) {
      Row[] taken = new Row[due.size()];
      long last = buffer.takeFirst(taken.length, taken);
      assertThat(List.of(taken)).as(seed).isEqualTo(due);
      assertThat(last).as(seed).isEqualTo(taken[taken.length - 1].timestamp);
      model.subList(0, taken.length).clear();
    }
    assertThat(buffer.size()).as(seed).isEqualTo(model.size());
  }

  /** The seed also picks the sequences: rising, all equal, few, or any. */
  private static List<Row> rows(TimestampPattern pattern, int seed) {
    Random random = new Random(seed);
    List<Row> rows = new ArrayList<>();
    for (int row = 0; row < ROWS; row++) {
      long sequence =
          switch (seed % 4) {
            case 0 -> row;
            case 1 -> 0;
            case 2 -> random.nextInt(20);
            default -> random.nextLong();
          };
      rows.add(new Row(pattern.source.at(row, random), sequence, row));
    }
    return rows;
  }

  private static List<Row> sorted(List<Row> rows) {
    return rows.stream().sorted(ORDER).toList();
  }
}
