package io.inorder.it.sqlclients;

import static java.util.Comparator.comparingLong;
import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.PrintedRows;
import io.inorder.it.support.PrintedRows.Row;
import io.inorder.it.support.RowOrder;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Gatherers;
import java.util.stream.LongStream;

/** The rows that one load stored, and those that a concurrent poller on {@code id > last} read. */
public record SqlRun(String description, int rowCount, PrintedRows stored, PrintedRows polled) {
  private static final double MIN_DISORDER_FRACTION = 0.05;

  /** Asserts that each event was stored exactly once. */
  public SqlRun assertComplete() {
    assertThat(stored.getIds().stream().sorted().toList())
        .as("stored event ids of %s", description)
        .isEqualTo(LongStream.range(0, rowCount).boxed().toList());
    return this;
  }

  public SqlRun assertPollerMissedNoRow() {
    assertThat(findMissedIds()).as("event ids that the poller missed in %s", description).isEmpty();
    return this;
  }

  public List<Long> findMissedIds() {
    List<Long> polledIds = polled.getIds();
    return stored.getIds().stream().filter(id -> !polledIds.contains(id)).toList();
  }

  public SqlRun assertDisordered() {
    assertThat(getBehindFraction())
        .as("fraction of rows behind a newer one in %s", description)
        .isGreaterThan(MIN_DISORDER_FRACTION);
    return this;
  }

  public SqlRun assertBehindFractionAtMost(double maxFraction) {
    assertThat(getBehindFraction())
        .as(() ->
            "fraction of rows behind a newer one (%s) in %s"
                .formatted(stored.formatRegressions(), description))
        .isLessThanOrEqualTo(maxFraction);
    return this;
  }

  /**
   * Asserts the order of the events that were enqueued in timestamp order. Whether a late one is
   * stored in order depends on when a group ends.
   */
  public SqlRun assertOnlyLateEventsAreBehind() {
    Set<Long> lateIds = new HashSet<>();
    long maxTimestamp = Long.MIN_VALUE;
    for (Row row : stored.rows().stream().sorted(comparingLong(Row::id)).toList()) {
      if (row.timestamp() < maxTimestamp) {
        lateIds.add(row.id());
      }
      maxTimestamp = Math.max(maxTimestamp, row.timestamp());
    }
    var onTime =
        new PrintedRows(stored.rows().stream().filter(row -> !lateIds.contains(row.id())).toList());
    assertThat(onTime.getOrder().behindMaxCount())
        .as(() ->
            "rows behind a newer one (%s) in %s".formatted(onTime.formatRegressions(), description))
        .isZero();

    return this;
  }

  /**
   * Returns whether the batches are in the order of their oldest row. A batch is an ascending run.
   */
  public boolean hasOrderedBatches() {
    List<Long> batchTimestamps =
        stored.rows().stream()
            .map(PrintedRows.Row::timestamp)
            .gather(Gatherers.windowSliding(2))
            .filter(pair -> pair.getLast() < pair.getFirst())
            .map(List::getLast)
            .toList();
    return RowOrder.of(batchTimestamps).behindMaxCount() == 0;
  }

  private double getBehindFraction() {
    return (double) stored.getOrder().behindMaxCount() / rowCount;
  }
}
